"""Changes to the user's scene that are undone on the way out, also after a failure."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import Any

import bpy

from .animation import all_curves, assign, resolve, slot_of
from .arrays import fetch

REST_CHANNELS = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}


class Values:
    """The present values of some properties, which `restore` puts back."""

    def __init__(self, paths: Iterable[tuple[Any, str]]) -> None:
        self._saved = [(block, path, _copied(resolve(block, path))) for block, path in dict.fromkeys(paths)]

    def restore(self) -> None:
        for block, path, value in self._saved:
            if value is not None and _copied(resolve(block, path)) != value:
                store(block, path, value)
                block.update_tag()


def _copied(value: Any) -> Any:
    return tuple(value) if hasattr(value, "__len__") and not isinstance(value, str) else value


def store(block: Any, path: str, value: Any) -> None:
    if isinstance(value, tuple):
        target = block.path_resolve(path)
        for index, component in enumerate(value):
            target[index] = component
    elif path.endswith('"]'):
        owner, name = custom_property(block, path)
        owner[name] = value
    else:
        owner_path, _, name = path.rpartition(".")
        with suppress(AttributeError):  # A curve can point at what is read-only; then it changes nothing either.
            setattr(block.path_resolve(owner_path) if owner_path else block, name, value)


def custom_property(block: Any, path: str) -> tuple[Any, str]:
    """The owner and the name of the property at a path that ends in `["name"]`."""
    cut = path.rindex('["')
    return block.path_resolve(path[:cut]) if cut else block, bpy.utils.unescape_identifier(path[cut + 2 : -2])


def animated_blocks() -> Iterator[Any]:
    """Every data-block of the file that has animation data."""
    for group in bpy.data.bl_rna.properties:
        if group.type == "COLLECTION" and group.identifier != "all_ids":
            for block in getattr(bpy.data, group.identifier):
                for owner in (block, getattr(block, "node_tree", None)):
                    if getattr(owner, "animation_data", None):
                        yield owner


def go_to(scene: Any, frame: float) -> None:
    whole = int(frame // 1)
    scene.frame_set(whole, subframe=frame - whole)


class Changes(ExitStack):
    """Undoes in reverse order: settings, then the frame, then helpers, and last the edits that were not keyed."""

    def __init__(self, scene: Any) -> None:
        super().__init__()
        self.scene = scene
        self._helpers: list[Any] = []
        self._edited = ExitStack()

    def begin(self) -> None:
        """Notes all that stepping through the frames would lose."""
        scene, active = self.scene, bpy.context.view_layer.objects.active
        animated = list(animated_blocks())
        unkeyed = self.keep(
            (block, curve.data_path) for block in animated for curve in all_curves(block.animation_data)
        )
        if active is not None and active.mode == "EDIT":  # What is edited reaches the object only on leaving.
            bpy.ops.object.mode_set(mode="OBJECT")
            self.callback(unkeyed.restore)
            self.callback(bpy.ops.object.mode_set, mode="EDIT")
        self.callback(bpy.context.view_layer.update)
        self.push(self._edited)
        self.callback(lambda: bpy.data.batch_remove(self._helpers) if self._helpers else None)
        self.callback(setattr, scene, "camera", scene.camera)
        self.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        for block in animated:
            self.set(block.animation_data, "use_tweak_mode", False)

    def keep(self, paths: Iterable[tuple[Any, str]]) -> Values:
        """Puts these properties back at the very end, unless an earlier call has already seen to them."""
        values = Values(paths)
        self._edited.callback(values.restore)
        return values

    def keep_pose(self, armature: Any) -> None:
        bones = armature.pose.bones
        self._edited.callback(armature.update_tag)
        for channel, rest in REST_CHANNELS.items():
            self._edited.callback(bones.foreach_set, channel, fetch(bones, channel, len(rest)).ravel())

    def set(self, owner: Any, name: str, value: Any) -> None:
        if (before := getattr(owner, name)) != value:
            setattr(owner, name, value)
            self.callback(setattr, owner, name, before)

    def take_over(self, block: Any) -> Any:
        """Stops the animation of a data-block, and gives its animation data to assign actions to."""
        if (data := block.animation_data) is None:
            data = block.animation_data_create()
            self.callback(block.animation_data_clear)
        if hasattr(data, "last_slot_identifier"):
            self.callback(setattr, data, "last_slot_identifier", data.last_slot_identifier)
        self.callback(assign, data, data.action, slot_of(data))
        data.action = None
        for name, value in (("action_influence", 1), ("action_blend_type", "REPLACE"), ("use_nla", False)):
            self.callback(setattr, data, name, getattr(data, name))
            setattr(data, name, value)
        return data

    def add_helper(self, obj: Any) -> Any:
        self._helpers.append(obj)
        self.scene.collection.objects.link(obj)
        return obj
