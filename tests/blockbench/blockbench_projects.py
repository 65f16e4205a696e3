"""Small Blockbench projects, and a project of version 4 as the Bedrock files that Blockbench exports from it."""

import base64
import json
import uuid
from pathlib import Path

import numpy as np

from bedrock.bedrock_scenes import write_json
from pose_error import Glb

HERE = Path(__file__).parent
# From glTF's metres to Blockbench's pixels, in which the front is -Z.
TO_MODEL = np.diag([-16.0, 16.0, -16.0, 1.0])
HALF_TURN = np.diag([-1.0, 1.0, -1.0])


def sample(name):
    return json.loads((HERE / f"{name}.bbmodel").read_bytes())


def key(time, *points, channel="position", interpolation="linear", **fields):
    data = [dict(zip("xyz", point, strict=True)) for point in points]
    return {"channel": channel, "time": time, "interpolation": interpolation, "data_points": data, **fields}


def one_bone(keys, version="5.0", rest=(0, 0, 0), animator=None, animation=None, **fields):
    """A project whose group `arm`, at the origin, has these keys in the clip `a`."""
    animators = {"arm-id": {"name": "arm", "keyframes": keys, **(animator or {})}}
    return {
        "meta": {"format_version": version, "model_format": "free"},
        "elements": [{"uuid": "cube-id", "from": [0, 0, 0], "to": [1, 2, 3]}],
        "outliner": [{"name": "arm", "uuid": "arm-id", "rotation": list(rest), "children": ["cube-id"]}],
        "animations": [{"name": "a", "loop": "once", "length": 1, "animators": animators, **(animation or {})}],
        **fields,
    }


def rotation(x=0, y=0, z=0):
    """Rz Ry Rx, in degrees."""
    (sx, sy, sz), (cx, cy, cz) = np.sin(np.radians([x, y, z])), np.cos(np.radians([x, y, z]))
    about_x = np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
    about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    return np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]]) @ about_y @ about_x


class Played:
    """A project as animc converts it to a GLB, in Blockbench's space."""

    def __init__(self, animc, folder, project, *flags, suffix=".bbmodel"):
        self.path = write_json(folder / f"project{suffix}", project)
        report = animc.json("convert", self.path, "-o", folder / "project.glb", *flags)
        self.warnings = "\n".join(warning["message"] for warning in report["warnings"])
        self.glb = Glb(folder / "project.glb")

    def world(self, time, node, clip):
        return self.glb.world(self.glb.clips[clip], np.array([float(time)]))[self.glb.names.index(node), 0]

    def position(self, time, node="arm", clip="a"):
        return (TO_MODEL @ self.world(time, node, clip))[:3, 3]

    def axes(self, time, node="arm", clip="a"):
        return HALF_TURN @ self.world(time, node, clip)[:3, :3] @ HALF_TURN


def groups_of(entries, parent=None):
    """Each inline group with its parent, parents first."""
    for entry in entries:
        if isinstance(entry, dict):
            yield entry, parent
            yield from groups_of(entry["children"], entry)


def assert_plugins_can_read(project):
    """What the sources of BetterModel and the manual of ModelEngine ask for."""
    assert (project["meta"]["format_version"], project["meta"]["model_format"]) == ("4.10", "free")
    groups = {group["uuid"]: group["name"] for group, _ in groups_of(project["outliner"])}
    ids = [*groups, *(it["uuid"] for kind in ("elements", "textures", "animations") for it in project[kind])]
    assert len({uuid.UUID(id) for id in ids}) == len(ids)
    assert len(set(groups.values())) == len(groups)
    for cube in (element for element in project["elements"] if element["type"] == "cube"):
        assert len(cube["origin"]) == 3 and len(cube["faces"]) == 6
        assert all(face["texture"] in (0, None) and len(face["uv"]) == 4 for face in cube["faces"].values())
        assert sorted(np.abs(cube.get("rotation", [0, 0, 0]))) in ([0, 0, 0], [0, 0, 22.5], [0, 0, 45])
    for animation in project["animations"]:
        for id, animator in animation["animators"].items():
            keys = animator["keyframes"]
            assert all(0 <= key["time"] <= animation["length"] for key in keys)
            assert len({(key["channel"], key["time"]) for key in keys}) == len(keys)
            if id != "effects":
                assert animator["name"] == groups[id]
                assert all(len(key["data_points"]) == 1 for key in keys)


def export_bedrock(path, folder):
    """Writes the project at `path` as a pack for the referees, by the rules of Blockbench's exporter."""
    project = json.loads(path.read_bytes())
    elements = {element["uuid"]: element for element in project["elements"]}
    bones, names = [], {}
    for group, parent in groups_of(project["outliner"]):
        names[group["uuid"]] = group["name"]
        own = [elements[child] for child in group["children"] if isinstance(child, str)]
        cubes = [_cube(element) for element in own if element["type"] == "cube"]
        bone = {"name": group["name"], "pivot": _point(group["origin"]), "rotation": _angles(group), "cubes": cubes}
        bones.append(bone | ({"parent": parent["name"]} if parent else {}))
    size = {f"texture_{side}": value for side, value in project["resolution"].items()}
    write_json(folder / "a.geo.json", {"minecraft:geometry": [{"description": size, "bones": bones}]})
    animations = {}
    for animation in project["animations"]:
        moved = {names[id]: _channels(it) for id, it in animation["animators"].items() if id != "effects"}
        animations[f"animation.a.{animation['name']}"] = {"animation_length": animation["length"], "bones": moved}
    write_json(folder / "a.animation.json", {"animations": animations})
    (folder / "textures/entity").mkdir(parents=True)
    (folder / "textures/entity/a.png").write_bytes(base64.b64decode(project["textures"][0]["source"].split(",")[1]))
    return folder


def _point(point):
    return [-point[0], point[1], point[2]]


def _angles(node):
    x, y, z = node.get("rotation", (0, 0, 0))
    return [-x, -y, z]


def _cube(cube):
    faces = {}
    for name, face in cube["faces"].items():
        first, last = np.reshape(face["uv"], (2, 2))[:: -1 if name in ("up", "down") else 1]
        if face["texture"] is not None:
            faces[name] = {"uv": first.tolist(), "uv_size": (last - first).tolist()}
            faces[name]["uv_rotation"] = face.get("rotation", 0)
    origin, size = [-cube["to"][0], *cube["from"][1:]], np.subtract(cube["to"], cube["from"]).tolist()
    return {"origin": origin, "size": size, "pivot": _point(cube["origin"]), "rotation": _angles(cube), "uv": faces}


def _channels(animator):
    channels, held = {}, {}
    for keyframe in sorted(animator["keyframes"], key=lambda keyframe: keyframe["time"]):
        channel, value = keyframe["channel"], [keyframe["data_points"][0][axis] for axis in "xyz"]
        before = held.pop(channel, None)
        channels.setdefault(channel, {})[f"{keyframe['time']:.9f}"] = (
            {"pre": before, "post": value} if before else value
        )
        if keyframe["interpolation"] == "step":
            held[channel] = value
    return channels
