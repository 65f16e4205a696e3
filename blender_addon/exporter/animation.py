"""Actions, slots and curves, the same on Blender 4.2 (no slots), 4.4 (both) and 5.0 (slots only)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import bpy

HAS_SLOTS = bpy.app.version >= (4, 4, 0)


def slots(action: Any) -> list[Any]:
    """The slots of an action; where Blender has none, `None` stands for the whole action."""
    return list(action.slots) if HAS_SLOTS else [None]


def slot_of(user: Any) -> Any:
    """The slot that animation data or an NLA strip plays."""
    return user.action_slot if HAS_SLOTS else None


def action_curves(action: Any, slot: Any = None) -> list[Any]:
    """The curves of one slot, or of all."""
    if not HAS_SLOTS:
        return list(action.fcurves)
    bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
    return [curve for bag in bags if slot is None or bag.slot_handle == slot.handle for curve in bag.fcurves]


def played_curves(user: Any) -> list[Any]:
    """The curves that animation data or an NLA strip plays from its own action."""
    if user is None or user.action is None or (HAS_SLOTS and user.action_slot is None):
        return []
    return [curve for curve in action_curves(user.action, slot_of(user)) if not curve.mute]


def strips(data: Any, playing: bool = False) -> Iterator[Any]:
    """The NLA strips of animation data that hold an action, also from inside meta strips."""
    if data is None or (playing and not data.use_nla):
        return
    pending = [strip for track in data.nla_tracks if not (playing and track.mute) for strip in track.strips]
    for strip in pending:
        if not (playing and strip.mute):
            pending.extend(strip.strips)
            if strip.action is not None:
                yield strip


def all_curves(data: Any) -> list[Any]:
    """The curves of the action and of every strip that plays."""
    return [curve for user in (data, *strips(data, playing=True)) for curve in played_curves(user)]


def assign(data: Any, action: Any, slot: Any) -> None:
    """Blender picks no slot, or another's, when it is given only the action."""
    data.action = action
    if HAS_SLOTS and action is not None:
        data.action_slot = slot


def shape_keys(obj: Any) -> Any:
    return getattr(obj.data, "shape_keys", None)


def blocks(obj: Any) -> list[Any]:
    """The data-blocks whose animation can show in the export of an object."""
    return [block for block in (obj, obj.data, shape_keys(obj)) if hasattr(block, "animation_data")]


def resolve(block: Any, path: str) -> Any:
    """The value at a curve's data path, or `None` where there is no such thing."""
    try:
        return block.path_resolve(path)
    except ValueError:
        return None
