"""Real and odd GLB files through .animc and back, judged by the referee."""

import os
from pathlib import Path

import pytest

from pose_error import Glb, compare

CORPUS = Path(os.environ["ANIMC_CORPUS"]).resolve()
FILES = sorted(path for kind in ("authored", "mocap", "conformance") for path in (CORPUS / kind).glob("*.glb"))
EDGE = sorted((CORPUS / "edge").glob("*.glb"))
# Each tolerance and shell, in metres.
POINTS = {"game": (0.001, 0.1), "fine": (0.0001, 0.03)}
# The referee cannot unpack meshopt.
TRUTH = {"fox_meshopt": CORPUS / "conformance/fox_meshopt_unpacked.glb"}


def bound(point):
    return ["--tolerance", f"{POINTS[point][0]}m", "--shell", f"{POINTS[point][1]}m"]


@pytest.fixture(scope="module", params=POINTS)
def trip(request, animc, tmp_path_factory):
    """The operating point, and a folder with each file as .animc and as the GLB made of that."""
    folder = tmp_path_factory.mktemp(request.param)
    report = animc.json("convert", *FILES, "-o", folder, *bound(request.param))
    assert len(report["conversions"]) == len(FILES) > 40
    animc("convert", folder, "--to", "glb")
    return request.param, folder


@pytest.mark.parametrize("source", FILES, ids=lambda path: path.stem)
def test_the_round_trip_is_within_the_tolerance(animc, trip, source):
    point, folder = trip
    tolerance, shell = POINTS[point]
    judged = compare(Glb(TRUTH.get(source.stem, source)), Glb(folder / source.name), shell)["max"]
    assert judged <= tolerance
    if point == "game":
        ours = animc.json("diff", source, folder / f"{source.stem}.animc")["worst"]["error"]
        assert ours == pytest.approx(judged, abs=tolerance / 20)


def test_khronos_finds_no_error_in_our_glbs(trip, gltf_errors):
    assert gltf_errors(*trip[1].glob("*.glb")) == []


@pytest.mark.parametrize("source", EDGE, ids=lambda path: path.stem)
def test_odd_files_convert_and_broken_ones_are_refused(animc, tmp_path, source):
    output = tmp_path / "out.animc"
    output.write_bytes(b"as it was")
    report = animc.json("convert", source, "-o", output, status=None)
    if report["errors"]:
        assert source.stem.startswith("bad_")
        assert len(report["errors"][0]["message"].split()) > 3
        assert output.read_bytes() == b"as it was"
        assert source.name in animc("convert", source, "-o", output, status=2).stderr
        return
    warnings = [warning["code"] for warning in report["warnings"]]
    if source.stem.startswith("bad_"):
        assert source.stem in ("bad_pos_oob", "bad_path")
        assert warnings
    animated = any(clip["keys"] for clip in animc.json("inspect", source)["clips"])
    assert ("no-animation" in warnings) != animated
