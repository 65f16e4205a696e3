"""Builds an armature, its boxes and its actions from a GLB that `animc` wrote.

Blender's own glTF importer would lose what this keeps: jumps, visibility, loop modes, events and locators.
"""

from __future__ import annotations

import bpy

from ..exporter.options import Warnings
from .actions import add_actions
from .glb import Glb
from .model import add_boxes
from .skeleton import Skeleton


def load(data: bytes, name: str) -> Warnings:
    glb, warnings = Glb(data), Warnings()
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    skeleton = Skeleton(glb, name, warnings)
    add_boxes(glb, skeleton)
    add_actions(glb, skeleton, warnings)
    return warnings
