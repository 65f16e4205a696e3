"""Draws the export settings, in the sidebar and in the file browser."""

from __future__ import annotations

from typing import Any

import bpy

from . import choices, fields, settings
from .exporter import ExportError
from .field import Field


def draw_settings(layout: Any, chosen: Any, scene: Any) -> None:
    """`chosen` is the scene's settings or the operator. Only the fields that apply are shown."""
    layout.use_property_split, layout.use_property_decorate = True, False
    _draw_fields(layout, fields.MAIN, chosen)
    if body := _sub_panel(layout, "Clips", "Clips", is_open=True):
        _draw_fields(body, fields.CLIPS, chosen)
        _draw_clips(body.box().column(align=True), chosen, scene)
    for title, section in fields.SECTIONS.items():
        if not (shown := [field for field in section if field.applies(chosen)]):
            continue
        # What is set must not go unseen in a closed sub-panel.
        changed = sum(field.is_changed(chosen) for field in shown)
        if body := _sub_panel(layout, title, f"{title} ({changed} set)" if changed else title, is_open=False):
            _draw_fields(body, shown, chosen)


def _sub_panel(layout: Any, key: str, title: str, is_open: bool) -> Any:
    """The layout of its body, or None while it is closed."""
    parts = layout.panel("ANIMC_" + key.replace(" ", "_"), default_closed=not is_open)
    parts[0].label(text=title)
    return parts[1]


def _draw_fields(layout: Any, section: list[Field], chosen: Any) -> None:
    column = layout.column()
    for field in section:
        if not field.applies(chosen):
            continue
        if field.name == "collection":
            column.prop_search(chosen, field.name, bpy.data, "collections")
        else:
            hint = choices.TOLERANCES[chosen.format] if field.name == "tolerance" else field.placeholder
            column.prop(chosen, field.name, placeholder=hint)


def _draw_clips(layout: Any, chosen: Any, scene: Any) -> None:
    try:
        clips = settings.clips_of(chosen, scene)
    except ExportError as error:
        layout.label(text=error.message, icon="ERROR")
        return
    for clip in clips:
        row = layout.row()
        name, length = row.row(), row.row()
        name.alignment, length.alignment = "LEFT", "RIGHT"
        icon = "CHECKBOX_DEHLT" if clip.name in scene.animc.skipped_clips else "CHECKBOX_HLT"
        toggle = name.operator(settings.ToggleClip.bl_idname, text=clip.name, icon=icon, emboss=False, translate=False)
        toggle.clip = clip.name
        length.label(text=f"{clip.first:g} to {clip.last:g}", icon="FILE_REFRESH" if clip.loop == "loop" else "BLANK1")
