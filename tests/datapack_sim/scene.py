"""Small GLB scenes for the tests, of boxes that may be textured."""

import io

import numpy as np
from PIL import Image

from datapack_sim.client import FACE_CORNERS, UNIT_CUBE
from glb_container import save_glb


def quaternion(axis, degrees):
    half = np.radians(degrees) / 2
    return [*(np.array(axis) / np.linalg.norm(axis) * np.sin(half)), np.cos(half)]


def coordinate_texture():
    """A texel's red and green are eight times its column and row."""
    y, x = np.mgrid[:24, :24]
    return Image.fromarray(np.dstack([x * 8, y * 8, 0 * x + 128, 0 * x + 255]).astype("u1"))


def box_faces():
    """The corners and UVs of a cube of side 0.5, whose faces are turned and flipped each in its own way."""
    for side, corners in enumerate(FACE_CORNERS.values()):
        square = np.roll([(0, 0), (0, 1), (1, 1), (1, 0)], side, axis=0)[:: 1 if side < 4 else -1]
        yield (UNIT_CUBE[list(corners)] - 0.5) / 2, (square + np.array([side % 3, side // 3])) / 3


class Scene:
    def __init__(self):
        self.binary = b""
        self.doc = {"asset": {"version": "2.0"}, "nodes": [], "scenes": [{"nodes": []}], "accessors": []}
        self.doc |= {
            "bufferViews": [],
            "animations": [],
            "extensionsUsed": ["KHR_animation_pointer", "KHR_node_visibility"],
        }
        positions, uvs = (np.concatenate(part) for part in zip(*box_faces()))
        indices = (np.arange(6)[:, None] * 4 + [0, 1, 2, 0, 2, 3]).ravel()
        attributes = {"POSITION": self.accessor(positions[indices]), "TEXCOORD_0": self.accessor(uvs[indices])}
        coordinate_texture().save(png := io.BytesIO(), "PNG")
        self.doc |= {
            "meshes": [{"primitives": [{"attributes": attributes, "material": 0}]}],
            "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
            "textures": [{"source": 0}],
            "images": [{"bufferView": self.view(png.getvalue()), "mimeType": "image/png"}],
            "cameras": [{"type": "perspective", "perspective": {"yfov": 1.0, "znear": 0.1}}],
        }

    def view(self, data):
        self.doc["bufferViews"].append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)})
        self.binary += data + bytes(-len(data) % 4)
        return len(self.doc["bufferViews"]) - 1

    def accessor(self, values):
        flags = isinstance(values[0], bool)
        rows = np.array(values, "u1" if flags else "<f4").reshape(len(values), -1)
        kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][rows.shape[1] - 1]
        accessor = {"bufferView": self.view(rows.tobytes()), "componentType": 5121 if flags else 5126, "type": kind}
        self.doc["accessors"].append(
            accessor | {"count": len(rows), "min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        )
        return len(self.doc["accessors"]) - 1

    def node(self, name, parent=None, **fields):
        """`mesh=0` gives it the box, and `camera=0` makes it a camera."""
        index = len(self.doc["nodes"])
        self.doc["nodes"].append({"name": name, **fields})
        siblings = (
            self.doc["scenes"][0]["nodes"] if parent is None else self.doc["nodes"][parent].setdefault("children", [])
        )
        siblings.append(index)
        return index

    def clip(self, name, *tracks, **extras):
        """A track is (node, path, {time: value}), and then "STEP" if it is stepped."""
        animation = {"name": name, "channels": [], "samplers": [], "extras": {"animc": extras}}
        for index, (node, path, keys, *step) in enumerate(tracks):
            pointer = {"KHR_animation_pointer": {"pointer": f"/nodes/{node}/extensions/KHR_node_visibility/visible"}}
            target = {"path": "pointer", "extensions": pointer} if path == "visible" else {"node": node, "path": path}
            animation["channels"].append({"sampler": index, "target": target})
            sampler = {"input": self.accessor(list(keys)), "output": self.accessor(list(keys.values()))}
            animation["samplers"].append(sampler | {"interpolation": step[0] if step else "LINEAR"})
        self.doc["animations"].append(animation)

    def save(self, path):
        return save_glb(path, self.doc, self.binary)


def awkward_scene():
    """Shear, a mirror, steps that a child inherits, hiding, a fast spin, a flat box and a tiny one."""
    scene = Scene()
    stretched = scene.node("stretched", scale=[2, 1, 0.5], mesh=0)
    sheared = scene.node("sheared", stretched, translation=[0, 1, 0], mesh=0)
    mirrored = scene.node("mirrored", translation=[2, 0, 0], scale=[-1, 1, 1], mesh=0)
    stepper = scene.node("stepper", translation=[0, 0, 3])
    rider = scene.node("rider", stepper, translation=[1, 0, 0], mesh=0)
    scene.node("flat", rider, translation=[0, 1, 0], scale=[1, 0.001, 1], mesh=0)
    blinker = scene.node("blinker", translation=[-3, 0, 0], mesh=0)
    grower = scene.node("grower", translation=[0, 4, 0], scale=[0.01] * 3, mesh=0)
    turns = {time / 4: quaternion((1, 2, 3), 80 * time) for time in range(6)}
    scene.clip(
        "awkward",
        (sheared, "rotation", turns),
        (mirrored, "rotation", {time / 30: quaternion((0, 1, 0), 100 * time) for time in range(30)}),
        (stepper, "translation", {0: (0, 0, 3), 0.5: (0, 2, 3), 0.77: (0, 0, 5)}, "STEP"),
        (rider, "rotation", turns),
        (blinker, "visible", {0: False, 0.3: True, 0.9: False}, "STEP"),
        (blinker, "translation", {0: (-3, 0, 0), 1.23: (-3, 3, 0)}),
        (grower, "scale", {0: (0, 0, 0), 0.6: (3, 3, 3), 1.0: (0, 0, 0)}),
    )
    scene.clip("pose", (stretched, "translation", {0.5: (0, 1, 0)}))
    return scene


def camera_scene():
    """A box, a camera on a crane, and a cut to another on tick 12 of 20."""
    scene = Scene()
    box = scene.node("box", translation=[0, 1, 0], mesh=0)
    crane = scene.node("crane")
    scene.node("wide", crane, translation=[0, 3, 5], rotation=quaternion((1, 0, 0), -20), camera=0)
    close = scene.node("close", translation=[1, 1, 0], rotation=quaternion((0, 1, 0), 90), camera=0)
    scene.clip(
        "scene",
        (box, "translation", {0: (0, 1, 0), 1: (0, 2, 0)}),
        (crane, "rotation", {0: quaternion((0, 1, 0), -60), 1: quaternion((0, 1, 0), 100)}),
        (close, "translation", {0: (1, 1, 0), 0.8: (2, 1, 0)}),
        events=[{"time": 0.6, "kind": "camera", "payload": "cut", "node": close}],
    )
    return scene
