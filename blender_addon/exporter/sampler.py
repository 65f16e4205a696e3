"""Reads what Blender evaluates, with a handful of bulk calls a frame."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from .animation import action_curves, shape_keys, strips
from .arrays import Array
from .changes import Changes, go_to
from .nodes import Node, objects_shown

SENSOR_MM = 36


@dataclass
class Samples:
    """The first axis of each array is time."""

    world: Array
    """(times, nodes, 4, 4)"""
    visible: Array
    """(times, nodes)"""
    scalars: Array
    """(times, scalars)"""

    def at(self, index: int) -> Samples:
        return Samples(*(values[index : index + 1] for values in (self.world, self.visible, self.scalars)))


@dataclass(frozen=True)
class Scalar:
    node: int
    name: str
    read: Callable[[], float]


def blinks(obj: Any, actions: Sequence[Any] = ()) -> bool:
    """Whether a curve or a driver may switch the object on and off in the viewport."""
    data = obj.animation_data
    curves = list(data.drivers) if data else []
    played = [user.action for user in (data, *strips(data)) if user and user.action]
    curves += [curve for action in (*actions, *played) for curve in action_curves(action)]
    return any(curve.data_path == "hide_viewport" for curve in curves)


class Sampler:
    """Each frame fills a table with the matrices of all objects, then of each armature's bones. A node's world matrix
    is a product of its rows."""

    def __init__(self, changes: Changes, nodes: list[Node], blinking: set[Any], with_meshes: bool) -> None:
        self._scene = changes.scene
        self.scalars = [scalar for index, node in enumerate(nodes) for scalar in _scalars(self._scene, index, node)]
        evaluated = {obj for obj in objects_shown("hide_viewport") - blinking if not obj.hide_viewport}
        sources = dict.fromkeys((node.obj, node.bone) for node in nodes)
        probes = {source: _add_probe(changes, *source) for source in sources if source[0] not in evaluated}
        disabled = [obj for obj, bone in probes if bone is None and obj.modifiers and not obj.rigid_body]
        self.stand_ins = {obj: _add_stand_in(changes, obj) for obj in disabled if with_meshes}
        self._objects = bpy.data.objects
        object_row = {obj: row for row, obj in enumerate(self._objects)}
        row: dict[tuple[Any, str | None], int] = {(obj, None): object_row[obj] for obj, _ in sources}
        self._poses = []
        self._rows = len(object_row)
        for rig in (obj for obj, bone in sources if bone is None and obj.pose and obj in evaluated):
            bones = rig.pose.bones
            row |= {(rig, bone.name): self._rows + offset for offset, bone in enumerate(bones)}
            self._poses.append((bones, slice(self._rows * 16, (self._rows + len(bones)) * 16)))
            self._rows += len(bones)
        row |= {source: object_row[probe] for source, probe in probes.items()}

        self._own_rows = np.array([row[node.obj, node.bone] for node in nodes])
        self._flag_rows = np.array([object_row[node.obj] for node in nodes])
        self._blinks = np.array([node.obj in blinking for node in nodes])
        self._is_bone = np.array([node.bone is not None for node in nodes])
        self._armatures: dict[int, list[int]] = {}
        self._instances: dict[int, list[int]] = {}
        self._nodes = nodes
        index_of = {(node.instancers, node.obj, node.bone): index for index, node in enumerate(nodes)}
        for index, node in enumerate(nodes):
            if node.bone is not None and node.obj in evaluated:
                self._armatures.setdefault(row[node.obj, None], []).append(index)
            if node.instancers:
                instancer = index_of[node.instancers[:-1], node.instancers[-1], None]
                self._instances.setdefault(instancer, []).append(index)

    def sample(self, frames: Sequence[float], on_frame: Callable[[], None] = lambda: None) -> Samples:
        count, objects = len(self._nodes), len(self._objects)
        table, flags = np.empty(self._rows * 16, np.float32), np.empty((2, objects), bool)
        by_row, armature_rows = table.reshape(-1, 16), list(self._armatures)
        own = np.empty((len(frames), count, 16), np.float32)
        armatures = np.empty((len(frames), len(armature_rows), 16), np.float32)
        hidden = np.empty((len(frames), 2, count), bool)
        scalars = np.empty((len(frames), len(self.scalars)), np.float32)
        for time, frame in enumerate(frames):
            go_to(self._scene, frame)
            self._objects.foreach_get("matrix_world", table[: objects * 16])
            for bones, span in self._poses:
                bones.foreach_get("matrix", table[span])
            self._objects.foreach_get("hide_render", flags[0])
            self._objects.foreach_get("hide_viewport", flags[1])
            by_row.take(self._own_rows, axis=0, out=own[time])
            armatures[time] = by_row[armature_rows]
            flags.take(self._flag_rows, axis=1, out=hidden[time])
            scalars[time] = [scalar.read() for scalar in self.scalars]
            on_frame()
        visible = self._is_bone | ~(hidden[:, 0] | (hidden[:, 1] & self._blinks))
        # Blender hands matrices over transposed, so products run from child to parent until the last line.
        world = own.reshape(len(frames), count, 4, 4)
        for column, bones in enumerate(self._armatures.values()):
            _multiply(world, bones, armatures[:, column].reshape(-1, 4, 4))
        for instancer, members in self._instances.items():
            shift = np.eye(4, dtype=np.float32)
            shift[3, :3] -= self._nodes[instancer].obj.instance_collection.instance_offset
            _multiply(world, members, shift @ world[:, instancer])
            visible[:, members] &= visible[:, instancer, None] | self._is_bone[members]
        return Samples(world.swapaxes(2, 3), visible, scalars)


def _multiply(world: Array, nodes: list[int], factor: Array) -> None:
    """One tall product a frame is many times faster than one for each node."""
    world[:, nodes] = (world.take(nodes, axis=1).reshape(len(world), -1, 4) @ factor).reshape(len(world), -1, 4, 4)


def _add_probe(changes: Changes, obj: Any, bone: str | None) -> Any:
    """Blender leaves the matrix of a disabled object stale, unless something visible follows that object."""
    probe = changes.add_helper(bpy.data.objects.new("animc probe", None))
    follow = probe.constraints.new("COPY_TRANSFORMS")
    follow.target, follow.subtarget = obj, bone or ""
    return probe


def _add_stand_in(changes: Changes, obj: Any) -> Any:
    """Nor does it run the modifiers of a disabled object, so an enabled copy supplies the mesh."""
    copy = changes.add_helper(obj.copy())
    copy.animation_data_clear()
    copy.hide_viewport = False
    return copy


def _scalars(scene: Any, index: int, node: Node) -> list[Scalar]:
    if node.role == "camera":
        return [Scalar(index, "lens", lambda: _lens(scene, node.obj.data))]
    keys = shape_keys(node.obj)
    targets = keys.key_blocks[1:] if keys else ()
    return [Scalar(index, f"weight.{number}", _reader(target)) for number, target in enumerate(targets)]


def _reader(target: Any) -> Callable[[], float]:
    return lambda: 0.0 if target.mute else float(target.value)


def _lens(scene: Any, camera: Any) -> float:
    """The focal length that gives the same width of view on a 36 mm sensor."""
    render = scene.render
    aspect = render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
    widths = {"VERTICAL": camera.sensor_height * aspect, "AUTO": camera.sensor_width * min(aspect, 1)}
    return float(camera.lens * SENSOR_MM / widths.get(camera.sensor_fit, camera.sensor_width))
