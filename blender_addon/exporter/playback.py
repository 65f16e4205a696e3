"""Sets the scene up to play one clip, quickly and with nothing left over from another."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from .animation import action_curves, all_curves, assign, played_curves, resolve, strips
from .changes import REST_CHANNELS, Changes, Values, custom_property, go_to, store
from .clips import Clip, constraint_targets
from .options import Warnings

SIMULATED = ("CLOTH", "SOFT_BODY")


def skip_meshes(changes: Changes) -> None:
    """Turns off the modifiers that no transform can depend on. They can cost fifty times the rest of a frame."""
    modified = [obj for obj in bpy.data.objects if obj.type == "MESH" and obj.modifiers and not obj.rigid_body]
    users = bpy.data.user_map(subset=modified, value_types={"OBJECT"}) if modified else {}
    for obj, others in users.items():
        if all(other == obj or _merely_hangs_from(other, obj) for other in others):
            for modifier in obj.modifiers:
                changes.set(modifier, "show_viewport", False)


def _merely_hangs_from(child: Any, parent: Any) -> bool:
    return bool(child.parent == parent and child.parent_type == "OBJECT" and parent not in constraint_targets(child))


def point_caches(scene: Any) -> list[Any]:
    world = scene.rigidbody_world
    caches = [world.point_cache] if world and world.enabled and world.collection and world.collection.objects else []
    modifiers = [modifier for obj in scene.objects for modifier in obj.modifiers]
    return caches + [m.point_cache for m in modifiers if m.type in SIMULATED and m.show_viewport]


def run_up(scene: Any, clip: Clip, warnings: Warnings) -> None:
    """A simulation is right only if it saw every whole frame from its start, in order, before any frame between."""
    caches = point_caches(scene)
    if any(cache.frame_start <= cache.frame_end < clip.last for cache in caches):
        help = "raise the end frame of its cache, or end the clip earlier"
        warnings.add(f"clip {clip.name!r} lasts longer than a simulation, which freezes there", help)
    starts = [cache.frame_start for cache in caches if not cache.is_baked]
    if starts:
        for frame in range(min(starts), int(clip.first if clip.first % 1 == 0 else clip.last) + 1):
            go_to(scene, frame)


def _reset_setting(block: Any, path: str) -> None:
    """A shape key or a custom property that is being played holds that action's value, not one of its own."""
    if not isinstance(resolve(block, path), int | float):
        return
    if path.endswith('"]'):
        owner, name = custom_property(block, path)
        store(block, path, owner.id_properties_ui(name).as_dict()["default"])
    elif block.id_type == "KEY" and path.endswith(".value"):
        store(block, path, 0.0)
    block.update_tag()


class Solo:
    """Plays clips that play alone. Bones that a clip does not key rest, and objects are as on the first frame."""

    def __init__(self, changes: Changes, clips: list[Clip], blocks: list[Any], rigs: list[Any], first: float) -> None:
        keyed = [
            (block, curve.data_path)
            for clip in clips
            for block, slot in clip.players
            for curve in action_curves(clip.action, slot)
        ]
        for block in blocks:
            users = (block.animation_data, *strips(block.animation_data))
            keyed += [(block, curve.data_path) for user in users for curve in played_curves(user)]
        changes.keep(keyed)
        go_to(changes.scene, first)
        for block in blocks:
            for curve in all_curves(block.animation_data):
                _reset_setting(block, curve.data_path)
        self._start = Values(keyed)
        self._rigs = rigs
        players = [block for clip in clips for block, _ in clip.players]
        animated = [block for block in blocks if block.animation_data]
        self._data = {block: changes.take_over(block) for block in dict.fromkeys(animated + players)}
        for track in (track for data in self._data.values() for track in data.nla_tracks):
            changes.callback(setattr, track, "mute", track.mute)
            changes.set(track, "is_solo", False)
        for name in ("frame_map_old", "frame_map_new"):
            changes.set(changes.scene.render, name, 100)

    def play(self, clip: Clip) -> None:
        slots = dict(clip.players)
        for block, data in self._data.items():
            assign(data, clip.action if block in slots else None, slots.get(block))
            data.use_nla = any(track.id_data == block for track in clip.tracks)
            for track in data.nla_tracks:
                track.mute = track not in clip.tracks
        self._start.restore()
        for rig in self._rigs:
            for channel, rest in REST_CHANNELS.items():
                rig.pose.bones.foreach_set(channel, np.tile(np.array(rest, np.float32), len(rig.pose.bones)))
            rig.update_tag()
