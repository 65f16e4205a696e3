"""Animations for bones that exist: the user's geometry, and those of the mods."""

import json
from itertools import product

import numpy as np
import pytest

from bedrock.bedrock_scenes import TOLERANCE_PX, Scene, judge, read_json, turn, write_json
from bedrock_error import GLTF_TO_MODEL, bone_worlds, play
from bedrock_error import turn as about
from bedrock_pose import parse_keys
from pose_error import Glb, sample_times

# Name, parent, pivot and the box's middle and size: in px, with +X the player's left and +Z its front.
PLAYER = [
    ("root", None, (0, 0, 0), None, None),
    ("waist", "root", (0, 12, 0), None, None),
    ("body", "waist", (0, 24, 0), (0, 18, 0), (8, 12, 4)),
    ("Head", "body", (0, 24, 0), (0, 28, 0), (8, 8, 8)),
    ("rightArm", "body", (-5, 22, 0), (-6, 18, 0), (4, 12, 4)),
    ("arm.L", "body", (5, 22, 0), (6, 18, 0), (4, 12, 4)),
    ("RightLeg", "root", (-1.9, 12, 0), (-1.9, 6, 0), (4, 12, 4)),
    ("left_leg", "root", (1.9, 12, 0), (1.9, 6, 0), (4, 12, 4)),
]
# The mod's bones below `body`, with the node that each should follow and its pivot.
EMOTE = {
    "torso": ("body", (0, 24, 0)),
    "head": ("Head", (0, 24, 0)),
    "right_arm": ("rightArm", (-5, 22, 0)),
    "left_arm": ("arm.L", (5, 22, 0)),
    "right_leg": ("RightLeg", (-2, 12, 0)),
    "left_leg": ("left_leg", (2, 12, 0)),
}


def player(still=()):
    scene, pivots = Scene(), {None: np.zeros(3)}
    for name, parent, pivot, middle, size in PLAYER:
        pivots[name] = np.divide(pivot, 16)
        box = {"size": size and tuple(np.divide(size, 16)), "middle": size and np.divide(middle, 16) - pivots[name]}
        above = parent and list(pivots).index(parent) - 1
        node = scene.node(name, above, translation=(pivots[name] - pivots[parent]).tolist(), **box)
        if name not in still:
            scene.sway(node, "Big Wave", degrees=120 if name == "root" else 60)
    return scene.key(0, "translation", [0, 0.5, 1], [[0, 0, 0], [0.2, 0.6, -0.4], [0, 0, 0]], clip="Big Wave")


def motion_from_rest(source):
    """The judged times of a GLB's one clip, and by node the matrices that take points at rest to their poses."""
    glb = Glb(source)
    (clip,) = glb.clips.values()
    times = sample_times(clip)
    return times, dict(zip(glb.names, glb.world(clip, times) @ np.linalg.inv(glb.world({}, np.zeros(1)))))


def worst(first, second, points):
    return np.linalg.norm((first - second) @ np.vstack([np.transpose(points), np.ones(len(points))]), axis=1).max()


def emote_matrices(channels, pivot, times):
    """One bone in px, by the mod's rules: the rotation is Rz(-z) Ry(-y) Rx(x), and the offset (x, y, -z)."""
    offset, (x, y, z) = play(channels["position"], times), play(channels["rotation"], times).T
    matrices = np.tile(np.eye(4), (len(times), 1, 1))
    matrices[:, :3, :3] = about(2, -z) @ about(1, -y) @ about(0, x) * play(channels.get("scale", 1), times)[:, None]
    matrices[:, :3, 3] = pivot + offset * (1, 1, -1) - matrices[:, :3, :3] @ pivot
    return matrices


@pytest.mark.parametrize("still", [(), ("waist", "body", "Head", "left_leg")])
def test_an_emote_played_by_the_mods_rules_is_within_the_tolerance(animc, tmp_path, still):
    source = player(still).save(tmp_path / "steve.glb")
    assert not animc("convert", source, "--profile", "emotecraft", "-o", tmp_path / "emotes").stderr.count("loose")
    (emote,) = read_json(tmp_path / "emotes", "*.json")["animations"].values()
    assert emote["player_animation_library"]["name"] == "Big Wave"
    assert set(emote["bones"]) == {"body", *EMOTE}
    # A channel without keys would keep the game's own motion, and keys are read in the order of the file.
    for channels, kind in product(emote["bones"].values(), ("position", "rotation")):
        times = [float(time) for time in channels[kind]]
        assert times == sorted(times) and (times[0], times[-1]) == (0, emote["animation_length"])

    (times, nodes), px = motion_from_rest(source), np.diag([16, 16, 16, 1])
    whole = emote_matrices(emote["bones"]["body"], (0, 12, 0), times)
    for bone, (node, pivot) in EMOTE.items():
        *_, middle, size = next(part for part in PLAYER if part[0] == node)
        corners = np.add(middle, np.multiply(list(product([-0.5, 0.5], repeat=3)), size))
        played = whole @ emote_matrices(emote["bones"][bone], pivot, times)
        assert worst(played, px @ nodes[node] @ np.linalg.inv(px), corners) <= TOLERANCE_PX, bone


def test_an_emote_names_the_motion_that_the_player_has_no_bone_for(animc, samples, tmp_path):
    done = animc("convert", samples / "boxer.glb", "--profile", "emotecraft", "-o", tmp_path, "--clip", "idle")
    assert "towel" in done.stderr and "forearm" not in done.stderr
    (emote,) = read_json(tmp_path, "*.json")["animations"].values()
    assert set(emote["bones"]) == {"body", *EMOTE}


@pytest.mark.parametrize(("profile", "models", "animations"), [
    ("geckolib", "geckolib/models", "geckolib/animations"),
    ("geckolib4", "geo", "animations"),
])  # fmt: skip
def test_geckolib_gets_its_folders_and_only_forms_that_it_reads(animc, tmp_path, profile, models, animations):
    scene = player(still=("Head",))
    events = [{"time": 0.5, "kind": "sound", "payload": name} for name in ("step", "clap")]
    scene.clip("Big Wave")["extras"] = {"animc": {"events": events}}
    source, out = scene.save(tmp_path / "steve.glb"), tmp_path / "resources"
    animc("convert", source, "--profile", profile, "--name", "mymod:steve", "-o", out)
    files = {path.relative_to(out / "assets" / "mymod").as_posix() for path in out.rglob("*/*.*")}
    names = {models: "geo.json", animations: "animation.json", "textures": "png"}
    assert files == {f"{folder}/entity/steve.{extension}" for folder, extension in names.items()}
    assert judge(source, out)["max_px"] <= TOLERANCE_PX
    assert read_json(out, "*.geo.json")["format_version"] == "1.12.0"
    (animation,) = read_json(out, "*.animation.json")["animations"].values()
    assert [cue["effect"] for cue in animation["sound_effects"].values()] == ["step", "clap"]
    for channel in (channel for bone in animation["bones"].values() for channel in bone.values()):
        assert [float(time) for time in channel] == [key.time for key in parse_keys(channel)] != []


def test_a_profile_is_refused_where_it_cannot_apply(animc, tmp_path):
    source, model = player().save(tmp_path / "steve.glb"), write_json(tmp_path / "crane.geo.json", crane_file())
    assert "--to bedrock" in animc("convert", source, "--profile", "geckolib", "--to", "mcaddon", status=2).stderr
    assert "--rig" in animc("convert", source, "--profile", "emotecraft", "--rig", model, status=2).stderr


def crane_file(elbow=(0, 24, 0)):
    """A model with rest rotations, as Blockbench writes them."""
    cube = {"size": [2, 8, 2], "uv": [0, 0]}
    bones = [
        {"name": "Base", "pivot": [0, 16, 0], "cubes": [{**cube, "origin": [-1, 16, -1]}]},
        {"name": "upperArm", "parent": "Base", "pivot": list(elbow), "rotation": [20, -35, 50]},
        {"name": "claw", "parent": "upperArm", "pivot": [0, 24, 0], "cubes": [{**cube, "origin": [-1, 24, -1]}]},
        {"name": "flag", "parent": "Base", "pivot": [4, 16, 0]},
    ]
    description = {"identifier": "geometry.crane", "texture_width": 16, "texture_height": 16}
    return {"format_version": "1.12.0", "minecraft:geometry": [{"description": description, "bones": bones}]}


@pytest.fixture
def crane(tmp_path):
    """A source whose axes are not the model's, and whose second joint has another name."""
    scene, flip = Scene(), turn([1, 0, 0], 180)
    scene.node("base", translation=[0, 1, 0], rotation=flip)
    scene.node("Boom", 0, translation=[0, -0.5, 0], rotation=turn([0, 0, 1], 90))
    scene.node("rope", 1, translation=[0.5, 0, 0])
    return scene.sway(0).sway(1).sway(2).save(tmp_path / "source.glb")


def gap_on_rig(source, model, pack, node, bone, rotation_only=False):
    """How far, in px, the points around a bone are from where the node takes them."""
    (times, nodes), geometry = motion_from_rest(source), model["minecraft:geometry"][0]
    (animation,) = read_json(pack, "*.animation.json")["animations"].values()
    index = [entry["name"] for entry in geometry["bones"]].index(bone)
    played = bone_worlds(geometry, animation, times)[index]
    wanted = GLTF_TO_MODEL @ nodes[node] @ np.linalg.inv(GLTF_TO_MODEL) @ bone_worlds(geometry, {}, times)[index]
    if rotation_only:
        wanted[:, :3, 3] = played[:, :3, 3]
    return worst(played, wanted, [[0, 0, 0], [0, 8, 0]])


@pytest.mark.parametrize("in_a_file", [False, True])
def test_bones_pair_by_name_or_map_and_the_rest_rotations_rule(animc, crane, tmp_path, in_a_file):
    model, pack = write_json(tmp_path / "crane.geo.json", crane_file()), tmp_path / "pack"
    pairs = write_json(tmp_path / "map.json", {"Boom": "upperArm"}) if in_a_file else "Boom=upperarm"
    done = animc("convert", crane, "--rig", model, "--map", pairs, "-o", pack)
    assert all(f'"{name}"' in done.stderr for name in ("rope", "claw", "flag"))
    assert not list(pack.rglob("*.geo.json")) and json.loads(model.read_bytes()) == crane_file()
    (animation,) = read_json(pack, "*.animation.json")["animations"].values()
    channels = {name: list(bone) for name, bone in animation["bones"].items()}
    assert channels == {"Base": ["rotation"], "upperArm": ["rotation"]}
    for node, bone in [("base", "Base"), ("Boom", "upperArm"), ("Boom", "claw")]:
        assert gap_on_rig(crane, crane_file(), pack, node, bone) <= TOLERANCE_PX


def test_the_models_pivots_rule_unless_the_exact_path_is_asked_for(animc, crane, tmp_path):
    model, pack = crane_file(elbow=(3, 22, 0)), tmp_path / "pack"
    command = ["convert", crane, "--rig", write_json(tmp_path / "crane.geo.json", model), "--map", "Boom=upperArm"]
    assert "--rig-exact" in animc(*command, "-o", pack).stderr
    (animation,) = read_json(pack, "*.animation.json")["animations"].values()
    assert list(animation["bones"]["upperArm"]) == ["rotation"]
    assert gap_on_rig(crane, model, pack, "Boom", "upperArm", rotation_only=True) <= 2 * TOLERANCE_PX
    animc(*command, "-o", pack, "--rig-exact")
    assert gap_on_rig(crane, model, pack, "Boom", "claw") <= TOLERANCE_PX


def test_a_slip_in_the_map_gets_the_likely_name(animc, crane, tmp_path):
    model = write_json(tmp_path / "crane.geo.json", crane_file())
    assert '"upperArm"?' in animc("convert", crane, "--rig", model, "--map", "Boom=uperArm", status=2).stderr


def test_motion_that_a_bone_cannot_follow_fails_with_its_place_and_writes_nothing(animc, tmp_path):
    scene, model = Scene(), write_json(tmp_path / "crane.geo.json", crane_file())
    scene.node("base", translation=[0, 1, 0], rotation=turn([0, 0, 1], 45))
    source = scene.key(0, "scale", [0, 1], [[1, 1, 1], [3, 1, 1]], clip="stretch").save(tmp_path / "source.glb")
    error = animc("convert", source, "--rig", model, "-o", tmp_path / "pack", status=2).stderr
    assert all(part in error for part in ('"base"', '"stretch"', "1.000 s", "uneven scale", "--tolerance"))
    assert not (tmp_path / "pack").exists()
