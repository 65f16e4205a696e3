"""Which clips, events, nodes and meshes a scene gives."""

import base64
import io
import json

import bpy
import numpy as np
import pytest
from in_blender import add, chain, cube, key, new_collection, play, shelve, turn


@pytest.fixture
def actor():
    """A rig with the actions `bow` and `wave`; `bow` is assigned, and the scene stands at its end."""
    rig = chain("actor", "spine", "arm")
    turn(rig.pose.bones["arm"], {0: (0, 0, 0), 4: (0, 0, 60), 8: (0, 0, 0)})
    wave = shelve(rig, "wave")
    wave.use_frame_range, wave.use_cyclic, wave.frame_start, wave.frame_end = True, True, 0, 8
    wave.pose_markers.new("hello").frame = 4
    turn(rig.pose.bones["spine"], {1: (0, 0, 0), 6: (80, 0, 0)})
    key(rig, "location", {1: (0, 0, 0), 6: (0, 1, 0)})
    key(rig, '["lift"]', {1: 0.5, 6: 1.0})
    play(rig, shelve(rig, "bow"))
    variable = rig.pose.bones["arm"].driver_add("location", 1).driver.variables.new()
    variable.targets[0].id, variable.targets[0].data_path = rig, '["lift"]'
    rig.animation_data.drivers[0].driver.type = "AVERAGE"
    bpy.context.scene.frame_set(6)
    return rig


def test_a_lone_character_gets_its_actions_and_no_pose_leaks(export, actor):
    actor.data.pose_position = "REST"
    result = export()
    assert result.clips == ["bow", "wave"]
    assert result.tracks("wave") == {("arm", "rotation"): 9}
    assert result.tracks("bow").keys() == {("actor", "translation"), ("spine", "rotation"), ("arm", "translation")}
    assert [result.about(clip).get("loop") for clip in result.clips] == [None, "loop"]
    assert result.events("wave") == [(4, "marker", "hello")]


def test_a_second_thing_that_moves_makes_it_a_scene(export, actor):
    key(add("ball"), "location", {1: (0, 0, 0), 10: (1, 0, 0)})
    assert export().clips == ["scene"]
    assert export(clips_from="ACTIONS").tracks("wave") == {("arm", "rotation"): 9}


def test_strips_do_not_play_under_an_action_even_in_tweak_mode(export, actor):
    data, actor["lift"] = actor.animation_data, 0.0
    track = data.nla_tracks.active = data.nla_tracks.new()
    track.strips.new("bow", 1, shelve(actor, "bow")).select = True
    data.use_tweak_mode = True
    assert export().tracks("wave") == {("arm", "rotation"): 9}


def test_clips_from_nla_tracks(export, actor):
    actor["lift"] = 0.0
    data, bow = actor.animation_data, shelve(actor, "bow")
    greet, thanks = data.nla_tracks.new(), data.nla_tracks.new()
    greet.name, thanks.name, thanks.mute = "greet", "thanks", True
    greet.strips.new("wave", 20, bpy.data.actions["wave"]).repeat = 2
    thanks.strips.new("bow", 3, bow)
    result = export(clips_from="NLA")
    assert result.clips == ["greet", "thanks"]
    assert result.tracks("greet") == {("arm", "rotation"): 17}
    assert result.events("greet") == [(4, "marker", "hello"), (12, "marker", "hello")]
    assert result.tracks("thanks")["spine", "rotation"] == 6


def test_markers_cut_the_timeline_and_spell_events(export, scene):
    ball = add("ball")
    add("mouth", parent=ball)["animc_locator"] = True
    key(ball, "location", {1: (0, 0, 0), 10: (9, 0, 0)})
    labels = [
        "rise",
        "sound:mob.cat.meow@mouth",
        "Particle: minecraft:heart@nose",
        "molang:v.a=q.b?1:2;",
        "fall",
        "marker:land",
    ]
    for frame, label in enumerate(labels, start=2):
        scene.timeline_markers.new(label, frame=frame)
    result = export(clips_from="MARKERS")
    assert result.tracks("rise") == {("ball", "translation"): 4}
    assert result.error(ball, range(6, 11), "fall", first=6) < 1e-6
    sound, particle = (1, "sound", "mob.cat.meow", "mouth"), (2, "particle", "minecraft:heart")
    assert result.events("rise") == [sound, particle, (3, "molang", "v.a=q.b?1:2;")]
    assert result.events("fall") == [(1, "marker", "land")]
    assert "there is no 'nose'" in result.warnings


def test_selection_and_collection_keep_the_motion_of_parents_left_out(export):
    cart = add("cart")
    key(cart, "location", {1: (0, 0, 0), 10: (9, 0, 0)})
    crate = add("crate", parent=cart, collection=new_collection("cargo"), location=(0, 0, 1))
    add("label", parent=crate)
    crate.select_set(True)
    assert export(scope="SELECTION").names == ["crate", "label"]
    result = export(collection="cargo")
    assert result.names == ["crate"]
    assert result.error(crate, range(1, 11)) < 1e-6


def test_roles(export):
    rig = chain("rig", "root", "arm", "handle")
    rig.data.bones["root"].use_deform = rig.data.bones["handle"].use_deform = False
    rig.pose.bones["handle"].custom_shape = cube("widget", hide_render=True)
    add("Locator.001"), add("locators"), add("tip").__setitem__("animc_locator", 1)
    roles = {node["name"]: node["role"] for node in export().dump["nodes"]}
    bones = {"root": "bone", "arm": "bone", "handle": "control"}
    assert roles == {"Locator.001": "locator", "locators": "object", "rig": "object", "tip": "locator"} | bones


def test_the_dump_of_the_sample_fits_the_schema_and_is_the_one_in_samples(
    boxer, export, root, samples, animc, tmp_path
):
    import jsonschema

    result = export()
    jsonschema.validate(result.dump, json.loads((root / "docs" / "dump.schema.json").read_bytes()))
    assert result.warnings == ""
    animc("diff", samples / "boxer.dump.json", tmp_path / "out.dump.json", "--tolerance", "0.1mm")
    assert [clip for clip in result.clips if result.about(clip).get("loop") == "loop"] == ["idle", "run", "walk"]
    moving = {track for track, keys in result.tracks("flinch").items() if keys > 1}
    assert moving == {("chest", "rotation"), ("head", "rotation")}


def colour_at_first_face(result, name):
    from PIL import Image

    glb = result.glb
    view = glb.doc["bufferViews"][glb.doc["images"][0]["bufferView"]]
    atlas = Image.open(io.BytesIO(glb.bin[view.get("byteOffset", 0) :][: view["byteLength"]])).convert("RGB")
    attributes = glb.doc["meshes"][glb.nodes[result.names.index(name)]["mesh"]]["primitives"][0]["attributes"]
    return atlas.getpixel(
        tuple((glb.accessor(attributes["TEXCOORD_0"])[:4].mean(axis=0) * atlas.size).astype(int).tolist())
    )


def test_meshes_go_along_at_rest_with_their_modifiers_and_colours(export, actor):
    skin, painted = cube("skin", location=(0, 0, 1.5)), cube("painted", location=(3, 0, 0))
    skin.vertex_groups.new(name="arm").add(range(8), 1, "REPLACE")
    skin.modifiers.new("rig", "ARMATURE").object = actor
    painted.modifiers.new("twin", "ARRAY").relative_offset_displace = (2, 0, 0)
    bpy.context.view_layer.update()
    painted.hide_viewport = True
    for obj in (skin, painted):
        obj.data.materials.append(material := bpy.data.materials.new(obj.name))
        if material.node_tree is None:
            material.use_nodes = True
    skin.active_material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (1, 0, 0, 1)
    tree, image = painted.active_material.node_tree, bpy.data.images.new("unsaved", 2, 2)
    image.pixels = [0, 0, 1, 1] * 2 + [0, 1, 0, 1] * 2
    tree.links.new(
        (texture := tree.nodes.new("ShaderNodeTexImage")).outputs[0], tree.nodes["Principled BSDF"].inputs[0]
    )
    texture.image = image
    painted.data.uv_layers.new().uv.foreach_set("vector", [0, 0.5, 1, 0.5, 1, 1, 0, 1] * 6)

    result = export()
    glb = result.glb
    corners = {
        node["name"]: glb.accessor(glb.doc["meshes"][node["mesh"]]["primitives"][0]["attributes"]["POSITION"])
        for node in glb.nodes
        if "mesh" in node
    }
    assert {name: len(points) for name, points in corners.items()} == {"arm": 24, "painted": 48}
    assert np.abs(np.abs(corners["arm"] - (0, 0.5, 0)) - 0.5).max() < 1e-5
    assert (colour_at_first_face(result, "arm"), colour_at_first_face(result, "painted")) == ((255, 0, 0), (0, 255, 0))
    assert image.is_dirty


def test_a_vertex_keeps_its_four_strongest_bones(export):
    rig, skin = chain("rig", *"abcde"), cube("skin")
    skin.modifiers.new("rig", "ARMATURE").object = rig
    for name, weight in {"mask": 1, "a": 0.25, "b": 0.125, "c": 0.75, "d": 0.5, "e": 0.375}.items():
        skin.vertex_groups.new(name=name).add([1, 2] if name == "b" else [1], weight, "REPLACE")
    dump = export().dump
    joints, weights = (
        np.frombuffer(base64.b64decode(dump["meshes"][0][field]), kind).reshape(8, 4)
        for field, kind in (("joints", "<u4"), ("weights", "<f4"))
    )
    names = np.array([node["name"] for node in dump["nodes"]])[joints]
    assert weights[:3].tolist() == [[0, 0, 0, 0], [0.75, 0.5, 0.375, 0.25], [0.125, 0, 0, 0]]
    assert ["".join(names[1]), names[2, 0]] == ["cdea", "b"]


def test_what_is_left_out_is_named(export, scene):
    scene.unit_settings.scale_length = 0.01
    cube("leaf", parent=cube("tree", instance_type="VERTS"))
    cube("draft", collection=new_collection("drafts"))
    bpy.data.collections["drafts"].hide_render = True
    add("top", bpy.data.cameras.new("top")).data.type = "ORTHO"
    warnings = export().warnings
    for part in ("unit scale of 0.01", "instances that 'tree' scatters", "mesh of 'draft'", "camera 'top'"):
        assert part in warnings
