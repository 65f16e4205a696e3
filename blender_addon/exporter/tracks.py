"""The samples of one clip as the dump's tracks."""

from __future__ import annotations

import numpy as np

from .arrays import Array, Json, floats
from .nodes import Node
from .refine import Extras
from .sampler import Samples, Scalar

NOISE = 1e-6


def build(
    nodes: list[Node], scalars: list[Scalar], rest: Samples, frames: list[float], whole: Samples, extras: Extras
) -> list[Json]:
    tracks: list[Json] = [{"node": index} for index in range(len(nodes))]
    for index, node in enumerate(nodes):
        if extras.between.get(index) or not _rests(index, node.parent, rest.world[0], whole.world):
            times, values = _merge(index, frames, whole.world[:, index], extras)
            tracks[index] |= times | {"world": floats(values[:, :3])}
    for column, scalar in enumerate(scalars):
        times, values = _merge(len(nodes) + column, frames, whole.scalars[:, column], extras)
        if (values != rest.scalars[0, column]).any():
            tracks[scalar.node].setdefault("scalars", {})[scalar.name] = times | {"values": floats(values)}
    moments = np.array([*frames, *extras.visible])
    order = np.argsort(moments)
    visible = np.vstack([whole.visible, *extras.visible.values()])[order]
    for index in np.flatnonzero((visible != rest.visible[0]).any(axis=0)):
        changes = np.flatnonzero(np.diff(visible[:, index], prepend=not visible[0, index]))
        at = _since(moments[order][changes], frames[0])
        tracks[index]["visible"] = {"frames": at, "values": visible[changes, index].tolist()}
    return [track for track in tracks if len(track) > 1]


def _since(frames: Array, first: float) -> str:
    """Rounded so that whole frames are whole again where the clip starts between two."""
    return floats((frames - first).round(9))


def _rests(index: int, parent: int | None, rest: Array, world: Array) -> bool:
    """Whether the node only rides on its parent, and so needs no track."""
    if parent is None:
        return bool((world[:, index] == rest[index]).all())
    if not abs(np.linalg.det(rest[parent])) > 1e-12:
        return False
    local = np.linalg.solve(rest[parent].astype(float), rest[index])
    for some in (world[:: 1 + len(world) // 4], world):  # The few rule most nodes out.
        error = np.abs(some[:, parent] @ local - some[:, index])[:, :3].max(axis=(0, 1))
        if not (error <= NOISE * np.abs(some[:, index]).max(axis=(0, 1))).all():
            return False
    return True


def _merge(channel: int, frames: list[float], values: Array, extras: Extras) -> tuple[Json, Array]:
    """The whole frames with the channel's extra samples among them."""
    between, before = extras.between.get(channel), extras.before.get(channel, {})
    if not between:
        return {}, values
    after = dict(zip(frames, values, strict=True)) | between
    keys = sorted([*before.items(), *after.items()], key=lambda key: key[0])
    return {"frames": _since(np.array([frame for frame, _ in keys]), frames[0])}, np.array([value for _, value in keys])
