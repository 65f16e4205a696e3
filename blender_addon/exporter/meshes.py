"""Meshes in the rest pose, with their modifiers applied."""

from __future__ import annotations

from itertools import chain
from typing import Any

import bmesh
import bpy
import numpy as np

from .arrays import Json, fetch, floats, integers
from .materials import Materials
from .nodes import Node, deforming_armature, objects_shown
from .options import Warnings

SURFACES = ("MESH", "CURVE", "SURFACE", "FONT", "META")
INFLUENCES = 4


def describe(nodes: list[Node], copies: dict[Any, Any], warnings: Warnings) -> Json:
    """The dump's `meshes`, `materials` and `images`. `copies` stand in for disabled objects."""
    graph, materials = bpy.context.evaluated_depsgraph_get(), Materials(warnings)
    rendered = objects_shown("hide_render")
    joints = {(node.instancers, node.obj, node.bone): index for index, node in enumerate(nodes) if node.bone}
    meshes = []
    for index, node in enumerate(nodes):
        if node.obj.type not in SURFACES:
            continue
        if (node.instancers[0] if node.instancers else node.obj) not in rendered:
            message = f"the mesh of {node.name!r} is left out, since its collection is excluded or not rendered"
            warnings.add(message, "enable the collection if the mesh belongs to the model")
            continue
        obj = copies.get(node.obj, node.obj).evaluated_get(graph)
        mesh = obj.to_mesh()
        try:
            if mesh is not None and mesh.polygons:
                rig = deforming_armature(node.obj)
                deforming = {bone.name for bone in rig.data.bones if bone.use_deform} if rig else set()
                groups = [
                    joints.get((node.instancers, rig, g.name)) if g.name in deforming else None
                    for g in obj.vertex_groups
                ]
                surface = {"positions": floats(fetch(mesh.vertices, "co", 3)), "parts": _parts(obj, mesh, materials)}
                meshes.append({"node": index} | surface | _skin(mesh, groups))
        finally:
            obj.to_mesh_clear()
    return {"meshes": meshes, "materials": materials.materials, "images": materials.images}


def _parts(obj: Any, mesh: Any, materials: Materials) -> list[Json]:
    mesh.calc_loop_triangles()
    corners = fetch(mesh.loop_triangles, "loops", 3, np.int32)
    vertices = fetch(mesh.loops, "vertex_index", kind=np.int32)
    slots = [slot.material and slot.material.original for slot in obj.material_slots] or [None]
    slot_of = fetch(mesh.loop_triangles, "material_index", kind=np.int32).clip(0, len(slots) - 1)
    parts = []
    for slot in np.unique(slot_of):
        loops = corners[slot_of == slot].ravel()
        part: Json = {"triangles": integers(vertices[loops])}
        if (material := materials.index(slots[slot])) is not None:
            part["material"] = material
        # Without an image too, since one may be given later.
        if mesh.uv_layers:
            layer = mesh.uv_layers.get("" if material is None else materials.uv_layer.get(material, ""))
            layer = layer or next((layer for layer in mesh.uv_layers if layer.active_render), mesh.uv_layers[0])
            part["uvs"] = floats(fetch(layer.uv, "vector", 2)[loops] * (1, -1) + (0, 1))
        if material in materials.vertex_coloured and mesh.color_attributes:
            colours = mesh.color_attributes[max(mesh.color_attributes.render_color_index, 0)]
            part["colours"] = floats(
                fetch(colours.data, "color", 4)[loops if colours.domain == "CORNER" else vertices[loops]]
            )
        parts.append(part)
    return parts


def _skin(mesh: Any, group_nodes: list[int | None]) -> Json:
    """The strongest influences on each vertex. Blender has no bulk call for them, and BMesh comes nearest."""
    deforming = [node for node in group_nodes if node is not None]
    if not deforming:
        return {}
    editable = bmesh.new()
    editable.from_mesh(mesh, face_normals=False, vertex_normals=False)
    layer = editable.verts.layers.deform.verify()
    entries = [vertex[layer].items() for vertex in editable.verts]
    editable.free()
    pairs = np.fromiter(chain.from_iterable(chain.from_iterable(entries)), float).reshape(-1, 2)
    vertices = np.repeat(np.arange(len(entries)), list(map(len, entries)))
    # A vertex can still name a group that the object has lost.
    nodes = np.array([-1 if node is None else node for node in (*group_nodes, None)]).take(
        pairs[:, 0].astype(int), mode="clip"
    )
    order = np.lexsort((-pairs[:, 1], vertices))
    order = order[nodes[order] >= 0]
    ranks = np.arange(len(order)) - np.searchsorted(vertices[order], vertices[order])
    order, ranks = order[ranks < INFLUENCES], ranks[ranks < INFLUENCES]
    joints, weights = np.full((len(entries), INFLUENCES), deforming[0]), np.zeros((len(entries), INFLUENCES))
    joints[vertices[order], ranks], weights[vertices[order], ranks] = nodes[order], pairs[order, 1]
    return {"joints": integers(joints), "weights": floats(weights)}
