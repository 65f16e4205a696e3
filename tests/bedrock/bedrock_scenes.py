"""Animated GLB files of boxes, and ways to look at the packs that are made of them."""

import json
from itertools import product

import numpy as np
from PIL import Image

import bedrock_error
from bedrock_pose import cube_corners, pose
from glb_container import save_glb
from gltf.gltf_builder import Builder, colour_at, image_bytes, texture_of, triangles_of
from pose_error import Glb

TOLERANCE_PX = 0.1
SHELL = 0.1
# Corners are x + 2y + 4z in Blockbench's frame. A face lists those at its top left, top right and bottom left.
FACES = {
    "north": (3, 2, 1),
    "east": (7, 3, 5),
    "south": (6, 7, 4),
    "west": (2, 6, 0),
    "up": (7, 6, 3),
    "down": (1, 0, 5),
}
# The same corners in any right-handed frame, anticlockwise from outside.
QUADS = [(0, 2, 3, 1), (1, 3, 7, 5), (4, 5, 7, 6), (0, 4, 6, 2), (2, 6, 7, 3), (0, 1, 5, 4)]


def turn(axis, degrees):
    """The quaternion of a turn about `axis`."""
    half = np.radians(degrees) / 2
    return [*(np.sin(half) * np.divide(axis, np.linalg.norm(axis))).tolist(), float(np.cos(half))]


class Scene(Builder):
    """Every box wears the same texture of random texels, each face its own part, turned and flipped at random."""

    def __init__(self, seed=0):
        super().__init__()
        self.random = np.random.default_rng(seed)
        image = image_bytes(self.random.integers(0, 256, (32, 32, 3)))
        view = self.add("bufferViews", {"buffer": 0, "byteLength": len(image)})
        self.data += image + bytes(-len(image) % 4)
        self.add("textures", {"source": self.add("images", {"bufferView": view, "mimeType": "image/png"})})
        self.add("materials", {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})
        self.add("scenes", {"nodes": []})

    def node(self, name, parent=None, size=(0.25, 0.5, 0.125), middle=(0, 0.25, 0), **fields):
        """Adds a node, with a box unless `size` is None."""
        index = self.add("nodes", {"name": name, **fields} | ({"mesh": self._box(size, middle)} if size else {}))
        holder = self.doc["scenes"][0] if parent is None else self.doc["nodes"][parent]
        holder.setdefault("nodes" if parent is None else "children", []).append(index)
        return index

    def _box(self, size, middle):
        points = np.array([[(at >> axis & 1) - 0.5 for axis in range(3)] for quad in QUADS for at in quad])
        points, uvs = points * size + middle, []
        for _ in QUADS:
            square = np.roll([[0, 0], [0, 1], [1, 1], [1, 0]], self.random.integers(4), axis=0)
            uvs.extend((square[:: self.random.choice([1, -1])] * 4 + self.random.integers(0, 28, 2)) / 32)
        bounds = {"min": points.min(axis=0).tolist(), "max": points.max(axis=0).tolist()}
        attributes = {"POSITION": self.accessor(points, **bounds), "TEXCOORD_0": self.accessor(uvs)}
        indices = self.accessor([4 * face + at for face in range(6) for at in (0, 1, 2, 0, 2, 3)], "u2")
        return self.add("meshes", {"primitives": [{"attributes": attributes, "indices": indices, "material": 0}]})

    def clip(self, name):
        clips = self.doc.setdefault("animations", [])
        if not any(clip["name"] == name for clip in clips):
            clips.append({"name": name, "channels": [], "samplers": []})
        return next(clip for clip in clips if clip["name"] == name)

    def key(self, node, path, times, values, interpolation="LINEAR", clip="move"):
        clip, target = self.clip(clip), {"node": node, "path": path}
        if path == "visible":
            pointer = {"pointer": f"/nodes/{node}/extensions/KHR_node_visibility/visible"}
            target, interpolation = {"path": "pointer", "extensions": {"KHR_animation_pointer": pointer}}, "STEP"
            self.doc["nodes"][node].setdefault("extensions", {"KHR_node_visibility": {"visible": True}})
            self.doc["extensionsUsed"] = ["KHR_animation_pointer", "KHR_node_visibility"]
        clip["channels"].append({"sampler": len(clip["samplers"]), "target": target})
        keys = {"input": self.accessor(times), "output": self.accessor(values, "u1" if path == "visible" else "f4")}
        clip["samplers"].append({**keys, "interpolation": interpolation})
        return self

    def sway(self, node, clip="move", degrees=50, seconds=1.0):
        """A smooth turn there and back about a wandering axis, at 24 frames a second."""
        times = np.linspace(0, seconds, round(24 * seconds) + 1)
        first, second = self.random.normal(size=(2, 3))
        angles = 2 * np.pi * times / seconds
        values = [turn(first + second * np.cos(angle), degrees * np.sin(angle)) for angle in angles]
        return self.key(node, "rotation", times, values, clip=clip)

    def save(self, path):
        return save_glb(path, self.doc, self.data)


def random_scene(seed):
    """A tree of boxes with mirrors and scales at rest, and lines, steps, splines and blinks at unrelated times."""
    scene = Scene(seed)
    random = scene.random

    def value(path):
        if path == "rotation":
            return turn(random.normal(size=3), random.choice([0, 90, 180, random.uniform(-180, 180)]))
        if path == "scale":
            return random.choice([1, 1, -1], 3) * random.uniform(0.5, 1.5, random.choice([1, 3]))
        return random.uniform(-0.6, 0.6, 3)

    count = int(random.integers(2, 8))
    for index in range(count):
        rest = {"translation": value("translation").tolist(), "rotation": value("rotation")}
        # An uneven rest scale would shear the boxes below it, and a cube cannot be sheared.
        scale = (random.choice([1, 1, -1], 3) * random.choice([1, random.uniform(0.6, 1.5)])).tolist()
        scene.node(f"part{index}", int(random.integers(index)) if index else None, scale=scale, **rest)
    for clip in ("first", "second"):
        start = random.choice([0, 1 / 24, 3.7])
        for node in range(count):
            for path, chance in {"rotation": 0.8, "translation": 0.4, "scale": 0.25, "visible": 0.15}.items():
                if random.random() > chance and (node, path) != (0, "rotation"):
                    continue
                times = start + np.cumsum(random.uniform(0.04, 0.5, random.integers(1, 6)))
                kind = random.choice(["LINEAR", "LINEAR", "STEP", "CUBICSPLINE"])
                values = np.array([[random.integers(2)] if path == "visible" else value(path) for _ in times])
                if path == "scale" and random.random() < 0.3:
                    values[-1] = 0
                if kind == "CUBICSPLINE" and path != "visible":
                    slopes = random.normal(size=values.shape)
                    values = np.stack([slopes, values, slopes], axis=1).reshape(-1, values.shape[1])
                scene.key(node, path, times, values, str(kind), clip)
    return scene


def judge(source, pack):
    """The referee's report on a pack."""
    return bedrock_error.compare(Glb(source), *bedrock_error.load_pack(pack), SHELL)


def read_json(folder, pattern):
    (path,) = folder.rglob(pattern)
    return json.loads(path.read_bytes())


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2), "utf-8")
    return path


def face_colours(pack):
    """For each cube at rest: its middle, and `(face, point, colour)` for 16 points on each face. All in glTF space."""
    geometry = read_json(pack, "*.geo.json")["minecraft:geometry"][0]
    (image,) = pack.rglob("textures/**/*.png")
    texture, rest = np.array(Image.open(image).convert("RGBA")), pose(geometry, [], 0)
    texels = np.divide(texture.shape[1::-1], [geometry["description"][f"texture_{s}"] for s in ("width", "height")])
    for bone in geometry["bones"]:
        for cube in bone.get("cubes", []):
            corners, samples = cube_corners(bone, rest[bone["name"]], cube) / (-16, 16, -16), []
            for name, face in cube["uv"].items():
                origin, right, below = corners[list(FACES[name])]
                for across, down in product([0.07, 0.31, 0.57, 0.91], [0.12, 0.38, 0.64, 0.85]):
                    point = origin + across * (right - origin) + down * (below - origin)
                    for _ in range(face.get("uv_rotation", 0) // 90):
                        across, down = down, 1 - across
                    u, v = (np.add(face["uv"], np.multiply(face["uv_size"], (across, down))) * texels).astype(int)
                    samples.append((name, point, texture[v, u].tolist()))
            yield corners.mean(axis=0), samples


def assert_same_colours(source, pack):
    """Each box of the GLB has a cube with six faces that show what it shows. Gives how many boxes there are."""
    glb, cubes = Glb(source), list(face_colours(pack))
    texture, worlds = texture_of(glb), glb.world({}, np.zeros(1))[:, 0]
    boxes = [node for node, fields in enumerate(glb.nodes) if "mesh" in fields]
    for node in boxes:
        triangles = triangles_of(glb, node)
        triangles[..., :3] = triangles[..., :3] @ worlds[node, :3, :3].T + worlds[node, :3, 3]
        middle = np.unique(triangles[..., :3].reshape(-1, 3).round(6), axis=0).mean(axis=0)
        _, samples = min(cubes, key=lambda cube: np.linalg.norm(cube[0] - middle))
        assert len(samples) == 6 * 16
        for face, point, colour in samples:
            assert colour == colour_at(triangles, texture, point), f"{glb.names[node]}, {face}"
    return len(boxes)
