"""A character's layers on the page, against the mixer."""

import shutil

import numpy as np
import pytest

from datapack_sim.scene import Scene, quaternion
from pose_error import compose

# Every kind of tree, with a mask, weights that are parameters, and a node that hides.
PROJECT = """
[output]
animc = "build"
with_model = true
[entity.e]
source = "e.glb"
parameters.speed.range = [0, 2]
parameters.lean.range = [0, 1]
parameters.act.choices = ["none", "wave", "blink"]
parameters.hurt = {}
masks.top.include = ["arm"]
[entity.e.layers.base]
states.move = { by = "speed", clips = { idle = 0, walk = 2 } }
[entity.e.layers.top]
mask = "top"
fade = 0.6
states = { ready = {}, wave = { from = "wave", to = "walk", weight = "lean" }, blink = "blink" }
transitions = [
  { from = "ready", to = "wave", when = "act == wave" },
  { to = "blink", when = "act == blink" },
  { to = "ready", when = "end and act == none" },
]
[entity.e.layers.extra]
mode = "add"
weight = "lean"
fade = 0.1
states = { calm = {}, shake = "blink" }
transitions = [{ from = "calm", to = "shake", when = "hurt" }, { from = "shake", to = "calm", when = "end" }]
"""
NODES, PARAMETERS, RATE = ["body", "arm", "hand"], ["speed", "lean", "act", "hurt"], 40


def write_project(folder):
    scene = Scene()
    body = scene.node("body", mesh=0)
    arm = scene.node("arm", body, translation=[1, 0, 0], mesh=0)
    hand = scene.node("hand", arm, translation=[1, 0, 0], mesh=0)

    def swing(node, axis, degrees, seconds):
        return node, "rotation", {at * seconds / 2: quaternion(axis, degrees * (at % 2)) for at in range(3)}

    step = [{"time": 0.3, "kind": "sound", "payload": "step", "node": hand}]
    scene.clip("idle", swing(body, (0, 1, 0), 20, 1.5), loop="loop")
    scene.clip("walk", swing(body, (1, 0, 0), 50, 0.8), swing(arm, (0, 1, 1), 70, 0.8), loop="loop", events=step)
    scene.clip("wave", swing(arm, (0, 0, 1), 90, 1.1), (hand, "scale", {0: (1, 1, 1), 1.1: (2, 1, 1)}))
    scene.clip("blink", swing(arm, (1, 1, 0), 40, 0.9), (hand, "visible", {0: True, 0.21: False, 0.81: True}, "STEP"))
    scene.save(folder / "e.glb")
    (folder / "animc.toml").write_text(PROJECT)


def world_of(tick):
    world = [np.eye(4)]
    for local, is_on in zip(np.array(tick["pose"]), tick["visible"], strict=True):
        world.append(world[-1] @ compose(local[None, :3], local[None, 3:7], local[None, 7:] * is_on)[0])
    return np.array(world[1:])[:, :3]


def test_the_character_reacts_to_its_parameters_as_the_mixer_does(animc, page, visit, tmp_path):
    write_project(tmp_path)
    animc("build", tmp_path)
    steps = []
    for index, change in enumerate([("speed", 1.3), ("lean", 0.7), ("act", "wave"), ("act", "blink"), ("hurt", "on")]):
        steps += [("set", change), ("scrub", 0.04 * (index + 1)), ("key", "ArrowRight")]
    for share in np.linspace(0.1, 0.4, 12):
        steps += [("scrub", share), ("key", "ArrowRight")]
    # Near its end, the window slides on.
    steps += [("scrub", 0.95), ("set", ("act", "none")), ("scrub", 0.6), ("key", "ArrowRight")]
    looks = visit(page(tmp_path / "build/e.animc"), *steps)
    assert looks[0]["playing"] and looks[0]["bones"] == NODES

    changes = looks[-1]["layers"]["changes"]
    lines = [f"{change['tick'] / RATE} {PARAMETERS[change['parameter']]}={change['value']}" for change in changes]
    (tmp_path / "played.txt").write_text("\n".join([*lines, "12"]))
    flags = ("--timeline", tmp_path / "played.txt", "--trace", "--fps", RATE)
    ticks = animc.json("blend", tmp_path / "build/e.animc", *flags)["ticks"]
    stepped = [look for look, step in zip(looks, steps, strict=True) if step[0] == "key"]
    for look in stepped:
        tick = ticks[look["layers"]["tick"]]
        assert [weights[-1]["state"] for weights in look["layers"]["weights"]] == tick["states"]
        assert np.abs(np.array(look["pose"]).reshape(-1, 4, 3).transpose(0, 2, 1) - world_of(tick)).max() < 1e-3
    assert len(changes) == 6 and stepped[-1]["layers"]["tick"] > 8 * RATE
    assert {ticks[look["layers"]["tick"]]["visible"][2] for look in stepped} == {True, False}
    assert max(len(look["layers"]["weights"][1]) for look in stepped) == 3, "a fade was interrupted"
    fired = [tick["time"] for tick in ticks for signal in tick["signals"] if "payload" in signal and tick["time"] <= 7]
    listed = [float(time.split()[0]) for time, _ in stepped[-2]["events"]]
    assert fired and listed[: len(fired)] == pytest.approx(fired, abs=0.006)


def test_the_timeline_shows_each_layer_and_the_user_takes_over_from_it(page, visit, samples):
    steps = [("scrub", 0.54 / 12.5), ("key", "ArrowRight"), ("hover", [0.8 / 12.5, "upper"]), ("scrub", 4.3 / 12.5)]
    steps += [("set", ("arms", "block")), ("scrub", 0.4)]
    _, fading, hovered, _, _, blocking = visit(page(samples / "opponent"), *steps)
    # The jab starts at 0.5 s and fades in over 0.1 s.
    share = round((fading["time"] - 0.5) / 0.1 * 100)
    assert 0 < share < 100 and fading["gutter"][:3] == [
        ["base", "move"],
        ["upper", f"jab {share}%"],
        ["flinch", "calm"],
    ]
    assert hovered["tip"].endswith("jab 100%")
    assert blocking["clip"] == "(live)" and blocking["gutter"][1][1].startswith("block")
    assert blocking["layers"]["changes"][-2]["value"] == 1, "it keeps the timeline's speed"
    assert "left_guard" in [zone["name"] for zone in blocking["zones"]]


def test_a_built_add_on_lists_its_states_and_is_compared_with_its_project(animc, page, visit, samples, tmp_path):
    shutil.copy(samples / "boxer.glb", tmp_path)
    (tmp_path / "round.txt").write_text("0 speed=1\n0.2 go=1\n0.3 go=0\n1")
    text = """
        output = { mcaddon = "a.mcaddon", effort = "fast" }
        [entity.a]
        source = "boxer.glb"
        timeline = "round.txt"
        parameters = { go = {}, speed = { range = [0, 1], molang = "q.modified_move_speed" } }
        layers.base.states.move = { by = "speed", clips = { idle = 0, walk = 1 } }
        layers.top.states = { ready = {}, jab = "jab" }
        layers.top.transitions = [{ from = "ready", to = "jab", when = "go" }, { to = "ready", when = "end" }]
        layers.top.fade = 0
        targets.head.at = "1,2,3"
    """
    (tmp_path / "animc.toml").write_text(text)
    animc("build", tmp_path)
    (alone,) = visit(page(tmp_path / "a.mcaddon"), ("look", None))
    assert alone["clips"] == [
        ["(entity)", "loop · 4.00 s"],
        ["base.move", "hold · 1.33 s"],
        ["top.jab", "hold · 0.54 s"],
    ]

    both = (tmp_path / "a.mcaddon", "--against", tmp_path)
    _, look = visit(page(*both), ("clip", "(timeline)"), ("scrub", 0.4))
    errors = {name: float(error.split()[0]) for name, error in look["clips"] if error != "missing"}
    assert list(errors) == ["(timeline)", "base.move (speed=0)", "base.move (speed=1)", "top.jab"]
    assert 0 < max(errors.values()) <= 0.1 and ["top", "jab"] in look["gutter"]
    assert ["hook", "missing"] in look["clips"]

    # The project moves on, and the add-on is not built again.
    (tmp_path / "animc.toml").write_text(text.replace('jab = "jab"', 'jab = "hook"'))
    assert animc.json("preview", *both, "-o", tmp_path / "b.html")["worst"]["error"] > 0.1
