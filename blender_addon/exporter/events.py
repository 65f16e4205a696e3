"""Markers as events: `sound:ID@LOCATOR`, `particle:ID@LOCATOR`, `molang:STATEMENTS`, or any other label."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from .arrays import Json
from .nodes import Node
from .options import Warnings

SPELLED = re.compile(r"\s*(sound|particle|molang|marker)\s*:\s*(\S.*?)\s*", re.IGNORECASE | re.DOTALL)


def is_plain(label: str) -> bool:
    return not SPELLED.fullmatch(label)


def spell(kind: str, payload: str, locator: str | None) -> str:
    """The marker name that `from_markers` reads as this event."""
    if kind == "marker" and is_plain(payload):
        return payload
    return f"{kind}:{payload}" + (f"@{locator}" if locator and kind in ("sound", "particle") else "")


def from_markers(markers: Iterable[tuple[float, str]], nodes: list[Node], warnings: Warnings) -> list[Json]:
    events = []
    for frame, label in sorted(markers):
        spelled = SPELLED.fullmatch(label)
        event: Json = {"frame": frame, "kind": spelled[1].lower() if spelled else "marker"}
        event["payload"] = spelled[2] if spelled else label
        if event["kind"] in ("sound", "particle") and "@" in event["payload"]:
            event["payload"], name = (part.strip() for part in event["payload"].split("@", 1))
            found = [index for index, node in enumerate(nodes) if node.name == name]
            if found:
                event["locator"] = min(found, key=lambda index: nodes[index].role != "locator")
            else:
                help = "write the name of an exported empty or bone after the @"
                warnings.add(f"marker {label!r} plays at the entity's origin, since there is no {name!r}", help)
        events.append(event)
    return events


def camera_cuts(scene: Any, first: float, last: float, nodes: list[Node]) -> list[Json]:
    """The camera at the start, where there is a choice, and each cut after it; in frames from `first`."""
    cameras = {node.obj: index for index, node in enumerate(nodes) if node.role == "camera" and not node.instancers}
    bound = [marker for marker in scene.timeline_markers if marker.camera and not marker.camera.hide_render]
    cuts = [(marker.frame, marker.name, marker.camera) for marker in sorted(bound, key=lambda marker: marker.frame)]
    if not cuts and len(cameras) > 1 and scene.camera:
        cuts = [(first, scene.camera.name, scene.camera)]
    opening = [cut for cut in cuts if cut[0] <= first][-1:] or cuts[:1]
    shown = [(first, name, camera) for _, name, camera in opening] + [cut for cut in cuts if first < cut[0] <= last]
    return [
        {"frame": frame - first, "kind": "camera", "payload": name, "locator": cameras[camera]}
        for frame, name, camera in shown
        if camera in cameras
    ]
