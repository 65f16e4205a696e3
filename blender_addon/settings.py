"""The export settings that a scene keeps, and the list of clips that they give."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import CollectionProperty, StringProperty

from . import fields
from .exporter import ExportError, Options
from .exporter.clips import plan
from .exporter.nodes import collect
from .exporter.options import Warnings


def properties(options: set[str]) -> dict[str, Any]:
    """The properties that the scene and the export operator both have."""
    made = {field.name: field.to_property(options) for field in fields.FIELDS}
    return made | {role.name: role.to_property(options, search=_clip_names) for role in fields.SECTIONS["Roles"]}


def to_options(chosen: Any, scene: Any) -> Options:
    if chosen.scope == "COLLECTION" and not chosen.collection:
        raise ExportError("no collection is chosen", "pick one, or include everything")
    is_measured = chosen.rig or chosen.height or chosen.ground or chosen.targets
    return Options(
        clips_from=chosen.clips_from.lower(),
        selection=chosen.scope == "SELECTION",
        collection=chosen.collection if chosen.scope == "COLLECTION" else "",
        skipped_clips=frozenset(scene.animc.skipped_clips.keys()),
        meshes=chosen.format != "ANIMC" or chosen.with_model or bool(is_measured),
    )


def clips_of(chosen: Any, scene: Any) -> list[Any]:
    """With those that are left out."""
    options = to_options(chosen, scene)
    return list(plan(scene, collect(scene, options), options.clips_from, Warnings()))


def _clip_names(chosen: Any, context: Any, typed: str) -> list[str]:
    try:
        names = [clip.name for clip in clips_of(chosen, context.scene)]
    except ExportError:
        names = []
    return [*(name for name in names if name not in context.scene.animc.skipped_clips), fields.NO_CLIP]


class SkippedClip(bpy.types.PropertyGroup):  # type: ignore[misc]
    """Only its name counts."""


class Settings(bpy.types.PropertyGroup):  # type: ignore[misc]
    __annotations__ = properties(set()) | {"skipped_clips": CollectionProperty(type=SkippedClip)}


class ToggleClip(bpy.types.Operator):  # type: ignore[misc]
    """Export this clip, or leave it out"""

    bl_idname = "animc.toggle_clip"
    bl_label = "Toggle Clip"
    bl_options = {"INTERNAL", "UNDO"}  # noqa: RUF012
    __annotations__ = {"clip": StringProperty()}

    def execute(self, context: Any) -> set[str]:
        skipped = context.scene.animc.skipped_clips
        if self.clip in skipped:
            skipped.remove(skipped.find(self.clip))
        else:
            skipped.add().name = self.clip
        return {"FINISHED"}
