"""Plays each clip of the scene and writes the dump."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from . import checks, clips, cues, events, meshes, playback, tracks
from .arrays import Json, floats
from .changes import Changes
from .clips import Clip
from .nodes import Node, collect
from .options import ExportError, Options, Warnings
from .refine import Refiner
from .sampler import Sampler, Samples, blinks

MAX_SAMPLES = 16_000_000

Progress = Callable[[float], None]


def write_dump(path: Path, options: Options, progress: Progress = lambda share: None) -> Json:
    """Exports the context's scene, leaves it as it was, and gives what it wrote."""
    document = build_dump(options, progress)
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with temporary.open("w", encoding="ascii", newline="\n") as file:
            json.dump(document, file, indent=1)
            file.write("\n")
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    return document


def build_dump(options: Options, progress: Progress) -> Json:
    scene, warnings = bpy.context.scene, Warnings()
    with Changes(scene) as changes:
        changes.begin()
        nodes = collect(scene, options)
        planned = clips.plan(scene, nodes, options.clips_from, warnings)
        planned = [clip for clip in planned if clip.name not in options.skipped_clips]
        export = _Export(changes, nodes, planned, warnings, progress)
        document = export.run(options.meshes)
    head = {"format": "animc-dump", "version": 1, "generator": f"animc in Blender {bpy.app.version_string}"}
    # The base is a 32-bit float: 1.001 comes back as 1.0010000467.
    rate = scene.render.fps / float(f"{scene.render.fps_base:.7g}")
    return head | {"up": "z", "frame_rate": rate, "warnings": warnings} | document


def whole_frames(clip: Clip) -> list[float]:
    length = round(clip.last - clip.first, 3)
    return [clip.first + step for step in range(math.ceil(length))] + [clip.last if length % 1 else clip.first + length]


class _Export:
    def __init__(
        self, changes: Changes, nodes: list[Node], planned: list[Clip], warnings: Warnings, progress: Progress
    ) -> None:
        self._changes, self._scene, self._nodes = changes, changes.scene, nodes
        self._clips, self._warnings = planned, warnings
        total = sum(len(whole_frames(clip)) for clip in planned)
        if total * len(nodes) > MAX_SAMPLES:
            message = f"{total} frames of {len(nodes)} objects and bones are more than {MAX_SAMPLES} samples"
            raise ExportError(message, "export fewer clips, a shorter range or one collection at a time")
        done = count(1)
        self._on_frame = lambda: progress(next(done) / total)
        self._objects = list(dict.fromkeys(node.obj for node in nodes))
        self._blocks = clips.blocks_of([*self._objects, *self._scene.objects])

    def run(self, with_meshes: bool) -> Json:
        rigs = [obj for obj in self._objects if obj.pose]
        for rig in rigs:
            self._changes.keep_pose(rig)
        blinking = {obj for obj in self._objects if blinks(obj, self._actions_of(obj))}
        first = clips.scene_range(self._scene)[0]
        rest_frame = min([first, *(cache.frame_start for cache in playback.point_caches(self._scene))])

        if not with_meshes:
            playback.skip_meshes(self._changes)
        for rig in rigs:
            self._changes.set(rig.data, "pose_position", "REST")
        sampler = Sampler(self._changes, self._nodes, blinking, with_meshes)
        rest = sampler.sample([rest_frame])
        checks.check_scene(self._scene, self._nodes, self._warnings)
        model = meshes.describe(self._nodes, sampler.stand_ins, self._warnings) if with_meshes else {}
        playback.skip_meshes(self._changes)
        for rig in rigs:
            self._changes.set(rig.data, "pose_position", "POSE")

        alone = any(clip.plays_alone for clip in self._clips)
        solo = playback.Solo(self._changes, self._clips, self._blocks, rigs, rest_frame) if alone else None
        played = []
        for clip in self._clips:
            if solo:
                solo.play(clip)
            played.append(self._play(clip, sampler, rest))
        checks.check_drivers([*self._blocks, self._scene], self._warnings)
        if model:
            shown = {track["node"] for clip in played for track in clip["tracks"] if "visible" in track}
            model["meshes"] = [m for m in model["meshes"] if rest.visible[0, m["node"]] or m["node"] in shown]
        return {"nodes": self._describe_nodes(sampler, rest), "clips": played} | model

    def _actions_of(self, obj: Any) -> list[Any]:
        return [clip.action for clip in self._clips if any(block == obj for block, _ in clip.players)]

    def _play(self, clip: Clip, sampler: Sampler, rest: Samples) -> Json:
        nodes, frames = self._nodes, whole_frames(clip)
        playback.run_up(self._scene, clip, self._warnings)
        whole = sampler.sample(frames, self._on_frame)
        found = cues.find(self._scene, [*self._blocks, self._scene], nodes)
        extras = Refiner(sampler, nodes, frames, whole).refine(found)
        for node, frame in extras.wraps.items():
            message = f"clip {clip.name!r}: {nodes[node].name!r} whirls round and back after frame {frame:g}"
            self._warnings.add(f"{message}, which is left out", "apply the Graph Editor's Discontinuity (Euler) Filter")
        markers = [(frame - clip.first, label) for frame, label in clip.markers if clip.first <= frame <= clip.last]
        cuts = [] if clip.plays_alone else events.camera_cuts(self._scene, clip.first, clip.last, nodes)
        return {
            "name": clip.name,
            "length": float(np.float32(round(frames[-1] - frames[0], 9))),
            "loop": clip.loop,
            "events": cuts + events.from_markers(markers, nodes, self._warnings),
            "tracks": tracks.build(nodes, sampler.scalars, rest, frames, whole, extras),
        }

    def _describe_nodes(self, sampler: Sampler, rest: Samples) -> list[Json]:
        described: list[Json] = [
            {"name": node.name, "parent": node.parent, "role": node.role, "rest": floats(world[:3])}
            for node, world in zip(self._nodes, rest.world[0], strict=True)
        ]
        for index in np.flatnonzero(~rest.visible[0]):
            described[index]["visible"] = False
        for scalar, value in zip(sampler.scalars, rest.scalars[0].tolist(), strict=True):
            described[scalar.node].setdefault("scalars", {})[scalar.name] = value
        return described
