"""Real files as Bedrock packs, judged by the referee."""

import csv
import json
from statistics import geometric_mean

import numpy as np
import pytest

from bedrock.bedrock_scenes import TOLERANCE_PX, assert_same_colours, face_colours, judge, read_json
from pose_error import Glb

# The referee takes long over the others. `scripts/bench bedrock` has it judge them all.
JUDGED = ["cesium_man", "fox", "kenney_soldier", "quaternius_spider", "robot_expressive", "cmu_05_03_120hz"]


def convert(animc, sources, folder):
    """The report on each source by its name. Its pack is the folder of that name."""
    reports = animc.json("convert", *sources, "--to", "bedrock", "-o", folder)["conversions"]
    return {source.stem: report for source, report in zip(sources, reports, strict=True)}


def test_real_clips_hold_the_tolerance_in_far_fewer_keys_than_douglas_peucker(animc, corpus, tmp_path):
    with (corpus / "peers.csv").open(encoding="utf-8") as file:
        peers = {row["file"]: row for row in csv.DictReader(file)}
    sources = {name: corpus / row["class"] / f"{name}.glb" for name, row in peers.items()}
    reports = convert(animc, list(sources.values()), tmp_path)
    assert len(reports) == 16
    assert geometric_mean(reports[name]["keys"] / int(peers[name]["bedrock_baseline_keys"]) for name in peers) <= 0.7
    for name in JUDGED:
        found = judge(sources[name], tmp_path / name)
        assert found["max_px"] <= TOLERANCE_PX and found["keys"] == reports[name]["keys"], name


def test_conformance_files_hold_the_tolerance(animc, corpus, tmp_path):
    # The referee cannot read compressed files, so the one with meshopt is judged against its unpacked twin.
    sources = sorted(path for path in (corpus / "conformance").glob("*.glb") if path.stem != "fox_draco")
    twins = {path: path.with_name(path.name.replace("meshopt.", "meshopt_unpacked.")) for path in sources}
    moving = [path for path in sources if any(Glb(twins[path]).clips.values())]
    convert(animc, moving, tmp_path)
    assert len(moving) == 29
    for path in moving:
        assert judge(twins[path], tmp_path / path.stem)["max_px"] <= TOLERANCE_PX, path.name


@pytest.mark.parametrize("scene", ["props.scene", "rigid.scene"])
def test_blenders_own_exports_hold_the_tolerance(animc, reference_data, tmp_path, scene):
    source = reference_data / "blender" / f"{scene}.glb"
    animc("convert", source, "--to", "bedrock", "-o", tmp_path)
    assert judge(source, tmp_path)["max_px"] <= TOLERANCE_PX


def test_the_boxer_has_its_cubes_its_colours_and_few_keys(animc, reference_data, tmp_path):
    source = reference_data / "blender" / "boxer.glb"
    animc("convert", source, "--to", "bedrock", "-o", tmp_path)
    found = judge(source, tmp_path)
    assert found["max_px"] <= TOLERANCE_PX and found["cubes"] == 15 and found["keys"] <= 650
    assert assert_same_colours(source, tmp_path) == 15

    _, head = max(face_colours(tmp_path), key=lambda cube: cube[0][1])
    green = [(face, point) for face, point, (red, green, blue, _) in head if green > 1.5 * max(red, blue)]
    # Facing +Z, the boxer has its right at -X.
    assert green and all(face == "north" and point[0] < 0 for face, point in green)


def test_only_the_boxers_cyclic_actions_loop(animc, reference_data, tmp_path):
    animc("convert", reference_data / "blender" / "boxer.blend", "--to", "bedrock", "-o", tmp_path)
    animations = read_json(tmp_path, "*.animation.json")["animations"]
    loops = {name.rsplit(".")[-1]: animation.get("loop") is True for name, animation in animations.items()}
    assert loops == {"idle": True, "walk": True, "dodge": False, "knockdown": False, "punch": False}


def test_the_players_goldens_are_all_of_blockbenchs_recordings(reference_data, root):
    """The Rust tests play copies, so that they run without this folder."""
    cases = [case for case in (reference_data / "bedrock" / "golden").iterdir() if case.is_dir()]
    cases = [case for case in cases if not case.name.startswith("bbonly_")]
    assert len(cases) == 42
    for case in cases:
        copy = json.loads((root / "crates/animc-bedrock/tests/player/golden" / f"{case.name}.json").read_bytes())
        model, library, expected = (
            read_json(case, name) for name in ("*.geo.json", "*.animation.json", "expected.json")
        )
        assert (copy["minecraft:geometry"], copy["animations"]) == (model["minecraft:geometry"], library["animations"])
        for ours, theirs in zip(copy["samples"], expected["samples"], strict=True):
            assert ours["time"] == theirs["time"] and set(ours["bones"]) == set(theirs["bones"])
            for name, bone in theirs["bones"].items():
                assert np.allclose(np.ravel(ours["bones"][name]["matrix"]), np.ravel(bone["matrix"]), atol=1e-7)
