"""`--rig`, `--onto` and the `rig` key, judged by referees that know which joint is which."""

import json
import shutil

import numpy as np
import pytest

import retarget_error
from bedrock.bedrock_scenes import Scene, read_json, turn
from bedrock.test_bedrock_rig import emote_matrices
from bedrock_error import play
from bedrock_error import turn as about
from limb_error import joints, limbs_of, segment_angles
from pose_error import Glb

LIMITS = {"arms": 8, "legs": 10, "trunk": 8, "joints": 1, "ground": 0.5, "slide": 1}
TIMES = np.arange(0, 2, 1 / 30)


def capture(path, name=lambda index, name: name):
    """A T-posed human with CMU's names that leans over its left foot, swings its right leg and waves a sword."""
    scene, nodes = Scene(), {}

    def bone(own, parent, *translation):
        nodes[own] = scene.node(name(len(nodes), own), nodes.get(parent), size=None, translation=translation)

    def swing(own, axis, degrees):
        scene.key(nodes[own], "rotation", TIMES, [turn(axis, angle) for angle in degrees])

    bone("Hips", None, 0, 0.96, 0)
    for own, parent, height in [("Spine", "Hips", 0.1), ("Spine1", "Spine", 0.2), ("Neck", "Spine1", 0.2)]:
        bone(own, parent, 0, height, 0)
    bone("Head", "Neck", 0, 0.1, 0)
    for side, x in (("Left", 1), ("Right", -1)):
        bone(f"{side}Arm", "Spine1", 0.18 * x, 0.15, 0)
        bone(f"{side}ForeArm", f"{side}Arm", 0.29 * x, 0, 0)
        bone(f"{side}Hand", f"{side}ForeArm", 0.25 * x, 0, 0)
        bone(f"{side}UpLeg", "Hips", 0.09 * x, -0.05, 0)
        bone(f"{side}Leg", f"{side}UpLeg", 0, -0.42, 0)
        bone(f"{side}Foot", f"{side}Leg", 0, -0.42, 0)
        bone(f"{side}ToeBase", f"{side}Foot", 0, -0.05, 0.13)
    bone("Weapon", "RightHand", -0.07, 0, 0)
    wave, lean = np.sin(np.pi * TIMES), np.linspace(-15, 15, len(TIMES))
    swing("LeftArm", (0, 0, 1), -60 + 15 * wave)
    swing("LeftForeArm", (0, 1, 0), -40 - 30 * wave)
    swing("RightArm", (0, 1, 1), 50 + 20 * wave)
    swing("RightForeArm", (0, 1, 0), 60 + 30 * wave)
    swing("Weapon", (1, 2, 1), 50 * wave)
    swing("Spine", (1, 1, 0), 12 * wave)
    swing("Head", (1, 0, 0), 20 * wave)
    swing("LeftUpLeg", (1, 0, 0), lean)
    swing("LeftFoot", (1, 0, 0), -lean)
    swing("RightUpLeg", (1, 0, 0), -60 - 20 * wave)
    swing("RightLeg", (1, 0, 0), 50 + 20 * wave)
    hips = [[0, 0.12 + 0.84 * np.cos(angle), 0.84 * np.sin(angle)] for angle in np.radians(lean)]
    return scene.key(nodes["Hips"], "translation", TIMES, hips).save(path)


@pytest.fixture
def source(tmp_path):
    return capture(tmp_path / "human.glb")


def judged(source, addon):
    folder = addon.with_suffix("")
    shutil.unpack_archive(addon, folder, "zip")
    return retarget_error.compare(Glb(source), *retarget_error.load(next(folder.rglob("*.geo.json")), folder))


@pytest.mark.parametrize(("rig", "scrambled"), [("player", False), ("player-slim", True)])
def test_a_capture_plays_on_the_player_and_the_report_is_true(animc, source, tmp_path, rig, scrambled):
    given = capture(tmp_path / "x.glb", lambda index, _: f"Bone.{index * 7 % 23:03}") if scrambled else source
    (entry,) = animc.json("convert", given, "--rig", rig, "-o", tmp_path / "steve.mcaddon")["conversions"]
    figures = judged(source, tmp_path / "steve.mcaddon")
    assert {name: value for name, value in figures.items() if value > LIMITS[name]} == {}
    (own,) = entry["retarget"]["clips"]
    assert [own["arms_degrees"], own["legs_degrees"]] == pytest.approx([figures["arms"], figures["legs"]], abs=0.3)
    assert own["slide_px_per_second"] == pytest.approx(figures["slide"], abs=0.15)
    animc("validate", "--strict", tmp_path / "steve.mcaddon")


def test_a_model_as_the_rig_gives_that_character_with_the_new_clips(animc, source, samples, tmp_path):
    boxer, out = samples / "boxer.glb", tmp_path / "out.glb"
    assert "degrees off" in animc("convert", source, "--rig", boxer, "-o", out).stdout
    result = Glb(out)
    assert list(result.clips) == ["move"] and result.doc["meshes"]
    assert segment_angles(Glb(source), limbs_of("cmu"), result, limbs_of("boxer")).max() < 5
    ankle = joints(result, limbs_of("boxer"), TIMES)[2, 2]
    assert np.ptp(ankle, axis=0).max() < 0.005 and ankle[0, 1] == pytest.approx(0.125, abs=0.01)

    project = tmp_path / "animc.toml"
    project.write_text(
        f"[output]\nanimc = 'build'\n[entity.a]\nsource = 'human.glb'\nrig = '{boxer}'\n"
        f"[entity.b]\nsource = '{boxer}'\nclips.move = {{ source = 'human.glb' }}\n"
    )
    assert "degrees off" in animc("build", project).stdout
    animc("blend", source, "--onto", boxer, "--as", "move", "-o", tmp_path / "onto.glb")
    for other in ("onto.glb", "build/a.animc", "build/b.animc"):
        animc("diff", out, tmp_path / other, "--clip", "move", "--tolerance", "2mm")


def test_stripping_the_travel_keeps_the_hips_in_place(animc, source, tmp_path):
    def travel(*flags):
        animc("convert", source, *flags, "-o", tmp_path / "out.glb")
        hips = joints(Glb(tmp_path / "out.glb"), [["leftLeg", "rightLeg"] if flags[1:] else ["Hips"]], TIMES)[0]
        return np.ptp(hips.mean(axis=0)[:, 2])

    assert travel("--rig", "player") == pytest.approx(2 * 0.75 * np.sin(np.radians(15)), rel=0.05)
    assert travel("--rig", "player", "--strip-root-motion") < 1e-4
    assert travel("--strip-root-motion") < 1e-4


def test_inspect_shows_the_pairs_and_a_map_changes_them(animc, source):
    def pairs(*flags):
        report = animc.json("inspect", source, "--rig", "player", *flags)["retarget"]
        return {pair["bone"]: pair["node"] for pair in report["pairs"]}

    assert pairs().items() >= {"leftLeg": "LeftUpLeg", "rightArm": "RightArm", "rightItem": "Weapon"}.items()
    assert pairs("--map", "RightArm=leftArm").items() >= {"leftArm": "RightArm", "rightArm": "LeftArm"}.items()
    assert pairs("--map", "LeftForeArm=leftArm", "--map", "Neck=head").items() >= {"head": "Neck"}.items()
    assert pairs("--map", "LeftArm=")["leftArm"] is None
    assert "left shin" in animc("inspect", source).stdout


def test_a_rig_without_the_limbs_is_refused_and_nothing_is_written(animc, source, tmp_path):
    scene = Scene()
    scene.node("Head", scene.node("Hips"), translation=[0, 1, 0])
    error = animc("convert", source, "--rig", scene.save(tmp_path / "snowman.glb"), "-o", tmp_path / "x.glb", status=2)
    assert all(part in error.stderr for part in ("LeftUpLeg (left leg)", "--map")) and not (tmp_path / "x.glb").exists()


def test_an_emote_bends_its_limbs_and_turns_its_item_as_the_mod_plays_them(animc, source, tmp_path):
    animc("convert", source, "--profile", "emotecraft", "-o", tmp_path / "emotes")
    (emote,) = read_json(tmp_path / "emotes", "*.json")["animations"].values()
    bones, limbs = emote["bones"], ["left_arm", "right_arm", "left_leg", "right_leg"]
    assert set(bones) == {"body", "torso", "head", "right_item", *limbs}
    whole, lower = emote_matrices(bones["body"], (0, 12, 0), TIMES)[:, :3, :3], {}
    for name, wanted in zip(limbs, np.diff(joints(Glb(source), limbs_of("cmu"), TIMES), axis=1)):
        bend = play(bones[name]["bend"], TIMES)
        assert not bend[:, 1:].any()
        upper = whole @ emote_matrices(bones[name], (0, 0, 0), TIMES)[:, :3, :3]
        lower[name] = upper @ about(0, bend[:, 0])
        assert retarget_error.degrees(-upper[:, :, 1], wanted[0]) < 5, name
        assert retarget_error.degrees(-lower[name][:, :, 1], wanted[1]) < 5, name

    # The mod turns an item about X, then Z, then Y, and skips one of those two while the other is 0.
    assert all(y and z for _, y, z in bones["right_item"]["rotation"].values())
    x, y, z = play(bones["right_item"]["rotation"], TIMES).T
    item = lower["right_arm"] @ about(1, -y) @ about(2, -z) @ about(0, x)
    glb = Glb(source)
    weapon = glb.world(glb.clips["move"], TIMES)[glb.names.index("Weapon"), :, :3, :3]
    # In the T-pose the blade points forward, and the arm along -X.
    assert retarget_error.degrees(item[:, :, 2], weapon[:, :, 2]) < 2
    assert retarget_error.degrees(item[:, :, 1], weapon[:, :, 0]) < 2
    assert json.dumps(emote).count("_bend") == 0
