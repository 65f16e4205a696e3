"""Builds boxer.blend, boxer.dump.json (by the addon) and boxer.glb (by Blender's own exporter) beside this file.

Run it with a Python that has bpy 4.2, so that every supported Blender opens the result: python samples/make_boxer.py
"""

from __future__ import annotations

import math
import sys
from pathlib import Path
from typing import Any

import bpy
from mathutils import Euler, Matrix, Vector

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent)]

from blender_addon import exporter  # noqa: E402
from blender_addon.exporter.animation import action_curves  # noqa: E402
from samples.boxer_moves import MOVES, Move, Pose, Vec3  # noqa: E402
from samples.boxer_skin import BOXES, SIDE, Box, Rect, lay_out, paint  # noqa: E402

BODY_TO_BLENDER = Matrix(((1, 0, 0), (0, 0, -1), (0, 1, 0)))
TOWEL = ["towel", "towel_mid", "towel_tip"]

# Name, parent, head and tail. A bone that ends in .L has a mirrored twin.
BONES: list[tuple[str, str, Vec3, Vec3]] = [
    ("root", "", (0, 0, 0), (0, 4, 0)),
    ("hips", "root", (0, 13, 0), (0, 16, 0)),
    ("chest", "hips", (0, 16, 0), (0, 24, 0)),
    ("head", "chest", (0, 24, 0), (0, 32, 0)),
    ("towel", "chest", (0, 24, -3), (0, 20, -3)),
    ("towel_mid", "towel", (0, 20, -3), (0, 16, -3)),
    ("towel_tip", "towel_mid", (0, 16, -3), (0, 12, -3)),
    ("upper_arm.L", "chest", (7, 22.5, 0), (7, 17.5, -0.2)),
    ("forearm.L", "upper_arm.L", (7, 17.5, -0.2), (7, 12.5, 0)),
    ("glove.L", "forearm.L", (7, 12.5, 0), (7, 7, 0)),
    ("thigh.L", "hips", (2.3, 13, 0), (2.3, 7.5, 0.2)),
    ("shin.L", "thigh.L", (2.3, 7.5, 0.2), (2.3, 2, 0)),
    ("foot.L", "shin.L", (2.3, 2, 0), (2.3, 2, 4)),
    ("ik_hand.L", "chest", (7, 12.5, 0), (7, 12.5, -3)),
    ("pole_elbow.L", "chest", (7, 17.5, -12), (7, 17.5, -14)),
    ("ik_foot.L", "root", (2.3, 2, 0), (2.3, 2, 4)),
    ("pole_knee.L", "ik_foot.L", (2.3, 8, 20), (2.3, 8, 22)),
]
LOCATORS: list[tuple[str, str, Vec3]] = [("knuckles.L", "glove.L", (7, 7, 0)), ("chin", "head", (0, 25, 4))]


def place(pixels: Vec3, side: str = "L") -> Any:
    x, y, z = pixels
    return BODY_TO_BLENDER @ Vector((x if side == "L" else -x, y, z)) / 16


def sides(name: str) -> str:
    return "LR" if name.endswith(".L") else "L"


def on_side(name: str, side: str) -> str:
    return name.replace(".L", f".{side}")


def add_object(name: str, data: Any) -> Any:
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def build_rig() -> Any:
    rig = add_object("Boxer", bpy.data.armatures.new("Boxer"))
    rig.show_in_front, rig.data.display_type = True, "STICK"
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, parent, head, tail in BONES:
        for side in sides(name):
            bone = rig.data.edit_bones.new(on_side(name, side))
            bone.head, bone.tail = place(head, side), place(tail, side)
            bone.parent = rig.data.edit_bones.get(on_side(parent, side))
            bone.use_deform = not name.startswith(("ik_", "pole_"))
    bpy.ops.object.mode_set(mode="OBJECT")
    for side in "LR":
        add_ik(rig, f"forearm.{side}", f"ik_hand.{side}", f"pole_elbow.{side}")
        add_ik(rig, f"shin.{side}", f"ik_foot.{side}", f"pole_knee.{side}")
        planted = rig.pose.bones[f"foot.{side}"].constraints.new("COPY_ROTATION")
        planted.target, planted.subtarget = rig, f"ik_foot.{side}"
    return rig


def add_ik(rig: Any, tip: str, target: str, pole: str) -> None:
    """Two-bone IK, with the pole angle that leaves the rest pose alone."""
    bone = rig.pose.bones[tip]
    ik = bone.constraints.new("IK")
    ik.target, ik.subtarget, ik.pole_target, ik.pole_subtarget, ik.chain_count = rig, target, rig, pole, 2

    def drift(degrees: int) -> float:
        ik.pole_angle = math.radians(degrees)
        bpy.context.view_layer.update()
        return float((bone.head - bone.bone.head_local).length)

    drift(min((-90, 0, 90, 180), key=drift))


def hang(obj: Any, rig: Any, bone_name: str, at: Any) -> None:
    bone = rig.data.bones[bone_name]
    obj.parent, obj.parent_type, obj.parent_bone, obj.location = rig, "BONE", bone_name, at
    obj.matrix_parent_inverse = (bone.matrix_local @ Matrix.Translation((0, bone.length, 0))).inverted()


def box_mesh(box: Box, rects: list[Rect]) -> Any:
    w, h, d = (length / 32 for length in box.size)
    mesh = bpy.data.meshes.new(box.name)
    # In the order of `Box.faces`, each from the bottom left of its picture.
    faces = [(2, 0, 1, 3), (0, 4, 5, 1), (4, 6, 7, 5), (6, 2, 3, 7), (1, 5, 7, 3), (2, 6, 4, 0)]
    mesh.from_pydata([(x, y, z) for x in (-w, w) for y in (-d, d) for z in (-h, h)], [], faces)
    corners = [corner for u, v, du, dv in rects for corner in ((u, v + dv), (u + du, v + dv), (u + du, v), (u, v))]
    for loop, (u, v) in zip(mesh.uv_layers.new().data, corners, strict=True):
        loop.uv = (u / SIDE, 1 - v / SIDE)
    return mesh


def dress(rig: Any) -> None:
    layout = lay_out()
    image = bpy.data.images.new("boxer", SIDE, SIDE, alpha=True)
    image.pixels = paint(layout)
    image.pack()
    material = bpy.data.materials.new("boxer")
    material.use_nodes = True
    tree = material.node_tree
    texture, surface = tree.nodes.new("ShaderNodeTexImage"), tree.nodes["Principled BSDF"]
    texture.image, texture.interpolation = image, "Closest"
    surface.inputs["Roughness"].default_value = 1
    tree.links.new(texture.outputs["Color"], surface.inputs["Base Color"])
    for box in BOXES:
        mesh = box_mesh(box, layout[box.name])
        mesh.materials.append(material)
        for side in sides(box.bone):
            name = f"{box.name}_box" + (f".{side}" if box.bone.endswith(".L") else "")
            hang(add_object(name, mesh), rig, on_side(box.bone, side), place(box.centre, side))
    for name, bone, at in LOCATORS:
        for side in sides(bone):
            empty = add_object(on_side(name, side), None)
            empty.empty_display_size, empty["animc_locator"] = 0.1, True
            hang(empty, rig, on_side(bone, side), place(at, side))


def key_shift(bone: Any, frame: int, offset: Any) -> None:
    bone.location = bone.bone.matrix_local.to_3x3().inverted() @ offset
    bone.keyframe_insert("location", frame=frame, group=bone.name)


def key_turn(bone: Any, frame: int, degrees: Vec3) -> None:
    body_to_bone = bone.bone.matrix_local.to_3x3().inverted() @ BODY_TO_BLENDER
    turn = Euler([math.radians(angle) for angle in degrees], "ZXY").to_matrix()
    bone.rotation_quaternion = (body_to_bone @ turn @ body_to_bone.inverted()).to_quaternion()
    bone.keyframe_insert("rotation_quaternion", frame=frame, group=bone.name)


def key_body(bones: Any, frame: int, pose: Pose) -> None:
    for name, offset in (("root", pose.root), ("hips", pose.hips)):
        key_shift(bones[name], frame, place(offset))
    turns = {"root": pose.root_turn, "hips": pose.hips_turn, "chest": pose.chest, "head": pose.head}
    for name, turn in (turns | {"ik_foot.L": pose.left_foot_turn, "ik_foot.R": pose.right_foot_turn}).items():
        key_turn(bones[name], frame, turn)
    spots = {"ik_hand.L": pose.left, "ik_hand.R": pose.right}
    spots |= {"pole_elbow.L": pose.left_elbow, "pole_elbow.R": pose.right_elbow}
    spots |= {f"ik_foot.{side}": (x, y + 2, z) for side, (x, y, z) in (("L", pose.left_foot), ("R", pose.right_foot))}
    for name, spot in spots.items():
        key_shift(bones[name], frame, place(spot) - bones[name].bone.head_local)


def animate(rig: Any, move: Move) -> None:
    action = bpy.data.actions.new(move.name)
    rig.animation_data_create().action = action
    last, cyclic = max(move.poses), move.loop == "loop"
    action.use_fake_user = action.use_frame_range = True
    action.frame_start, action.frame_end, action.use_cyclic = 0, last, cyclic
    if move.loop == "hold":
        action["animc_loop"] = "hold"
    for frame, label in move.markers:
        action.pose_markers.new(label).frame = frame
    for frame, pose in move.poses.items():
        key_body(rig.pose.bones, frame, pose)
        for lag, name in enumerate(TOWEL, start=1):  # Each piece follows the one above it a frame late.
            late = frame + lag if cyclic or 0 < frame < last - lag else frame
            key_turn(rig.pose.bones[name], late, (pose.towel[0], 0, pose.towel[1]))
    for curve in action_curves(action) if cyclic else ():
        curve.modifiers.new("CYCLES")
        curve.update()


def build() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0
    rig = build_rig()
    dress(rig)
    for move in MOVES:
        animate(rig, move)
    rig.animation_data.action = bpy.data.actions["idle"]
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 0, max(MOVES[0].poses) - 1
    scene.frame_set(0)


if __name__ == "__main__":
    build()
    bpy.ops.wm.save_as_mainfile(filepath=str(HERE / "boxer.blend"), compress=True)
    exporter.write_dump(HERE / "boxer.dump.json", exporter.Options())
    bpy.ops.export_scene.gltf(filepath=str(HERE / "boxer.glb"), export_extras=True)
