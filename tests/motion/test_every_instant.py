"""The tolerance holds at every instant, by the referees. ANIMC_RIGS says how many random rigs to try."""

import json
import os
import zipfile

import numpy as np
import pytest

import pose_error
from bedrock.bedrock_scenes import SHELL, TOLERANCE_PX, Scene, judge, turn
from motion.random_rigs import KINDS, random_rig
from pose_error import Glb

RIGS = int(os.environ.get("ANIMC_RIGS", "40"))
# What an error may be above the one that is reported, as a share of the tolerance.
PRECISION = 0.002


def pose_gap(source, other):
    return pose_error.compare(Glb(source), Glb(other), SHELL)["max"]


def converted(animc, source, *flags):
    """The report of a conversion, or None if its tolerance cannot be met."""
    done = animc("convert", source, *flags, "--json", status=None)
    assert done.returncode == 0 or "cannot be met" in done.stderr, done.stderr
    return json.loads(done.stdout)["conversions"][0] if done.returncode == 0 else None


def check_bedrock(animc, source, folder):
    report = converted(animc, source, "--to", "bedrock", "-o", folder / "pack")
    if report:
        reported = report["worst"]["error"] * 16
        assert judge(source, folder / "pack")["max_px"] <= min(TOLERANCE_PX, reported + TOLERANCE_PX * PRECISION), (
            source
        )
        animc("diff", source, folder / "pack")
        animc("compact", folder / "pack", "--check")
    return bool(report)


def check_animc(animc, source, folder):
    report = converted(animc, source, "--tolerance", "1mm", "-o", folder / "a.animc")
    if report:
        lost = converted(animc, folder / "a.animc", "-o", folder / "back.glb")["worst"]
        assert pose_gap(source, folder / "back.glb") <= 1e-3 + (lost["error"] if lost else 0), source
        animc("diff", source, folder / "a.animc", "--tolerance", "1mm")
        animc("compact", folder / "a.animc", "--check", "--tolerance", "1mm")
    return bool(report)


def check_glb(animc, source, folder):
    lost = converted(animc, source, "-o", folder / "copy.glb")["worst"]
    assert pose_gap(source, folder / "copy.glb") <= (lost["error"] + 2e-6 if lost else 1e-5), source
    return True


@pytest.mark.parametrize("check", [check_bedrock, check_animc, check_glb])
@pytest.mark.parametrize("kind", KINDS)
def test_random_rigs_are_inside_the_tolerance_and_hardly_ever_refused(animc, tmp_path, kind, check):
    seeds, refused = range(KINDS.index(kind), RIGS, len(KINDS)), []
    for seed in seeds:
        (tmp_path / str(seed)).mkdir()
        if not check(animc, random_rig(seed).save(tmp_path / str(seed) / "rig.glb"), tmp_path / str(seed)):
            refused.append(seed)
    print(f"{len(refused)} of {len(seeds)} refused: {refused}")
    assert len(refused) < len(seeds) / 100


@pytest.mark.parametrize(
    ("seed", "check"), [(572, check_animc), (1140, check_animc), (1980, check_animc), (1545, check_bedrock)]
)
def test_random_rigs_that_once_failed(animc, tmp_path, seed, check):
    assert check(animc, random_rig(seed).save(tmp_path / "rig.glb"), tmp_path)


def eased(degrees, start, seconds):
    """One bone with two eased keys."""
    scene, flat = Scene(), [0, 0, 0, 0]
    values = [flat, turn([1, 0, 0], 0), flat, flat, turn([1, 2, 0.5], degrees), flat]
    return scene.key(scene.node("arm"), "rotation", [start, start + seconds], values, "CUBICSPLINE")


@pytest.mark.parametrize("check", [check_bedrock, check_animc])
@pytest.mark.parametrize("motion", [(90, 0, 3 / 24), (45, 0, 6 / 24), (100, 1.19, 4e-4), (100, 900, 4e-3)])
def test_two_eased_keys_hold_however_close_and_late_they_are(animc, tmp_path, motion, check):
    assert check(animc, eased(*motion).save(tmp_path / "arm.glb"), tmp_path)


@pytest.mark.parametrize("interpolation", ["LINEAR", "CUBICSPLINE"])
def test_a_glb_loses_no_motion_before_a_jump(animc, gltf_errors, tmp_path, interpolation):
    scene, values = Scene(), np.array([turn([1, 2, 3], degrees) for degrees in (0, 110, 20)])
    if interpolation == "CUBICSPLINE":
        values = np.stack([values[::-1] * 9, values, values[::-1] * 9], axis=1).reshape(-1, 4)
    scene.key(scene.node("arm"), "rotation", [101.3156, 101.3191, 101.3191], values, interpolation)
    source = scene.save(tmp_path / "jump.glb")
    assert "no motion lost" in animc("convert", source, "-o", tmp_path / "copy.glb").stdout
    assert pose_gap(source, tmp_path / "copy.glb") < 1e-6
    assert animc.json("diff", source, tmp_path / "copy.glb")["worst"]["error"] < 1e-6
    assert gltf_errors(tmp_path / "copy.glb") == []


@pytest.mark.parametrize("nodes", [1, 2])
def test_the_default_tolerance_keeps_the_motion_of_a_tiny_model(animc, tmp_path, nodes):
    scene, times = Scene(), np.arange(25) / 24
    root = scene.node("mite", size=(1e-3,) * 3, middle=(0, 0, 0))
    if nodes == 2:
        scene.node("head", root, size=None, translation=[0, 1e-3, 0])
    scene.key(root, "translation", times, np.outer(np.sin(times * np.pi), [2e-4, 0, 0]))
    source = scene.save(tmp_path / "mite.glb")
    animc("convert", source, "-o", tmp_path / "a.animc")
    animc("convert", tmp_path / "a.animc", "-o", tmp_path / "back.glb")
    assert pose_gap(source, tmp_path / "back.glb") <= 1e-5
    animc("diff", source, tmp_path / "a.animc")

    animc("convert", source, "-o", tmp_path / "coarse.animc", "--tolerance", "5cm")
    animc("diff", source, tmp_path / "coarse.animc", status=1)


def test_an_archive_holds_the_keys_of_a_folder_in_fewer_bytes(animc, samples, tmp_path):
    (report,) = animc.json("convert", samples / "boxer.glb", "-o", tmp_path / "a.mcaddon")["conversions"]
    animc("convert", samples / "boxer.glb", "--to", "bedrock", "-o", tmp_path / "pack")
    (readable,) = (tmp_path / "pack").rglob("*.animation.json")
    with zipfile.ZipFile(tmp_path / "a.mcaddon") as archive:
        (packed,) = (archive.read(name) for name in archive.namelist() if name.endswith(readable.name))
    assert json.loads(packed) == json.loads(readable.read_bytes())
    assert len(packed) < 0.7 * readable.stat().st_size and readable.read_text().count("\n") > report["keys"]
