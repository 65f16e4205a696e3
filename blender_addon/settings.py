"""The export settings that a scene keeps, and the list of clips that they give."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, StringProperty

from .exporter import ExportError, Options
from .exporter.clips import plan
from .exporter.nodes import collect
from .exporter.options import Warnings

# Blender stores an enum by its number, so new items go last.
FORMATS = [
    ("ANIMC", "animc (.animc)", "Compact motion for the Rust and Java players"),
    ("BEDROCK", "Bedrock Resource Pack", "A folder; in a pack that exists, only animc's own entries change"),
    ("MCADDON", "Bedrock Add-on (.mcaddon)", "A file that Minecraft opens, with an entity to summon"),
    ("DATAPACK", "Java Data Pack", "A folder that plays the clips on display entities"),
    ("DUMP", "animc Dump (.dump.json)", "Every frame, for animc's command line; this needs no animc program"),
]
SUFFIXES = {"ANIMC": ".animc", "BEDROCK": "", "MCADDON": ".mcaddon", "DATAPACK": "", "DUMP": ".dump.json"}
TOLERANCES = {"ANIMC": "1mm", "BEDROCK": "0.1px", "MCADDON": "0.1px", "DATAPACK": "0.25px"}
SOURCES = [
    ("AUTO", "Automatic", "The actions of a lone character; the scene if several things move"),
    ("ACTIONS", "Actions", "One clip for each action"),
    ("SCENE", "Scene", "One clip of the timeline: the preview range if that is on, else the frame range"),
    ("NLA", "NLA Tracks", "One clip for each name of an NLA track"),
    ("MARKERS", "Markers", "The timeline, cut at its markers"),
]
SCOPES = [
    ("ALL", "Everything", "Every object of the scene"),
    ("SELECTION", "Selection", "The selected objects and their children"),
    ("COLLECTION", "Collection", "The objects of one collection"),
]
EDITS = [
    ("STOP", "Stop", "Write nothing if that would replace a file that animc did not write, or that was changed since"),
    ("KEEP", "Keep", "Leave such files as they are, and write the rest"),
    ("FORCE", "Overwrite", "Replace them"),
]
LOOKS = [
    ("AUTO", "Automatic", "Surface, where the format can draw it"),
    ("SURFACE", "Surface", "Flat cubes that follow each mesh, cut to shape by the texture"),
    ("BLOCKY", "Blocky", "Solid cubes with large texels, in Minecraft's own style"),
]
# From 4.5 on, a path that may start with // has to say so.
RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()


def choices(options: set[str]) -> dict[str, Any]:
    """The properties that the scene and the export operator both have."""

    def text(name: str, description: str) -> Any:
        return StringProperty(name=name, description=description, options=options)

    def path(name: str, description: str) -> Any:
        return StringProperty(name=name, description=description, subtype="FILE_PATH", options=options | RELATIVE)

    return {
        "filepath": path("Output", "The file or folder to write; empty for one beside the .blend"),
        "format": EnumProperty(name="Format", items=FORMATS, options=options),
        "clips_from": EnumProperty(name="Clips From", items=SOURCES, options=options),
        "scope": EnumProperty(name="Include", items=SCOPES, options=options),
        "collection": text("Collection", "The collection to export"),
        "tolerance": text("Tolerance", "The largest error allowed, like 1mm or 0.1px; empty for the format's default"),
        "identifier": text("Identifier", "NAMESPACE:ID of the entity or pack; empty for one from the file's name"),
        "look": EnumProperty(name="Look", items=LOOKS, options=options),
        "max_cubes": IntProperty(
            name="Max Cubes", description="The most cubes in the model; 0 for the default", min=0, options=options
        ),
        "texture": path("Texture", "An image for the meshes' UVs, in place of their own"),
        "height": text("Height", "Scales the model to this height, like 2m or 32px; empty to keep its size"),
        "ground": BoolProperty(name="Stand on Origin", options=options),
        "rig": path("Onto Rig", "What takes the clips: a .geo.json, another model, player or player-slim"),
        "strip_root_motion": BoolProperty(name="In Place", description="Take out the travel", options=options),
        "pack_version": text("Pack Version", "Like 1.2.0; empty for one that goes up whenever the packs change"),
        "on_edit": EnumProperty(name="Hand Edits", items=EDITS, options=options),
    }


class SkippedClip(bpy.types.PropertyGroup):  # type: ignore[misc]
    """Only its name counts."""


class Settings(bpy.types.PropertyGroup):  # type: ignore[misc]
    __annotations__ = choices(set()) | {
        "skipped_clips": CollectionProperty(type=SkippedClip),
    }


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


def to_options(chosen: Any, scene: Any) -> Options:
    if chosen.scope == "COLLECTION" and not chosen.collection:
        raise ExportError("no collection is chosen", "pick one, or include everything")
    return Options(
        clips_from=chosen.clips_from.lower(),
        selection=chosen.scope == "SELECTION",
        collection=chosen.collection if chosen.scope == "COLLECTION" else "",
        skipped_clips=frozenset(scene.animc.skipped_clips.keys()),
        meshes=chosen.format != "ANIMC" or bool(chosen.rig),
    )


def model_flags(chosen: Any) -> dict[str, str | bool]:
    """The flags of `animc convert` for the fields that shape the model."""
    if chosen.format in ("ANIMC", "DUMP"):
        return {}
    return {
        "look": "" if chosen.look == "AUTO" else chosen.look.lower(),
        "max-cubes": str(chosen.max_cubes or ""),
        "texture": bpy.path.abspath(chosen.texture),
        "height": chosen.height,
        "ground": chosen.ground,
    }


def draw(layout: Any, chosen: Any, scene: Any) -> None:
    """Draws the settings of the scene or of the operator, and the clips that they would export."""
    layout.use_property_split, layout.use_property_decorate = True, False
    layout.prop(chosen, "format")
    layout.prop(chosen, "scope")
    if chosen.scope == "COLLECTION":
        layout.prop_search(chosen, "collection", bpy.data, "collections")
    if chosen.format != "DUMP":
        layout.prop(chosen, "tolerance", placeholder=TOLERANCES[chosen.format])
    if chosen.format not in ("ANIMC", "DUMP"):
        layout.prop(chosen, "identifier", placeholder="namespace:name")
        for name in ("look", "max_cubes", "texture", "height", "ground"):
            layout.prop(chosen, name)
    if chosen.format != "DUMP":
        layout.prop(chosen, "rig", placeholder="a file, or player")
        layout.prop(chosen, "strip_root_motion")
    if chosen.format in ("BEDROCK", "MCADDON"):
        layout.prop(chosen, "pack_version", placeholder="automatic")
    if chosen.format in ("BEDROCK", "DATAPACK"):
        layout.prop(chosen, "on_edit")
    layout.prop(chosen, "clips_from")
    _draw_clips(layout.box().column(align=True), chosen, scene)


def _draw_clips(layout: Any, chosen: Any, scene: Any) -> None:
    try:
        options = to_options(chosen, scene)
        clips = plan(scene, collect(scene, options), options.clips_from, Warnings())
    except ExportError as error:
        layout.label(text=error.message, icon="ERROR")
        return
    for clip in clips:
        row = layout.row()
        name, length = row.row(), row.row()
        name.alignment, length.alignment = "LEFT", "RIGHT"
        icon = "CHECKBOX_DEHLT" if clip.name in options.skipped_clips else "CHECKBOX_HLT"
        name.operator(ToggleClip.bl_idname, text=clip.name, icon=icon, emboss=False, translate=False).clip = clip.name
        length.label(text=f"{clip.first:g} to {clip.last:g}", icon="FILE_REFRESH" if clip.loop == "loop" else "BLANK1")
