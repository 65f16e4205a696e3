"""The files of GeckoLib and AzureLib."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from pose_error import Glb

ANIMATIONS, GEOMETRY = "animations/entity/lamp.animation.json", "geo/entity/lamp.geo.json"


@pytest.fixture
def mod(tmp_path):
    """The namespace of a mod with two models, whose ids are alike."""
    folder = shutil.copytree(Path(__file__).with_name("mod"), tmp_path / "mod") / "assets/demo"
    for name in (ANIMATIONS, GEOMETRY):
        text = (folder / name).read_text().replace("shade", "head").replace(',\n  "geckolib_format_version": 2', "")
        (folder / name.replace("lamp", "crab")).write_text(text)
    return folder


def heights(animc, source, tmp_path, *times, flags=()):
    animc("convert", source, "-o", tmp_path / "out.glb", *flags)
    glb = Glb(tmp_path / "out.glb")
    return glb.world(next(iter(glb.clips.values())), np.array(times))[glb.names.index("base"), :, 1, 3] * 16


def write(path, channel, **more):
    path.write_text(json.dumps({"animations": {"a": {"bones": {"base": {"position": channel}}}}, **more}))
    return path


@pytest.mark.parametrize(
    ("key", "shares"),
    [
        ({"vector": [0, 8, 0]}, [0.25, 0.6]),
        ({"vector": [0, 8, 0], "easing": "easeInQuad"}, [0.0625, 0.36]),
        ({"post": [0, 8, 0], "easing": "easeoutcubic"}, [0.578125, 0.936]),
        ({"post": {"vector": [0, "8", 0], "easing": "easeInOutQuad"}}, [0.125, 0.68]),
        ({"vector": {"pre": [0, 8, 0], "post": [0, 0, 0]}, "easing": "easeInCirc"}, [0.031754, 0.2]),
        ({"vector": [0, "2 * 2^(1 + 1) % 9", 0], "easing": "step", "easingArgs": [3]}, [0, 1 / 3]),
        ({"vector": [0, "8 + 0 * q.anim_time", 0], "easing": "easeInBack", "easingArgs": [0]}, [0.015625, 0.216]),
    ],
)
def test_an_easing_shapes_the_way_to_its_key_with_no_marker(animc, tmp_path, key, shares):
    source = write(tmp_path / "a.animation.json", {"0": [0, 0, 0], "1": key})
    assert heights(animc, source, tmp_path, 0.25, 0.6) == pytest.approx(np.array(shares) * 8, abs=0.003)


@pytest.mark.parametrize("steps", [5, 8, 9, 10, 20, 33])
def test_every_stair_of_a_step_easing_is_kept(animc, tmp_path, steps):
    last = {"vector": [0, steps, 0], "easing": "step", "easingArgs": [steps]}
    source = write(tmp_path / "a.animation.json", {"0": [0, 0, 0], "1": last})
    middles = (np.arange(steps) + 0.5) / steps
    assert heights(animc, source, tmp_path, *middles) == pytest.approx(range(steps), abs=1e-3)


@pytest.mark.parametrize(
    ("value", "flags", "expected"),
    [
        ("math.to_deg(math.pi / 30)", [], 6),
        ("Math.to_rad (360) / math.pi", [], 2),
        ("1 + ysm.head_yaw + Lift", ["--set", "v.ysm_head_yaw=2"], 3),
        ("NaN", [], 0),
    ],
)
def test_the_mods_own_functions_and_variables(animc, tmp_path, value, flags, expected):
    source = write(tmp_path / "a.animation.json", {"vector": [1, value, 0]})
    assert heights(animc, source, tmp_path, 0, flags=flags) == pytest.approx([expected], abs=1e-3)


@pytest.mark.parametrize("typo", ["math.sin(1", "querry.anim_time"])
def test_a_clip_with_a_typo_is_left_out_and_the_others_play(animc, mod, typo):
    file = json.loads((mod / ANIMATIONS).read_text())
    file["animations"]["slip"] = {"bones": {"base": {"position": [0, typo, 0]}}}
    (mod / ANIMATIONS).write_text(json.dumps(file))
    found = animc.json("inspect", mod / ANIMATIONS)
    assert [clip["name"] for clip in found["clips"]] == ["nod"]
    assert any('clip "slip" is left out' in warning["message"] for warning in found["warnings"])
    if "(" in typo:
        assert "do not pair up" in animc("validate", mod, status=1).stdout


def test_an_unknown_easing_is_linear_and_a_warning(animc, tmp_path):
    source = write(tmp_path / "a.animation.json", {"0": [0, 0, 0], "1": {"vector": [0, 8, 0], "easing": "wobble"}})
    assert 'no easing "wobble"' in animc("convert", source, "-o", tmp_path / "a.glb").stderr
    assert heights(animc, source, tmp_path, 0.25) == pytest.approx([2])
    assert [finding["code"] for finding in animc.json("validate", source)["findings"]] == ["unknown-field"]


@pytest.mark.parametrize("version", [4, 5])
def test_a_file_of_a_mod_finds_its_geometry_and_texture(animc, mod, tmp_path, version):
    (mod / "textures/entity").mkdir(parents=True)
    Image.new("RGB", (16, 16), "red").save(mod / "textures/entity/crab.png")
    if version == 5:
        (mod / "geckolib").mkdir()
        (mod / "geo").rename(mod / "geckolib/models")
        (mod / "animations").rename(mod / "geckolib/animations")
    for source in ([next(mod.rglob("crab.animation.json"))], [tmp_path / "mod", "--geometry", "crab"]):
        found = animc.json("inspect", *source)
        assert found["warnings"] == []
        assert [node["name"] for node in found["nodes"]] == ["base", "head"]
        (clip,) = found["clips"]
        assert (clip["name"], clip["loop"]) == ("nod", "hold")
        assert [(event["kind"], event["payload"]) for event in clip["events"]] == [("marker", "switch on;")]


def test_azurelib_includes_the_animations_of_another_file(animc, mod):
    includes = [{"file_id": f"demo:{ANIMATIONS}", "animations": ["nod", "gone"]}]
    source = write(mod / "animations/entity/torch.animation.json", [0, 1, 0], includes=includes)
    found = animc.json("inspect", source)
    assert [clip["name"] for clip in found["clips"]] == ["a", "nod"]
    assert any("gone" in warning["message"] for warning in found["warnings"])


def test_validate_finds_only_real_faults_in_a_mod(animc, mod):
    (mod / "animations/plain.animation.json").write_text('{"animations": {"Idle Pose": {"loop": "loop", "bones": {}}}}')
    for start in (mod.parent.parent, mod, mod / "animations", mod / ANIMATIONS):
        assert animc.json("validate", start, "--ignore", "sudden-jump")["findings"] == []
    text = (mod / ANIMATIONS).read_text()
    (mod / ANIMATIONS).write_text(text.replace('"shade"', '"head"').replace("[0, 1, 0]", "[0, 1]"))
    assert {finding["code"] for finding in animc.json("validate", mod, status=1)["findings"]} == {
        "missing-bone",
        "wrong-type",
    }


def test_a_bedrock_pack_may_not_hold_geckolibs_keys(animc, samples, tmp_path):
    animc("convert", samples / "boxer.glb", "--clip", "jab", "--to", "bedrock", "-o", tmp_path / "pack")
    shutil.copy(Path(__file__).with_name("mod") / "assets/demo" / ANIMATIONS, tmp_path / "pack/animations")
    assert "GeckoLib's form" in animc("validate", tmp_path / "pack", status=1).stdout


def test_compact_keeps_both_keys_of_an_easing(animc, mod, tmp_path):
    times = np.linspace(0, 2, 41)
    before = heights(animc, mod / ANIMATIONS, tmp_path, *times)
    animc("compact", mod.parent.parent, "--in-place")
    keys = json.loads((mod / ANIMATIONS).read_text())["animations"]["nod"]["bones"]["base"]["position"]
    assert list(keys) == ["0.0", "0.75", "1.0", "1.5", "2.0"]
    assert heights(animc, mod / ANIMATIONS, tmp_path, *times) == pytest.approx(before, abs=1e-4)
