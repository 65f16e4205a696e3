"""How the time and memory of a conversion to `.animc` grow with the frames and with the nodes."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common import Context, output, table
from glb_container import save_glb

# A child inherits its parent's peak memory, so a small process that has not loaded numpy starts it.
LAUNCHER = """import os, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
import resource
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def swaying(path: Path, parents: list[int | None], frames: int, own_times: bool) -> Path:
    """A GLB in which every node turns on a sum of waves."""
    dice, data = np.random.default_rng(1), bytearray()
    document: dict[str, Any] = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": []}

    def accessor(rows: NDArray[np.float64], kind: str) -> int:
        document["bufferViews"].append({"buffer": 0, "byteOffset": len(data), "byteLength": rows.size * 4})
        data.extend(rows.astype("<f4").tobytes())
        index = len(document["accessors"])
        document["accessors"].append({"bufferView": index, "componentType": 5126, "count": len(rows), "type": kind})
        return index

    nodes: list[dict[str, Any]] = [{"name": f"n{node}", "translation": [0, 0.1, 0]} for node in range(len(parents))]
    samplers, channels = [], []
    for node, parent in enumerate(parents):
        if parent is not None:
            nodes[parent].setdefault("children", []).append(node)
        times = np.cumsum(dice.uniform(0.01, 0.06, frames)) if own_times else np.arange(frames) / 30
        waves = np.sin(times[:, None, None] * dice.uniform(1, 12, (3, 3)) + dice.uniform(0, 6, (3, 3)))
        turns = np.column_stack([waves.sum(axis=2) * 0.04, np.ones(frames)])
        turns /= np.linalg.norm(turns, axis=1, keepdims=True)
        samplers.append({"input": accessor(times, "SCALAR"), "output": accessor(turns, "VEC4")})
        channels.append({"sampler": node, "target": {"node": node, "path": "rotation"}})
    document |= {"nodes": nodes, "animations": [{"samplers": samplers, "channels": channels}]}
    return save_glb(path, document, bytes(data))


def limbs(nodes: int) -> list[int | None]:
    """Chains of five on one root."""
    return [None, *(0 if node % 5 == 1 else node - 1 for node in range(1, nodes))]


def chain(nodes: int) -> list[int | None]:
    return [None, *range(nodes - 1)]


def run(context: Context) -> str:
    def cost(parents: list[int | None], frames: int, own_times: bool = False) -> tuple[float, float]:
        glb = swaying(context.scratch / "in.glb", parents, frames, own_times)
        command = [sys.executable, "-S", "-c", LAUNCHER, str(context.animc), "convert", str(glb)]
        runs = [output(command).split() for _ in range(3)]
        return min(float(run[0]) for run in runs), min(float(run[1]) for run in runs)

    base = cost(limbs(50), 2000)
    pairs = {
        "50 nodes: 2,000 to 20,000 frames": (base, cost(limbs(50), 20_000)),
        "2,000 frames: 50 to 500 nodes": (base, cost(limbs(500), 2000)),
        "one chain: 20 to 200 bones": (cost(chain(20), 1000), cost(chain(200), 1000)),
        "unrelated key times: 200 to 2,000 objects": (cost([None] * 200, 100, True), cost([None] * 2000, 100, True)),
    }
    rows = [
        [name, f"{small[0]:.3f} to {large[0]:.3f}", f"{large[0] / small[0]:.1f}x", f"{large[1] / small[1]:.1f}x"]
        for name, (small, large) in pairs.items()
    ]
    return "## Scaling\n\n" + table(["ten times the input", "seconds", "time", "peak memory"], rows)
