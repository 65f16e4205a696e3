"""Which clips a scene has. Nothing here changes the scene, so the panel can list them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import bpy

from .animation import action_curves, all_curves, blocks, resolve, shape_keys, slot_of, slots, strips
from .events import is_plain
from .nodes import Node, deforming_armature
from .options import ExportError, Warnings

LOOP_PROPERTY = "animc_loop"
LOOP_MODES = ("once", "loop", "hold")
STASH = "[Action Stash]"


@dataclass
class Clip:
    name: str
    first: float
    last: float
    loop: str = "once"
    markers: list[tuple[float, str]] = field(default_factory=list)
    action: Any = None
    players: list[tuple[Any, Any]] = field(default_factory=list)
    """The data-blocks that play `action`, each with its slot."""
    tracks: list[Any] = field(default_factory=list)
    """The NLA tracks that play."""

    @property
    def plays_alone(self) -> bool:
        """Whether all other animation stops; if not, it is a stretch of the timeline."""
        return bool(self.players or self.tracks)


def scene_range(scene: Any) -> tuple[int, int]:
    if scene.use_preview_range:
        return scene.frame_preview_start, scene.frame_preview_end
    return scene.frame_start, scene.frame_end


def blocks_of(objects: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(block for obj in objects for block in blocks(obj)))


def plan(scene: Any, nodes: list[Node], source: str, warnings: Warnings) -> list[Clip]:
    objects = list(dict.fromkeys(node.obj for node in nodes))
    if source in ("auto", "actions"):
        unplayed = Warnings()
        clips = _from_actions(scene, objects, unplayed)
        if source == "actions" or (clips and _is_lone_character(scene, objects, clips)):
            warnings.extend(unplayed)
            return _some(clips, "no action fits an exported object")
    if source == "nla":
        return _some(_from_tracks(scene, objects), "no exported object has an NLA strip")
    if source == "markers":
        return _some(_from_markers(scene), "the frame range holds no marker that starts a clip")
    first, last = scene_range(scene)
    return [Clip("scene", first, last, _loop(scene, False), _timeline_markers(scene))]


def _some(clips: list[Clip], otherwise: str) -> list[Clip]:
    if not clips:
        raise ExportError(otherwise, "take the clips from the scene instead")
    return clips


def _loop(block: Any, cyclic: bool) -> str:
    mode = block.get(LOOP_PROPERTY, "loop" if cyclic else "once")
    if mode not in LOOP_MODES:
        raise ExportError(f"{LOOP_PROPERTY} of {block.name!r} is {mode!r}", "set it to once, loop or hold")
    return str(mode)


def _action_loop(action: Any) -> str:
    curves = [curve for curve in action_curves(action) if len(curve.keyframe_points) > 1]
    repeats = bool(curves) and all(any(m.type == "CYCLES" and not m.mute for m in curve.modifiers) for curve in curves)
    return _loop(action, action.use_cyclic or repeats)


def _timeline_markers(scene: Any) -> list[tuple[float, str]]:
    return [(marker.frame, marker.name) for marker in scene.timeline_markers if marker.camera is None]


def _is_lone_character(scene: Any, objects: list[Any], clips: list[Clip]) -> bool:
    if any(marker.camera in objects for marker in scene.timeline_markers):
        return False
    players = {block for clip in clips for block, _ in clip.players}

    def is_animated(block: Any) -> bool:
        data = getattr(block, "animation_data", None)
        return block in players or bool(data and (all_curves(data) or any(map(_follows_time, data.drivers))))

    movers = set()
    for obj in {*objects, *_steering(objects)}:
        if is_animated(obj) or is_animated(obj.data):
            movers.add(obj)
        if is_animated(shape_keys(obj)):  # A face belongs to its character.
            movers.add(deforming_armature(obj) or (obj.parent if obj.parent_type == "BONE" else obj))
        if obj.rigid_body and obj.rigid_body.type == "ACTIVE":
            return False
    targets = {target for obj in objects for target in constraint_targets(obj)}
    return len(movers) == 1 and all(
        obj.pose or obj not in targets for obj in movers
    )  # A lone IK target is no character.


def _follows_time(curve: Any) -> bool:
    driver = curve.driver
    paths = [target.data_path for variable in driver.variables for target in variable.targets]
    return any("frame" in text for text in (driver.expression if driver.type == "SCRIPTED" else "", *paths))


def constraint_targets(obj: Any) -> list[Any]:
    owners = (obj, *(obj.pose.bones if obj.pose else ()))
    constraints = [constraint for owner in owners for constraint in owner.constraints]
    aims = [aim for constraint in constraints for aim in (constraint, *getattr(constraint, "targets", ()))]
    return [target for aim in aims for name in ("target", "pole_target") if (target := getattr(aim, name, None))]


def _steering(objects: list[Any]) -> set[Any]:
    """The objects that move these, whether exported or not."""
    found, pending = set(objects), list(objects)
    for obj in pending:
        new = {obj.parent, *constraint_targets(obj)} - found - {None}
        found |= new
        pending.extend(new)
    return found


def _from_actions(scene: Any, objects: list[Any], warnings: Warnings) -> list[Clip]:
    exported = blocks_of(objects)
    users: dict[tuple[Any, Any], dict[Any, None]] = {}
    for block in blocks_of(bpy.data.objects):
        for user in (block.animation_data, *strips(block.animation_data)):
            if user and user.action:
                users.setdefault((user.action, slot_of(user)), {})[block] = None
    posing = {
        constraint.action
        for obj in objects
        for owner in (obj, *(obj.pose.bones if obj.pose else ()))
        for constraint in owner.constraints
        if constraint.type == "ACTION"
    }
    clips = []
    for action in bpy.data.actions:
        players: dict[Any, Any] = {}
        spare = action not in posing and action.asset_data is None
        for slot in slots(action):
            found = users.get((action, slot)) or (_best_fit(action, slot, exported) if spare else ())
            players |= {block: slot for block in found if block not in players}
        if not players.keys().isdisjoint(exported):
            markers = [(marker.frame, marker.name) for marker in action.pose_markers]
            if not markers and any(b.animation_data and b.animation_data.action == action for b in players):
                markers = _timeline_markers(scene)
            first, last = action.frame_range if action.use_frame_range else _keyed_range(scene, action)
            clips.append(Clip(action.name, first, last, _action_loop(action), markers, action, list(players.items())))
        elif spare and action.users == action.use_fake_user:
            help = "assign it to its object once, or push it down to an NLA track there"
            warnings.add(f"action {action.name!r} fits no exported object and is left out", help)
    return clips


def _keyed_range(scene: Any, action: Any) -> tuple[float, float]:
    """From the first key to the last; curves that modifiers alone drive last as long as the scene."""
    curves = action_curves(action)
    ends = [curve.keyframe_points[end].co.x for curve in curves if curve.keyframe_points for end in (0, -1)]
    if not ends or (min(ends) == max(ends) and any(curve.modifiers for curve in curves)):
        return scene_range(scene)
    return min(ends), max(ends)


def _best_fit(action: Any, slot: Any, candidates: list[Any]) -> list[Any]:
    """The data-block that a slot which nothing plays was made for, if one fits."""
    curves = action_curves(action, slot)
    paths = {curve.data_path for curve in curves[:: 1 + len(curves) // 24]}
    kind = action.id_root if slot is None else slot.target_id_type
    for_bones = any(path.startswith("pose.bones") for path in paths)

    def fit(block: Any) -> tuple[int, bool, bool]:
        named, animated = slot is not None and slot.name_display == block.name, block.animation_data is not None
        # Every object has a location, so an action without bones needs a better reason.
        plausible = for_bones or named or kind == "KEY" or (animated and not getattr(block, "pose", None))
        if not plausible or kind not in (block.id_type, "UNSPECIFIED", ""):
            return 0, False, False
        return sum(resolve(block, path) is not None for path in paths), named, animated

    best = max(candidates, key=fit)
    return [best] if fit(best)[0] * 2 > len(paths) else []


def _from_tracks(scene: Any, objects: list[Any]) -> list[Clip]:
    """Tracks of one name, on any number of objects, are one clip."""
    by_name: dict[str, list[Any]] = {}
    for block in blocks_of(objects):
        for track in block.animation_data.nla_tracks if block.animation_data else ():
            if any(not strip.mute for strip in track.strips):
                by_name.setdefault(track.strips[0].name if track.name.startswith(STASH) else track.name, []).append(
                    track
                )
    clips = []
    for name, tracks in by_name.items():
        played = [strip for track in tracks for strip in track.strips if not strip.mute]
        loops = {_action_loop(strip.action) if strip.action else "once" for strip in played}
        markers = sorted({marker for strip in played for marker in _strip_markers(strip)})
        first, last = min(strip.frame_start for strip in played), max(strip.frame_end for strip in played)
        clips.append(Clip(name, first, last, loops.pop() if len(loops) == 1 else "once", markers, tracks=tracks))
    return clips


def _strip_markers(strip: Any) -> list[tuple[float, str]]:
    """The pose markers of a strip's action, wherever the strip plays them."""
    start, end = strip.action_frame_start, strip.action_frame_end
    markers = []
    for marker in strip.action.pose_markers if strip.action else ():
        if start <= marker.frame <= end:
            offset = end - marker.frame if strip.use_reverse else marker.frame - start
            for turn in range(int(strip.repeat) + 1):
                frame = strip.frame_start + (offset + turn * (end - start)) * strip.scale
                if turn < strip.repeat and frame <= strip.frame_end:
                    markers.append((frame, marker.name))
    return markers


def _from_markers(scene: Any) -> list[Clip]:
    first, last = scene_range(scene)
    markers = sorted(_timeline_markers(scene))
    starts = {frame: name for frame, name in markers if is_plain(name) and first <= frame <= last}
    events = [(frame, name) for frame, name in markers if starts.get(frame) != name]
    ends = [*(frame - 1 for frame in starts), last][1:]
    return [Clip(name, start, end, markers=events) for (start, name), end in zip(starts.items(), ends, strict=True)]
