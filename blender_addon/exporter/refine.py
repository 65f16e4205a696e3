"""Finds the samples that whole frames lack: inside fast spins, on both sides of steps, and at keys between frames.

Motion is judged in each node's parent space, so a node that only rides on a spinning one needs nothing extra.
"""

from __future__ import annotations

import math
from collections import defaultdict, deque
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from .arrays import Array
from .cues import Cues
from .nodes import Node
from .sampler import Sampler, Samples

SPLIT = 7 / 16
"""Off the middle, where a whole number of turns would look like standing still."""
BEND = 0.15
"""How far a sample may lie off the straight line, as a share of the way, before both halves are searched."""
NOTICEABLE, EXACT = 1e-3, 1e-4
SPIN, WRAP = math.radians(90), math.radians(30)
MAX_SAMPLES_PER_FRAME = 256


@dataclass
class Extras:
    """Samples besides whole frames. Channels are the nodes, then the scalars; a value is a world matrix or a number."""

    between: dict[int, dict[float, Array]] = field(default_factory=lambda: defaultdict(dict))
    before: dict[int, dict[float, Array]] = field(default_factory=lambda: defaultdict(dict))
    """The value with which a channel arrives at a step."""
    visible: dict[float, Array] = field(default_factory=dict)
    wraps: dict[int, float] = field(default_factory=dict)
    """Nodes that whirl round and back within one frame, and the first frame on which they do."""


@dataclass
class _Point:
    sample: Samples
    local: Array
    """(nodes, 4, 4); NaN under a flattened parent."""
    parts: Array
    """(2, channels, 9): the axes and the offset of each node in comparable units, then the scalars."""


def _distance(a: Array, b: Array) -> Array:
    return np.asarray(np.linalg.norm(a - b, axis=-1))


def _turn(a: _Point, b: _Point) -> Array:
    axes = [point.local[:, :3, :3] / np.linalg.norm(point.local[:, :3, :3], axis=1, keepdims=True) for point in (a, b)]
    return np.asarray(np.nan_to_num(np.arccos(np.clip(((axes[0] * axes[1]).sum(axis=(1, 2)) - 1) / 2, -1, 1))))


def _off_line(points: dict[float, _Point], start: float, middle: float, end: float) -> Array:
    share = (middle - start) / (end - start)
    return _distance(points[middle].parts, points[start].parts * (1 - share) + points[end].parts * share)


class Refiner:
    def __init__(self, sampler: Sampler, nodes: list[Node], frames: list[float], whole: Samples) -> None:
        self._sampler, self._frames, self._whole = sampler, frames, whole
        self._parents = np.array([-1 if node.parent is None else node.parent for node in nodes])
        # As fine as Blender's 32-bit clock allows on these frames.
        self._instant = max(1 / 512, 4 * float(np.spacing(np.float32(max(abs(frames[0]), abs(frames[-1]))))))
        self._extras = Extras()
        self._spins: dict[tuple[int, int], tuple[dict[float, Samples], bool]] = {}

    def refine(self, cues: Cues) -> Extras:
        starts, ends = np.array(self._frames[:-1]), np.array(self._frames[1:])
        searched = np.zeros(len(starts), bool)
        for start, end in cues.spans:
            searched |= (starts < end) & (ends > start)
        cued: dict[int, list[float]] = defaultdict(list)
        for frame in sorted(cues.steps | set(cues.keys)):
            if self._frames[0] < frame <= self._frames[-1]:
                cued[int(np.searchsorted(ends, frame))].append(frame)
        if intervals := sorted({*cued, *np.flatnonzero(searched).tolist()}):
            sizes = np.abs(self._whole.world[:, :, :3, :3]).max(axis=(0, 2, 3)).astype(float)
            self._sizes = np.append(np.maximum(sizes, 1e-12), 1)
            with np.errstate(all="ignore"):  # NaN marks what cannot be known, and compares as false.
                for interval in intervals:
                    self._refine_interval(interval, cued[interval], cues, searched[interval])
            self._keep_spins()
        return self._extras

    def _point(self, sample: Samples) -> _Point:
        world = np.concatenate([sample.world[0], [np.eye(4)]])
        parents, parent_sizes = world[self._parents], self._sizes[self._parents]
        flat = ~(np.abs(np.linalg.det(parents)) > 1e-6 * parent_sizes**3)
        parents[flat] = np.eye(4)
        local = np.linalg.solve(parents, world[:-1])
        local[flat] = np.nan
        count = len(local)
        parts = np.zeros((2, count + sample.scalars.shape[1], 9))
        parts[0, :count] = local[:, :3, :3].reshape(-1, 9) * (parent_sizes / self._sizes[:-1])[:, None]
        parts[1, :count, :3] = local[:, :3, 3] * parent_sizes[:, None]
        parts[1, count:, 0] = sample.scalars[0]
        return _Point(sample, local, parts)

    def _refine_interval(self, interval: int, cued: list[float], cues: Cues, search: bool) -> None:
        start, end = self._frames[interval : interval + 2]
        points = {start: self._point(self._whole.at(interval)), end: self._point(self._whole.at(interval + 1))}
        for frame in cued:
            self._look(points, frame)
            if frame in cues.steps:
                self._look(points, max(start, frame - self._instant))
        if search:
            self._search(points)
        times = sorted(points)
        self._extras.visible |= {time: points[time].sample.visible[0] for time in times[1:-1]}
        turned = np.zeros(len(self._parents))
        for earlier, later in pairwise(times):
            stepped = self._keep_step(points, earlier, later) if later - earlier < 1.5 * self._instant else []
            turn = _turn(points[earlier], points[later])
            turn[[channel for channel in stepped if channel < len(turn)]] = 0
            turned += turn
        inside = {time: points[time].sample for time in times[1:-1]}
        for node in np.flatnonzero(turned > SPIN).tolist() if inside else ():
            self._spins[node, interval] = inside, bool(_turn(points[start], points[end])[node] < WRAP)
        for frame in (frame for frame in cued if frame in cues.keys and frame < end):
            for channel in np.flatnonzero((_off_line(points, start, frame, end) > EXACT).any(axis=0)).tolist():
                if channel in cues.keys[frame] or channel >= len(self._parents):
                    self._keep(channel, frame, points[frame].sample)

    def _look(self, points: dict[float, _Point], frame: float) -> None:
        if frame not in points:
            points[frame] = self._point(self._sampler.sample([frame]))

    def _search(self, points: dict[float, _Point]) -> None:
        """Smooth motion straightens as the pieces get shorter, so only spins and steps are followed far."""
        pending = deque(pairwise(sorted(points)))
        while pending and len(points) < MAX_SAMPLES_PER_FRAME:
            start, end = pending.popleft()
            if end - start < 1.5 * self._instant:
                continue
            middle = start + max(1, round((end - start) * SPLIT / self._instant)) * self._instant
            self._look(points, middle)
            a, m, b = points[start], points[middle], points[end]
            way = _distance(a.parts, m.parts) + _distance(m.parts, b.parts)
            bent = _off_line(points, start, middle, end) > np.maximum(NOTICEABLE, BEND * way)
            if bent.any() or (a.sample.visible != b.sample.visible).any():
                if end - start == 1:  # Most steps land on a whole frame, which one more sample shows.
                    self._look(points, end := end - self._instant)
                pending += [(start, middle), (middle, end)]

    def _keep_step(self, points: dict[float, _Point], earlier: float, later: float) -> list[int]:
        """Keeps both sides for the channels that move far more in this instant than in the one before."""
        before, after = points[earlier], points[later]
        leap = _distance(before.parts, after.parts)
        if not (leap > EXACT).any():
            return []
        pace = _distance(self._point(self._sampler.sample([earlier - self._instant])).parts, before.parts)
        stepped: list[int] = np.flatnonzero((leap > EXACT + 3 * pace).any(axis=0)).tolist()
        for channel in stepped:
            self._keep(channel, later, after.sample)
            arriving = self._value(channel, before.sample)
            if channel < len(self._parents) and (parent := int(self._parents[channel])) >= 0:
                # On the parent as the dump has it then, so that the parent's own motion is no part of the step.
                arriving = self._extras.before[parent].get(later, after.sample.world[0, parent]) @ before.local[channel]
            self._extras.before[channel][later] = arriving
        return stepped

    def _keep_spins(self) -> None:
        """A whirl that ends where it began, on one frame alone, is an angle wrapping in baked keys."""
        for (node, interval), (inside, comes_back) in self._spins.items():
            if comes_back and (node, interval - 1) not in self._spins and (node, interval + 1) not in self._spins:
                self._extras.wraps.setdefault(node, self._frames[interval])
                continue
            for frame, sample in inside.items():
                self._keep(node, frame, sample)

    def _value(self, channel: int, sample: Samples) -> Array:
        nodes = len(self._parents)
        return np.array(sample.world[0, channel] if channel < nodes else sample.scalars[0, channel - nodes])

    def _keep(self, channel: int, frame: float, sample: Samples) -> None:
        """A world matrix means nothing without its ancestors' at the same time."""
        while channel >= 0 and frame not in self._extras.between[channel]:
            self._extras.between[channel][frame] = self._value(channel, sample)
            channel = int(self._parents[channel]) if channel < len(self._parents) else -1
