"""Referee: how well one jointed humanoid acts out another's motion. Both are GLB files that face +Z."""

from __future__ import annotations

import numpy as np

from pose_error import Array, Glb, key_times

RATE = 30
# By rig: the shoulder, the elbow and the wrist, and the same of a leg, with the two sides' spellings.
LIMBS = {
    "cmu": ("{}Arm {}ForeArm {}Hand", "{}UpLeg {}Leg {}Foot", ("Left", "Right")),
    "boxer": ("upper_arm.{} forearm.{} glove.{}", "thigh.{} shin.{} foot.{}", ("L", "R")),
    "kaykit_knight": ("upperarm.{} lowerarm.{} wrist.{}", "upperleg.{} lowerleg.{} foot.{}", ("l", "r")),
    "quaternius_cyberpunk": ("UpperArm.{} LowerArm.{} Hand.{}", "UpperLeg.{} LowerLeg.{} Foot.{}", ("L", "R")),
}
# This one's names are numbers.
CESIUM_MAN = [["n16", "n17", "n18"], ["n13", "n14", "n15"], ["n7", "n8", "n9"], ["n3", "n4", "n5"]]


def limbs_of(rig: str) -> list[list[str]]:
    """The joints of the left and the right arm, and of the left and the right leg."""
    if rig == "cesium_man":
        return CESIUM_MAN
    arm, leg, sides = LIMBS[rig]
    return [limb.replace("{}", side).split() for limb in (arm, leg) for side in sides]


def joints(glb: Glb, limbs: list[list[str]], times: Array) -> Array:
    """(limbs, joints, times, 3), in the file's one clip."""
    (clip,) = glb.clips.values()
    world = glb.world(clip, times)[..., :3, 3]
    return np.array([[world[glb.names.index(name)] for name in limb] for limb in limbs])


def segment_angles(source: Glb, source_limbs: list[list[str]], result: Glb, result_limbs: list[list[str]]) -> Array:
    """(limbs, 2): the mean degrees between the upper segments, and between the lower ones."""
    (clip,) = source.clips.values()
    times = np.arange(key_times(clip)[0], key_times(clip)[-1], 1 / RATE)
    a, b = np.diff(joints(source, source_limbs, times), axis=1), np.diff(joints(result, result_limbs, times), axis=1)
    return np.asarray(
        np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1))).mean(axis=-1)
    )
