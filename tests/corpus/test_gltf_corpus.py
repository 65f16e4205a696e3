"""Real glTF files to GLB and to previews."""

import pytest

from pose_error import Glb, compare


@pytest.mark.parametrize("name", ["InterpolationTest", "Animation_NodeMisc_03", "sparse_output_no_view", "fox_meshopt"])
def test_a_glb_loses_no_motion(animc, corpus, tmp_path, name):
    animc("convert", corpus / "conformance" / f"{name}.glb", "-o", tmp_path / "a.glb")
    source = Glb(corpus / "conformance" / f"{name.replace('meshopt', 'meshopt_unpacked')}.glb")
    # The decoders of meshopt's quaternions may round their last bit differently.
    assert compare(source, Glb(tmp_path / "a.glb"), 0.1)["max"] < (1e-5 if "meshopt" in name else 1e-7)


@pytest.mark.parametrize("name, boxes", [("boxer", 15), ("rigid.scene", 22), ("nasty", 26)])
def test_blenders_boxes_are_all_found(animc, reference_data, tmp_path, name, boxes):
    report = animc.json("convert", reference_data / "blender" / f"{name}.glb", "-o", tmp_path / "a.glb")
    doc = Glb(tmp_path / "a.glb").doc
    assert report["warnings"] == []
    assert [doc["accessors"][mesh["primitives"][0]["indices"]]["count"] for mesh in doc["meshes"]] == [36] * boxes


@pytest.mark.parametrize("name, limit", [("blender/boxer.glb", 300e3), ("corpus/authored/kaykit_knight.glb", 5e6)])
def test_pages_are_small(animc, reference_data, tmp_path, name, limit):
    animc("preview", reference_data / name, "-o", tmp_path / "a.html")
    assert (tmp_path / "a.html").stat().st_size < limit
