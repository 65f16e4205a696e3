"""The exporter against Blender's bare frame loop, and `.blend` to `.animc` against Blender's glTF exporter."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from common import ROOT, Context, measure, table

ROUNDS = 3
GLTF = "import bpy, os, sys; bpy.ops.wm.open_mainfile(filepath=sys.argv[1]); "
GLTF += "bpy.ops.export_scene.gltf(filepath=sys.argv[2]); os._exit(0)"


def run(context: Context) -> str:
    blend = context.corpus.parent / "blender" / "crowd.blend" if context.corpus else ROOT / "samples" / "boxer.blend"
    results = context.scratch / "seconds.json"
    inside = measure([sys.executable, __file__, blend, results])
    seconds: dict[str, float] = json.loads(results.read_bytes())
    bare = next(iter(seconds.values()))
    dumps = [(name, f"{took:.2f}", f"{took / bare:.2f}") for name, took in seconds.items()]

    outputs = {"Blender's glTF exporter, defaults": "out.glb", "`animc convert`": "out.animc"}
    gltf = measure([sys.executable, "-c", GLTF, blend, context.scratch / "out.glb"])
    ours = measure([context.animc, "convert", blend, "-o", context.scratch / "out.animc"])
    whole = [
        (
            name,
            f"{timing.wall:.1f}",
            f"{timing.cpu:.1f}",
            f"{gltf.wall / timing.wall:.1f}",
            f"{timing.peak_bytes / 1e6:.0f}",
            f"{(context.scratch / file).stat().st_size / 1e3:,.0f}",
        )
        for (name, file), timing in zip(outputs.items(), (gltf, ours), strict=True)
    ]
    return "\n\n".join(
        [
            "## Blender",
            f"`{blend.name}` inside Blender, best of {ROUNDS} rounds. Peak memory: {inside.peak_bytes / 1e6:.0f} MB.",
            table(["", "seconds", "times the bare loop"], dumps),
            "From the `.blend` to the output, with Blender's start:",
            table(["", "seconds", "CPU seconds", "times as fast", "peak MB", "output kB"], whole),
        ]
    )


def time_inside_blender(blend: str, results: Path) -> None:
    import bpy

    sys.path.insert(0, str(ROOT))
    from blender_addon.exporter import Options, write_dump

    def bare_loop() -> None:
        scene = bpy.context.scene
        for modifier in (modifier for obj in scene.objects for modifier in obj.modifiers):
            modifier.show_viewport = False
        for frame in range(scene.frame_start, scene.frame_end + 1):
            scene.frame_set(frame)

    dump = results.with_name("out.dump.json")
    jobs: dict[str, Callable[[], object]] = {
        "bare `frame_set` loop, modifiers off": bare_loop,
        "dump of the motion": lambda: write_dump(dump, Options("scene", meshes=False)),
        "dump with meshes and textures": lambda: write_dump(dump, Options("scene")),
    }
    seconds = dict.fromkeys(jobs, float("inf"))
    for name in [*jobs] * ROUNDS:
        bpy.ops.wm.open_mainfile(filepath=blend)
        start = time.perf_counter()
        jobs[name]()
        seconds[name] = min(seconds[name], time.perf_counter() - start)
    results.write_text(json.dumps(seconds), encoding="utf-8")


if __name__ == "__main__":
    time_inside_blender(sys.argv[1], Path(sys.argv[2]))
    os._exit(0)  # The bpy module can hang while Python shuts down.
