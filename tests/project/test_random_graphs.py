"""Random layers over a rig that turns about one axis only.

There adding Euler angles is the same as blending rotations, so Bedrock must give the mixer's pose in every kind of mix.
"""

import base64
import json
import random

import numpy as np
import pytest

BONES = ["root", "spine", "arm", "hand", "cape"]
CLIPS = ["a", "b", "c", "d"]
MASKS = {
    "upper": {"include": ["spine"], "exclude": ["cape"]},
    "holed": {"exclude": ["arm"], "include": ["root", "hand"]},
    "soft": {"include": ["arm"], "weights": {"arm": 0.5, "cape": 0.25}},
}


def rig(dice):
    data, accessors, views = bytearray(), [], []

    def add(rows):
        rows = np.array(rows, "<f4").reshape(len(rows), -1)
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": rows.nbytes})
        shape = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}[rows.shape[1]]
        accessors.append({"bufferView": len(accessors), "componentType": 5126, "count": len(rows), "type": shape})
        data.extend(rows.tobytes())
        return len(accessors) - 1

    def turn():
        half = dice.uniform(-0.3, 0.3)
        return [np.sin(half), 0, 0, np.cos(half)]

    def shift():
        return [dice.uniform(-0.3, 0.3) for _ in range(3)]

    animations = []
    for name in CLIPS:
        times, samplers, channels = add(np.linspace(0, dice.uniform(0.3, 0.9), 3)), [], []
        for node in range(len(BONES)):
            for path, value in [("translation", shift), ("rotation", turn)]:
                if dice.random() < 0.7:
                    first = value()
                    channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
                    samplers.append({"input": times, "output": add([first, value(), first])})
        animations.append({"name": name, "samplers": samplers, "channels": channels})
    nodes = [{"name": name, "translation": shift(), "rotation": turn()} for name in BONES]
    for parent, children in enumerate([[1], [2, 4], [3]]):
        nodes[parent]["children"] = children
    buffer = {"byteLength": len(data), "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}
    parts = {"nodes": nodes, "animations": animations, "accessors": accessors, "bufferViews": views}
    return {"asset": {"version": "2.0"}, "buffers": [buffer], **parts}


def weighting(dice):
    return {"weight": dice.choice([1, 1, 0.4, "x", "y"])} | dice.choice([{}, {"mask": dice.choice(list(MASKS))}])


def tree(dice, depth, may_show_below):
    kind = dice.choice(["clip", "by", "blend", "add", "below"][: 2 if depth == 0 else 4 + may_show_below])
    if kind == "by":
        return {"by": dice.choice("xy"), "clips": dict(zip(dice.sample(CLIPS, 3), [0, 0.4, 1]))}
    if kind == "blend":
        return {side: tree(dice, depth - 1, may_show_below) for side in ("from", "to")} | weighting(dice)
    if kind == "add":
        reference = dice.choice([{}, {"reference": "rest"}, {"reference": dice.choice(CLIPS), "reference_time": 0.2}])
        parts = {"base": tree(dice, depth - 1, may_show_below), "add": tree(dice, depth - 1, False)}
        return parts | reference | weighting(dice)
    return {} if kind == "below" else dice.choice(CLIPS)


def layer(dice, cue):
    adds = dice.random() < 0.3
    states = {f"s{state}": tree(dice, 2, not adds) for state in range(2)} | {"s2": dice.choice([{}, "a"])}
    ways = [{"to": f"s{state}", "when": f"{cue} == s{state}", "fade": dice.choice([0, 0.08, 0.12])} for state in (0, 1)]
    ways.append({"to": "s2", "when": f"{cue} == s2 and end", "fade": 0.12})
    return {"mode": "add" if adds else "blend", "states": states, "transitions": ways} | weighting(dice)


def inline(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {inline(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(inline, value))}]" if isinstance(value, list) else json.dumps(value)


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 26, 27])
def test_bedrock_gives_the_mixers_pose_in_every_kind_of_mix(animc, project, seed):
    dice, cues = random.Random(seed), ["p", "q"]
    entity = {
        "source": "rig.gltf",
        "keep": ["*"],
        "clips": {name: {"loop": dice.random() < 0.5} for name in CLIPS},
        "parameters": {name: {"range": [0, 1]} for name in "xy"}
        | {cue: {"choices": ["s0", "s1", "s2"]} for cue in cues},
        "masks": MASKS,
        "layers": {cue: layer(dice, cue) for cue in cues},
    }
    folder = project(f'output = {{ bedrock = "packs", effort = "fast" }}\nentity.toy = {inline(entity)}')
    (folder / "rig.gltf").write_text(json.dumps(rig(dice)))
    (report,) = animc.json("build", cwd=folder)["outputs"][0]["entities"]
    assert len(report["gaps"]) > 1
    # Each added motion brings the errors of its keys and of its reference.
    assert [gap for gap in report["gaps"] if gap["error"] > 2 * report["tolerance"]] == []
    assert animc.json("validate", "--strict", folder / "packs")["findings"] == []
