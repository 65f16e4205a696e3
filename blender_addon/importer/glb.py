"""Reads the plain GLB that `animc` writes; not any other."""

from __future__ import annotations

import json
import struct

import numpy as np

from ..exporter.arrays import Array, Json

KINDS = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


def extras(item: Json) -> Json:
    return dict(item.get("extras", {}).get("animc", {}))


class Glb:
    def __init__(self, data: bytes) -> None:
        (size,) = struct.unpack_from("<I", data, 12)
        self.document: Json = json.loads(data[20 : 20 + size])
        self.nodes: list[Json] = self.document.get("nodes", [])
        self.clips: list[Json] = self.document.get("animations", [])
        self._binary = memoryview(data)[28 + size :]

    def view(self, index: int) -> memoryview:
        view = self.document["bufferViews"][index]
        return self._binary[view.get("byteOffset", 0) :][: view["byteLength"]]

    def accessor(self, index: int) -> Array:
        """A row for each element."""
        accessor = self.document["accessors"][index]
        kind, width = np.dtype(KINDS[accessor["componentType"]]), WIDTHS[accessor["type"]]
        stride = self.document["bufferViews"][accessor["bufferView"]].get("byteStride", width * kind.itemsize)
        shape, start = (accessor["count"], width), accessor.get("byteOffset", 0)
        return np.ndarray(shape, kind, self.view(accessor["bufferView"]), start, (stride, kind.itemsize)).astype(float)

    def samplers(self, clip: Json) -> dict[tuple[int, str], Json]:
        """By node and `translation`, `rotation`, `scale` or `visible`."""
        found = {}
        for channel in () if extras(clip).get("placeholder") else clip["channels"]:
            target, sampler = channel["target"], clip["samplers"][channel["sampler"]]
            if "node" in target:
                found[target["node"], target["path"]] = sampler
            elif (pointer := target["extensions"]["KHR_animation_pointer"]["pointer"]).endswith("/visible"):
                found[int(pointer.split("/")[2]), "visible"] = sampler
        return found
