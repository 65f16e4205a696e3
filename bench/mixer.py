"""The cost of one character's tick: one tree against three layers, on the sample opponent."""

from __future__ import annotations

import json
import shutil

from common import ROOT, Context, cargo_example, output, table

CASES = {
    "tree": "one tree: idle, walk and run by speed",
    "layers": "three layers, on the sample's timeline",
    "busy": "three layers, all playing all the time",
    "contacts": "three layers on the timeline, and hits swept against a twin",
}
MIXTURES = ["steady", "partial", "additive", "fade"]


def run(context: Context) -> str:
    shutil.copy(ROOT / "samples" / "boxer.dump.json", context.scratch)
    ignored = shutil.ignore_patterns("build", ".*")
    folder = shutil.copytree(ROOT / "samples" / "opponent", context.scratch / "opponent", ignore=ignored)
    outputs = json.loads(output([context.animc, "build", folder, "--json"]))["outputs"]

    timed = cargo_example("animc-mixer", "layer_cost", folder / "build" / "opponent.animc", folder / "timeline.txt")
    nanoseconds = {case: float(figure) for case, figure in map(str.split, timed.splitlines())}
    costs = [
        [label, f"{nanoseconds[case] / 1000:.2f}", f"{nanoseconds[case] / nanoseconds['tree']:.2f}"]
        for case, label in CASES.items()
    ]

    gaps = []
    for suffix, unit, per_metre in [(".animc", "mm", 1000), (".mcaddon", "px", 16)]:
        entities = [entity for built in outputs if built["output"].endswith(suffix) for entity in built["entities"]]
        found = [gap for entity in entities for gap in entity["gaps"]]
        worst = [max(gap["error"] for gap in found if gap["mixture"] == mixture) for mixture in MIXTURES]
        gaps.append(
            [f"`{suffix}`, {unit}", *(f"{length * per_metre:.3g}" for length in [entities[0]["tolerance"], *worst])]
        )

    return f"""## Layers

One tick of one sample opponent in the Rust player: its states, its events and the world matrix of every node.

{table(["character", "microseconds", "times one tree"], costs)}

The worst gap between each output and the mixer, over both fighters of the sample.

{table(["output", "tolerance", "steady mixes", "partial weights", "additive layers", "fades"], gaps)}
"""
