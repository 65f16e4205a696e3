"""Real captures on real characters."""

import numpy as np
import pytest

import retarget_error
from bedrock.bedrock_scenes import read_json
from limb_error import limbs_of, segment_angles
from pose_error import Glb
from retarget.test_retarget_command import LIMITS


@pytest.fixture
def vanilla_player(reference_data):
    return reference_data / "bedrock/vanilla/models/entity/humanoid.custom.geo.json"


@pytest.mark.parametrize("name", ["cmu_02_01_120hz", "cmu_05_18_30hz", "cmu_06_12_30hz"])
def test_a_capture_plays_on_the_vanilla_player(animc, corpus, vanilla_player, tmp_path, name):
    source = corpus / "mocap" / f"{name}.glb"
    animc("convert", source, "--rig", vanilla_player, "-o", tmp_path)
    figures = retarget_error.compare(Glb(source), *retarget_error.load(vanilla_player, tmp_path))
    assert {name: value for name, value in figures.items() if value > LIMITS[name]} == {}


@pytest.mark.parametrize("name", ["kaykit_knight", "cesium_man", "quaternius_cyberpunk"])
def test_a_capture_plays_on_a_character(animc, corpus, tmp_path, name):
    source, result = corpus / "mocap/cmu_06_14_120hz.glb", tmp_path / "result.glb"
    animc("convert", source, "--rig", corpus / "authored" / f"{name}.glb", "-o", result)
    assert np.max(segment_angles(Glb(source), limbs_of("cmu"), Glb(result), limbs_of(name))) < 10


def test_the_built_in_player_has_the_vanilla_bones(animc, corpus, vanilla_player, tmp_path):
    for index, rig in enumerate(["player", vanilla_player]):
        animc(
            "convert",
            corpus / "authored/kaykit_knight.glb",
            "--clip",
            "*Chop",
            "--rig",
            rig,
            "-o",
            tmp_path / str(index),
        )
    built_in, vanilla = (read_json(tmp_path / index, "*.animation.json")["animations"] for index in "01")
    for own, other in zip(built_in.values(), vanilla.values(), strict=True):
        assert set(own["bones"]) == set(other["bones"]) >= {"root", "head", "leftArm", "rightLeg", "rightItem"}


@pytest.mark.parametrize("name", ["quaternius_cyberpunk", "kenney_soldier"])
def test_a_character_keeps_its_curves_on_its_own_geometry(animc, corpus, tmp_path, name):
    command = ["convert", corpus / "authored" / f"{name}.glb", "--clip", "*alk"]
    animc(*command, "--to", "bedrock", "-o", tmp_path / "own")
    (entry,) = animc.json(*command, "--rig", next(tmp_path.rglob("*.geo.json")), "-o", tmp_path / "again")[
        "conversions"
    ]
    assert entry["retarget"]["method"] == "direct"


def test_the_humanoids_among_the_games_mobs_are_told_from_the_rest(animc, vanilla_player):
    def stands(mob):
        parts = animc.json("inspect", vanilla_player.with_name(f"{mob}.geo.json"))["humanoid"]
        return {"left arm", "right arm", "left leg", "right leg"} <= {part["part"] for part in parts}

    humanoids = ["zombie", "enderman", "pillager", "warden", "armor_stand"]
    assert list(filter(stands, [*humanoids, "wolf", "hoglin", "chicken", "horse_v2", "strider"])) == humanoids


@pytest.mark.parametrize("name", ["fox", "quaternius_horse", "quaternius_spider", "quaternius_trex"])
def test_an_animal_is_no_humanoid(animc, corpus, tmp_path, name):
    animal = corpus / "authored" / f"{name}.glb"
    assert (
        "no partner"
        in animc("convert", corpus / "mocap/cmu_02_01_120hz.glb", "--rig", animal, "-o", tmp_path, status=2).stderr
    )
    animc("convert", animal, "--rig", "player", "-o", tmp_path, status=2)


def played(path, *names):
    """For each name, the node's world matrices over the file's one clip."""
    glb = Glb(path)
    (clip,) = glb.clips.values()
    world = glb.world(clip, np.linspace(0.05, 0.7, 14))
    return [world[[node.get("name") for node in glb.nodes].index(name)] for name in names]


def test_a_head_that_rests_turned_round_faces_ahead(animc, corpus, tmp_path):
    robot = corpus / "authored/robot_expressive.glb"
    animc("convert", robot, "--clip", "*Walking", "--rig", "player", "-o", tmp_path / "player.glb")
    animc("convert", corpus / "mocap/cmu_02_01_120hz.glb", "--rig", robot, "-o", tmp_path / "robot.glb")
    for file, names in [("player.glb", ["head", "body"]), ("robot.glb", ["Head", "Neck"])]:
        head, below = (world[:, :3, 2] for world in played(tmp_path / file, *names))
        cosines = (head * below).sum(axis=1) / np.linalg.norm(head, axis=1) / np.linalg.norm(below, axis=1)
        assert cosines.min() > 0.7, file


def test_hooves_that_hang_outside_the_legs_go_with_them(animc, corpus, tmp_path):
    fox, horse = (corpus / "authored" / f"{name}.glb" for name in ["fox", "quaternius_horse"])
    animc("convert", fox, "--clip", "Walk", "--rig", horse, "-o", tmp_path / "horse.glb")
    for leg in ["Front{}Leg.L", "Front{}Leg.R", "Back{}Leg.L", "Back{}Leg.R"]:
        hoof, ankle = played(tmp_path / "horse.glb", "IK" + leg.format(""), leg.format("Lower") + "_end")
        assert np.ptp(hoof[:, 2, 3]) > 0.1
        assert np.abs(hoof - ankle)[:, :3, 3].max() < 0.01


@pytest.mark.parametrize("rig", ["player", "quaternius_horse.glb"])
def test_short_forelegs_are_limbs_and_a_tail_is_none(animc, corpus, tmp_path, rig):
    folder = corpus / "authored"
    rig = rig if rig == "player" else folder / rig
    error = animc("convert", folder / "quaternius_trex.glb", "--rig", rig, "-o", tmp_path / "x.glb", status=2).stderr
    assert "no partner" in error
    assert '"FrontLeg.L"' in error and '"FrontLeg.R"' in error
    assert '"Back"' not in error
