"""FBX to GLB against Blender's import and export, and how a BVH's cost grows with its frames."""

from __future__ import annotations

import math
import sys
from pathlib import Path

from common import ROOT, Command, Context, measure, output, race, table

JOINTS = 60
FRAMES = 3_000

# Prints the seconds of the import and the export alone.
IMPORT_AND_EXPORT = """
import bpy, sys, time
bpy.ops.wm.read_factory_settings(use_empty=True)
start = time.perf_counter()
bpy.ops.import_scene.fbx(filepath=sys.argv[1])
bpy.ops.export_scene.gltf(filepath=sys.argv[2])
open(sys.argv[3], "w").write(str(time.perf_counter() - start))
"""
EXPORT_SAMPLE = """
import bpy, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.ops.export_scene.fbx(filepath=sys.argv[2])
"""


def run(context: Context) -> str:
    return "\n\n".join(["## FBX and BVH", fbx_speed(context), bvh_growth(context)])


def fbx_files(context: Context) -> list[Path]:
    """Only binary ones, since Blender reads no others."""
    if context.corpus:
        files = sorted((context.corpus.parent / "imports/fbx").glob("*.fbx"))
        return [file for file in files if file.read_bytes().startswith(b"Kaydara")]
    sample = context.scratch / "boxer.fbx"
    output([sys.executable, "-c", EXPORT_SAMPLE, ROOT / "samples/boxer.blend", sample])
    return [sample]


def fbx_speed(context: Context) -> str:
    glb, seconds = context.scratch / "out.glb", context.scratch / "seconds"
    times: dict[str, list[float]] = {}
    for file in fbx_files(context):
        ours = race({"animc": [context.animc, "convert", file, "-o", glb]}, repeats=3)["animc"]
        theirs = measure([sys.executable, "-c", IMPORT_AND_EXPORT, file, glb, seconds])
        times[file.stem] = [ours.wall, theirs.wall, float(seconds.read_text())]
    times["all"] = [sum(column) for column in zip(*times.values(), strict=True)]
    rows = [
        [name, f"{own:.3f}", f"{whole:.2f}", f"{own / whole:.3f}", f"{inner:.2f}", f"{own / inner:.3f}"]
        for name, (own, whole, inner) in times.items()
    ]
    return table(["FBX to GLB", "animc, s", "Blender, s", "ratio", "without its start, s", "ratio"], rows)


def write_bvh(path: Path, frames: int) -> Path:
    joint = "JOINT j{}\n{{\nOFFSET 0 3 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
    with path.open("w") as file:
        file.write("HIERARCHY\n" + "".join(map(joint.format, range(JOINTS))).replace("JOINT", "ROOT", 1))
        file.write("}\n" * JOINTS + f"MOTION\nFrames: {frames}\nFrame Time: 0.008333\n")
        for frame in range(frames):
            file.write(" ".join(f"{20 * math.sin(frame / 40 + column):.4f}" for column in range(3 * JOINTS)) + "\n")
    return path


def bvh_growth(context: Context) -> str:
    commands: dict[str, Command] = {}
    for frames in (FRAMES, 10 * FRAMES):
        source = write_bvh(context.scratch / f"{frames}.bvh", frames)
        commands[f"{frames:,} frames"] = [context.animc, "convert", source, "-o", source.with_suffix(".glb")]
    times = race(commands, repeats=3)
    first = next(iter(times.values()))
    rows = []
    for name, own in times.items():
        memory = [f"{own.peak_bytes / 1e6:.0f}", f"{own.peak_bytes / first.peak_bytes:.1f}"]
        rows.append([name, f"{own.cpu:.3f}", f"{own.cpu / first.cpu:.1f}", *memory])
    return table([f"BVH of {JOINTS} joints to GLB", "CPU s", "ratio", "peak MB", "ratio"], rows)
