"""The base colour of materials: a colour, an image, or the mesh's own colours."""

from __future__ import annotations

import struct
import zlib
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .arrays import Json, encode
from .options import Warnings

PNG, JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8"
WRAPS = {"REPEAT": "repeat", "MIRROR": "mirror"}


# A socket, and the group nodes that lead into its tree from the material's own.
Place = tuple[Any, tuple[Any, ...]]


def _sources(place: Place) -> list[Place]:
    """The outputs that feed an input, seen through reroutes and the edges of node groups.

    An input of a group that nothing feeds stands for itself, since it holds a value.
    """
    socket, groups = place
    found: list[Place] = []
    for link in socket.links:
        node, output = link.from_node, link.from_socket
        if node.type == "REROUTE":
            found += _sources((node.inputs[0], groups))
        elif node.type == "GROUP" and node.node_tree:
            ends = [end for end in node.node_tree.nodes if end.type == "GROUP_OUTPUT" and end.is_active_output]
            for inner in (inner for end in ends for inner in end.inputs if inner.identifier == output.identifier):
                found += _sources((inner, (*groups, node)))
        elif node.type == "GROUP_INPUT" and groups:
            for outer in (outer for outer in groups[-1].inputs if outer.identifier == output.identifier):
                found += _sources((outer, groups[:-1])) or [(outer, groups[:-1])]
        else:
            found.append((output, groups))
    return found


def _upstream(place: Place) -> list[Place]:
    """The outputs of every shader node that feeds an input, nearest first."""
    found = [source for source in _sources(place) if source[0].is_output]
    for output, groups in found:
        for socket in output.node.inputs:
            found += [source for source in _sources((socket, groups)) if source[0].is_output and source not in found]
    return found


def _value(place: Place) -> Any:
    """What an input holds, if no node feeds it but a constant."""
    socket = next(iter(_sources(place)), place)[0]
    is_constant = not socket.is_output or socket.node.type in ("RGB", "VALUE")
    return getattr(socket, "default_value", None) if is_constant else None


def _surface(material: Any) -> Any:
    tree = material.node_tree if bpy.app.version >= (5, 0, 0) or material.use_nodes else None
    output = tree and (tree.get_output_node("EEVEE") or tree.get_output_node("CYCLES"))
    return output.inputs["Surface"] if output else None


def _transparent_mixes(material: Any) -> list[tuple[Place, bool]]:
    """The factor of each Mix Shader that has a Transparent BSDF on one side, and whether that is its second."""
    found: list[tuple[Place, bool]] = []
    for output, groups in _upstream((_surface(material), ())):
        for side in (1, 2) if output.node.type == "MIX_SHADER" else ():
            if any(
                shader.node.type == "BSDF_TRANSPARENT" for shader, _ in _sources((output.node.inputs[side], groups))
            ):
                found.append(((output.node.inputs[0], groups), side == 2))
    return found


def _colour_input(material: Any) -> Place | None:
    if (surface := _surface(material)) is None:
        return None
    for shader, groups in _upstream((surface, ())):
        if shader.node.type in ("BSDF_PRINCIPLED", "BSDF_DIFFUSE", "BSDF_TOON", "EMISSION"):
            return shader.node.inputs.get("Base Color") or shader.node.inputs["Color"], groups
    return (surface, ()) if surface.links else None


class Materials:
    """Collects the dump's `materials` and `images`."""

    def __init__(self, warnings: Warnings) -> None:
        self.materials: list[Json] = []
        self.images: list[Json] = []
        self.vertex_coloured: set[int] = set()
        self.uv_layer: dict[int, str] = {}
        self._warnings = warnings
        self._seen: dict[Any, int | None] = {}

    def index(self, material: Any) -> int | None:
        if material is not None and material not in self._seen:
            self._seen[material] = len(self.materials)
            sides = {"double_sided": False} if material.use_backface_culling else {}
            self.materials.append(self._describe(material, len(self.materials)) | sides)
        return self._seen.get(material)

    def _describe(self, material: Any, index: int) -> Json:
        place = _colour_input(material)
        if place is None:
            return {"colour": list(material.diffuse_color)}
        alpha = place[0].node.inputs.get("Alpha")
        held = _value((alpha, place[1])) if alpha else None
        opacity = held if isinstance(held, float) else 1
        masks = [(alpha, place[1])] if alpha and held is None else []
        for factor, is_inverted in _transparent_mixes(material):
            if isinstance(share := _value(factor), float):
                opacity *= 1 - share if is_inverted else share
            else:
                masks.append(factor)
        images = {out.node.image for mask in masks for out, _ in _upstream(mask) if out.node.type == "TEX_IMAGE"}
        if masks and not images & {getattr(output.node, "image", None) for output, _ in _upstream(place)}:
            message = f"material {material.name!r} takes its alpha from elsewhere than its image, and is exported solid"
            self._warnings.add(message, "put the alpha into the image of its base colour")
        if (colour := _value(place)) is not None:
            return {"colour": [*([colour] * 3 if isinstance(colour, float) else colour[:3]), opacity]}
        feeding = [output.node for output, _ in _upstream(place)]
        texture = next((node for node in feeding if node.type == "TEX_IMAGE" and node.image), None)
        if any(node.type in ("VERTEX_COLOR", "ATTRIBUTE") for node in feeding):
            self.vertex_coloured.add(index)
        elif texture is None or any(node.type not in ("TEX_IMAGE", "UVMAP", "TEX_COORD") for node in feeding):
            kept = "its image alone" if texture else "its viewport colour"
            self._warnings.add(f"material {material.name!r} is exported as {kept}", "bake its nodes to one image")
        if texture is None or (image := self._image(texture.image)) is None:
            return {} if index in self.vertex_coloured else {"colour": list(material.diffuse_color)}
        self.uv_layer[index] = next((node.uv_map for node in feeding if node.type == "UVMAP"), "")
        cut_out = texture.image in images or opacity < 1
        wrap = WRAPS.get(texture.extension, "clamp")
        return {"colour": [1, 1, 1, opacity], "image": image, "wrap": wrap, "opaque": not cut_out}

    def _image(self, image: Any) -> int | None:
        if image not in self._seen:
            data = _saved_bytes(image) or _pixels_as_png(image)
            self._seen[image] = len(self.images) if data else None
            if data:
                self.images.append({"name": image.name, "data": encode(data)})
            else:
                self._warnings.add(f"image {image.name!r} is missing", "use File > External Data > Find Missing Files")
        return self._seen[image]


def _saved_bytes(image: Any) -> bytes | None:
    if image.is_dirty or image.source != "FILE":
        return None
    try:
        path = Path(bpy.path.abspath(image.filepath, library=image.library))
        data = bytes(image.packed_file.data) if image.packed_file else path.read_bytes()
    except OSError:
        return None
    return data if data.startswith((PNG, JPEG)) else None


def _pixels_as_png(image: Any) -> bytes | None:
    """Saving the image through Blender would change its path and its dirty flag."""
    width, height = image.size
    if not width or len(image.pixels) != width * height * 4:
        return None
    pixels = np.empty(width * height * 4, np.float32)
    image.pixels.foreach_get(pixels)
    rgba = pixels.reshape(height, width, 4)[::-1].clip(0, 1)
    if image.is_float:
        linear = rgba[..., :3]
        rgba[..., :3] = np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
    rows = np.pad((rgba * 255).round().astype(np.uint8).reshape(height, -1), ((0, 0), (1, 0)))
    chunks = [
        b"IHDR" + struct.pack(">II5B", width, height, 8, 6, 0, 0, 0),
        b"IDAT" + zlib.compress(rows.tobytes()),
        b"IEND",
    ]
    return PNG + b"".join(struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
