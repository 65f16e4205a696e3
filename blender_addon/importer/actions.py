"""An action for each clip, with its range, loop mode and events."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from ..exporter.animation import HAS_SLOTS, assign, slots
from ..exporter.arrays import Json
from ..exporter.clips import LOOP_PROPERTY
from ..exporter.events import spell
from ..exporter.options import Warnings
from . import keys
from .glb import Glb, extras
from .keys import Keys
from .skeleton import Skeleton, rest_value

CHANNELS = {"translation": "location", "rotation": "rotation_quaternion", "scale": "scale"}
CONSTANT, LINEAR = 0, 1


def add_actions(glb: Glb, skeleton: Skeleton, warnings: Warnings) -> None:
    scene, takes_over = bpy.context.scene, not bpy.data.actions
    if takes_over and glb.clips and (rate := extras(glb.clips[0]).get("frame_rate")):
        scene.render.fps = max(round(rate), 1)
        scene.render.fps_base = scene.render.fps / rate
    # Each action keys every channel that any of them does, so that no pose stays behind when the action changes.
    keyed = {(node, "scale" if path == "visible" else path) for clip in glb.clips for node, path in glb.samplers(clip)}
    for index, (node, joint) in enumerate(zip(glb.nodes, skeleton.joints, strict=True)):
        scale = joint.to_pose("scale", rest_value(node, "scale") * rest_value(node, "visible"))
        if index not in skeleton.boneless and not np.allclose(scale, 1):
            skeleton.rig.pose.bones[joint.name].scale = scale
            keyed.add((index, "scale"))
    actions = [_add_action(glb, clip, skeleton, sorted(keyed), warnings) for clip in glb.clips]
    if actions:
        assign(skeleton.rig.animation_data_create(), actions[0], slots(actions[0])[0])
        if takes_over:
            scene.frame_start, scene.frame_end = 0, round(actions[0].frame_end)


def _add_action(glb: Glb, clip: Json, skeleton: Skeleton, keyed: list[tuple[int, str]], warnings: Warnings) -> Any:
    render, about, samplers = bpy.context.scene.render, extras(clip), glb.samplers(clip)
    rate, start = render.fps / render.fps_base, about["span"]["start"]
    action = bpy.data.actions.new(clip.get("name") or "Action")
    action.use_fake_user = action.use_frame_range = True
    action.frame_start, action.frame_end = 0, float(keys.snap(np.array(about["span"]["duration"] * rate)))
    action.use_cyclic = about.get("loop") == "loop"
    if about.get("loop") == "hold":
        action[LOOP_PROPERTY] = "hold"

    def channel(node: int, path: str) -> Keys:
        if (node, path) not in samplers:
            return Keys.constant(rest_value(glb.nodes[node], path))
        return keys.read(glb, samplers[node, path], start + about.get("shift", 0), rate)

    holder = action
    if HAS_SLOTS:
        strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
        holder = strip.channelbag(action.slots.new("OBJECT", skeleton.rig.name), ensure=True)
    for node, path in keyed:
        joint = skeleton.joints[node]
        found = channel(node, path).hidden_by(channel(node, "visible")) if path == "scale" else channel(node, path)
        data_path = skeleton.rig.pose.bones[joint.name].path_from_id(CHANNELS[path])
        for index, values in enumerate(joint.to_pose(path, found.values).T):
            curve = holder.fcurves.new(data_path, index=index)
            curve.group = holder.groups.get(joint.name) or holder.groups.new(joint.name)
            curve.keyframe_points.add(len(values))
            curve.keyframe_points.foreach_set("co", np.column_stack([found.frames, values]).astype(np.float32).ravel())
            curve.keyframe_points.foreach_set("interpolation", np.where(found.held, CONSTANT, LINEAR).tolist())
            curve.update()

    for event in about.get("events", ()):
        locator = skeleton.joints[event["node"]].name if "node" in event else None
        label = spell("marker" if event["kind"] == "camera" else event["kind"], event["payload"], locator)
        marker = action.pose_markers.new(label)
        marker.frame = round((event["time"] - start) * rate)
        if marker.name != label:
            action.pose_markers.remove(marker)
            warnings.add(f"{action.name!r}: the event {label!r} is left out", "a marker's name holds only 63 bytes")
    for scalar in about.get("scalars", ()):
        what = f"{action.name!r}: the track {scalar['name']!r} of {skeleton.joints[scalar['node']].name!r}"
        warnings.add(f"{what} is left out", "a bone has no place for it")
    return action
