"""What a client draws for a display, from the entity data that reaches it."""

import json

import numpy as np

from bedrock_error import turn
from pose_error import compose, slerp, unit

FIELDS = {"translation": 3, "left_rotation": 4, "scale": 3, "right_rotation": 4}
UNIT_CUBE = np.array([[x, y, z] for z in (0, 1) for y in (0, 1) for x in (0, 1)], float)
# The corners of each face of an element, in the order in which the game gives them (u1, v1), (u1, v2), (u2, v2), ...
FACE_CORNERS = {
    "down": (4, 0, 1, 5),
    "up": (2, 6, 7, 3),
    "north": (3, 1, 0, 2),
    "south": (6, 4, 5, 7),
    "west": (2, 0, 4, 6),
    "east": (7, 5, 1, 3),
}


def rotation(axis, degrees):
    return turn("xyz".index(axis), np.array([float(degrees)]))[0]


class Blend:
    """The interpolation of one display's transformation."""

    def __init__(self, fields):
        self.before = self.target = fields
        self.start = self.duration = 0

    def receive(self, now, fields, delay, duration):
        """The clock restarts on every write, but only a changed field starts a new segment."""
        if fields != self.target:
            self.before = self.fields(now) if duration else fields
            self.target = fields
        self.start, self.duration = now + delay, duration

    def fields(self, now):
        progress = np.clip((now - self.start) / self.duration, 0, 1) if self.duration else 1.0
        if progress == 1:
            return self.target
        pairs = {key: (np.array(self.before[key]), np.array(self.target[key])) for key in FIELDS}
        return {
            key: slerp(unit(a), unit(b), progress) if len(a) == 4 else a + (b - a) * progress
            for key, (a, b) in pairs.items()
        }


def fields_to_matrices(fields):
    """(len(fields), 4, 4)."""
    t, left, scale, right = (np.array([one[key] for one in fields], float) for key in FIELDS)
    return compose(t, unit(left), scale) @ compose(0 * t, unit(right), 0 * scale + 1)


def entity_to_world(position, yaw, pitch):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation("y", -yaw) @ rotation("x", pitch), position
    return matrix


def read_asset(resource_pack, kind, location, suffix=".json"):
    namespace, path = location.split(":")
    return resource_pack / "assets" / namespace / kind / (path + suffix)


def item_model(nbt, resource_pack):
    assert nbt["item_display"] == "none"
    definition = read_asset(resource_pack, "items", nbt["item"]["components"]["minecraft:item_model"])
    return json.loads(
        read_asset(resource_pack, "models", json.loads(definition.read_text())["model"]["model"]).read_text()
    )


def element_corners(element):
    """(8, 3), in the space that the transformation acts on."""
    low, high = np.array(element["from"]), np.array(element["to"])
    assert (low >= -16).all() and (low <= high).all() and (high <= 32).all(), element
    corners = low + UNIT_CUBE * (high - low)
    if turned := element.get("rotation"):
        angles = {turned["axis"]: turned["angle"]} if "axis" in turned else turned
        x, y, z = (rotation(axis, angles.get(axis, 0)) for axis in "xyz")
        corners = (corners - turned["origin"]) @ (z @ y @ x).T + turned["origin"]
    return (corners / 16 - 0.5) @ rotation("y", 180).T


def boxes(entity, resource_pack):
    """The corners of each box that a display draws."""
    if entity.type == "block_display":
        return [UNIT_CUBE]
    return [element_corners(element) for element in item_model(entity.nbt, resource_pack)["elements"]]


def textured_corners(element):
    """The four corners of each face, with their UVs from 0 to 1."""
    corners = element_corners(element)
    for name, face in element["faces"].items():
        u1, v1, u2, v2 = np.array(face["uv"]) / 16
        uvs = np.roll([(u1, v1), (u1, v2), (u2, v2), (u2, v1)], -face.get("rotation", 0) // 90, axis=0)
        yield corners[list(FACE_CORNERS[name])], uvs
