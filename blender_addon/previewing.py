"""The preview operator: exports to Blender's temporary folder, and opens animc's page of the result."""

from __future__ import annotations

import webbrowser
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import bpy

from . import fields
from .converting import convert, default_name, split_suffix, with_suffix
from .fields import FIELDS
from .messages import summary, warning_lines
from .program import Run
from .running import RunsSteps, Steps, last_report

# The output that shows the same, for each that the page cannot open or that is a folder.
SHOWN_AS = {"BEDROCK": "MCADDON", "BBMODEL": "MCADDON", "DATAPACK": "GLB", "DUMP": "GLB"}


def preview_settings(saved: Any) -> SimpleNamespace:
    """The settings for a file that looks like the export. Only the fields that the panel shows count."""
    chosen = SimpleNamespace()
    for field in FIELDS:
        setattr(chosen, field.name, getattr(saved, field.name) if field.applies(saved) else field.default)
    chosen.format = SHOWN_AS.get(saved.format, saved.format)
    chosen.deploy, chosen.with_model, chosen.on_edit = False, True, "FORCE"
    if fields.is_emotecraft(saved):
        chosen.rig = "player"
    if saved.format == "DATAPACK" and saved.parts == "BLOCKS" and saved.look == "AUTO":
        chosen.look = "BLOCKY"
    return chosen


class Preview(RunsSteps, bpy.types.Operator):  # type: ignore[misc]
    """Play what these settings give in a web browser. Neither the output nor the game is touched"""

    bl_idname = "animc.preview"
    bl_label = "Preview"

    def execute(self, context: Any) -> set[str]:
        return self.run(context, self._preview(context))

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.execute(context)

    def _preview(self, context: Any) -> Steps:
        chosen = preview_settings(context.scene.animc)
        name = split_suffix(Path(bpy.path.abspath(chosen.filepath)).name)[0] or default_name()
        # Blender clears this folder when it quits. One path for all previews lets an open tab be reloaded.
        page = Path(bpy.app.tempdir) / "animc-preview.html"
        with closing(Run()) as run:
            output = run.folder / with_suffix(name, chosen.format)
            report = yield from convert(context, chosen, output)
            run.start("preview", output, [f"--output={page}"])
            yield run
            run.finish()
        is_open = webbrowser.open(page.as_uri())
        lines = summary(report["conversions"][0], chosen.format, is_written=False)
        last_report.extend(("INFO", line) for line in ["Opened the preview" if is_open else f"Wrote {page}", *lines])
        last_report.extend(warning_lines(report["warnings"], FIELDS))
