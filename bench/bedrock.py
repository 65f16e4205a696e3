"""Bedrock packs: the referee's error, keys against Douglas-Peucker, and time against gltfpack."""

from __future__ import annotations

import csv
import json
import shutil
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

from common import ROOT, Context, Timing, geometric_mean, measure, output, table

REFEREE = ROOT / "tests" / "referee" / "bedrock_error.py"
ROUNDS = {"fast": 3, "normal": 3, "max": 1}


@dataclass(frozen=True)
class Result:
    keys: int
    error_px: float
    ours: Timing
    peer: Timing


def convert(context: Context, glb: Path, effort: str) -> Result:
    """The quickest of some runs into an empty folder, taking turns with the peer."""
    pack, ours, peers = context.scratch / "pack", [], []
    for _ in range(ROUNDS[effort]):
        shutil.rmtree(pack, ignore_errors=True)
        ours.append(measure([context.animc, "convert", glb, "--to", "bedrock", "--effort", effort, "-o", pack]))
        peers.append(measure(["gltfpack", "-cc", "-kn", "-i", glb, "-o", context.scratch / "packed.glb"]))
    report = json.loads(output([sys.executable, REFEREE, glb, pack]))
    return Result(report["keys"], report["max_px"], *(min(runs, key=lambda run: run.wall) for runs in (ours, peers)))


def archived_bytes(context: Context, glb: Path) -> int:
    """The size of the animation files inside an `.mcaddon`, unpacked."""
    addon = context.scratch / f"{glb.stem}.mcaddon"
    output([context.animc, "convert", glb, "-o", addon])
    with zipfile.ZipFile(addon) as archive:
        return sum(entry.file_size for entry in archive.infolist() if entry.filename.endswith(".animation.json"))


def baselines(context: Context) -> dict[str, int]:
    """By file: the keys that Douglas-Peucker on each channel needs for the same error."""
    if not context.corpus:
        return {}
    with (context.corpus / "peers.csv").open(encoding="utf-8") as file:
        return {row["file"]: int(row["bedrock_baseline_keys"]) for row in csv.DictReader(file)}


def run(context: Context) -> str:
    baseline = baselines(context)
    results = {effort: {glb.stem: convert(context, glb, effort) for glb in context.glbs} for effort in ROUNDS}

    def summary(files: dict[str, Result]) -> list[str]:
        ratios = [result.keys / baseline[name] for name, result in files.items() if name in baseline]
        ours, peers = [result.ours for result in files.values()], [result.peer for result in files.values()]
        return [
            f"{sum(result.keys for result in files.values()):,}",
            f"{geometric_mean(ratios):.2f}" if ratios else "",
            f"{max(result.error_px for result in files.values()):.4f}",
            f"{sum(run.wall for run in ours):.2f}",
            f"{sum(run.wall for run in ours) / sum(run.wall for run in peers):.1f}",
            f"{sum(run.cpu for run in ours) / sum(run.cpu for run in peers):.1f}",
        ]

    normal = results["normal"]
    bytes_a_key = sum(archived_bytes(context, glb) for glb in context.glbs) / sum(it.keys for it in normal.values())
    by_file = [[name, *summary({name: it})] for name, it in normal.items()]
    if captures := {glb.stem: normal[glb.stem] for glb in context.glbs if glb.parent.name == "mocap"}:
        by_file.append(["all captures", *summary(captures)])
    columns = ["keys", "of the baseline", "worst px", "seconds", "times gltfpack's", "in CPU time"]
    return "\n\n".join(
        [
            "## Bedrock",
            "`convert --to bedrock` at 0.1 px, a process for each file, against Debian's `gltfpack -cc -kn`. "
            "The error is the referee's. The baseline is Douglas-Peucker on each channel at the same error. "
            "Over several files, the ratio to it is a geometric mean, and times are sums.",
            table(["effort", *columns], [[effort, *summary(files)] for effort, files in results.items()]),
            f"At `--effort normal`, where a key takes {bytes_a_key:.1f} bytes of JSON inside an archive:",
            table(["file", *columns], by_file),
        ]
    )
