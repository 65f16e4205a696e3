"""glTF in and GLB out, judged by the referee's own reader."""

import json
import math

import numpy as np
import pytest
from gltf_builder import Builder, hop

from pose_error import Glb, compare


@pytest.fixture
def convert(animc, tmp_path):
    """Gives the GLB that a builder or a file becomes, and the warnings."""

    def run(source, *flags):
        path = source.save(tmp_path / "in.gltf") if isinstance(source, Builder) else source
        report = animc.json("convert", path, "-o", tmp_path / "out.glb", *flags)
        return Glb(tmp_path / "out.glb"), [warning["message"] for warning in report["warnings"]]

    return run


def place(glb, name, time):
    return glb.world(glb.clips["clip"], np.array([time]))[glb.names.index(name), 0]


def scalars(glb):
    return {curve["name"]: curve for curve in glb.doc["animations"][0]["extras"]["animc"]["scalars"]}


def test_children_that_come_first_and_matrices_keep_their_places(convert):
    mirrored = np.array([[0, -2, 0, 1], [-1, 0, 0, 2], [0, 0, 3, 3], [0, 0, 0, 1.0]])
    sheared = np.array([[1, 0.5, 0, 0], [0, 1, 0.2, 1], [0, 0, 2, 0], [0, 0, 0, 1]])
    source = hop()
    source.doc["nodes"] += [{"name": "other"}, {"name": "arm", "matrix": list(sheared.T.flat), "children": [0]}]
    source.add("nodes", {"name": "root", "matrix": list(mirrored.T.flat), "children": [2]})
    glb, warnings = convert(source)
    assert glb.names == ["root", "arm.shear", "arm", "ball", "other"]
    assert np.allclose(place(glb, "ball", 0.5)[:, 3], mirrored @ sheared @ [0, 1, 0, 1])
    assert len(warnings) == 1 and '"arm" has shear' in warnings[0]


@pytest.mark.parametrize("dtype, largest", [("i1", 127), ("u1", 255), ("i2", 32767), ("u2", 65535)])
def test_normalised_and_strided_rotations(convert, dtype, largest):
    turns = [[0, 0, 0, largest], [0, largest, 0, largest]]
    glb, _ = convert(Builder({"name": "a"}).animate("rotation", [0, 1], turns, dtype=dtype, normalized=True, padding=4))
    assert np.allclose(place(glb, "a", 1)[:3, 0], [0, 0, -1], atol=1e-6)


def test_morph_weights_visibility_and_lens(convert, gltf_errors, tmp_path):
    hidden = {"KHR_node_visibility": {"visible": False}}
    source = Builder({"name": "a", "weights": [0, 0.5], "camera": 0, "extensions": hidden})
    source.add("cameras", {"type": "perspective", "perspective": {"yfov": math.pi / 2, "aspectRatio": 1, "znear": 1}})
    source.animate("weights", [0, 1], range(12), "CUBICSPLINE")
    source.animate("/nodes/0/extensions/KHR_node_visibility/visible", [0, 0.5], [0, 1], "STEP", dtype="u1")
    source.animate("/cameras/0/perspective/yfov", [0, 1], [math.pi / 2, 2 * math.atan(0.5)])
    source.animate("/materials/0/alphaCutoff", [0, 1], [0, 1])
    glb, warnings = convert(source)
    assert (scalars(glb)["weight.1"]["values"], scalars(glb)["weight.1"]["tangents"]) == ([3, 9], [[1, 5], [7, 11]])
    assert scalars(glb)["lens"]["values"] == pytest.approx([18, 36])
    assert glb.nodes[0]["extras"]["animc"]["scalars"] == pytest.approx({"lens": 18, "weight.1": 0.5})
    assert list(glb.visible(glb.clips["clip"], 0, np.array([0.4, 0.5]))) == [0, 1]
    assert len(warnings) == 1 and "/materials/0/alphaCutoff" in warnings[0]
    assert gltf_errors(tmp_path / "out.glb") == []


def test_keys_at_one_time_are_a_jump_that_stays_one(convert, animc, gltf_errors, tmp_path):
    heights = [[0, height, 0] for height in (0, 1, 9, 5, 6)]
    glb, warnings = convert(Builder({"name": "a"}).animate("translation", [-1, 0.1, 0.1, 0.1, 1], heights))
    assert [place(glb, "a", time)[1, 3] for time in (1.0999, 1.1001)] == pytest.approx([1, 5], abs=1e-3)
    assert "read as a jump" in warnings[0] and "no times below 0" in warnings[1]
    assert gltf_errors(tmp_path / "out.glb") == []
    animc("diff", tmp_path / "in.gltf", tmp_path / "out.glb", "--tolerance", "0.01mm")


def test_roles(convert):
    marked = {"name": "tip", "extras": {"animc_locator": 1}}
    source = Builder({"name": "locator_bone", "children": [1, 2, 3]}, marked, {"name": "Locator.2"}, {"extras": "x"})
    source.add("skins", {"joints": [0]})
    glb, _ = convert(source)
    roles = [node.get("extras", {}).get("animc", {}).get("role") for node in glb.nodes]
    assert (roles, glb.doc["skins"]) == ([None, "locator", "locator", None], [{"joints": [0]}])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name, uri", [("a b/剑.bin", "a%20b/%E5%89%91.bin"), ("a/100%25.bin", "a\\100%25.bin")])
def test_files_as_people_save_them(convert, tmp_path, encoding, name, uri):
    source = hop("剑")
    (tmp_path / name).parent.mkdir()
    (tmp_path / name).write_bytes(source.data)
    text = source.text(uri).replace('"count": 2', '"count": 2.0').replace("\n", "\r\n")
    (tmp_path / "IN.GLTF").write_bytes(text.encode(encoding))
    assert place(convert(tmp_path / "IN.GLTF")[0], "剑", 0.25)[1, 3] == 0.5


@pytest.mark.parametrize("uri", ["../data.bin", "%2E%2E/data.bin", "..\\data.bin", "link.bin", "{folder}/data.bin"])
def test_a_buffer_outside_the_folder_needs_the_flag(animc, convert, tmp_path, uri):
    source, inner = hop(), tmp_path / "inner"
    inner.mkdir()
    (tmp_path / "data.bin").write_bytes(source.data)
    (inner / "link.bin").symlink_to(tmp_path / "data.bin")
    path = source.save(inner / "a.gltf", uri.format(folder=tmp_path))
    assert "--allow-outside" in animc("convert", path, "-o", tmp_path / "out.glb", status=2).stderr
    assert place(convert(path, "--allow-outside")[0], "ball", 1)[1, 3] == 2


def test_an_extension_of_the_look_never_blocks(convert):
    source = hop()
    source.doc["extensionsRequired"] = source.doc["extensionsUsed"] = ["KHR_materials_volume", "ACME_fur"]
    source.add("materials", {"extensions": {"ACME_fur": {}}})
    assert convert(source)[1] == []


FAULTS = [
    (
        "/extensionsRequired",
        ["ACME_physics"],
        "unsupported",
        '/extensionsRequired/0: the file requires the extension "ACME',
    ),
    ("/asset/version", "1.0", "unsupported", "/asset/version: this is glTF"),
    ("/nodes/0/children", [0], "hierarchy", "/nodes/0: node 0 is its own ancestor"),
    ("/nodes/0/children", [4], "hierarchy", "/nodes/0/children: there is no node 4"),
    ("/nodes/0/scale", [1, "2", 3], "structure", "/nodes/0/scale/1: invalid type"),
    ("/accessors/1/count", -1, "structure", "/accessors/1/count: invalid"),
    ("/accessors/1", {"count": 4e9, "componentType": 5126, "type": "VEC3"}, "limit", "/samplers/0: "),
    ("/accessors/0/byteOffset", 4, "structure", "do not fit in buffer view 0"),
    ("/accessors/0/bufferView", 1, "key-order", "/accessors/0: "),
    ("/bufferViews/1/byteLength", 99, "structure", "/bufferViews/1: "),
    ("/animations/0/samplers/0/interpolation", "SMOOTH", "structure", "not STEP, LINEAR or CUBICSPLINE"),
    ("/buffers/0/uri", "gone.bin", "uri", 'the file "gone.bin" is missing'),
    ("/buffers/0/uri", "data:;base64,!!", "uri", "is not base64"),
]


@pytest.mark.parametrize("pointer, value, code, words", FAULTS)
def test_a_fault_is_named_with_its_place_and_help(animc, tmp_path, pointer, value, code, words):
    holder = document = json.loads(Builder({}).animate("scale", [0, 1], [[3, 2, 1]] * 2).text())
    *steps, last = (int(step) if step.isdigit() else step for step in pointer.split("/")[1:])
    for step in steps:
        holder = holder[step]
    holder[last] = value
    (tmp_path / "a.gltf").write_text(json.dumps(document))
    assert words in animc("convert", tmp_path / "a.gltf", status=2).stderr
    (error,) = animc.json("convert", tmp_path / "a.gltf", status=2)["errors"]
    assert error["code"] == code and error["help"]


@pytest.mark.parametrize(
    "added, words", [("// why\n", ":5:2: this format allows no comments"), ('"x": NaN,', "no NaN")]
)
def test_what_json_forbids_is_named(animc, tmp_path, added, words):
    (tmp_path / "a.gltf").write_text(hop().text().replace('"nodes"', added + '"nodes"'))
    assert words in animc("convert", tmp_path / "a.gltf", status=2).stderr


@pytest.mark.parametrize("flags", [["-cc"], ["-cz", "-ce", "khr"]])
def test_meshopt_plays_like_the_same_file_unpacked(convert, node, root, samples, tmp_path, flags):
    packed, plain = tmp_path / "packed.glb", tmp_path / "plain.glb"
    node(root / "tests/gltf/pack_gltf.mjs", samples / "boxer.glb", packed, *flags)
    node(root / "tests/gltf/pack_gltf.mjs", samples / "boxer.glb", plain)
    assert f"{'KHR' if 'khr' in flags else 'EXT'}_meshopt_compression".encode() in packed.read_bytes()
    glb, warnings = convert(packed)
    assert compare(Glb(plain), glb, 0.1, keys_only=True)["max"] < 5e-4
    assert warnings == [] and len(glb.doc["meshes"]) == sum("mesh" in node for node in Glb(plain).nodes)
