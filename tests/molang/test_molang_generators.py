"""What the generators print, judged by outside tools."""

import json
import re

import numpy as np
import pytest
from molang_checks import (
    GEOMETRY,
    HERE,
    POSITION,
    WAVE,
    animation_file,
    degrees_off,
    frames_at_four_yaws,
    geometry_file,
    model_to_world,
    molangjs,
    pixels_off,
    world_poses,
)

import bedrock_pose

TIMES = (0.0, 0.13, 0.39, 0.41, 0.77, 2.25)
COMMANDS = [
    ["target", "--bone", "hand", "--at", "-3.5,66,10", "--weight", "0.75"],
    ["look-at", "--bone", "head", "--at", "10,66,10", "--axis", "-x", "--yaw-limit", "-40,70", "--body-pitch=20"],
    ["line", "--bone", "rope", "--from", "10,66,10", "--to", "q.position(0),q.position(1)+2,4"],
    ["ik", "--bone", "hand", "--at", "7.2,65,6.1", "--pole", "0,70,0", "--entity-scale", "1.25"],
    ["locate", "--bone", "tip"],
]


@pytest.fixture
def rig(tmp_path):
    (tmp_path / "figure.animation.json").write_text(animation_file())
    (tmp_path / "figure.geo.json").write_text(geometry_file())
    return tmp_path / "figure.geo.json"


def frames_of_the_clip():
    return [frame for time in TIMES for frame in frames_at_four_yaws(values={"query.life_time": time})]


def test_a_root_bone_gives_the_known_offsets(animc, node, rig):
    script = animc.json("molang", "target", rig, "--bone", "root", "--at", "10,66,10")
    offsets = [result["bones"]["root"]["position"] for result in molangjs(node, script, frames_at_four_yaws()[:2])]
    assert np.allclose(offsets, [[48, 32, -64], [64, 32, 48]], atol=1e-9)


@pytest.mark.parametrize("during", [False, True])
def test_every_generator_lands_in_molangjs(animc, node, rig, during):
    point, other = np.array([7.1, 65.9, 6.2]), np.array([-2.0, 60.0, 11.0])
    flags = ["--entity-scale", "1.5", *(["--during", "wave"] if during else [])]

    def poses(command, bone, *points):
        script = animc.json("molang", command, rig, "--bone", bone, *points, *flags)
        frames = frames_of_the_clip()
        return list(world_poses(node, script, frames, clips=[WAVE] if during else [], scale=1.5))

    at = ",".join(map(str, point))
    assert max(pixels_off(pose["hand"], point) for pose in poses("target", "hand", "--at", at)) < 0.01
    assert max(pixels_off(pose["hand"], point) for pose in poses("ik", "hand", "--at", at)) < 0.01
    assert max(degrees_off(pose["Head"], point) for pose in poses("look-at", "head", "--at", at)) < 0.01
    for pose in poses("line", "rope", "--from", at, "--to", "-2,60,11"):
        assert pixels_off(pose["rope"], point) < 0.01
        assert pixels_off(pose["rope"], other, (9, 0, 0)) < 0.01


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_molangjs_and_eval_give_the_same_numbers(animc, node, rig, command):
    script = animc.json("molang", command[0], rig, *command[1:], "--during", "wave")
    frame = {"position": POSITION, "yaw": 31, "values": {"query.life_time": 1.27}}
    [theirs] = molangjs(node, script, [frame])
    settings = [f"--set=q.position({axis})={POSITION[axis]}" for axis in range(3)]
    settings += ["--set=q.body_y_rotation=31", "--set=q.life_time=1.27"]
    ours = animc.json("molang", "eval", " ".join(script["initialize"] + script["pre_animation"]), *settings)
    assert ours["warnings"] == []
    expected = {name.removeprefix("variable."): value for name, value in theirs["variables"].items()}
    assert ours["variables"] == pytest.approx(expected, rel=1e-4, abs=2e-3)

    used = set(re.findall(r"\bv\.[\w.]+", json.dumps([script["pre_animation"], script["bones"]])))
    assert used == {statement.split(" = ")[0] for statement in script["initialize"]}
    assert all(name.count(".") == 1 for name in used)


def test_locate_agrees_with_the_reference_on_client_and_server(animc, node, rig, tmp_path):
    script = animc.json("molang", "locate", rig, "--bone", "tip", "--clip", "wave", "--entity-scale", "2")
    frames = frames_of_the_clip()
    (tmp_path / "tip.js").write_text(script["modules"]["tip_locate.js"])
    calls = [f"locate(entity, {frame['values']['query.life_time']}, {{x: 0, y: {frame['yaw']}}})" for frame in frames]
    server = json.loads(node(HERE / "run_module.cjs", tmp_path / "tip.js", input=f"return [{', '.join(calls)}];"))
    for frame, client, told in zip(frames, molangjs(node, script, frames), server, strict=True):
        hand = (
            model_to_world(frame, 2) @ bedrock_pose.pose(GEOMETRY, [WAVE], frame["values"]["query.life_time"])["hand"]
        )
        in_molang = [client["variables"]["variable" + name[1:]] for name in script["variables"]]
        assert pixels_off(hand, in_molang, (0, -2, -12)) < 0.01
        assert pixels_off(hand, [told[axis] for axis in "xyz"], (0, -2, -12)) < 0.1


def test_the_printed_pieces_are_json_to_paste(animc, rig):
    printed = animc("molang", "line", rig, "--bone", "beam", "--from", "0,0,0", "--to", "1,2,3").stdout
    entity, animation, bone = re.split(r"^//.*\n", printed, flags=re.MULTILINE)[1:4]
    entity, animation = (json.loads("{" + piece + "}") for piece in (entity, animation))
    assert entity["animations"][entity["scripts"]["animate"][0]] in animation
    assert json.loads(bone)["name"] == "beam"
    assert "worst miss" in printed.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["target", "--bone", "hnd", "--at", "1,2,3"], 'did you mean "hand"'),
        (["target", "--bone", "tip", "--at", "1,2,3"], "is a locator"),
        (["target", "--bone", "hand", "--at", "1,2"], "3 coordinates"),
        (["target", "--bone", "hand", "--at", "1,2,3", "--entity-scale", "0"], "entity scale of 0"),
        (["target", "--bone", "hand", "--at", "1,2,3", "--during", "wav"], 'did you mean "wave"'),
        (["target", "--bone", "hand", "--at", "1,2,3", "--feed", "ground"], "only a property"),
        (["look-at", "--bone", "head", "--at", "1,2,3", "--yaw-limit", "30,-30"], "not a range"),
        (["look-at", "--bone", "head", "--at", "1,2,3", "--smooth", "nan"], "finite number"),
        (["ik", "--bone", "body", "--at", "1,2,3"], "grandparent"),
        (["line", "--bone", "a b", "--from", "1,2,3", "--to", "1,2,3"], "call it a_b"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(animc, rig, arguments, words):
    done = animc("molang", arguments[0], rig, *arguments[1:], status=2)
    assert words in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (["-math.abs(2) * 3"], "-6"),
        (["16777216 + 1"], "16777216"),
        (["v.a.b * q.position(1) + this", "--set", "v.a.b=2", "--set", "query.position(1)=3", "--set", "this=1"], "7"),
        (["array.skins[4]", "--set", "array.skins='a','b,c',3"], "'b,c'"),
        (["1 || 0 && 0", "--engine", "1.18.10"], "0"),
        (["v.a.x = 1; v.a.y = 'two'; return v.a;"], "{x: 1, y: 'two'}"),
        (["--fold", "variable.a * (2 + 3)"], "v.a * 5"),
    ],
)
def test_eval(animc, arguments, printed):
    assert animc("molang", "eval", *arguments).stdout == printed + "\n"


def test_eval_names_what_is_wrong_or_unset(animc):
    assert "did you mean `q.anim_time`" in animc("molang", "eval", "1 + q.anim_tim", status=2).stderr
    assert "still running" in animc("molang", "eval", "loop(1e9, loop(1e9, loop(1e9, 1)))", status=2).stderr
    assert "v.speed is not set" in animc("molang", "eval", "v.speed").stderr
