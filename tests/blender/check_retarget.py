"""Armatures as animators leave them, on the player."""

import json
import sys

import bpy
import numpy as np
import pytest
from in_blender import PACKAGE, add
from mathutils import Quaternion, Vector

from bedrock_error import play


def armature(name, bones, drop=0.0):
    """`bones` gives each name its head, its tail and its parent."""
    rig = add(name, bpy.data.armatures.new(name))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for own, (head, tail, parent) in bones.items():
        bone = rig.data.edit_bones.new(own)
        bone.head, bone.tail = (Vector(end) - Vector((0, 0, drop)) for end in (head, tail))
        bone.parent = rig.data.edit_bones.get(parent)
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def swing(rig, name, axis, degrees):
    """Keys a bone at frames 1 and 25, turned about an axis of the world."""
    bone = rig.pose.bones[name]
    for frame, angle in zip((1, 25), degrees):
        bone.rotation_quaternion = Quaternion(
            bone.bone.matrix_local.to_3x3().inverted() @ Vector(axis), np.radians(angle)
        )
        bone.keyframe_insert("rotation_quaternion", frame=frame)


def bones_in(folder):
    (path,) = folder.rglob("*.animation.json")
    (animation,) = json.loads(path.read_bytes())["animations"].values()
    return animation["bones"]


def test_a_t_pose_goes_onto_the_player_from_the_panel(tmp_path):
    bones = {
        "Hips": ((0, 0, 0.75), (0, 0, 0.9), ""),
        "Spine": ((0, 0, 0.9), (0, 0, 1.5), "Hips"),
        "Head": ((0, 0, 1.5), (0, 0, 2), "Spine"),
    }
    for side, x in (("Left", 1), ("Right", -1)):
        bones[f"{side}Arm"] = ((0.3 * x, 0, 1.375), (0.65 * x, 0, 1.375), "Spine")
        bones[f"{side}ForeArm"] = ((0.65 * x, 0, 1.375), (x, 0, 1.375), f"{side}Arm")
        bones[f"{side}UpLeg"] = ((0.12 * x, 0, 0.75), (0.12 * x, 0, 0.375), "Hips")
        bones[f"{side}Leg"] = ((0.12 * x, 0, 0.375), (0.12 * x, 0, 0), f"{side}UpLeg")
    rig = armature("rig", bones)
    swing(rig, "LeftArm", (0, 1, 0), (90, 90))
    swing(rig, "RightArm", (0, 1, 0), (-90, -90))
    swing(rig, "LeftUpLeg", (1, 0, 0), (0, -80))
    swing(rig, "LeftLeg", (1, 0, 0), (0, 80))
    for frame, y in ((1, 0), (25, -1)):
        rig.location.y = y
        rig.keyframe_insert("location", frame=frame)

    for strip_root_motion, travel in ((False, -16), (True, 0)):
        pack = tmp_path / str(travel)
        bpy.ops.export_scene.animc(
            filepath=str(pack), format="BEDROCK", rig="player", strip_root_motion=strip_root_motion
        )
        keys, end = bones_in(pack), np.array([1.0])
        assert not {"leftArm", "rightArm", "body", "head"} & set(keys)
        assert play(keys["leftLeg"]["rotation"], end)[0] == pytest.approx([-40, 0, 0], abs=2)
        assert play(keys.get("root", {}).get("position", 0), end)[0] == pytest.approx([0, 0, travel], abs=1)
    assert any("degrees" in text for _, text in sys.modules[f"{PACKAGE}.exporting"].last_report)


@pytest.mark.parametrize(("drop", "twin"), [(0, False), (0.75, False), (0, True)])
def test_an_emote_takes_the_arm_that_moves_wherever_the_rig_stands(animc, tmp_path, drop, twin):
    def bones(prefix):
        arms = {
            f"{prefix}upper_arm.{side}": ((x, 0, 1.375), (x, 0, 0.75), "")
            for side, x in (("L", 0.3125), ("R", -0.3125))
        }
        return {f"{prefix}head": ((0, 0, 1.5), (0, 0, 2), ""), **arms}

    if twin:
        armature("metarig", bones(""))
    swing(armature("rig", bones("DEF-"), drop), "DEF-upper_arm.R", (0, 1, 0), (0, 160))
    bpy.ops.export_scene.animc(filepath=str(tmp_path / "wave.dump.json"))
    animc("convert", tmp_path / "wave.dump.json", "--profile", "emotecraft", "-o", tmp_path / "emotes")
    keys, times = bones_in(tmp_path / "emotes"), np.linspace(0, 1, 9)
    assert set(keys) == {"body", "head", "left_arm", "right_arm"}
    assert play(keys["right_arm"]["rotation"], times)[-1] == pytest.approx([0, 0, 160], abs=1)
    assert np.abs(play(keys["right_arm"]["position"], times)).max() < 0.05
