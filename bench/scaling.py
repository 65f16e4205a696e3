"""How the time and memory of `convert`, of `diff` and of `compact` grow with their input."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common import Context, measure, output, table
from glb_container import save_glb


def swaying(path: Path, parents: list[int | None], frames: int, own_times: bool, clips: int = 1) -> Path:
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
    animations = [{"name": f"c{clip}", "samplers": samplers, "channels": channels} for clip in range(clips)]
    document |= {"nodes": nodes, "animations": animations}
    return save_glb(path, document, bytes(data))


def baked_pack(folder: Path, seconds: int, bones: int) -> Path:
    """A pack with one clip, in which a chain of cubes has 30 keys a second on every bone."""
    times = np.arange(seconds * 30 + 1) / 30
    geometry, channels = [], {}
    for bone in range(bones):
        pivot, parent = [0, 2 * bone, 0], {"parent": f"b{bone - 1}"} if bone else {}
        geometry.append({"name": f"b{bone}", "pivot": pivot, "cubes": [{"origin": pivot, "size": [2, 2, 2]}], **parent})
        angles = (np.sin(np.outer(times, [2.1, 1.2, 0.6]) + bone) * 20).round(3).tolist()
        channels[f"b{bone}"] = {"rotation": {f"{time:.4f}": key for time, key in zip(times, angles, strict=True)}}
    model = {"description": {"identifier": "geometry.a"}, "bones": geometry}
    files = {
        "manifest.json": {"modules": [{"type": "resources"}]},
        "models/entity/a.geo.json": {"format_version": "1.16.0", "minecraft:geometry": [model]},
        "animations/a.animation.json": {
            "format_version": "1.8.0",
            "animations": {"animation.a.x": {"bones": channels}},
        },
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content), encoding="utf-8")
    return folder


def limbs(nodes: int) -> list[int | None]:
    """Chains of five on one root."""
    return [None, *(0 if node % 5 == 1 else node - 1 for node in range(1, nodes))]


def chain(nodes: int) -> list[int | None]:
    return [None, *range(nodes - 1)]


def run(context: Context) -> str:
    def cheapest(*arguments: str | Path) -> tuple[float, float]:
        runs = [measure([context.animc, *arguments]) for _ in range(3)]
        return min(run.cpu for run in runs), min(run.peak_bytes for run in runs) / 1e6

    def cost(parents: list[int | None], frames: int, own_times: bool = False) -> tuple[float, float]:
        return cheapest("convert", swaying(context.scratch / "in.glb", parents, frames, own_times))

    def diff_cost(clips: int) -> tuple[float, float]:
        glb, pack = (
            swaying(context.scratch / "in.glb", limbs(6), 10, False, clips),
            context.scratch / f"{clips}.mcaddon",
        )
        output([context.animc, "convert", glb, "-o", pack])
        return cheapest("diff", glb, pack)

    def compact_cost(seconds: int) -> tuple[float, float]:
        pack = baked_pack(context.scratch / "baked", seconds, 20)
        return cheapest("compact", pack, "-o", context.scratch / f"{seconds}s", "--force")

    base = cost(limbs(50), 2000)
    pairs = {
        "50 nodes: 2,000 to 20,000 frames": (base, cost(limbs(50), 20_000)),
        "2,000 frames: 50 to 500 nodes": (base, cost(limbs(500), 2000)),
        "one chain: 20 to 200 bones": (cost(chain(20), 1000), cost(chain(200), 1000)),
        "unrelated key times: 200 to 2,000 objects": (cost([None] * 200, 100, True), cost([None] * 2000, 100, True)),
        "`diff`: 100 to 1,000 clips": (diff_cost(100), diff_cost(1000)),
        "`compact`, 20 bones: 60 to 600 s": (compact_cost(60), compact_cost(600)),
    }
    rows = [
        [
            name,
            f"{small[0]:.3f} to {large[0]:.3f}",
            f"{large[0] / small[0]:.1f}x",
            f"{small[1]:.0f} to {large[1]:.0f}",
        ]
        for name, (small, large) in pairs.items()
    ]
    return "## Scaling\n\n" + table(["ten times the input", "CPU seconds", "time", "peak MB"], rows)
