"""Fixtures and scene builders for the checks that run inside Blender, on the addon as installed from its zip."""

import json
import math
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest

PACKAGE = "bl_ext.user_default.animc"
BLENDER_TO_GLTF = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
HAS_SLOTS = bpy.app.version >= (4, 4, 0)


def build_zip(root, folder, *flags):
    command = [sys.executable, root / "scripts" / "build_extension.py", "-o", folder, *flags]
    return Path(subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip())


def install(archive):
    bpy.ops.extensions.package_install_files(filepath=str(archive), repo="user_default", enable_on_install=True)
    return bpy.context.preferences.addons[PACKAGE].preferences


@pytest.fixture(scope="session")
def extension_zip(root, tmp_path_factory):
    archive = build_zip(root, tmp_path_factory.mktemp("dist"))
    install(archive)
    return archive


@pytest.fixture(autouse=True)
def scene(extension_zip, animc):
    """An empty scene of frames 1 to 10."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.preferences.addons[PACKAGE].preferences.program = str(animc.path)
    bpy.context.scene.frame_end = 10
    return bpy.context.scene


@pytest.fixture
def boxer(samples):
    bpy.ops.wm.open_mainfile(filepath=str(samples / "boxer.blend"))
    return bpy.data.objects["Boxer"]


@pytest.fixture
def export(animc, tmp_path):
    """Calls the operator, checks that the scene is as it was, and gives the dump with its GLB."""

    def run(**options):
        before = state()
        assert bpy.ops.export_scene.animc(filepath=str(tmp_path / "out.dump.json"), **options) == {"FINISHED"}
        assert_same_state(before)
        animc("convert", tmp_path / "out.dump.json", "-o", tmp_path / "out.glb")
        return Export(tmp_path / "out.glb", json.loads((tmp_path / "out.dump.json").read_bytes()))

    return run


class Export:
    def __init__(self, glb, dump=None):
        from pose_error import Glb

        self.glb, self.dump = Glb(glb), dump
        self.names, self.clips = self.glb.names, list(self.glb.clips)
        self.warnings = "\n".join(warning["message"] for warning in dump["warnings"]) if dump else ""
        render = bpy.context.scene.render
        self.rate = render.fps / render.fps_base

    def about(self, clip):
        return self.glb.doc["animations"][self.clips.index(clip)]["extras"]["animc"]

    def events(self, clip):
        events = self.about(clip).get("events", [])
        return [
            (
                round(e["time"] * self.rate, 3),
                e["kind"],
                e["payload"],
                *([self.names[e["node"]]] if "node" in e else []),
            )
            for e in events
        ]

    def tracks(self, clip):
        """The number of keys, by node name and path."""
        return {(self.names[node], path): len(track.times) for (node, path), track in self.glb.clips[clip].items()}

    def world(self, clip, name, frames, hide=False):
        """In Blender's world axes; `frames` count from the start of the clip."""
        matrices = self.glb.world(self.glb.clips[clip], np.array(frames, float) / self.rate, hide)
        return BLENDER_TO_GLTF.T @ matrices[self.names.index(name), :, :3]

    def error(self, target, frames, clip="scene", first=1, name=None):
        """The largest difference from what Blender now evaluates for an object or a pose bone."""
        played = self.world(clip, name or target.name, np.subtract(frames, first))
        if isinstance(target, bpy.types.Object) and target.type != "CAMERA":
            played[:, :, :3] = played[:, :, :3] @ BLENDER_TO_GLTF
        return np.abs(played - [evaluate(target, frame) for frame in frames]).max()


def evaluate(target, frame):
    bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
    is_bone = isinstance(target, bpy.types.PoseBone)
    return np.array(target.id_data.matrix_world @ target.matrix if is_bone else target.matrix_world)[:3]


def state():
    """Every plain property of all that an export touches, and the name of every data-block."""
    bpy.context.view_layer.update()
    data, ignored = bpy.data, VOLATILE | (POSED if bpy.context.mode == "EDIT_ARMATURE" else set())
    found = {kind: getattr(data, kind).keys() for kind in ("objects", "meshes", "actions", "scenes", "collections")}
    found |= {"mode": bpy.context.mode, "active": bpy.context.object, "selected": bpy.context.selected_objects}
    for block in (*data.objects, *data.armatures, *data.cameras, *data.shape_keys, *data.scenes, *data.materials):
        parts = [block, *getattr(block, "modifiers", ()), *getattr(block, "key_blocks", ())]
        parts += block.pose.bones if getattr(block, "pose", None) else []
        parts += [constraint for part in parts for constraint in getattr(part, "constraints", ())]
        parts += [block.render, block.animc] if isinstance(block, bpy.types.Scene) else []
        parts += [block.animation_data, *block.animation_data.nla_tracks] if block.animation_data else []
        for number, part in enumerate(parts):
            for prop in part.bl_rna.properties:
                if prop.type != "COLLECTION" and prop.identifier not in ignored:
                    found[repr(block), number, prop.identifier] = plain(getattr(part, prop.identifier))
        found[repr(block), "custom"] = {key: value for key, value in block.items() if isinstance(value, float)}
    return found


VOLATILE = {"rna_type", "execution_time", "use_nodes", "depsgraph", "error_location", "error_rotation", "bound_box"}
POSED = {"head", "tail", "length", "matrix", "matrix_channel", "matrix_world", "matrix_local", "dimensions"}
"""Blender leaves these stale while an armature is being edited."""


def plain(value):
    if isinstance(value, bpy.types.bpy_struct):
        return getattr(value, "name", getattr(value, "identifier", ""))
    is_array = hasattr(value, "__getitem__") and not isinstance(value, str | bytes)
    return np.array(value, float).round(5).tolist() if is_array else value


def assert_same_state(before):
    after = state()
    assert {
        key: (before.get(key), after.get(key)) for key in {*before, *after} if before.get(key) != after.get(key)
    } == {}


def add(name, data=None, parent=None, collection=None, **properties):
    obj = bpy.data.objects.new(name, data)
    (collection or bpy.context.scene.collection).objects.link(obj)
    obj.parent = parent
    for prop, value in properties.items():
        setattr(obj, prop, value)
    return obj


def cube(name, **properties):
    mesh = bpy.data.meshes.new(name)
    corners = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
    mesh.from_pydata(corners, [], [(2, 0, 1, 3), (0, 4, 5, 1), (4, 6, 7, 5), (6, 2, 3, 7), (1, 5, 7, 3), (2, 6, 4, 0)])
    return add(name, mesh, **properties)


def chain(name, *bones, **properties):
    """An armature of upright bones of length 1, each on the one before."""
    rig = add(name, bpy.data.armatures.new(name), **properties)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    parent = None
    for height, bone_name in enumerate(bones):
        bone = rig.data.edit_bones.new(bone_name)
        bone.head, bone.tail, bone.parent = (0, 0, height), (0, 0, height + 1), parent
        parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in rig.pose.bones:
        bone.rotation_mode = "XYZ"
    return rig


def curves(action):
    if not HAS_SLOTS:
        return list(action.fcurves)
    return [c for layer in action.layers for strip in layer.strips for bag in strip.channelbags for c in bag.fcurves]


def key(target, prop, values, interpolation="LINEAR"):
    """Gives the curves that it keyed."""
    is_custom = prop.startswith("[")
    for frame, value in values.items():
        target.__setitem__(prop[2:-2], value) if is_custom else setattr(target, prop, value)
        target.keyframe_insert(prop, frame=frame)
    path = prop if is_custom else target.path_from_id(prop)
    keyed = [curve for curve in curves(target.id_data.animation_data.action) if curve.data_path == path]
    for point in (point for curve in keyed for point in curve.keyframe_points):
        point.interpolation = interpolation
    return keyed


def turn(target, degrees, interpolation="LINEAR"):
    return key(
        target, "rotation_euler", {frame: np.radians(angles) for frame, angles in degrees.items()}, interpolation
    )


def shelve(obj, name):
    """Names the object's action and takes it off the object."""
    action, obj.animation_data.action = obj.animation_data.action, None
    action.name, action.use_fake_user = name, True
    return action


def play(obj, action):
    obj.animation_data.action = action
    if HAS_SLOTS:
        obj.animation_data.action_slot = action.slots[0]


def drive(obj, prop, index, expression):
    obj.driver_add(prop, index).driver.expression = expression


def new_collection(name, in_scene=True):
    collection = bpy.data.collections.new(name)
    if in_scene:
        bpy.context.scene.collection.children.link(collection)
    return collection
