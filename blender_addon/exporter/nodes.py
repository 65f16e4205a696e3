"""Which objects and bones are exported, and how they hang together."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import bpy

from .options import ExportError, Options

LOCATOR_PROPERTY = "animc_locator"
ENTITY_SCALE = "entity_scale"
"""The name of the root that holds an imported entity's scale, which an export onto a Bedrock model leaves out."""
ENTITY_SCALE_PROPERTY = "animc_entity_scale"
MAX_NODES = 65_536


@dataclass
class Node:
    name: str
    parent: int | None
    role: str
    obj: Any
    bone: str | None = None
    instancers: tuple[Any, ...] = ()
    """The objects through whose collections this one is instanced, outermost first."""


def chosen_objects(scene: Any, options: Options) -> list[Any]:
    """The objects that the options ask for, with the armatures that deform them."""
    if options.collection:
        collection = bpy.data.collections.get(options.collection)
        if collection is None:
            known = ", ".join(repr(other.name) for other in bpy.data.collections) or "none"
            raise ExportError(f"there is no collection {options.collection!r}", f"the file has {known}")
        chosen = set(collection.all_objects)
    elif options.selection:
        selected = set(bpy.context.view_layer.objects.selected)
        chosen = {obj for obj in scene.objects if selected.intersection(_lineage(obj))}
    else:
        rigs = [obj for obj in scene.objects if obj.pose]
        widgets = {bone.custom_shape for rig in rigs for bone in rig.pose.bones}
        shown = objects_shown("hide_render") & objects_shown("hide_viewport")
        put_away = {obj for obj in widgets if obj not in shown or obj.hide_render or obj.hide_viewport}
        chosen = set(scene.objects) - put_away
    chosen |= {rig for obj in chosen if (rig := deforming_armature(obj))}
    chosen |= {obj.parent for obj in chosen if obj.parent and obj.parent.get(ENTITY_SCALE_PROPERTY)}
    if not chosen:
        where = "selection" if options.selection else "collection" if options.collection else "scene"
        raise ExportError(f"the {where} holds no object", "choose what to export")
    return list(chosen)


def _lineage(obj: Any) -> Iterator[Any]:
    while obj is not None:
        yield obj
        obj = obj.parent


def deforming_armature(obj: Any) -> Any:
    rigs = [modifier.object for modifier in obj.modifiers if modifier.type == "ARMATURE" and modifier.object]
    return rigs[0] if rigs else obj.parent if obj.parent_type == "ARMATURE" else None


def collect(scene: Any, options: Options) -> list[Node]:
    """Parents first, and otherwise in the order of the names, so that the same scene gives the same rig."""
    nodes: list[Node] = []
    _add_objects(nodes, chosen_objects(scene, options), None, ())
    for node in reversed(nodes):  # A bone that carries anything is no mere control.
        if node.role != "control" and node.parent is not None and nodes[node.parent].role == "control":
            nodes[node.parent].role = "bone"
    return nodes


def _add_objects(nodes: list[Node], objects: Iterable[Any], root: int | None, instancers: tuple[Any, ...]) -> None:
    members = set(objects)
    index: dict[tuple[Any, str | None], int] = {}
    parents = {obj.parent for obj in members}
    for obj in sorted(members, key=lambda obj: [link.name_full for link in _lineage(obj)][::-1]):
        parent = root
        for link in _lineage(obj):
            if link.parent in members:
                bone = link.parent_bone if link.parent_type == "BONE" else None
                parent = index.get((link.parent, bone), index[link.parent, None])
                break
        index[obj, None] = len(nodes)
        name = "/".join(link.name for link in (*instancers, obj))
        if obj.get(ENTITY_SCALE_PROPERTY) and parent is None and all(node.name != ENTITY_SCALE for node in nodes):
            name = ENTITY_SCALE  # Blender numbers the empty of a second import.
        nodes.append(Node(name, parent, _role(obj, obj in parents), obj, None, instancers))
        bones = obj.data.bones if obj.type == "ARMATURE" else ()
        any_deforms = any(bone.use_deform for bone in bones)
        for bone in bones:  # Blender lists them parents first.
            index[obj, bone.name] = len(nodes)
            role = "bone" if bone.use_deform or not any_deforms else "control"
            nodes.append(
                Node(bone.name, index[obj, bone.parent and bone.parent.name], role, obj, bone.name, instancers)
            )
        if len(nodes) > MAX_NODES:
            raise ExportError(f"there are more than {MAX_NODES} objects and bones", "export a collection at a time")
        if (collection := instanced_collection(obj)) and obj not in instancers:
            _add_objects(nodes, collection.all_objects, index[obj, None], (*instancers, obj))


def instanced_collection(obj: Any) -> Any:
    return obj.instance_collection if obj.instance_type == "COLLECTION" else None


def _role(obj: Any, has_children: bool) -> str:
    if obj.type == "CAMERA":
        return "camera"
    named = not has_children and re.match(r"locator(?![^\W\d_])", obj.name, re.IGNORECASE)
    return "locator" if obj.type == "EMPTY" and obj.get(LOCATOR_PROPERTY, named) else "object"


def objects_shown(hiding_flag: str) -> set[Any]:
    """The objects that some collection shows, `hiding_flag` being `hide_viewport` or `hide_render`."""
    shown: set[Any] = set()
    pending = [bpy.context.view_layer.layer_collection]
    for layer in pending:
        if not getattr(layer.collection, hiding_flag):
            pending.extend(layer.children)
            shown.update(() if layer.exclude else layer.collection.objects)
    return shown
