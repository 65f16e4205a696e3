"""Drives a built character by one script of parameters: in the mixer, and as a Bedrock entity outside animc."""

import json
import re
from pathlib import Path

import numpy as np

import bedrock_pose
from pose_error import Glb

# From metres with the front at +Z, to pixels with the front at -Z.
TO_MODEL = np.diag([-16.0, 16.0, -16.0, 1.0])
SHELL = np.array([[0, 0, 0, 1], [0.1, 0, 0, 1], [0, 0.1, 0, 1], [0, 0, 0.1, 1]]).T


class Script:
    """The parameters' values at each tick."""

    def __init__(self, rate, **defaults):
        self.rate, self.ticks = rate, [defaults]

    def hold(self, seconds, **changes):
        """Holds the changes for at least one tick."""
        self.ticks += [self.ticks[-1] | changes] * max(1, round(seconds * self.rate))
        return self

    def save(self, path):
        lines = (
            " ".join([str(tick / self.rate), *(f"{name}={value}" for name, value in values.items())])
            for tick, values in enumerate(self.ticks)
        )
        path.write_text("\n".join(lines))
        return path


class Mixed:
    """What the Rust player does with an .animc."""

    def __init__(self, animc, file, script, scratch):
        played = ["blend", file, "--timeline", script.save(scratch / "script.txt"), "--fps", script.rate]
        self.trace = animc.json(*played, "--trace")["ticks"]
        animc(*played, "-o", scratch / "mixed.glb")
        self.glb = Glb(scratch / "mixed.glb")
        self.world = self.glb.world(self.glb.clips["mixed"], np.arange(len(script.ticks)) / script.rate)
        self.rest = self.glb.world({}, np.zeros(1))[:, 0]

    def sounds(self, tick):
        return [signal["payload"] for signal in self.trace[tick]["signals"] if signal.get("kind") == "sound"]


class Staged:
    """What a client does with the entity `name` of a resource pack. `queries` gives Molang's for a tick's values."""

    def __init__(self, node, pack, name, script, queries=lambda values: {}):
        def read(pattern):
            return [json.loads(path.read_text("utf-8")) for path in pack.glob(pattern)]

        entity = read(f"entity/**/{name}.entity.json")[0]["minecraft:client_entity"]["description"]
        self.geometry = read(f"models/**/{name}.geo.json")[0]["minecraft:geometry"][0]
        self.definitions = {}
        for kind in ("animations", "animation_controllers"):
            for file in read(f"{kind}/**/*.json"):
                self.definitions |= file[kind]
        namespace = entity["identifier"].split(":")[0]
        frames = [
            {
                "step": min(tick, 1) / script.rate,
                "properties": {f"{namespace}:{parameter}": value for parameter, value in values.items()},
                "values": queries(values),
            }
            for tick, values in enumerate(script.ticks)
        ]
        job = json.dumps({"entity": entity, "definitions": self.definitions, "frames": frames})
        self.frames = json.loads(node(Path(__file__).with_name("play_entity.cjs"), input=job))
        self.rest = bedrock_pose.pose(self.geometry, [], 0)
        self.keys = {}

    def pose(self, tick):
        stills = []
        for name, time, weight in self.frames[tick]["animations"]:
            if name not in self.keys:
                bones = self.definitions[name].get("bones", {})
                self.keys[name] = {
                    bone: {channel: bedrock_pose.parse_keys(keys) for channel, keys in channels.items()}
                    for bone, channels in bones.items()
                }
            bones = {
                bone: {channel: bedrock_pose.sample(keys, time, False) for channel, keys in channels.items()}
                for bone, channels in self.keys[name].items()
            }
            stills.append({"bones": bones, "blend_weight": weight})
        return bedrock_pose.pose(self.geometry, stills, 0)

    def gap(self, mixed, tick):
        """The pixels between the two players, at each node that has a bone and 10 cm along its axes."""
        pose, gaps = self.pose(tick), []
        for index, name in enumerate(mixed.glb.names):
            if (bone := re.sub(r"\W", "_", name.lower())) in pose:
                played = pose[bone] @ np.linalg.inv(self.rest[bone]) @ TO_MODEL @ mixed.rest[index]
                gaps.append(np.linalg.norm((played - TO_MODEL @ mixed.world[index, tick]) @ SHELL, axis=0).max())
        assert len(gaps) > 10
        return max(gaps)
