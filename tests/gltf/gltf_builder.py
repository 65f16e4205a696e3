"""Small glTF files for tests, and the colours that a GLB shows."""

import base64
import io
import json

import numpy as np
from PIL import Image

COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


class Builder:
    def __init__(self, *nodes):
        self.data = b""
        self.doc = {"asset": {"version": "2.0"}, "nodes": list(nodes), "accessors": [], "bufferViews": []}

    def add(self, key, item):
        self.doc.setdefault(key, []).append(item)
        return len(self.doc[key]) - 1

    def accessor(self, rows, dtype="f4", padding=0, **more):
        rows = np.array(rows, "<" + dtype).reshape(len(rows), -1)
        data = b"".join(row.tobytes() + bytes(padding) for row in rows)
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        view |= {"byteStride": len(data) // len(rows)} if padding else {}
        self.data += data + bytes(-len(data) % 4)
        layout = {"componentType": COMPONENTS[dtype], "count": len(rows), "type": SHAPES[rows.shape[1]]}
        return self.add("accessors", {"bufferView": self.add("bufferViews", view), **layout, **more})

    def animate(self, target, times, values, interpolation="LINEAR", **output):
        """Adds a channel to the one clip. `target` is a path of node 0, or a JSON pointer."""
        clip = self.doc.setdefault("animations", [{"name": "clip", "channels": [], "samplers": []}])[0]
        pointer = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": target}}}
        target = pointer if target.startswith("/") else {"node": 0, "path": target}
        clip["channels"].append({"sampler": len(clip["samplers"]), "target": target})
        keys = {"input": self.accessor(times), "output": self.accessor(values, **output)}
        clip["samplers"].append({**keys, "interpolation": interpolation})
        return self

    def text(self, uri=None):
        buffers = [{"byteLength": len(self.data), "uri": uri or data_uri(self.data)}] if self.data else []
        return json.dumps({**self.doc, "buffers": buffers}, indent=1, ensure_ascii=False)

    def save(self, path, uri=None):
        path.write_text(self.text(uri), encoding="utf-8")
        return path


def hop(name="ball"):
    return Builder({"name": name}).animate("translation", [0, 1], [[0, 0, 0], [0, 2, 0]])


def image_bytes(pixels, kind="PNG"):
    file = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.array(pixels, "u1"))).save(file, kind)
    return file.getvalue()


def texture_of(glb):
    view = glb.doc["bufferViews"][glb.doc["images"][0]["bufferView"]]
    data = glb.bin[view.get("byteOffset", 0) :][: view["byteLength"]]
    return np.array(Image.open(io.BytesIO(data)).convert("RGBA"))


def triangles_of(glb, node):
    """(triangles, 3, 5): the position and the UV of each corner of a node's mesh."""
    (part,) = glb.doc["meshes"][glb.nodes[node]["mesh"]]["primitives"]
    vertices = np.hstack([glb.accessor(part["attributes"][key]) for key in ("POSITION", "TEXCOORD_0")])
    return vertices[glb.accessor(part["indices"]).astype(int).reshape(-1, 3)]


def colour_at(triangles, texture, point):
    for corners in triangles:
        shares = np.linalg.lstsq((corners[1:, :3] - corners[0, :3]).T, point - corners[0, :3], rcond=None)[0]
        found = corners[0] + shares @ (corners[1:] - corners[0])
        if shares.min() >= 0 and shares.sum() <= 1 and np.allclose(found[:3], point, atol=1e-5):
            return texture[int(found[4] * texture.shape[0]), int(found[3] * texture.shape[1])].tolist()
    raise AssertionError(f"no triangle holds {point}")
