"""The import operator: `animc` converts the file to a GLB, which becomes an armature with an action for each clip."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import Any

import bpy
from bpy.props import StringProperty

from . import importer
from .exporter import ExportError
from .program import Conversion, describe


class Import(bpy.types.Operator):  # type: ignore[misc]
    """Import an .animc, or a Bedrock model with its animations"""

    bl_idname = "import_scene.animc"
    bl_label = "Import"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012
    __annotations__ = {
        "filepath": StringProperty(subtype="FILE_PATH", options={"HIDDEN"}),
        "filter_glob": StringProperty(default="*.animc;*.json;*.mcpack;*.mcaddon;*.zip", options={"HIDDEN"}),
        "entity": StringProperty(
            name="Entity", description="Which one, if the pack has several", options={"SKIP_SAVE"}
        ),
    }

    def invoke(self, context: Any, event: Any) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> set[str]:
        source = Path(bpy.path.abspath(self.filepath)).absolute()
        try:
            with closing(Conversion()) as conversion:
                glb = conversion.folder / "import.glb"
                conversion.start(source, glb, {"to": "glb", "entity": self.entity})
                warnings = conversion.finish()["warnings"]
                name = self.entity.rpartition(":")[2] or source.name.partition(".")[0] or "Imported"
                warnings += importer.load(glb.read_bytes(), name)
        except (ExportError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for warning in warnings:
            self.report({"WARNING"}, describe(warning))
        return {"FINISHED"}


def draw_menu(menu: Any, context: Any) -> None:
    menu.layout.operator(Import.bl_idname, text="animc or Bedrock Model (.animc, .geo.json, .mcaddon)")
