"""A glTF sampler as straight and held segments, which Blender's curves play the same way."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..exporter.arrays import Array, Json
from .glb import Glb, extras

CLOSEST = 0.02
"""Blender merges keys that are fewer frames apart."""
SNAP = 0.003
"""How far times with four decimals can be from the frame that they mean."""
TOLERANCE = 1e-4
"""In each component: 0.1 mm, or 0.01 degrees."""
LONGEST_ARC = math.radians(15)
"""Blender blends quaternions along the chord. Over this angle that stays within 0.005 degrees of the arc."""


@dataclass
class Keys:
    frames: Array
    values: Array
    held: Array
    """Whether each value stays until the next key."""

    @classmethod
    def constant(cls, value: Array) -> Keys:
        return cls(np.zeros(1), value[None], np.ones(1, bool))

    def sample(self, frames: Array) -> tuple[Array, Array]:
        """The value at each frame, and whether it is being held there."""
        key = np.maximum(np.searchsorted(self.frames, frames, side="right") - 1, 0)
        straight = np.column_stack([np.interp(frames, self.frames, column) for column in self.values.T])
        return np.where(self.held[key, None], self.values[key], straight), self.held[key]

    def hidden_by(self, visible: Keys) -> Keys:
        """These scale keys, with 0 while hidden: that is how Minecraft hides a bone and all below it."""
        just_before = visible.frames[1:] - CLOSEST
        frames = np.unique([*self.frames, *visible.frames, *just_before])
        values, held = self.sample(frames)
        shown = visible.sample(frames)[0]
        held[:-1] |= shown[:-1, 0] != shown[1:, 0]
        return Keys(_spread(frames), values * shown, held)


def read(glb: Glb, sampler: Json, start: float, rate: float) -> Keys:
    times, values = glb.accessor(sampler["input"])[:, 0], glb.accessor(sampler["output"])
    kind, jumps = sampler.get("interpolation", "LINEAR"), set(extras(sampler).get("jumps", ()))
    arrive, values, leave = (values[part::3] for part in range(3)) if kind == "CUBICSPLINE" else (values,) * 3
    is_rotation = values.shape[1] == 4
    keys = []
    for key, (begin, end) in enumerate(pairwise(times)):
        a, b, held = values[key], values[key + 1], kind == "STEP" or key in jumps
        keys.append((begin, a, held))
        if kind == "CUBICSPLINE" and not held:
            for u in _between(max(2, (end - begin) * rate)):
                slopes = (end - begin) * u * (1 - u) * ((1 - u) * leave[key] - u * arrive[key + 1])
                keys.append((begin + u * (end - begin), a + (b - a) * u * u * (3 - 2 * u) + slopes, False))
        elif is_rotation and not held:
            half, b = math.acos(min(abs(a @ b), 1)), b * math.copysign(1, a @ b)
            for u in _between(2 * half / LONGEST_ARC):
                keys.append((begin + u * (end - begin), a * math.sin((1 - u) * half) + b * math.sin(u * half), False))
    times, values, holds = map(np.array, zip(*keys, (times[-1], values[-1], True), strict=True))
    if is_rotation:
        flips = np.cumprod(np.where((values[1:] * values[:-1]).sum(axis=1) < 0, -1, 1))
        values = values / np.linalg.norm(values, axis=1, keepdims=True) * np.append(1, flips)[:, None]
    frames = (times - start) * rate
    # A key beside one that lies on the frame is meant to be off it, and in a fast spin it shows.
    frames = np.where(np.isin(frames.round(), frames.round(4)) & (frames.round(4) % 1 != 0), frames, snap(frames))
    kept = _needed(frames, values, holds)
    return Keys(_spread(frames[kept]), values[kept], holds[kept])


def _needed(frames: Array, values: Array, held: Array) -> Array:
    """Thins baked keys by Douglas and Peucker's method, to what an animator can edit and Blender can keep apart."""
    kept = held | np.roll(held, 1)
    pending = list(pairwise(np.flatnonzero(kept)))
    for first, last in pending:
        inner = np.arange(first + 1, last)
        inner = inner[np.minimum(frames[inner] - frames[first], frames[last] - frames[inner]) >= CLOSEST]
        if len(inner):
            share = (frames[inner, None] - frames[first]) / (frames[last] - frames[first])
            errors = np.abs(values[first] + share * (values[last] - values[first]) - values[inner]).max(axis=1)
            if errors.max() > TOLERANCE:
                kept[worst := inner[errors.argmax()]] = True
                pending += [(first, worst), (worst, last)]
    return np.asarray(kept)


def snap(frames: Array) -> Array:
    return np.where(np.abs(frames - frames.round()) < SNAP, frames.round(), frames)


def _between(pieces: float) -> list[float]:
    count = math.ceil(pieces)
    return [piece / count for piece in range(1, count)]


def _spread(frames: Array) -> Array:
    """Moves the first key of each jump far enough ahead of the second."""
    room = np.arange(len(frames)) * CLOSEST
    spread = np.minimum.accumulate((frames - room)[::-1])[::-1] + room
    return np.where(spread < frames - 1e-9, spread, frames)
