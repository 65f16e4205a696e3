"""Plays a pack's attachable with the independent entity player. Points are in px, in the frame of bedrock_pose.py."""

import json
import zipfile

import numpy as np

from bedrock_pose import cube_corners, locator_matrix, transform
from entity_player import Entity, Packs, load_json

# The game lowers a bound geometry by this much.
LOWERED = transform((0, -24, 0))
# Blockbench's first-person camera, which looks along +Z with a view of 70.25 degrees from top to bottom.
EYE = np.array([0, 27.41, 0])
HALF_VIEW = np.tan(np.radians(70.25 / 2)) * np.array([16 / 9, 1])
# molangjs has no context, and no `->`.
AS_QUERIES = {
    "c.owning_entity->v.attack_time": "q.owner_attack_time",
    "c.is_first_person": "q.is_first_person",
    "c.item_slot == 'main_hand'": "q.in_main_hand",
    "c.item_slot == 'off_hand'": "q.in_off_hand",
}


def convert(animc, kind, source, folder, *flags):
    """The packs that `--kind` makes of a file, unzipped, and the entry that `--json` has for them."""
    archive = folder / f"{source.stem}.mcaddon"
    report = animc.json("convert", source, "--kind", kind, "-o", archive, *flags)
    with zipfile.ZipFile(archive) as file:
        file.extractall(folder / "packs")
    warnings = [warning for warning in report["warnings"] if warning["level"] == "warning"]
    return folder / "packs", report["conversions"][0] | {"warnings": json.dumps(warnings)}


def only(folder, pattern):
    (path,) = folder.rglob(pattern)
    return load_json(path)


def in_view(point):
    """Right, up and ahead of the eye."""
    return (point - EYE) * (-1, 1, 1)


def is_on_screen(point):
    seen = in_view(point)
    return seen[2] > 0 and bool(np.all(np.abs(seen[:2] / seen[2]) < HALF_VIEW))


class Attachable:
    def __init__(self, molang, folder):
        text = json.dumps(only(folder, "*.attachable.json")["minecraft:attachable"]["description"])
        for context, query in AS_QUERIES.items():
            text = text.replace(context, query)
        packs = Packs(folder)
        packs.entities["held"] = json.loads(text)
        self.entity = Entity(molang, packs, "held")

    def advance(self, hand, step=0.0, first_person=False, off_hand=False, attack_time=0.0, using=False):
        """Plays a frame in the hand whose bone has the matrix `hand`."""
        queries = {
            "is_first_person": int(first_person),
            "in_main_hand": int(not off_hand),
            "in_off_hand": int(off_hand),
        }
        queries |= {"owner_attack_time": attack_time, "main_hand_item_use_duration": 100 * using}
        self.entity.advance(step, (0, 0, 0), 0, queries)
        self.entity.to_world = hand @ LOWERED
        return self

    def locator(self, name):
        (bone,) = (bone for bone in self.entity.bones.values() if name in bone.get("locators", {}))
        return locator_matrix(bone, self.entity.matrix(bone["name"]), bone["locators"][name])[:3, 3]

    def corners(self):
        """Of each cube."""
        bones = self.entity.bones.values()
        cubes = [(bone, cube) for bone in bones for cube in bone.get("cubes", [])]
        return np.array([cube_corners(bone, self.entity.matrix(bone["name"]), cube) for bone, cube in cubes])
