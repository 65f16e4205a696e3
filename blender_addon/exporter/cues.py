"""Reads from the curves where motion may hide between whole frames. Samples then tell whether it does."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from .animation import played_curves, strips
from .arrays import fetch
from .nodes import Node

CONSTANT, BEZIER = 0, 2
FAST = math.radians(60)
"""Per frame. Three axes that each turn less cannot add up to half a turn."""
WHOLE = 1e-4
"""Blender takes a key this near to a frame as being on it."""
BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]')
UNEVEN = re.compile(r"frame|floor|ceil|round|trunc|int|fmod|if|[%<>]|//")


@dataclass
class Cues:
    """In the scene's frames."""

    steps: set[float] = field(default_factory=set)
    """Where a curve changes at once."""
    keys: dict[float, set[int]] = field(default_factory=dict)
    """Keys between whole frames, with the nodes that they can move."""
    spans: set[tuple[float, float]] = field(default_factory=set)
    """Stretches to search, because something turns fast there or its curves cannot be read."""

    def search_everywhere(self) -> None:
        self.spans.add((-math.inf, math.inf))


def find(scene: Any, blocks: list[Any], nodes: list[Node]) -> Cues:
    cues = Cues()
    owned: dict[tuple[Any, str | None], set[int]] = {}
    for index, node in enumerate(nodes):
        owned.setdefault((node.obj, node.bone), set()).add(index)
    steered = _steered(nodes)
    if scene.render.frame_map_old != scene.render.frame_map_new:
        cues.search_everywhere()
    for block in blocks:
        if (data := block.animation_data) is None:
            continue
        if any(strips(data, playing=True)) or any(map(_is_uneven, data.drivers)):
            cues.search_everywhere()
        for curve in played_curves(data):
            if between := _read_curve(curve, cues):
                bone = BONE_PATH.match(curve.data_path)
                moved = steered | owned.get((block, bone and bpy.utils.unescape_identifier(bone[1])), set())
                for frame in between:
                    cues.keys.setdefault(frame, set()).update(moved)
    if any(constraint.type in ("TRANSFORM", "ACTION") for node in nodes for constraint in _constraints(node)):
        cues.search_everywhere()  # These can gear a slow motion up to any speed.
    return cues


def _constraints(node: Node) -> Any:
    return (node.obj if node.bone is None else node.obj.pose.bones[node.bone]).constraints


def _steered(nodes: list[Node]) -> set[int]:
    """The nodes that the keys of others can move. One IK constraint steers a whole chain, so its rig counts."""
    objects = {node.obj for node in nodes if _constraints(node)}
    objects |= {node.obj for node in nodes if node.obj.animation_data and node.obj.animation_data.drivers}
    return {index for index, node in enumerate(nodes) if node.obj in objects}


def _is_uneven(curve: Any) -> bool:
    driver = curve.driver
    stepped = any(point.interpolation == "CONSTANT" for point in curve.keyframe_points)
    scripted = driver.type == "SCRIPTED" and (UNEVEN.search(driver.expression) or not driver.is_simple_expression)
    return not curve.mute and bool(stepped or scripted or "rotation" in curve.data_path)


def _read_curve(curve: Any, cues: Cues) -> list[float]:
    """Adds the steps and the fast turns of a curve, and gives the frames of its keys between whole frames."""
    points = curve.keyframe_points
    if curve.modifiers:
        cues.search_everywhere()
    if len(points) < 2:
        return []
    keys, shapes = fetch(points, "co", 2), fetch(points, "interpolation", kind=np.int32)[:-1]
    frames, rises = keys[:, 0].astype(float), np.diff(keys[:, 1])
    between = np.abs(frames - frames.round()) > WHOLE
    frames = np.where(between, frames, frames.round())
    held = shapes == CONSTANT
    cues.steps.update(frames[1:][held & (rises != 0)].tolist())
    if "rotation" in curve.data_path:
        # A cubic is never steeper than three times the steepest leg of its control polygon.
        leave, arrive = fetch(points, "handle_right", 2)[:-1, 1], fetch(points, "handle_left", 2)[1:, 1]
        legs = np.abs([leave - keys[:-1, 1], arrive - leave, keys[1:, 1] - arrive]).max(axis=0)
        reach = np.where(shapes == BEZIER, 3 * legs, np.abs(rises) * np.where(shapes < BEZIER, 1, 8))
        radians = reach * (2 if "quaternion" in curve.data_path else 1)
        fast = np.flatnonzero(~held & (radians > FAST * np.maximum(np.diff(frames), 1)))
        cues.spans.update((frames[segment], frames[segment + 1]) for segment in fast)
        if len(fast) and curve.extrapolation == "LINEAR":
            cues.search_everywhere()
    return list(frames[between].tolist()) if rises.any() else []
