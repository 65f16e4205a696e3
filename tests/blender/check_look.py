"""Models as people make them in Blender."""

import json

import bmesh
import bpy
import numpy as np
import pytest
from PIL import Image

SKIN = np.array([[(x * 17, y * 17, 255 * ((x + y) % 2), 255) for x in range(16)] for y in range(16)], "u1")


@pytest.fixture
def box(tmp_path):
    Image.fromarray(SKIN).save(tmp_path / "skin.png")
    bpy.ops.mesh.primitive_cube_add(size=1)
    bpy.context.object.keyframe_insert("rotation_euler", frame=1)
    bpy.context.object.rotation_euler.z = 1
    bpy.context.object.keyframe_insert("rotation_euler", frame=10)
    return bpy.context.object


def exported(folder, **options):
    assert bpy.ops.export_scene.animc(filepath=str(folder / "pack"), format="BEDROCK", **options) == {"FINISHED"}
    (geometry,), (texture,) = (folder / "pack").rglob("*.geo.json"), (folder / "pack/textures").rglob("*.png")
    bones = json.loads(geometry.read_text())["minecraft:geometry"][0]["bones"]
    return [cube for bone in bones for cube in bone.get("cubes", [])], np.array(Image.open(texture))


def wrap_shader_in_groups(obj, depth):
    """Gives the material's tree, and the input that leads through `depth` groups to the shader's colour."""
    material = bpy.data.materials.new("wrapped")
    material.use_nodes = True
    obj.data.materials.append(material)
    inner = None
    for _ in range(depth):
        group = bpy.data.node_groups.new("wrap", "ShaderNodeTree")
        group.interface.new_socket("Color", in_out="INPUT", socket_type="NodeSocketColor")
        group.interface.new_socket("BSDF", in_out="OUTPUT", socket_type="NodeSocketShader")
        node = group.nodes.new("ShaderNodeGroup" if inner else "ShaderNodeBsdfPrincipled")
        if inner:
            node.node_tree = inner
        group.links.new(group.nodes.new("NodeGroupInput").outputs[0], node.inputs[0])
        group.links.new(node.outputs[0], group.nodes.new("NodeGroupOutput").inputs[0])
        inner = group
    node = material.node_tree.nodes.new("ShaderNodeGroup")
    node.node_tree = inner
    material.node_tree.links.new(node.outputs[0], material.node_tree.nodes["Material Output"].inputs[0])
    return material.node_tree, node.inputs[0]


@pytest.mark.parametrize("depth", [1, 2])
def test_a_colour_and_an_image_are_found_through_node_groups(box, tmp_path, depth):
    tree, colour = wrap_shader_in_groups(box, depth)
    colour.default_value = (0, 0, 1, 1)
    assert exported(tmp_path / "plain")[1][0, 0].tolist() == [0, 0, 255, 255]
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.load(str(tmp_path / "skin.png"))
    tree.links.new(texture.outputs[0], colour)
    assert np.array_equal(exported(tmp_path / "image")[1], SKIN)


def test_a_box_with_loop_cuts_and_no_material_is_one_cube_on_the_given_texture(box, tmp_path):
    mesh = bmesh.new()
    mesh.from_mesh(box.data)
    bmesh.ops.subdivide_edges(mesh, edges=mesh.edges[:], cuts=3, use_grid_fill=True)
    mesh.to_mesh(box.data)
    (cube,), texture = exported(tmp_path, texture=str(tmp_path / "skin.png"), height="2m", ground=True)
    assert (cube["origin"], cube["size"]) == ([-16, 0, -16], [32, 32, 32])
    assert [np.abs(face["uv_size"]).tolist() for face in cube["uv"].values()] == [[4, 4]] * 6
    assert np.array_equal(texture, SKIN)


def test_the_panel_chooses_the_look(box, tmp_path):
    box.modifiers.new("round", "SUBSURF").levels = 2
    assert {len(cube["uv"]) for cube in exported(tmp_path / "a", max_cubes=40)[0]} == {1}
    assert {len(cube["uv"]) for cube in exported(tmp_path / "b", look="BLOCKY")[0]} == {6}


def test_a_mix_with_a_transparent_shader_gives_the_opacity(box, tmp_path):
    tree, colour = wrap_shader_in_groups(box, 1)
    mix = tree.nodes.new("ShaderNodeMixShader")
    mix.inputs[0].default_value = 0.75
    tree.links.new(colour.node.outputs[0], mix.inputs[1])
    tree.links.new(tree.nodes.new("ShaderNodeBsdfTransparent").outputs[0], mix.inputs[2])
    tree.links.new(mix.outputs[0], tree.nodes["Material Output"].inputs[0])
    assert exported(tmp_path)[1][0, 0, 3] == 64
