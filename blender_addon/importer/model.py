"""The boxes of each node as one mesh that hangs from its bone."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from ..exporter.arrays import Array
from .glb import Glb
from .skeleton import MODEL_TO_BLENDER, Skeleton


def add_boxes(glb: Glb, skeleton: Skeleton) -> None:
    material = _material(glb, skeleton.rig.name) if "images" in glb.document else None
    for node, joint in zip(glb.nodes, skeleton.joints, strict=True):
        if "mesh" in node:
            attributes = glb.document["meshes"][node["mesh"]]["primitives"][0]["attributes"]
            corners = glb.accessor(attributes["POSITION"]) @ np.array(MODEL_TO_BLENDER.to_3x3()).T
            vertices, faces = _weld(corners * joint.parent_scale * joint.own_scale)
            mesh = bpy.data.meshes.new(f"{joint.name}_boxes")
            mesh.from_pydata(vertices, [], faces)
            uvs = glb.accessor(attributes["TEXCOORD_0"]) * (1, -1) + (0, 1)
            mesh.uv_layers.new().uv.foreach_set("vector", uvs.astype(np.float32).ravel())
            mesh.materials.append(material)
            skeleton.attach(mesh.name, mesh, joint, joint.matrix @ MODEL_TO_BLENDER.inverted())


def _weld(corners: Array) -> tuple[list[tuple[float, ...]], list[list[int]]]:
    """The faces come as four corners each, box after box. Each box gets its own eight vertices, so it can be edited."""
    vertices: list[tuple[float, ...]] = []
    faces = []
    box: dict[tuple[float, ...], int] = {}
    sides: list[set[tuple[float, ...]]] = []
    for rows in corners.reshape(-1, 4, 3).tolist():
        quad = [tuple(row) for row in rows]
        if len({*box, *quad}) > 8 or set(quad) in sides:
            box, sides = {}, []
        sides.append(set(quad))
        for corner in quad:
            if box.setdefault(corner, len(vertices)) == len(vertices):
                vertices.append(corner)
        faces.append([box[corner] for corner in quad])
    return vertices, faces


def _material(glb: Glb, name: str) -> Any:
    png = bytes(glb.view(glb.document["images"][0]["bufferView"]))
    image = bpy.data.images.new(name, 1, 1, alpha=True)
    image.pack(data=png, data_len=len(png))
    image.source = "FILE"
    material = bpy.data.materials.new(name)
    if material.node_tree is None:
        material.use_nodes = True
    tree = material.node_tree
    surface = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image, texture.interpolation, texture.location = image, "Closest", (-400, 300)
    surface.inputs["Roughness"].default_value = 1
    tree.links.new(texture.outputs["Color"], surface.inputs["Base Color"])
    tree.links.new(texture.outputs["Alpha"], surface.inputs["Alpha"])
    return material
