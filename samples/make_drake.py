"""Builds drake.glb beside this file: a smooth, skinned creature with four clips.

Run it with a Python that has bpy: python samples/make_drake.py
"""

from __future__ import annotations

import math
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix, Vector

import bmesh  # isort: skip  (it exists only once bpy is loaded)

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent)]

from samples.drake_moves import BONES, MOVES, RATE, Vec3  # noqa: E402

SCALES, STRIPE, BELLY, CREASE = (52, 160, 140), (34, 122, 118), (250, 226, 160), (226, 190, 120)
# Ellipsoids that the bones' own capsules lack: the bone, the middle and the radii.
BULGES: list[tuple[str, Vec3, Vec3]] = [
    ("hips", (0, 0.08, 0.55), (0.27, 0.38, 0.27)),
    ("head", (0, -0.56, 1.08), (0.25, 0.24, 0.22)),
    ("head", (0, -0.80, 1.02), (0.16, 0.18, 0.095)),
    *(("head", (side * 0.07, -0.90, 1.085), (0.04, 0.04, 0.035)) for side in (1, -1)),
]


def plain(name: str, colour: tuple[float, float, float]) -> Any:
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (*colour, 1)
    return material


def hide_material() -> Any:
    """U runs from the belly to the back, and V from nose to tail."""
    u, v = np.meshgrid(np.linspace(0, 1, 64), np.linspace(0, 1, 256))
    is_stripe = np.abs((v * 11) % 1 - 0.5) < (u - 0.68) * 0.9
    is_crease = (v * 26) % 1 < 0.16
    back = np.where((is_stripe & (v > 0.24))[..., None], STRIPE, SCALES)
    colours = np.where((u < 0.22)[..., None], np.where(is_crease[..., None], CREASE, BELLY), back)
    image = bpy.data.images.new("hide", 64, 256)
    image.pixels = np.dstack([colours / 255, np.ones_like(u)]).ravel().tolist()
    image.pack()
    material = plain("hide", (1, 1, 1))
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    material.node_tree.links.new(texture.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs["Base Color"])
    return material


def add_object(name: str, mesh: Any, material: Any) -> Any:
    data = bpy.data.meshes.new(name)
    mesh.to_mesh(data)
    data.materials.append(material)
    obj = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(obj)
    return obj


def add_ellipsoid(mesh: Any, middle: Any, radii: Any) -> None:
    matrix = Matrix.Translation(middle) @ Matrix.Diagonal((*radii, 1))
    bmesh.ops.create_icosphere(mesh, subdivisions=2, radius=1, matrix=matrix)


def add_cone(mesh: Any, base: Vec3, tip: Vec3, radius: float, width: float = 1) -> None:
    axis = Vector(tip) - Vector(base)
    turn = axis.to_track_quat("Z", "Y").to_matrix().to_4x4()
    matrix = Matrix.Translation(Vector(base) + axis / 2) @ Matrix.Diagonal((width, 1, 1, 1)) @ turn
    bmesh.ops.create_cone(mesh, cap_ends=True, segments=8, radius1=radius, radius2=0, depth=axis.length, matrix=matrix)


def capsule_distances(points: Any) -> tuple[Any, Any]:
    """For each point and bone: the distance to the bone's flesh, and the direction from the bone."""
    distances, directions = [], []
    for name, bone in BONES.items():
        head, along = np.array(bone.head), np.subtract(bone.tail, bone.head)
        share = ((points - head) @ along / (along @ along)).clip(0, 1)
        offset = points - head - share[:, None] * along
        length = np.linalg.norm(offset, axis=1)
        distance = length - np.interp(share, (0, 1), bone.radii) if bone.radii[0] else np.full(len(points), 9.0)
        for _, middle, radii in (bulge for bulge in BULGES if bulge[0] == name):
            distance = np.minimum(distance, (np.linalg.norm((points - middle) / radii, axis=1) - 1) * min(radii))
        distances.append(distance)
        directions.append(offset / length[:, None])
    return np.array(distances).T, np.array(directions).swapaxes(0, 1)


def make_body() -> Any:
    """Spheres along each bone, fused into one surface and weighted by their nearness to the bones."""
    mesh = bmesh.new()
    for bone in (bone for bone in BONES.values() if bone.radii[0]):
        for share in np.linspace(0, 1, 9):
            add_ellipsoid(mesh, Vector(bone.head).lerp(bone.tail, share), [np.interp(share, (0, 1), bone.radii)] * 3)
    for _, middle, radii in BULGES:
        add_ellipsoid(mesh, middle, radii)
    body = add_object("Drake", mesh, hide_material())
    body.modifiers.new("fuse", "REMESH").voxel_size = 0.014
    body.modifiers.new("soften", "SMOOTH").iterations = 14
    reduce = body.modifiers.new("reduce", "DECIMATE")
    reduce.ratio, reduce.use_symmetry = 0.09, True
    body.data = bpy.data.meshes.new_from_object(body.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    body.modifiers.clear()

    points = np.array([vertex.co for vertex in body.data.vertices])
    distances, directions = capsule_distances(points)
    weights = np.exp(-(distances - distances.min(axis=1, keepdims=True)) / 0.018)
    weights /= weights.sum(axis=1, keepdims=True)
    for name, column in zip(BONES, weights.T, strict=True):
        group = body.vertex_groups.new(name=name)
        for vertex in np.flatnonzero(column > 0.02):
            group.add([int(vertex)], column[vertex], "REPLACE")

    # The back is up on the trunk and behind on the neck. Legs and head are the colour of the flanks.
    backs = np.array([(0, 0.8, 0.6) if name == "neck" else (0, 0, 1) for name in BONES])
    is_flank = np.array(["." in name or name == "head" for name in BONES])
    heights = np.where(is_flank, 0.1, np.einsum("pbk,bk->pb", directions, backs))
    uvs = np.c_[0.5 + 0.49 * (heights * weights).sum(axis=1), (points[:, 1] - 0.4 * points[:, 2] + 1.45) / 2.9]
    layer = body.data.uv_layers.new()
    for loop in body.data.loops:
        layer.uv[loop.index].vector = uvs[loop.vertex_index]
    return body


def make_parts() -> list[Any]:
    """What one bone carries: eyes, horns, teeth, claws, the crest and the wings."""
    colours = {"ivory": (0.9, 0.82, 0.6), "white": (1, 1, 1), "black": (0.01, 0.01, 0.02), "coral": (0.9, 0.2, 0.08)}
    materials = {name: plain(name, colour) for name, colour in colours.items()}
    meshes: dict[tuple[str, str], Any] = {}

    def mesh(bone: str, material: str) -> Any:
        return meshes.setdefault((bone, material), bmesh.new())

    for x, side in ((1, "L"), (-1, "R")):
        add_ellipsoid(mesh("head", "white"), (x * 0.145, -0.685, 1.15), (0.075, 0.07, 0.085))
        add_ellipsoid(mesh("head", "black"), (x * 0.163, -0.718, 1.152), (0.048, 0.045, 0.06))
        add_ellipsoid(mesh("head", "white"), (x * 0.168, -0.754, 1.18), (0.015,) * 3)
        add_ellipsoid(mesh("head", "black"), (x * 0.072, -0.924, 1.092), (0.016,) * 3)
        add_cone(mesh("head", "ivory"), (x * 0.12, -0.50, 1.22), (x * 0.2, -0.30, 1.46), 0.06)
        add_cone(mesh("head", "white"), (x * 0.105, -0.88, 0.99), (x * 0.11, -0.89, 0.9), 0.024)
        for leg in ("fore", "hind"):
            toe = BONES[f"{leg}_foot.{side}"].tail
            for spread in (-0.045, 0, 0.045):
                base, tip = (toe[0] + spread, toe[1] - 0.03, 0.05), (toe[0] + 1.4 * spread, toe[1] - 0.115, 0.01)
                add_cone(mesh(f"{leg}_foot.{side}", "ivory"), base, tip, 0.027)
        wing, root, wrist = mesh(f"wing.{side}", "coral"), (x * 0.15, -0.14, 0.76), (x * 0.42, -0.1, 1.16)
        edge = [(0.8, 0.16, 1.2), (0.56, 0.14, 1.05), (0.62, 0.34, 0.95), (0.42, 0.2, 0.9), (0.3, 0.26, 0.76)]
        rim = [wing.verts.new(at) for at in (*((x * across, y, z) for across, y, z in edge), root)]
        hub = wing.verts.new(wrist)
        for pair in pairwise(rim):
            wing.faces.new((hub, *pair))
        for base, tip in ((root, wrist), (wrist, root), (wrist, tuple(rim[0].co)), (wrist, tuple(rim[2].co))):
            add_cone(mesh(f"wing.{side}", "ivory"), base, tip, 0.026)
    crest = [("head", -0.46, 1.22, 0.15), ("chest", -0.14, 0.76, 0.19), ("hips", 0.06, 0.78, 0.2)]
    crest += [("hips", 0.27, 0.74, 0.19), ("tail", 0.52, 0.63, 0.16), ("tail_mid", 0.8, 0.52, 0.14)]
    for bone, y, z, height in crest:
        add_cone(mesh(bone, "coral"), (0, y, z), (0, y + 0.06, z + height), height / 2, width=0.35)
    add_cone(mesh("tail_tip", "coral"), (0, 1.2, 0.49), (0, 1.44, 0.56), 0.09, width=0.35)

    parts = []
    for (bone, material), shape in meshes.items():
        parts.append(add_object(f"{bone} {material}", shape, materials[material]))
        parts[-1].vertex_groups.new(name=bone).add(range(len(shape.verts)), 1, "REPLACE")
    return parts


def make_rig() -> Any:
    rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, bone in BONES.items():
        new = rig.data.edit_bones.new(name)
        new.head, new.tail, new.parent = bone.head, bone.tail, rig.data.edit_bones.get(bone.parent)
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.animation_data_create()
    for clip, (seconds, move) in MOVES.items():
        rig.animation_data.action = bpy.data.actions.new(clip)
        frames = round(seconds * RATE)
        for frame in range(frames + 1):
            shift, turns = move(frame / frames)
            for bone in rig.pose.bones:
                # Moves are in the model's axes.
                axes = bone.bone.matrix_local.to_quaternion()
                turn = Euler([math.radians(angle) for angle in turns.get(bone.name, (0, 0, 0))]).to_quaternion()
                bone.rotation_quaternion = axes.inverted() @ turn @ axes
                bone.keyframe_insert("rotation_quaternion", frame=frame)
            hips = rig.pose.bones["hips"]
            hips.location = hips.bone.matrix_local.to_quaternion().inverted() @ Vector(shift)
            hips.keyframe_insert("location", frame=frame)
        rig.animation_data.nla_tracks.new().strips.new(clip, 0, rig.animation_data.action)
    rig.animation_data.action = None
    return rig


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = RATE
    rig, body = make_rig(), make_body()
    with bpy.context.temp_override(active_object=body, selected_editable_objects=[body, *make_parts()]):
        bpy.ops.object.join()
    body.data.shade_smooth()
    body.parent = rig
    body.modifiers.new("skin", "ARMATURE").object = rig
    bpy.ops.export_scene.gltf(filepath=str(HERE / "drake.glb"))


if __name__ == "__main__":
    main()
