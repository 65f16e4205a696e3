"""A mob's packs in the independent entity player, moved as the game would move it, and small mobs to convert."""

import json
import math
import zipfile
from itertools import pairwise, product

import jsonschema
import numpy as np
from gltf_builder import Builder

from bedrock_pose import cube_corners, transform
from entity_player import Entity, Packs, load_json

TICK = 0.05
RESTING = {"is_on_ground": 1, "is_in_water": 0, "hurt_time": 0, "is_delayed_attacking": 0}
RESTING |= {"target_x_rotation": 0, "target_y_rotation": 0}


class Mob:
    """It faces south, +Z, and lengths are blocks."""

    def __init__(self, animc, molang, source, folder, *flags):
        done = animc.json("convert", source, "--kind", "mob", "-o", folder / "mob.mcaddon", *flags)
        self.report, self.warnings = done["conversions"][0], [warning["message"] for warning in done["warnings"]]
        self.folder, self.molang = folder / "packs", molang
        with zipfile.ZipFile(folder / "mob.mcaddon") as archive:
            archive.extractall(self.folder)
        self.packs = Packs(self.folder)
        self.behavior = load_json(next(self.folder.glob("*_bp/entities/**/*.json")))["minecraft:entity"]
        self.components = {name.removeprefix("minecraft:"): it for name, it in self.behavior["components"].items()}
        (geometry,) = self.packs.geometries.values()
        drawn = [bone for bone in geometry["bones"] if bone.get("cubes")]
        self.corners = {
            it["name"]: np.concatenate([cube_corners(it, np.eye(4), cube) for cube in it["cubes"]]) for it in drawn
        }
        self.height = np.ptp(self.spawn().cloud()[:, 1])

    def spawn(self):
        self.entity, self.z = Entity(self.molang, self.packs, self.report["name"]), 0.0
        return self.step(0)

    def step(self, seconds, speed=0.0, **queries):
        self.z += speed * seconds
        self.entity.advance(seconds, (0, 0, self.z), 0, RESTING | {"ground_speed": speed} | queries)
        return self

    def play(self, seconds, speed=0.0, step=2 * TICK, **queries):
        for _ in range(round(seconds / step)):
            self.step(step, speed, **queries)
        return self

    def state(self, layer):
        return next(it for name, it in self.entity.states.items() if name.endswith(f".{layer}")).removesuffix("_again")

    def points(self):
        """The corners of each bone's cubes, in the world."""
        matrices = {name: self.entity.matrix(name) for name in self.corners}
        return {name: it @ matrices[name][:3, :3].T + matrices[name][:3, 3] for name, it in self.corners.items()}

    def cloud(self):
        return np.concatenate(list(self.points().values()))

    def slide(self, speed, frames=40):
        """The mean speed of what touches the floor, as a share of the mob's, over one cycle."""
        state = self.spawn().play(0.5, speed).state("body")
        seconds = self.report["gaits"][state]["stride"] / speed / frames
        poses = [self.step(seconds, speed).points() for _ in range(frames + 1)]
        floor = np.percentile([min(it[:, 1].min() for it in pose.values()) for pose in poses], 25)
        slips = []
        for (before, after), bone in product(pairwise(poses), self.corners):
            heights = np.maximum(before[bone][:, 1], after[bone][:, 1])
            if heights.min() < floor + 0.01 * self.height:
                slips.append(np.linalg.norm((after[bone] - before[bone])[heights.argmin(), ::2]))
        assert len(slips) > frames / 5, "hardly a foot touches the floor"
        return np.mean(slips) / seconds / speed

    def dying(self, seconds):
        """Its points so long after its death, with the game's roll as the Bedrock wiki gives it."""
        self.spawn().step(TICK, is_alive=0).play(seconds, step=TICK, is_alive=0)
        roll = 90 * min(1, math.sqrt(1.6 * max(seconds - 0.025, 0)))
        self.entity.to_world = self.entity.to_world @ transform((0, 0, 0), (0, 0, roll))
        return self.cloud()

    def schema_errors(self, node_modules):
        """What Mojang's schemas have against its components. A key that they do not list is an error too."""
        folder, errors = node_modules / "@minecraft/bedrock-schemas/schemas/bp/entities", []
        for name, value in self.components.items():
            schema = json.loads((folder / f"entity_minecraft_{name.replace('.', '_')}.schema.json").read_text("utf-8"))
            errors += [f"{name}: no {key}" for key in value if key not in schema.get("properties", {})]
            errors += [f"{name}: {it.message}" for it in jsonschema.Draft7Validator(schema).iter_errors(value)]
        return errors


def pitch(degrees):
    """A positive one swings a hanging limb backwards."""
    return [math.sin(math.radians(degrees) / 2), 0, 0, math.cos(math.radians(degrees) / 2)]


def walk(t):
    """Legs that swing like pendulums, and bend as they come forward."""
    swing, bend = 30 * math.cos(2 * math.pi * t), 40 * math.sin(2 * math.pi * t)
    legs = {"thigh1": swing, "shin1": max(bend, 0), "thigh2": -swing, "shin2": max(-bend, 0)}
    return legs | {"hips": (0, 0.8 * (math.cos(math.radians(swing)) - 1), 0), "arm": 80}


MOTIONS = {
    "idle": lambda t: {"arm": 70 + 5 * math.sin(2 * math.pi * t)},
    "walk": walk,
    "travel": lambda t: walk(t) | {"hips": np.add(walk(t)["hips"], (0, 0, 1.6 * t))},
    # The arm is drawn back until 0.4 s, and points straight ahead at 0.6 s.
    "punch": lambda t: {"arm": np.interp(t, [0, 0.4, 0.6, 1], [80, 160, 0, 80])},
    "fall": lambda t: {"trunk": -80 * t},
    "dive": lambda t: {"hips": (0, -0.7, 0), "trunk": 90 * t},
    "frozen": lambda t: {"arm": 80},
    "limp": lambda t: {part: angle for part, angle in walk(t).items() if part.endswith("1")},
    "idle and level": lambda t: {"head": 0},
    "bowed and level": lambda t: {"trunk": 90, "head": 0},
    "bowed": lambda t: {"trunk": 90},
}


def walker(path, clips, scale=1.0, yaw=0.0, at=(0, 0, 0)):
    """Writes a biped of boxes, 1.8 m tall. `clips` gives each clip's name one of the MOTIONS, which last a second."""
    # The parent, the joint's place on it, and the box's size and middle.
    parts = {
        "hips": ("top", (0, 0.8, 0), (0.4, 0.1, 0.2), (0, 0.05, 0)),
        "trunk": ("hips", (0, 0.1, 0), (0.5, 0.5, 0.3), (0, 0.25, 0)),
        "head": ("trunk", (0, 0.5, 0), (0.4, 0.4, 0.4), (0, 0.2, 0)),
        "arm": ("trunk", (0.3, 0.45, 0), (0.1, 0.1, 0.6), (0, 0, 0.3)),
    }
    for side, x in ((1, 0.12), (2, -0.12)):
        parts[f"thigh{side}"] = ("hips", (x, 0, 0), (0.12, 0.4, 0.12), (0, -0.2, 0))
        parts[f"shin{side}"] = (f"thigh{side}", (0, -0.4, 0), (0.1, 0.4, 0.1), (0, -0.2, 0))
    turn = [0, math.sin(math.radians(yaw) / 2), 0, math.cos(math.radians(yaw) / 2)]
    file = Builder({"name": "top", "scale": [scale] * 3, "rotation": turn, "translation": list(at)})
    nodes = {"top": 0}
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    indices = file.accessor([face[corner] for face in faces for corner in (0, 1, 2, 0, 2, 3)], "u2")
    for name, (parent, place, size, middle) in parts.items():
        corners = np.array(list(product((-0.5, 0.5), repeat=3))) * size + middle
        part = {"attributes": {"POSITION": file.accessor(corners)}, "indices": indices}
        mesh = file.add("meshes", {"primitives": [part]})
        nodes[name] = file.add("nodes", {"name": name, "translation": list(place), "mesh": mesh})
        file.doc["nodes"][nodes[parent]].setdefault("children", []).append(nodes[name])
    times = np.linspace(0, 1, 31)
    for name, motion in clips.items():
        clip, poses = {"name": name, "channels": [], "samplers": []}, [MOTIONS[motion](t) for t in times]
        for part in poses[0]:
            moves = part == "hips"
            values = [np.add(parts[part][1], pose[part]) if moves else pitch(pose[part]) for pose in poses]
            target = {"node": nodes[part], "path": "translation" if moves else "rotation"}
            clip["channels"].append({"sampler": len(clip["samplers"]), "target": target})
            clip["samplers"].append({"input": file.accessor(times), "output": file.accessor(values)})
        file.add("animations", clip)
    return file.save(path)
