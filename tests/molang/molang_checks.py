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


def write_pack(folder, bones, animations=None, animate=(), controllers=None, files=None, **description):
    """A resource pack with the entity `t:m`. Animations and controllers are given by their short names."""
    ids = {name: f"animation.m.{name}" for name in animations or {}}
    ids |= {name: f"controller.animation.m.{name}" for name in controllers or {}}
    scripts = description.pop("scripts", {}) | ({"animate": list(animate)} if animate else {})
    entity = {
        "identifier": "t:m",
        "materials": {"default": "entity_alphatest"},
        "textures": {"default": "textures/blocks/stone"},
        "geometry": {"default": "geometry.m"},
        "render_controllers": ["controller.render.default"],
        "animations": ids | description.pop("listed", {}),
        "scripts": scripts,
    }
    header = {"name": "m", "uuid": "aaaaaaaa-1111-4111-8111-111111111111", "version": [1, 0, 0]}
    module = {"type": "resources", "uuid": "aaaaaaaa-2222-4222-8222-222222222222", "version": [1, 0, 0]}
    content = {
        "manifest.json": {
            "format_version": 2,
            "header": header | {"min_engine_version": [1, 21, 0]},
            "modules": [module],
        },
        "entity/m.json": {"format_version": "1.10.0", "minecraft:client_entity": {"description": entity | description}},
        "models/entity/m.geo.json": geometry_json("geometry.m", bones),
    }
    for key, table in (("animations", animations), ("animation_controllers", controllers)):
        if table:
            content[f"{key}/m.json"] = {"format_version": "1.10.0", key: {ids[name]: it for name, it in table.items()}}
    for name, value in (content | (files or {})).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(value, indent=1))
    return folder


def geometry_json(identifier, bones):
    description = {"identifier": identifier, "texture_width": 16, "texture_height": 16}
    description |= {"visible_bounds_width": 8, "visible_bounds_height": 8}
    return {"format_version": "1.16.0", "minecraft:geometry": [{"description": description, "bones": bones}]}


def walk(entity, frames_a_speed=8, position=POSITION, **queries):
    """Plays an entity standing, at half speed, at full speed and standing again, and yields after each frame."""
    distance = 0.0
    for index, speed in enumerate(np.repeat([0, 0.5, 1, 0], frames_a_speed).tolist()):
        step = (1 / 60, 0.05, 0.13)[index % 3]
        distance += 4 * speed * step
        moving = {"modified_move_speed": speed, "ground_speed": 4 * speed, "is_moving": int(speed > 0)}
        moving |= {"modified_distance_moved": distance, "walk_distance": distance, "is_on_ground": 1}
        looking = {"target_x_rotation": 10 - index, "target_y_rotation": 30 - 2 * index}
        entity.advance(step, position, 30 + 7 * index, moving | looking | queries)
        yield entity
    assert [name for name in entity.unset() if "animc" in name] == []


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
