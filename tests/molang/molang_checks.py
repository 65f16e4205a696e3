"""Scripts run by molangjs and posed by the reference player, neither of which shares code with animc."""

import json
from pathlib import Path

import numpy as np

import bedrock_pose

HERE = Path(__file__).parent
YAWS = (0, 90, -143.5, 31)
POSITION = [7.0, 64.0, 6.0]


def cube(origin, size):
    return [{"origin": origin, "size": size, "uv": [0, 0]}]


GEOMETRY = {
    "description": {"identifier": "geometry.figure", "texture_width": 64, "texture_height": 64},
    "bones": [
        {"name": "root", "pivot": [0, 0, 0]},
        {"name": "body", "parent": "root", "pivot": [1, 12, 2], "rotation": [10, 35, -20]},
        {"name": "Head", "parent": "body", "pivot": [0, 24, 0], "rotation": [5, -15, 8]},
        {"name": "arm", "parent": "body", "pivot": [5, 22, 0], "rotation": [0, 0, -30]},
        {"name": "forearm", "parent": "arm", "pivot": [5, 14, 0], "rotation": [-25, 0, 0]},
        {"name": "hand", "parent": "forearm", "pivot": [5, 7, 0], "locators": {"tip": [5, 5, -12]}},
        {"name": "rope", "parent": "arm", "pivot": [2, 3, 4], "cubes": cube([2, 2.5, 3.5], [9, 1, 1])},
    ],
}
WAVE = {
    "loop": True,
    "bones": {
        "body": {"rotation": {"0.0": [0, 0, 0], "0.6": [30, 70, 0], "1.0": [0, 0, 0]}, "scale": [1, 1.2, 0.9]},
        "arm": {"rotation": {"0.0": [0, 0, 0], "0.4": {"pre": [-90, 0, 20], "post": [10, 0, 0]}, "1.0": [0, 0, 0]}},
        "hand": {"position": {"0.0": [0, 0, 0], "1.0": [0, -2, 1]}},
    },
}


def geometry_file():
    return json.dumps({"format_version": "1.16.0", "minecraft:geometry": [GEOMETRY]}, indent=2)


def animation_file():
    return json.dumps({"format_version": "1.8.0", "animations": {"animation.figure.wave": WAVE}}, indent=2)


def frames_at_four_yaws(**more):
    return [{"position": POSITION, "yaw": yaw, **more} for yaw in YAWS]


def molangjs(node, script, frames):
    return json.loads(node(HERE / "run_molangjs.cjs", input=json.dumps([{"script": script, "frames": frames}])))[0]


def model_to_world(frame, scale=1.0):
    angle = np.radians(180 - frame["yaw"])
    cos, sin = np.cos(angle), np.sin(angle)
    matrix = np.eye(4)
    matrix[:3, :3] = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]) * scale / 16
    matrix[:3, 3] = frame["position"]
    return matrix


def world_poses(node, script, frames, geometry=GEOMETRY, clips=(), scale=1.0):
    """For each frame, each bone's matrix into the world."""
    for frame, result in zip(frames, molangjs(node, script, frames), strict=True):
        time = frame.get("values", {}).get("query.life_time", 0.0)
        pose = bedrock_pose.pose(geometry, [*clips, {"loop": True, "bones": result["bones"]}], time)
        yield {name: model_to_world(frame, scale) @ matrix for name, matrix in pose.items()}


def pixels_off(matrix, point, place=(0, 0, 0)):
    """From a place of a bone's frame, spelled as a file does, to a point of the world."""
    return 16 * np.linalg.norm((matrix @ [-place[0], place[1], place[2], 1])[:3] - point)


def degrees_off(matrix, point):
    front, way = -matrix[:3, 2], point - matrix[:3, 3]
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(front, way)), front @ way))
