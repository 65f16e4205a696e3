"""Every node becomes a bone of one armature, with the node's own axes; a fixed locator becomes an empty."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

from ..exporter.arrays import Array, Json
from ..exporter.nodes import ENTITY_SCALE, ENTITY_SCALE_PROPERTY, LOCATOR_PROPERTY
from ..exporter.options import Warnings
from .glb import Glb, extras

MODEL_TO_BLENDER = Matrix(((1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)))
BONE_LENGTH = 0.25
REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def rest_value(node: Json, path: str) -> Array:
    if path == "visible":
        return np.array([node.get("extensions", {}).get("KHR_node_visibility", {}).get("visible", True)], float)
    return np.array(node.get(path, REST[path]), float)


@dataclass
class Joint:
    """A bone has no rest scale. An even one is folded into the lengths below it, and any other stays in the pose."""

    name: str
    parent: Joint | None
    offset: Array
    turn: Any
    own_scale: float
    parent_scale: float
    matrix: Any

    def to_pose(self, path: str, values: Array) -> Array:
        """From the rows of a glTF channel to those of the pose bone's."""
        undo = self.turn.conjugated()
        if path == "translation":
            return np.asarray((values - self.offset) * self.parent_scale @ np.array(undo.to_matrix()).T)
        if path == "rotation":
            return np.array([undo @ Quaternion((w, x, y, z)) for x, y, z, w in values], float)
        return values / self.own_scale


def _joint(node: Json, parent: Joint | None) -> Joint:
    offset, (x, y, z, w), scale = (rest_value(node, path) for path in REST)
    even = scale[0] > 0 and np.allclose(scale, scale[0], rtol=1e-6, atol=0)
    above = parent.parent_scale * parent.own_scale if parent else 1.0
    turn = Quaternion((w, x, y, z))
    matrix = (parent.matrix if parent else MODEL_TO_BLENDER) @ Matrix.LocRotScale(Vector(offset * above), turn, None)
    return Joint(node.get("name", ""), parent, offset, turn, scale[0] if even else 1.0, above, matrix)


def _take_entity_scale(glb: Glb, moved: set[int]) -> Array | None:
    """A Bedrock entity's scale goes to an empty above the armature, so that the bones keep the model's own lengths."""
    root = glb.nodes[0] if glb.nodes else {}
    if root.get("name") != ENTITY_SCALE or 0 in moved or {"mesh", "translation", "rotation"} & set(root):
        return None
    return np.array(root.pop("scale", REST["scale"]), float)


class Skeleton:
    def __init__(self, glb: Glb, name: str, warnings: Warnings) -> None:
        parents = {child: index for index, node in enumerate(glb.nodes) for child in node.get("children", ())}
        moved = {node for clip in glb.clips for node, _ in glb.samplers(clip)}
        entity_scale = _take_entity_scale(glb, moved)
        if entity_scale is not None:
            parents = {child: parent for child, parent in parents.items() if parent != 0}
        self.joints: list[Joint] = []
        for index, node in enumerate(glb.nodes):  # animc lists parents first.
            self.joints.append(_joint(node, self.joints[parents[index]] if index in parents else None))
        self.locators = {
            index
            for index, node in enumerate(glb.nodes)
            if extras(node).get("role") == "locator" and index not in moved and not {"children", "mesh"} & set(node)
        }
        self.boneless = self.locators if entity_scale is None else self.locators | {0}
        self.rig = self._add_armature(name, glb, warnings)
        if entity_scale is not None:
            self.rig.parent = holder = bpy.data.objects.new(ENTITY_SCALE, None)
            holder.scale, holder[ENTITY_SCALE_PROPERTY] = entity_scale[[0, 2, 1]], True
            bpy.context.collection.objects.link(holder)
        for index, joint in enumerate(self.joints):
            if index in self.locators:
                empty = self.attach(joint.name, None, joint.parent, joint.matrix @ MODEL_TO_BLENDER.inverted())
                empty.empty_display_size, empty[LOCATOR_PROPERTY] = 0.1, True
            elif "camera" in glb.nodes[index]:
                camera = self.attach(f"{joint.name}_camera", bpy.data.cameras.new(joint.name), joint, joint.matrix).data
                camera.lens = extras(glb.nodes[index]).get("scalars", {}).get("lens", camera.lens)

    def _add_armature(self, name: str, glb: Glb, warnings: Warnings) -> Any:
        rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
        rig.show_in_front, rig.data.display_type = True, "STICK"
        bpy.context.collection.objects.link(rig)
        bpy.ops.object.select_all(action="DESELECT")
        rig.select_set(True)
        bpy.context.view_layer.objects.active = rig
        bpy.ops.object.mode_set(mode="EDIT")
        for index, joint in enumerate(self.joints):
            if index not in self.boneless:
                bone = rig.data.edit_bones.new(joint.name or "Bone")
                if joint.name and bone.name != joint.name:
                    warnings.add(f"bone {joint.name!r} is renamed {bone.name!r}", "Blender needs short, unique names")
                joint.name, bone.tail = bone.name, (0, BONE_LENGTH, 0)
                bone.matrix, bone.use_deform = joint.matrix, extras(glb.nodes[index]).get("role") != "control"
                bone.parent = rig.data.edit_bones[joint.parent.name] if joint.parent else None
        bpy.ops.object.mode_set(mode="OBJECT")
        return rig

    def attach(self, name: str, data: Any, joint: Joint | None, matrix: Any) -> Any:
        """Adds an object that rests at `matrix` and follows a bone."""
        obj = bpy.data.objects.new(name, data)
        bpy.context.collection.objects.link(obj)
        obj.parent, obj.matrix_basis = self.rig, matrix
        if joint:
            bone = self.rig.data.bones[joint.name]
            obj.parent_type, obj.parent_bone = "BONE", joint.name
            obj.matrix_parent_inverse = (bone.matrix_local @ Matrix.Translation((0, bone.length, 0))).inverted()
        return obj
