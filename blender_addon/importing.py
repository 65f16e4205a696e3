"""The import operator: `animc` converts the file to a GLB, which becomes an armature with an action for each clip."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import Any

import bpy
from bpy.props import FloatProperty, StringProperty

from . import importer
from .exporter import ExportError
from .exporter.arrays import Json
from .field import Field, listing, switch, text, text_or_path
from .messages import describe
from .program import Run

FIELDS = [
    text("entity", "Entity", "entity", "Which one, if the pack has several"),
    text_or_path(
        "geometry", "Geometry", "geometry", "Another than the entity's: an identifier, a short name or a file"
    ),
    text_or_path("texture", "Texture", "texture", "The path of an image, in place of the model's own"),
    listing("base", "Base Pack", "base", "The folder of a pack, such as the game's, that supplies what this one lacks"),
    listing("molang", "Molang Values", "set", "What queries and variables read as").like("q.is_baby=1"),
    Field(
        "bake_length",
        "Bake Length",
        "bake-length",
        FloatProperty,
        {"description": "The seconds to bake of Molang that has no length; 0 for one period", "min": 0},
    ),
    text("unit", "BVH Unit", "unit", "Like cm or in; guessed from the skeleton if empty"),
    text("up", "BVH Up Axis", "up", "Like y or z; guessed from the skeleton if empty"),
    switch("allow_outside", "Follow Links", "allow-outside", "Read what lies outside the file's folder or pack"),
]
NOTES = ("baked-time", "not-drawn", "guess")
"""The codes of what is only to be expected: of an entity outside the game, or of a BVH."""


def report_lines(warnings: list[Json]) -> list[tuple[str, str]]:
    """Severities and texts. An entity reads dozens of values that only the game has, and they share one line."""
    unset = [warning["message"].partition(" is not set")[0] for warning in warnings if warning.get("code") == "unset"]
    lines = []
    if unset:
        lines.append(("INFO", f"These read as 0, unless they are given under Molang Values: {', '.join(unset)}"))
    for warning in warnings:
        if warning.get("code") != "unset":
            is_note = warning.get("code") in NOTES or warning.get("level") == "note"
            lines.append(("INFO" if is_note else "WARNING", describe(warning, FIELDS)))
    # The status bar shows only the last.
    return sorted(lines, key=lambda line: line[0] == "WARNING")


EXTENSIONS = ("animc", "json", "mcpack", "mcaddon", "zip", "bbmodel", "ajblueprint", "fbx", "bvh")
MOD_FOLDERS = ("geo", "models")


def with_animations(source: Path) -> Path:
    """A geometry file holds no animations: they are in the pack around it, or in the file beside it of its name."""
    if not source.name.lower().endswith(".geo.json"):
        return source
    packs = [folder.parent for folder in source.parents if folder.name == "models"]
    twin = source.with_name(source.name[: -len(".geo.json")] + ".animation.json")
    # A GeckoLib mod keeps it at the same place under `animations`.
    in_mods = [top.with_name("animations") / twin.relative_to(top) for top in twin.parents if top.name in MOD_FOLDERS]
    twins = [path for path in (twin, *(in_mods if "assets" in source.parts else ())) if path.is_file()]
    return next(iter(twins + [pack for pack in packs if (pack / "animations").is_dir()]), source)


class Import(bpy.types.Operator):  # type: ignore[misc]
    """Import a model as cubes, with its animations: .animc, Bedrock, GeckoLib, Blockbench, FBX or BVH"""

    bl_idname = "import_scene.animc"
    bl_label = "Import"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012
    __annotations__ = {
        "filepath": StringProperty(subtype="FILE_PATH", options={"HIDDEN"}),
        "filter_glob": StringProperty(default=";".join(f"*.{end}" for end in EXTENSIONS), options={"HIDDEN"}),
        **{field.name: field.to_property(set() if field.name == "base" else {"SKIP_SAVE"}) for field in FIELDS},
    }

    def invoke(self, context: Any, event: Any) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: Any) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for field in FIELDS:
            self.layout.prop(self, field.name, placeholder=field.placeholder)

    def execute(self, context: Any) -> set[str]:
        source = Path(bpy.path.abspath(self.filepath)).absolute()
        try:
            with closing(Run()) as run:
                glb, animated = run.folder / "import.glb", with_animations(source)
                words = [word for field in FIELDS for word in field.words_for(self)]
                if animated != source and not self.geometry:
                    words.append(f"--geometry={source}")
                run.start("convert", animated, [f"--output={glb}", *words])
                warnings = run.finish()["warnings"]
                name = self.entity.rpartition(":")[2] or source.name.partition(".")[0] or "Imported"
                warnings += importer.load(glb.read_bytes(), name)
        except ExportError as error:
            self.report({"ERROR"}, describe({"message": error.message, "help": error.help}, FIELDS))
            return {"CANCELLED"}
        except OSError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for severity, line in report_lines(warnings):
            self.report({severity}, line)
        return {"FINISHED"}


def draw_menu(menu: Any, context: Any) -> None:
    menu.layout.operator(Import.bl_idname, text="animc (.animc, .geo.json, .mcaddon, .bbmodel, .fbx, .bvh)")
