"""Builds sword.glb beside this file: a sword of boxes, with a grip and the clips hold, use and swing.

Run it with a Python that has bpy: python samples/make_sword.py
Lengths are in px of Minecraft. The blade points up from the grip, and its edge faces the front, which is -Y.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix, Vector

import bmesh  # isort: skip  (it exists only once bpy is loaded)

Vec3 = tuple[float, float, float]
# By bone: degrees about the model's axes, and a scale.
Pose = dict[str, tuple[Vec3, float]]

PX, RATE = 1 / 16, 30
COLOURS = {
    "edge": (236, 244, 250),
    "steel": (176, 192, 210),
    "fuller": (58, 70, 104),
    "gold": (240, 186, 60),
    "bronze": (176, 116, 38),
    "leather": (104, 58, 40),
    "cord": (62, 34, 28),
    "glow": (84, 232, 236),
    "silk": (204, 44, 58),
}
# The parent and the pivot of each.
BONES: dict[str, tuple[str, Vec3]] = {
    "sword": ("", (0, 0, 0)),
    "quillon_front": ("sword", (0, -1.4, 3.3)),
    "quillon_back": ("sword", (0, 1.4, 3.3)),
    "halo": ("sword", (0, 0, 7.5)),
    "shards": ("halo", (0, 0, 7.5)),
    "tassel": ("sword", (0, 0, -4.3)),
}
# The bone, the colour, the middle, the size and the degrees about X.
Box = tuple[str, str, Vec3, Vec3, float]


def blade() -> list[Box]:
    boxes: list[Box] = [
        ("sword", "edge", (0, 0, 11.2), (0.3, 3, 14.4), 0),
        ("sword", "steel", (0, 0, 11.2), (0.55, 2, 14.4), 0),
        ("sword", "fuller", (0, 0, 10.4), (0.7, 0.9, 11.6), 0),
        # A square on its corner makes a point.
        ("sword", "edge", (0, 0, 18.4), (0.28, 3 / math.sqrt(2), 3 / math.sqrt(2)), 45),
        ("sword", "steel", (0, 0, 18.4), (0.53, 2 / math.sqrt(2), 2 / math.sqrt(2)), 45),
        ("sword", "fuller", (0, 0, 16.2), (0.68, 0.9 / math.sqrt(2), 0.9 / math.sqrt(2)), 45),
    ]
    for height, length in ((6.9, 1.6), (8.6, 0.5), (10.1, 1.2), (11.6, 0.5), (13.3, 1.6), (15.0, 0.5)):
        boxes.append(("sword", "glow", (0, 0, height), (0.8, 0.4, length), 0))
    return boxes


def hilt() -> list[Box]:
    boxes: list[Box] = [
        ("sword", "leather", (0, 0, 0), (1.1, 1.1, 5.6), 0),
        ("sword", "bronze", (0, 0, 3.3), (1.3, 3.2, 1.2), 0),
        ("sword", "gold", (0, 0, 3.7), (1.5, 2, 2), 45),
        ("sword", "glow", (0, 0, 3.7), (1.8, 1, 1), 45),
        ("sword", "gold", (0, 0, -3.4), (1.3, 1.5, 1.5), 45),
        ("sword", "glow", (0, 0, -3.4), (1.5, 0.6, 0.6), 45),
        ("tassel", "cord", (0, 0, -4.8), (0.25, 0.25, 1), 0),
        ("tassel", "gold", (0, 0, -5.4), (0.6, 0.6, 0.4), 0),
        ("tassel", "silk", (0, 0, -6.4), (0.75, 0.75, 1.6), 0),
    ]
    boxes += [("sword", "cord", (0, 0, height), (1.25, 1.25, 0.3), 0) for height in (-2, -1, 0, 1, 2)]
    for bone, side in (("quillon_front", -1), ("quillon_back", 1)):
        boxes.append((bone, "gold", (0, side * 2.4, 3.45), (1.1, 2.2, 0.9), side * 10))
        boxes.append((bone, "gold", (0, side * 3.8, 4.2), (0.9, 1.7, 0.75), side * 48))
        boxes.append((bone, "bronze", (0, side * 3.3, 2.95), (0.7, 0.6, 0.6), 45))
    return boxes


def shards() -> list[Box]:
    turns = [(math.tau * index / 3, height) for index, height in enumerate((6.6, 8.4, 10.2))]
    return [("shards", "glow", (2.6 * math.sin(at), 2.6 * math.cos(at), z), (0.5, 0.6, 0.6), 45) for at, z in turns]


def hold(phase: float) -> Pose:
    sway = math.tau * phase
    return {"shards": ((0, 0, 360 * phase), 1), "tassel": ((14 * math.sin(sway), 9 * math.sin(2 * sway), 0), 1)}


def use(phase: float) -> Pose:
    """The guard opens and the shards fly out."""
    share = 1 - (1 - phase) ** 3
    opened: Pose = {"quillon_front": ((-38 * share, 0, 0), 1), "quillon_back": ((38 * share, 0, 0), 1)}
    return opened | {"halo": ((0, 0, 150 * share), 1 + 0.9 * share)}


def swing(phase: float) -> Pose:
    """The wrist draws back, and whips the blade through."""
    pitch = float(np.interp(phase, (0, 0.17, 0.42, 0.58, 1), (0, -16, 42, 36, 0)))
    return {"sword": ((pitch, 0, 0), 1)}


MOVES: dict[str, tuple[float, Callable[[float], Pose]]] = {"hold": (3, hold), "use": (0.4, use), "swing": (0.4, swing)}


def link(name: str, data: Any) -> Any:
    made = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(made)
    return made


def make_mesh() -> Any:
    sword, mesh = link("Sword", bpy.data.meshes.new("Sword")), bmesh.new()
    for name, srgb in COLOURS.items():
        material = bpy.data.materials.new(name)
        material.use_nodes = True
        linear = [((part / 255 + 0.055) / 1.055) ** 2.4 for part in srgb]
        material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (*linear, 1)
        sword.data.materials.append(material)
    groups = {name: sword.vertex_groups.new(name=name).index for name in BONES}
    weights = mesh.verts.layers.deform.new()
    for bone, colour, middle, size, pitch in blade() + hilt() + shards():
        matrix = Matrix.LocRotScale(Vector(middle) * PX, Euler((math.radians(pitch), 0, 0)), Vector(size) * PX)
        for vertex in bmesh.ops.create_cube(mesh, size=1, matrix=matrix)["verts"]:
            vertex[weights][groups[bone]] = 1
            for face in vertex.link_faces:
                face.material_index = list(COLOURS).index(colour)
    mesh.to_mesh(sword.data)
    return sword


def make_rig() -> Any:
    rig = link("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, pivot) in BONES.items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.parent = Vector(pivot) * PX, rig.data.edit_bones.get(parent)
        bone.tail = bone.head + Vector((0, 0, 2 * PX))
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.animation_data_create()
    for clip, (seconds, move) in MOVES.items():
        rig.animation_data.action = bpy.data.actions.new(clip)
        frames = round(seconds * RATE)
        for frame in range(frames + 1):
            pose = move(frame / frames)
            for bone in rig.pose.bones:
                degrees, scale = pose.get(bone.name, ((0, 0, 0), 1))
                axes = bone.bone.matrix_local.to_quaternion()
                turn = Euler([math.radians(angle) for angle in degrees]).to_quaternion()
                bone.rotation_quaternion, bone.scale = axes.inverted() @ turn @ axes, (scale,) * 3
                bone.keyframe_insert("rotation_quaternion", frame=frame)
                bone.keyframe_insert("scale", frame=frame)
        rig.animation_data.nla_tracks.new().strips.new(clip, 0, rig.animation_data.action)
    rig.animation_data.action = None
    return rig


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = RATE
    rig, sword = make_rig(), make_mesh()
    sword.parent = rig
    sword.modifiers.new("skin", "ARMATURE").object = rig
    link("grip", None).location = (0, 0, 0.2 * PX)
    bpy.ops.export_scene.gltf(filepath=str(Path(__file__).resolve().parent / "sword.glb"), export_normals=False)


if __name__ == "__main__":
    main()
