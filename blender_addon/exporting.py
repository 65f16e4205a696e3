"""The export operator: dumps the scene, then lets `animc` convert the dump."""

from __future__ import annotations

import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import bpy

from . import settings
from .exporter import ExportError, write_dump
from .exporter.arrays import Json
from .program import Conversion, describe
from .settings import FORMATS, SUFFIXES

CHOICES = settings.choices({"SKIP_SAVE"})
PIXELS_PER_METRE = 16

last_report: list[tuple[str, str]] = []
"""The severity and the text of each message of the last export, for the panel."""


def split_suffix(name: str) -> tuple[str, str | None]:
    """The name without the suffix of a format, and that format."""
    for kind, suffix in SUFFIXES.items():
        if suffix and name.lower().endswith(suffix):
            return name[: -len(suffix)], kind
    return name, None


def with_suffix(filepath: str, kind: str) -> str:
    stem, found = split_suffix(filepath.rstrip("/\\"))
    return filepath if found == kind else stem + SUFFIXES[kind]


def default_path() -> str:
    return "//" + (Path(bpy.data.filepath).stem or "untitled")


def output_path(filepath: str, kind: str) -> Path:
    filepath = filepath or default_path()
    if filepath.startswith("//") and not bpy.data.filepath:
        raise ExportError("the output lies beside a .blend that was never saved", "save it, or give a full path")
    path = Path(bpy.path.abspath(filepath)).absolute()
    if SUFFIXES[kind] and (path.is_dir() or filepath.endswith(("/", "\\"))):
        path /= default_path()[2:]
    return Path(with_suffix(str(path), kind))


def summary(conversion: Json, kind: str) -> list[str]:
    lines = [f"Wrote {Path(conversion['output']).name}, {conversion['output_bytes'] / 1000:.1f} kB"]
    if worst := conversion["worst"]:
        unit, factor = ("mm", 1000) if kind == "ANIMC" else ("px", PIXELS_PER_METRE)
        lines.append(f"Worst error {worst['error'] * factor:.3f} {unit} of {worst['tolerance'] * factor:.3g} allowed")
        lines.append(f"At {worst['node']} in {worst['clip']}, {worst['time']:.2f} s")
    if clips := conversion.get("retarget", {}).get("clips"):
        degrees = max(max(clip["arms_degrees"], clip["legs_degrees"]) for clip in clips)
        slide = max(clip["slide_px_per_second"] for clip in clips)
        lines.append(f"Limbs {degrees:.1f} degrees off, feet slide {slide:.2f} px/s")
    if (look := conversion.get("look")) and look["colour"] is not None:
        lines.append(f"The cubes match {look['outline']:.0%} of the outline and {look['colour']:.0%} of the colour")
    return lines


class Export(bpy.types.Operator):  # type: ignore[misc]
    """Export the scene's animation, and measure how closely the result plays it"""

    bl_idname = "export_scene.animc"
    bl_label = "Export"
    __annotations__ = CHOICES | {
        "check_existing": bpy.props.BoolProperty(default=True, options={"HIDDEN"}),
        "ask": bpy.props.BoolProperty(default=True, options={"HIDDEN", "SKIP_SAVE"}),
    }

    def invoke(self, context: Any, event: Any) -> set[str]:
        if not self.ask:
            return self.execute(context)
        chosen = self._chosen(context.scene)
        chosen.filepath = bpy.path.abspath(with_suffix(chosen.filepath or default_path(), chosen.format))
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
        settings.draw(self.layout, self, context.scene)

    def execute(self, context: Any) -> set[str]:
        interactive = self.options.is_invoke and not bpy.app.background
        last_report.clear()
        self._conversion: Conversion | None = None
        try:
            chosen = self._chosen(context.scene)
            if interactive and self.ask:
                self._remember(context.scene, chosen)
            self._begin(context, chosen)
        except (ExportError, OSError) as error:
            return self._end(error)
        if not (interactive and self._conversion):
            return self._end()
        self._timer: Any = context.window_manager.event_timer_add(0.1, window=context.window)
        self._started: float = time.time()
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type != "ESC" and self._conversion and self._conversion.is_running():
            context.workspace.status_text_set(
                f"animc: fitting keys, {time.time() - self._started:.0f} s (Esc stops it)"
            )
            return {"PASS_THROUGH"}
        result = self._end(
            ExportError("the export was stopped", "nothing was written") if event.type == "ESC" else None
        )
        self.cancel(context)
        return result

    def cancel(self, context: Any) -> None:
        if self._conversion:
            self._conversion.close()
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace and context.screen:
            context.workspace.status_text_set(None)
            for area in context.screen.areas:
                area.tag_redraw()

    def _chosen(self, scene: Any) -> SimpleNamespace:
        """What the caller set, then what that implies, and the scene's settings for the rest."""
        given = {name: getattr(self, name) for name in CHOICES if self.properties.is_property_set(name)}
        implied = {
            "format": split_suffix(given.get("filepath", ""))[1],
            "scope": given.get("collection") and "COLLECTION",
        }
        saved = {name: implied.get(name) or getattr(scene.animc, name) for name in CHOICES}
        return SimpleNamespace(**(saved | given))

    def _remember(self, scene: Any, chosen: SimpleNamespace) -> None:
        for name, value in vars(chosen).items():
            setattr(scene.animc, name, value)
        if bpy.data.filepath and Path(chosen.filepath).is_relative_to(Path(bpy.data.filepath).parent):
            scene.animc.filepath = bpy.path.relpath(chosen.filepath)

    def _begin(self, context: Any, chosen: SimpleNamespace) -> None:
        self._kind = kind = chosen.format
        options, output = settings.to_options(chosen, context.scene), output_path(chosen.filepath, kind)
        self._conversion = None if kind == "DUMP" else Conversion()
        # The default identifier comes from the dump's name.
        dump = self._conversion.folder / with_suffix(output.name, "DUMP") if self._conversion else output
        dump.parent.mkdir(parents=True, exist_ok=True)
        progress = context.window_manager
        progress.progress_begin(0, 100)
        try:
            document = write_dump(dump, options, lambda share: progress.progress_update(round(share * 100)))
        finally:
            progress.progress_end()
        if self._conversion:
            flags: dict[str, str | bool] = {"to": kind.lower(), "tolerance": chosen.tolerance}
            flags["name"] = chosen.identifier if kind != "ANIMC" else ""
            flags["rig"] = bpy.path.abspath(chosen.rig)
            flags["strip-root-motion"] = chosen.strip_root_motion
            flags["pack-version"] = chosen.pack_version if kind in ("BEDROCK", "MCADDON") else ""
            if kind in ("BEDROCK", "DATAPACK"):
                flags |= {"force": chosen.on_edit == "FORCE", "keep-edits": chosen.on_edit == "KEEP"}
                # This says that some clips were left out, so that the pack keeps its own of them.
                flags["clip"] = "*" if options.skipped_clips and document["clips"] else ""
            self._conversion.start(dump, output, flags | settings.model_flags(chosen))
        else:
            last_report.append(("INFO", f"Wrote {output.name}, clips: {len(document['clips'])}"))
            last_report.extend(("WARNING", describe(warning)) for warning in document["warnings"])

    def _end(self, failure: Exception | None = None) -> set[str]:
        try:
            if self._conversion and not failure:
                report = self._conversion.finish()
                last_report.extend(("INFO", line) for line in summary(report["conversions"][0], self._kind))
                last_report.extend(("WARNING", describe(warning)) for warning in report["warnings"])
        except ExportError as error:
            failure = error
        finally:
            if self._conversion:
                self._conversion.close()
        if failure:
            last_report.append(("ERROR", str(failure)))
        for severity, text in last_report:
            if severity != "INFO":
                self.report({severity}, text)
        if not failure:
            self.report({"INFO"}, ". ".join(text for severity, text in last_report if severity == "INFO"))
        return {"CANCELLED"} if failure else {"FINISHED"}


def draw_menu(menu: Any, context: Any) -> None:
    for kind, label, _ in FORMATS:
        menu.layout.operator(Export.bl_idname, text=label).format = kind
