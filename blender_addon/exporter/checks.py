"""Warnings about what Blender would evaluate wrongly, or the dump has no place for."""

from __future__ import annotations

import math
from typing import Any

import bpy

from .nodes import Node
from .options import Warnings


def check_drivers(blocks: list[Any], warnings: Warnings) -> None:
    """Call it after the frames were evaluated, which is when Blender finds out."""
    for block in blocks:
        for curve in block.animation_data.drivers if block.animation_data else ():
            driver, what = curve.driver, f"the driver of {curve.data_path}[{curve.array_index}] on {block.name!r}"
            if curve.mute:
                continue
            needs_python = driver.type == "SCRIPTED" and not driver.is_simple_expression
            if needs_python and not driver.is_valid and bpy.app.autoexec_fail:
                help = "if you trust the file, pass --trust-scripts, or reopen it in Blender with scripts allowed"
                warnings.add(f"{what} needs Python and was blocked", help)
            elif not driver.is_valid:
                warnings.add(f"{what} fails in Blender", "mend it in the Drivers editor")


def check_scene(scene: Any, nodes: list[Node], warnings: Warnings) -> None:
    units = scene.unit_settings
    if units.system != "NONE" and not math.isclose(units.scale_length, 1):
        message = f"the scene's unit scale of {units.scale_length:.6g} is not applied: one Blender unit is one block"
        warnings.add(message, f"to apply it, convert with --scale {units.scale_length:.6g}")
    for library in bpy.data.libraries:
        if library.is_missing:
            warnings.add(f"the linked file {library.filepath!r} is missing", "put it back, or relocate the library")
    for node in nodes:
        if node.role == "camera" and node.obj.data.type != "PERSP":
            warnings.add(f"camera {node.name!r} is exported as a perspective camera", "set its type to Perspective")
    exported = {node.obj for node in nodes if node.obj.instance_type != "COLLECTION"}
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        obj = instance.parent.original if instance.is_instance else None
        # A text or a curve "instances" its own surface.
        if obj and obj in exported and (instance.object.original != obj or obj.type == "MESH"):
            exported.remove(obj)
            help = "realize them in the node tree, or use Object > Apply > Make Instances Real"
            warnings.add(f"the instances that {obj.name!r} scatters are left out", help)
