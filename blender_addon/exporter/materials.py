"""The base colour of materials: a colour, an image, or the mesh's own colours."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .arrays import Json, encode
from .options import Warnings

PNG, JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8"
WRAPS = {"REPEAT": "repeat", "MIRROR": "mirror"}


def _upstream(socket: Any) -> Iterator[Any]:
    """The shader nodes that feed a socket, nearest first, also inside node groups."""
    pending = [link.from_node for link in socket.links]
    for node in pending:
        yield node
        inputs = list(node.inputs)
        if node.type == "GROUP" and node.node_tree:
            inputs += [inner for end in node.node_tree.nodes if end.type == "GROUP_OUTPUT" for inner in end.inputs]
        pending += [link.from_node for inner in inputs for link in inner.links if link.from_node not in pending]


def _colour_input(material: Any) -> Any:
    tree = material.node_tree if bpy.app.version >= (5, 0, 0) or material.use_nodes else None
    output = tree and (tree.get_output_node("EEVEE") or tree.get_output_node("CYCLES"))
    if not output:
        return None
    surface = output.inputs["Surface"]
    for node in _upstream(surface):
        if node.type in ("BSDF_PRINCIPLED", "BSDF_DIFFUSE", "BSDF_TOON", "EMISSION"):
            return node.inputs.get("Base Color") or node.inputs["Color"]
    return surface if surface.links else None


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
        socket = _colour_input(material)
        if socket is None:
            return {"colour": list(material.diffuse_color)}
        alpha = socket.node.inputs.get("Alpha")
        opacity = alpha.default_value if alpha and not alpha.links else 1
        if not socket.links:
            return {"colour": [*socket.default_value[:3], opacity]}
        feeding = list(_upstream(socket))
        texture = next((node for node in feeding if node.type == "TEX_IMAGE" and node.image), None)
        if any(node.type in ("VERTEX_COLOR", "ATTRIBUTE") for node in feeding):
            self.vertex_coloured.add(index)
        elif feeding[0].type == "RGB":
            return {"colour": [*feeding[0].outputs[0].default_value[:3], opacity]}
        elif texture is None or any(
            node.type not in ("TEX_IMAGE", "UVMAP", "TEX_COORD", "REROUTE") for node in feeding
        ):
            kept = "its image alone" if texture else "its viewport colour"
            self._warnings.add(f"material {material.name!r} is exported as {kept}", "bake its nodes to one image")
        if texture is None or (image := self._image(texture.image)) is None:
            return {} if index in self.vertex_coloured else {"colour": list(material.diffuse_color)}
        self.uv_layer[index] = next((node.uv_map for node in feeding if node.type == "UVMAP"), "")
        cut_out = not alpha or alpha.links or opacity < 1 or any(out.links for out in texture.outputs[1:])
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
