"""Other programs' FBX and BVH files, against what Blender or three.js plays."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

import import_error
from pose_error import Glb

IMPORTS = Path(os.environ["ANIMC_CORPUS"]).resolve().parent / "imports"
BVH = sorted(IMPORTS.glob("bvh/*.bvh"))
FBX = sorted(IMPORTS.glob("fbx/*.fbx"))


def truth_of(source):
    return json.loads(source.with_suffix(".truth.json").read_bytes())


@pytest.mark.parametrize("source", BVH + FBX, ids=lambda path: path.name)
def test_it_plays_within_a_millimetre(animc, source, tmp_path):
    # That file stands along Z, but its truth keeps its axes.
    flags = ["--up", "y"] if source.stem == "six_channels" else []
    animc("convert", source, *flags, "-o", tmp_path / "a.animc", "--tolerance", "0.1mm", "--effort", "fast")
    animc("convert", tmp_path / "a.animc", "-o", tmp_path / "a.glb")
    report = import_error.compare(truth_of(source), Glb(tmp_path / "a.glb"), 0.1)
    assert report["max"] < 1e-3
    assert report["scale"] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("source", BVH, ids=lambda path: path.name)
def test_a_capture_stands_up_and_plays_on_the_player(animc, source, tmp_path):
    report = animc.json("convert", source, "--rig", "player", "-o", tmp_path / "a.glb")
    (guess,) = (warning["message"] for warning in report["warnings"] if warning["code"] == "guess")
    assert guess.endswith("z" if source.stem in ("mixed_orders_z_up", "six_channels") else "y")
    retarget = report["conversions"][0]["retarget"]
    pairs = {pair["bone"]: pair["node"] for pair in retarget["pairs"]}
    assert pairs["head"] == "Head"
    assert pairs["leftArm"] in ("LeftArm", "LeftShoulder")
    assert pairs["rightLeg"] in ("RightUpLeg", "RightHip")
    (clip,) = retarget["clips"]
    assert clip["arms_degrees"] < 8
    assert clip["legs_degrees"] < 10
    assert clip["slide_px_per_second"] < 1


def test_a_retarget_leaves_out_the_reference_pose(animc, tmp_path):
    source = IMPORTS / "bvh/cmu_walk.bvh"
    assert "warning" in animc("convert", source, "-o", tmp_path / "plain.glb").stderr
    printed = animc("convert", source, "--rig", "player", "-o", tmp_path / "a.glb").stderr
    assert "reference pose left out" in printed and "warning" not in printed
    jumps = []
    for glb in (Glb(tmp_path / "plain.glb"), Glb(tmp_path / "a.glb")):
        poses = glb.world(glb.clips["cmu_walk"], np.array([0, 0.02]))[..., :3, :3]
        jumps.append(np.ptp(poses, axis=1).max())
    assert jumps[0] > 0.8 and jumps[1] < 0.2


def test_an_emote_that_is_kept_in_place_reports_that_slide(animc, tmp_path):
    report = animc.json("convert", IMPORTS / "bvh/cmu_walk.bvh", "--kind", "emote", "-o", tmp_path / "a.mcaddon")
    (clip,) = report["conversions"][0]["retarget"]["clips"]
    assert clip["slide_px_per_second"] == pytest.approx(1.8 * 16 / 2.125, rel=0.1)
