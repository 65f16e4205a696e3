"""The sample: its outputs are sound, and both players show the same fighter."""

import itertools
import json

import numpy as np
import pytest
from staging import Mixed, Script, Staged

BASE = ["move", "dodge", "hit", "down", "get_up"]
UPPER = ["ready", "jab", "hook", "uppercut", "block"]
FLINCH = ["calm", "flinch"]
# The longest fade, and the tick in which it starts.
FADE_TICKS = 4


def every_combination():
    """Each upper state over idle, walk and run, and over each other state of the base layer."""
    script = Script(20, speed=0, arms=0, body=0, hurt=0)
    for arms in range(len(UPPER)):
        for speed in (0, 1, 2.5):
            script.hold(0, speed=speed, arms=arms).hold(1.3, arms=0)
        for body in (1, 2, 3):
            script.hold(0, body=body).hold(0, body=0, arms=arms).hold(1.65 if body == 3 else 1.3, arms=0)
        script.hold(0, arms=arms).hold(1.6, arms=0)
    return script.hold(0, hurt=1).hold(0.6, hurt=0)


def queries(values):
    return {"query.modified_move_speed": values["speed"] / 5, "query.body_y_rotation": 0}


def test_the_outputs_pass_strict_validation(animc, opponent):
    outputs = sorted((opponent / "build").iterdir())
    assert [path.name for path in outputs] == ["opponent.animc", "opponent.mcaddon", "swarmer.animc"]
    assert animc.json("validate", "--strict", *outputs)["findings"] == []


def test_the_build_reports_the_gap_of_each_kind_of_mix(opponent):
    for output in json.loads((opponent / "report.json").read_text())["outputs"]:
        for entity in output["entities"]:
            gaps = {gap["mixture"]: gap for gap in entity["gaps"]}
            assert list(gaps) == ["steady", "partial", "additive", "fade"]
            assert gaps["steady"]["combinations"] == len(BASE) * len(UPPER)
            held = gaps.values() if output["output"].endswith(".animc") else [gaps["steady"]]
            assert all(0 < gap["error"] <= entity["tolerance"] for gap in held)


@pytest.mark.parametrize("name", ["opponent", "swarmer"])
def test_bedrock_and_the_mixer_agree_in_every_steady_combination(animc, node, opponent, tmp_path, name):
    script = every_combination()
    mixed = Mixed(animc, opponent / "build" / f"{name}.animc", script, tmp_path)
    staged = Staged(node, opponent / "packs" / "opponent_rp", name, script, queries)

    states = [(BASE[base], UPPER[upper], FLINCH[flinch]) for base, upper, flinch in (t["states"] for t in mixed.trace)]
    assert [tuple(frame["states"][layer] for layer in ("base", "upper", "flinch")) for frame in staged.frames] == states
    worst = {}
    for tick in range(FADE_TICKS, len(states), 2):
        if len(set(states[tick - FADE_TICKS : tick + 1])) == 1 and states[tick][2] == "calm":
            worst[states[tick][:2]] = max(worst.get(states[tick][:2], 0), staged.gap(mixed, tick))
    assert set(worst) == set(itertools.product(BASE, UPPER))
    assert max(worst.values()) <= 0.1

    # A cue that falls on a tick may round to the next, and a change of gait may gain or lose a footstep.
    gaits = [(values["speed"], state[0]) for values, state in zip(script.ticks, states)]

    def cues(sounds_at):
        every = ((sound, tick) for tick in range(len(states)) for sound in sounds_at(tick))
        return sorted((sound, tick) for sound, tick in every if sound != "step.cloth" or gaits[tick - 1] == gaits[tick])

    heard, meant = cues(lambda tick: staged.frames[tick]["sounds"]), cues(mixed.sounds)
    assert [sound for sound, _ in heard] == [sound for sound, _ in meant]
    assert max(abs(a - b) for (_, a), (_, b) in zip(heard, meant)) <= 1


def test_the_towel_follows_the_legs_through_a_punch(animc, opponent, tmp_path):
    def local_poses(arms):
        script = Script(20, speed=2.5, arms=arms).hold(0.7, arms=0)
        mixed = Mixed(animc, opponent / "build" / "opponent.animc", script, tmp_path)
        clip, times = mixed.glb.clips["mixed"], np.arange(15) / 20
        return {name: mixed.glb.local(clip, node, "rotation", times) for node, name in enumerate(mixed.glb.names)}

    running, punching = local_poses(0), local_poses(2)
    changed = {name for name in running if not np.allclose(running[name], punching[name], atol=1e-6)}
    assert {"chest", "head", "forearm.R"} <= changed
    assert not changed & {"towel", "towel_mid", "towel_tip", "hips", "thigh.L"}
    assert np.ptp(running["towel"], axis=0).max() > 0.05


def test_a_variant_has_only_the_animations_that_differ(opponent):
    own = json.loads((opponent / "packs" / "opponent_rp" / "animations" / "swarmer.animation.json").read_text())
    assert own["animations"] and all("upper_jab" in name for name in own["animations"])


def test_each_punch_has_a_hit_window_inside_its_strike(animc, opponent, tmp_path):
    for arms, spot in [(1, "0.3,0,1.6"), (2, "0,0,1.25"), (3, "-0.8,0,0.95")]:
        timeline = Script(20, arms=arms).hold(1, arms=0).save(tmp_path / "punch.txt")
        played = ["blend", opponent / "build" / "opponent.animc", "--timeline", timeline, "--trace", "--opponent", spot]
        ticks = animc.json(*played)["ticks"]

        def first(word, ticks=ticks):
            return next(i for i, tick in enumerate(ticks) if any(word in s.get("payload", "") for s in tick["signals"]))

        assert first("strike_on") <= first("hit_start") < first("strike_off")
        assert first("hit_start") == next(index for index, tick in enumerate(ticks) if tick["contacts"])
