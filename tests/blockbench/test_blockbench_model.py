"""The cubes, meshes and textures of a Blockbench project, and the commands that take one."""

import base64
import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bedrock.bedrock_scenes import face_colours, read_json, write_json
from blockbench.blockbench_projects import HERE, key, one_bone, rotation, sample
from gltf.gltf_builder import image_bytes

# Each texel tells where it is: red is 16 x, and green 16 y.
GRADIENT = sample("flag_3_2")["textures"][0]
GREY = (176, 176, 176, 255)


def data_url(pixels):
    return "data:image/png;base64," + base64.b64encode(image_bytes(np.array(pixels))).decode()


def with_cube(version="5.0", box_uv=False, textures=(GRADIENT,), **fields):
    """One cube of 4 px a side, with a corner on the origin."""
    project = one_bone([key(0, (0, 1, 0))], version, textures=list(textures))
    project["meta"]["box_uv"] = box_uv
    faces = {name: {"uv": [0, 0, 16, 16], "texture": 0} for name in ("north", "east", "south", "west", "up", "down")}
    project["elements"][0] |= {"to": [4, 4, 4], "faces": faces | fields.pop("faces", {})} | fields
    return project


def convert(animc, folder, project, *flags):
    source = write_json(folder / "project.bbmodel", project)
    return animc.json("convert", source, "--to", "bedrock", "-o", folder / "pack", *flags)


def colours(animc, folder, project, *flags):
    """For each face's name, points in Blockbench's space with their colours."""
    convert(animc, folder, project, *flags)
    found = {}
    for _, samples in face_colours(folder / "pack"):
        for face, point, colour in samples:
            found.setdefault(face, []).append((point * (-16, 16, -16), tuple(colour)))
    return found


def assert_shows(samples, texel_at):
    for point, colour in samples:
        assert [colour[0] // 16, colour[1] // 16] == np.floor(texel_at(*point)).tolist(), point


def cubes_of(folder):
    bones = read_json(folder / "pack", "*.geo.json")["minecraft:geometry"][0]["bones"]
    return [cube for bone in bones for cube in bone.get("cubes", [])]


def test_each_face_lies_as_in_a_java_edition_model(animc, tmp_path):
    faces = {"south": {"uv": [0, 0, 16, 16], "texture": 0, "rotation": 90}, "west": {"texture": None}}
    found = colours(animc, tmp_path, with_cube(faces=faces))
    assert "west" not in found
    assert_shows(found["north"], lambda x, y, z: (16 - 4 * x, 16 - 4 * y))
    assert_shows(found["east"], lambda x, y, z: (16 - 4 * z, 16 - 4 * y))
    assert_shows(found["up"], lambda x, y, z: (4 * x, 4 * z))
    assert_shows(found["down"], lambda x, y, z: (4 * x, 16 - 4 * z))
    # A quarter turn clockwise puts the image's top left at the face's top right.
    assert_shows(found["south"], lambda x, y, z: (16 - 4 * y, 16 - 4 * x))


@pytest.mark.parametrize(
    ("version", "fields", "mirrored"),
    [
        ("5.0", {}, False),
        ("5.0", {"mirror_uv": True}, True),
        ("4.0", {"shade": False}, True),
        ("4.10", {"shade": False}, False),
    ],
)
def test_box_uv(animc, tmp_path, version, fields, mirrored):
    found = colours(animc, tmp_path, with_cube(version, box_uv=True, uv_offset=[0, 2], **fields))
    assert_shows(found["north"], lambda x, y, z: (4 + x if mirrored else 8 - x, 10 - y))
    assert_shows(found["west" if mirrored else "east"], lambda x, y, z: (4 - z, 10 - y))


def test_a_cube_inflates_and_turns_about_its_origin(animc, tmp_path):
    convert(animc, tmp_path, with_cube(inflate=0.5, origin=[1, 0, 0], rotation=[10, 20, 30]))
    (cube,) = cubes_of(tmp_path)
    assert_allclose(cube["size"], [5, 5, 5])
    assert_allclose(cube["rotation"], [-10, -20, 30], atol=1e-4)
    assert_allclose(np.multiply(cube["pivot"], (-1, 1, 1)), rotation(10, 20, 30) @ [1, 2, 2] + [1, 0, 0], atol=1e-4)


@pytest.mark.parametrize(("model_format", "right_half"), [("free", (0, 0, 255, 255)), ("bedrock", (255, 0, 0, 255))])
def test_only_generic_projects_have_a_uv_size_for_each_texture(animc, tmp_path, model_format, right_half):
    # The second image is a strip of two frames, of which the first shows.
    pixels = [[(255, 0, 0), (0, 0, 255)]] * 2 + [[(0, 255, 0)] * 2] * 2
    second = {"source": data_url(pixels), "uv_width": 8, "uv_height": 8}
    project = with_cube(textures=[GRADIENT, second], faces={"up": {"uv": [4, 0, 8, 8], "texture": 1}})
    project["meta"]["model_format"] = model_format
    found = colours(animc, tmp_path, project)
    assert {colour for _, colour in found["up"]} == {right_half}
    assert_shows(found["north"], lambda x, y, z: (16 - 4 * x, 16 - 4 * y))


def test_a_path_is_never_followed_and_the_texture_flag_supplies_the_image(animc, tmp_path):
    image = tmp_path / "skin.png"
    image.write_bytes(base64.b64decode(GRADIENT["source"].split(",")[1]))
    linked = {"name": "skin.png", "path": str(image), "relative_path": "skin.png", "source": str(image)}
    project = with_cube(textures=[linked])
    report = convert(animc, tmp_path, project, "--allow-outside")
    assert [warning["code"] for warning in report["warnings"] if "skin.png" in warning["message"]] == [
        "missing-texture"
    ]
    assert {colour for _, colour in colours(animc, tmp_path, project)["north"]} == {GREY}
    found = colours(animc, tmp_path, project, "--texture", image)
    assert_shows(found["north"], lambda x, y, z: (16 - 4 * x, 16 - 4 * y))


def test_hidden_and_unexported_elements_are_left_out_and_loose_ones_stay(animc, tmp_path):
    project = with_cube()
    extra = {"hidden": {"visibility": False}, "off": {"export": False}, "inside": {}, "loose": {}}
    for size, (uuid, fields) in enumerate(extra.items(), 5):
        project["elements"].append({"uuid": uuid, "from": [0, 0, 0], "to": [size] * 3, **fields})
    project["outliner"][0]["children"] += [
        "hidden",
        "off",
        "cube-id",
        {"name": "notes", "export": False, "children": ["inside"]},
    ]
    convert(animc, tmp_path, project)
    assert sorted(cube["size"][0] for cube in cubes_of(tmp_path)) == [4, 8]


@pytest.mark.parametrize(("group", "cube"), [("Hitbox", "cube"), ("body", "hitbox")])
def test_a_hitbox_does_not_hide_the_model_inside_it(animc, tmp_path, group, cube):
    project = with_cube()
    project["elements"].append({"uuid": "box-id", "name": cube, "from": [-9, 0, -9], "to": [9, 30, 9]})
    project["outliner"].append({"name": group, "children": ["box-id"]})
    assert any("hitbox" in warning["message"] for warning in convert(animc, tmp_path, project)["warnings"])
    assert [cube["size"] for cube in cubes_of(tmp_path)] == [[4, 4, 4]]


def test_a_mesh_turns_about_z_first_and_its_quads_may_be_in_any_order(animc, tmp_path):
    vertices = {f"v{at}": [(at >> axis & 1) * size for axis, size in enumerate((2, 4, 6))] for at in range(8)}
    quads = [(0, 2, 1, 3), (1, 3, 7, 5), (4, 5, 6, 7), (0, 6, 4, 2), (2, 6, 7, 3), (0, 1, 4, 5)]
    faces = {str(quad): {"vertices": [f"v{at}" for at in quad]} for quad in quads}
    mesh = {
        "type": "mesh",
        "uuid": "m",
        "origin": [9, 0, 0],
        "rotation": [90, 0, 90],
        "vertices": vertices,
        "faces": faces,
    }
    project = with_cube()
    project["elements"].append(mesh)
    found = colours(animc, tmp_path, project)
    cube, box = sorted(cubes_of(tmp_path), key=lambda cube: -cube["origin"][0])
    assert (cube["origin"], cube["size"]) == ([-4, 0, 0], [4, 4, 4])
    assert (box["origin"], box["size"]) == ([-9, -6, 0], [4, 6, 2])
    assert_shows([it for it in found["north"] if it[0][0] < 4], lambda x, y, z: (16 - 4 * x, 16 - 4 * y))


def test_an_armature_bends_its_mesh(animc, tmp_path):
    convert(animc, tmp_path, sample("tail_5_0"))
    bones = {
        bone["name"]: bone for bone in read_json(tmp_path / "pack", "*.geo.json")["minecraft:geometry"][0]["bones"]
    }
    assert bones["tip"]["pivot"] == [0, 8, 0]
    middles = {
        name: np.mean([np.add(it["origin"], np.divide(it["size"], 2)) for it in bones[name]["cubes"]], 0)
        for name in ("root", "tip")
    }
    assert middles["root"][1] < 8 < middles["tip"][1]
    assert [cube["size"] for cube in bones["bb_main"]["cubes"]] == [[4, 3, 4]]


def test_every_command_takes_a_project(animc, tmp_path):
    (tmp_path / "in").mkdir()
    crane = shutil.copy(HERE / "crane_5_0.bbmodel", tmp_path / "in/crane.bbmodel")
    shutil.copy(HERE / "flag_3_2.bbmodel", tmp_path / "in/flag.ajblueprint")
    assert len(animc.json("convert", tmp_path / "in", "-o", tmp_path / "out")["conversions"]) == 2
    assert animc.json("diff", crane, tmp_path / "out/crane.animc", "--tolerance", "1mm")["same"]
    animc("convert", crane, "-o", tmp_path / "crane.mcaddon")
    assert animc.json("diff", tmp_path / "crane.mcaddon", crane)["same"]
    animc("preview", crane, "-o", tmp_path / "crane.png", "--frames", "1")
    animc("convert", tmp_path / "out/crane.animc", "--rig", crane, "-o", tmp_path / "rigged.glb")
    assert "jib" in animc("molang", "look-at", crane, "--bone", "jib", "--at", "1,2,3").stdout
    animc("blend", crane, "--clip", "swing", "-o", tmp_path / "blended.bbmodel")
    config = '[output]\nanimc = "build"\n[entity.crane]\nsource = "in/crane.bbmodel"\n'
    (tmp_path / "animc.toml").write_text(config, "utf-8")
    animc("build", cwd=tmp_path)
    assert len(animc.json("inspect", tmp_path / "build/crane.animc")["clips"]) == 2
    animc("validate", tmp_path / "in")
    (tmp_path / "in/cut.bbmodel").write_bytes(crane.read_bytes()[:900])
    assert "cut.bbmodel" in animc("validate", tmp_path / "in", status=1).stdout


@pytest.mark.parametrize(
    "save",
    [
        lambda project: json.dumps(project, indent="\t").replace("\n", "\r\n").encode("utf-8-sig"),
        lambda project: json.dumps(project | {"animation_controllers": []}, sort_keys=True).encode("utf-16"),
        lambda project: json.dumps(project).replace("0.25", "2.5E-1").encode(),
    ],
)
def test_a_project_saved_another_way_gives_the_same_result(animc, tmp_path, save):
    (tmp_path / "other.json").write_bytes(save(sample("crane_5_0")))
    animc("convert", tmp_path / "other.json", "-o", tmp_path / "other.glb")
    animc("convert", HERE / "crane_5_0.bbmodel", "-o", tmp_path / "plain.glb")
    assert (tmp_path / "other.glb").read_bytes() == (tmp_path / "plain.glb").read_bytes()


@pytest.mark.parametrize(
    ("project", "words", "marker"),
    [
        (one_bone([key(0, (0, "a", 0))], animation_variable_placeholders="a = b + b\nb = a"), "themselves", '"y": "a"'),
        (one_bone([key(1e6, (0, 0, 0))]), "limit", "1000000"),
        (one_bone([key(0, (0, 0, 0), interpolation="cosine")]), "no interpolation", "cosine"),
        (one_bone([], version="new"), "a version", "new"),
        (with_cube(inflate="1,5"), "a number", "1,5"),
        (one_bone([], elements=[{"type": "mesh", "faces": {"f": {"vertices": ["lost"]}}}]), "no vertex", "lost"),
    ],
)
def test_a_fault_is_named_with_its_line(animc, tmp_path, project, words, marker):
    path = write_json(tmp_path / "bad.bbmodel", project)
    (error,) = animc.json("inspect", path, status=2)["errors"]
    assert words in error["message"] and error["help"]
    assert marker in path.read_text("utf-8").splitlines()[error["line"] - 1]
