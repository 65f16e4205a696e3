"""The animc tab of the 3D viewport's sidebar."""

from __future__ import annotations

import textwrap
from typing import Any

import bpy

from . import fields
from .drawing import draw_settings
from .exporting import Export
from .previewing import Preview
from .running import last_report

ICONS = {"INFO": "CHECKMARK", "WARNING": "ERROR", "ERROR": "CANCEL"}
LETTER_WIDTH = 7.5
WARNING_LINES = 4
"""The Info editor has the whole text."""


class Sidebar(bpy.types.Panel):  # type: ignore[misc]
    bl_idname = "ANIMC_PT_export"
    bl_label = "Export to Minecraft"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "animc"

    def draw(self, context: Any) -> None:
        layout, chosen = self.layout, context.scene.animc
        draw_settings(layout, chosen, context.scene)
        is_deployed = fields.is_deployed(chosen)
        output = layout.column()
        output.prop(chosen, "filepath", placeholder="only the game" if is_deployed else "")
        output.prop(bpy.context.window_manager, "animc_on_save")
        buttons = layout.row(align=True)
        buttons.scale_y = 1.4
        buttons.operator(Preview.bl_idname, icon="PLAY")
        export = buttons.operator(Export.bl_idname, text="Deploy" if is_deployed else "Export", icon="EXPORT")
        export.ask = not (chosen.filepath or is_deployed)

        # Labels do not wrap.
        letters = max(20, int(context.region.width / (context.preferences.system.ui_scale or 1) / LETTER_WIDTH))
        lines, previous = layout.column(align=True), ""
        for severity, text in last_report:
            if severity == "NOTE":
                continue
            most = WARNING_LINES if severity == "WARNING" else None
            for number, line in enumerate(textwrap.wrap(text, letters, max_lines=most, placeholder=" ...")):
                goes_on = number or severity == previous == "INFO"
                lines.label(text=line, icon="BLANK1" if goes_on else ICONS[severity], translate=False)
            previous = severity
