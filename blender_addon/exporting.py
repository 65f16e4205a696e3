"""The export operator, and exporting again at each save."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import bpy

from . import fields, settings
from .choices import FORMATS
from .converting import convert, default_name, dump_scene, output_path, split_suffix, with_suffix
from .drawing import draw_settings
from .fields import FIELDS
from .messages import summary, warning_lines
from .running import RunsSteps, Steps, last_report


class Export(RunsSteps, bpy.types.Operator):  # type: ignore[misc]
    """Export the scene's animation, and measure how closely the result plays it"""

    bl_idname = "export_scene.animc"
    bl_label = "Export"
    __annotations__ = settings.properties({"SKIP_SAVE"}) | {
        "check_existing": bpy.props.BoolProperty(default=True, options={"HIDDEN"}),
        "ask": bpy.props.BoolProperty(default=True, options={"HIDDEN", "SKIP_SAVE"}),
    }

    def invoke(self, context: Any, event: Any) -> set[str]:
        if not self.ask:
            return self.execute(context)
        chosen = self._chosen(context.scene)
        chosen.filepath = bpy.path.abspath(with_suffix(chosen.filepath or "//" + default_name(), chosen.format))
        for name, value in vars(chosen).items():
            setattr(self, name, value)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Any) -> bool:
        """Keeps the suffix in the file browser in step with the format."""
        before = self.properties.filepath
        if not before.endswith(("/", "\\")):
            self.properties.filepath = with_suffix(before, self.format)
        return bool(self.properties.filepath != before)

    def draw(self, context: Any) -> None:
        draw_settings(self.layout, self, context.scene)

    def execute(self, context: Any) -> set[str]:
        chosen = self._chosen(context.scene)
        if self.options.is_invoke and not bpy.app.background and self.ask:
            self._remember(context.scene, chosen)
        return self.run(context, self._export(context, chosen))

    def _chosen(self, scene: Any) -> SimpleNamespace:
        """What the caller set, then what that implies, and the scene's settings for the rest."""
        names = [field.name for field in FIELDS]
        given = {name: getattr(self, name) for name in names if self.properties.is_property_set(name)}
        needs_addon = given.get("deploy") or given.get("kind", "NONE") != "NONE"
        implied = {
            "format": split_suffix(given.get("filepath", ""))[1]
            or (given.get("profile", "NONE") != "NONE" and "BEDROCK")
            or (needs_addon and not fields.is_addon(scene.animc) and "MCADDON"),
            "scope": given.get("collection") and "COLLECTION",
            "strip_root_motion": bool(given.get("root_bone")),
        }
        saved = {name: implied.get(name) or getattr(scene.animc, name) for name in names}
        return SimpleNamespace(**(saved | given))

    def _remember(self, scene: Any, chosen: SimpleNamespace) -> None:
        for name, value in vars(chosen).items():
            setattr(scene.animc, name, value)
        if bpy.data.filepath and Path(chosen.filepath).is_relative_to(Path(bpy.data.filepath).parent):
            scene.animc.filepath = bpy.path.relpath(chosen.filepath)

    def _export(self, context: Any, chosen: SimpleNamespace) -> Steps:
        # The file browser sets every property, but a script means each one that it gives.
        for field in () if self.options.is_invoke else FIELDS:
            if self.properties.is_property_set(field.name) and field.is_changed(chosen) and not field.applies(chosen):
                last_report.append(("WARNING", f"{field.label} has no effect with these settings"))
        if chosen.format == "DUMP":
            dump = output_path(chosen.filepath, "DUMP")
            report = dump_scene(context, chosen, dump)
            lines = [f"Wrote {dump.name}, clips: {len(report['clips'])}"]
        else:
            is_written = bool(chosen.filepath) or not fields.is_deployed(chosen)
            output = output_path(chosen.filepath, chosen.format) if is_written else None
            report = yield from convert(context, chosen, output)
            lines = summary(report["conversions"][0], chosen.format, is_written)
        last_report[:0] = [("INFO", line) for line in lines]
        last_report.extend(warning_lines(report["warnings"], FIELDS))


def draw_menu(menu: Any, context: Any) -> None:
    for format, label, _ in FORMATS:
        menu.layout.operator(Export.bl_idname, text=label).format = format


def export_now() -> None:
    """As the panel's button does. A failure shows in the panel."""
    with suppress(RuntimeError):
        if bpy.app.background:
            bpy.ops.export_scene.animc()
            return
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
            bpy.ops.export_scene.animc("INVOKE_DEFAULT", ask=False)


def _after_save(*_: Any) -> None:
    # The window of Save As is about to close, and would take a running export with it.
    if bpy.app.background:
        export_now()
    else:
        bpy.app.timers.register(export_now)


def exports_on_save() -> bool:
    return _after_save in bpy.app.handlers.save_post


def set_export_on_save(owner: Any, is_on: bool) -> None:
    """Opening a file drops the handler, so that nobody else's file can write to a path of its choosing."""
    if is_on and not exports_on_save():
        bpy.app.handlers.save_post.append(_after_save)
    elif exports_on_save() and not is_on:
        bpy.app.handlers.save_post.remove(_after_save)


ON_SAVE = bpy.props.BoolProperty(
    name="Export on Save",
    description="Export again whenever this file is saved, until another is opened",
    get=lambda owner: exports_on_save(),
    set=set_export_on_save,
)
