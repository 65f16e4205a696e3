"""The cost of a tick of the Java library for a crowd of boxers, and the entity updates of data packs."""

from __future__ import annotations

import json
import os
import shutil
from pathlib import Path

from common import ROOT, Context, cargo_example, output, table

CROWD = 1000
ROUNDS = 3
TICK_SECONDS = 0.05
WORK = {
    "poses": "layers and states, to world matrices",
    "clips": "one clip, on block displays",
    "fight": "layers, block displays, contacts and a camera",
    "lookahead": "the same, drawn four ticks late",
    "stands": "layers, on armor stands",
}


def run(context: Context) -> str:
    return f"## Java Edition\n\n{crowd(context)}\n\n{data_packs(context)}"


def crowd(context: Context) -> str:
    project = Path(shutil.copytree(ROOT / "samples", context.scratch / "samples")) / "opponent"
    output([context.animc, "build", project])
    file, timeline = project / "build" / "opponent.animc", project / "timeline.txt"
    jar = context.scratch / "animc.jar"
    output([ROOT / "runtimes" / "java" / "build.sh", context.scratch])
    output(["javac", "-cp", jar, "-d", context.scratch, *(ROOT / "tests" / "java_library" / "drivers").glob("*.java")])
    java = ["java", "-cp", f"{jar}{os.pathsep}{context.scratch}"]
    measured = json.loads(output([*java, "Crowd", file, timeline, str(CROWD), str(ROUNDS)]))
    rust = dict(line.split() for line in cargo_example("animc-mixer", "layer_cost", file, timeline).splitlines())

    work = measured["work"]
    rows = [
        [
            label,
            f"{work[key]['seconds'] * 1e3:.1f}",
            f"{work[key]['seconds'] / TICK_SECONDS:.0%}",
            f"{work[key]['updates'] / CROWD:.1f}",
            work[key]["bytes"],
        ]
        for key, label in WORK.items()
    ]
    ratio = work["poses"]["seconds"] / CROWD * 1e9 / float(rust["layers"])
    version = output(["java", "--version"]).splitlines()[0]
    return (
        f"One tick of {CROWD:,} boxers of {measured['parts']} parts on one thread of {version}, without the server's "
        f"cost of sending.\n\n{table(['work', 'ms', 'of a tick', 'updates a boxer', 'bytes allocated'], rows)}\n\n"
        f"The first row takes {ratio:.2f} times as long as in the Rust player."
    )


def data_packs(context: Context) -> str:
    sources = [ROOT / "samples" / "boxer.glb"]
    if context.corpus:
        sources += [context.corpus.parent / "blender/props.scene.glb", context.corpus / "authored/kenney_soldier.glb"]
    rows = []
    for source in sources:
        for parts in ("blocks", "items"):
            flags = ["--to", "datapack", "--parts", parts, "--json", "-o", str(context.scratch / parts / source.stem)]
            (done,) = json.loads(output([context.animc, "convert", source, *flags]))["conversions"]
            share = f"{done['updates'] / done['dense_updates']:.0%}"
            errors = [f"{done[key]['error'] * 16:.3f}" for key in ("worst", "between_ticks")]
            rows.append([f"{source.stem}, {parts}", len(done["parts"]), done["updates"], share, *errors])
    header = ["data pack", "displays", "updates", "of one a moving part and tick", "px on ticks", "px between"]
    return f"One pass of every clip, at the default tolerance.\n\n{table(header, rows)}"
