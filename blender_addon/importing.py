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


def with_animations(source: Path) -> Path:
    """A geometry file holds no animations: they are in the pack around it, or in the file beside it of its name."""
    if not source.name.lower().endswith(".geo.json"):
        return source
    packs = [folder.parent for folder in source.parents if folder.name == "models"]
    twin = source.with_name(source.name[: -len(".geo.json")] + ".animation.json")
    return twin if twin.is_file() else next((pack for pack in packs if (pack / "animations").is_dir()), source)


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
        "base": StringProperty(
            name="Base Pack", description="The folder of a pack, such as the game's, that supplies what this one lacks"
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
                animated = with_animations(source)
                geometry = str(source) if animated != source else ""
                flags = {"to": "glb", "entity": self.entity, "geometry": geometry, "base": bpy.path.abspath(self.base)}
                conversion.start(animated, glb, flags)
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
