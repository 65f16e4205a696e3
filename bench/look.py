"""How much the two looks match their sources, by the referee, and what making them costs."""

from __future__ import annotations

import json
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

import look_error
from common import Context, output, race, table
from glb_container import save_glb
from pose_error import Glb

LOOKS = ("surface", "blocky")


def bumpy_limb(path: Path, triangles: int) -> Path:
    """A GLB of a closed, smooth shape that two joints bend."""
    side = round((triangles / 2) ** 0.5)
    around, along = np.meshgrid(np.linspace(0, 2 * np.pi, side + 1), np.linspace(0, np.pi, side + 1))
    radius = 0.3 * np.sin(along) * (1 + 0.15 * np.sin(5 * around) * np.sin(9 * along))
    points = np.dstack([radius * np.cos(around), np.cos(along), radius * np.sin(around)]).reshape(-1, 3)
    first = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).reshape(-1, 1)
    lower = (0.5 - 3 * points[:, 1]).clip(0, 1)
    data = bytearray()
    document: dict[str, Any] = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": []}

    def accessor(rows: Any, kind: str, dtype: str = "<f4") -> int:
        packed, index = np.asarray(rows, dtype), len(document["accessors"])
        document["bufferViews"].append({"buffer": 0, "byteOffset": len(data), "byteLength": packed.nbytes})
        data.extend(packed.tobytes())
        component = {"<f4": 5126, "<u4": 5125, "u1": 5121}[dtype]
        document["accessors"].append(
            {"bufferView": index, "componentType": component, "count": len(rows), "type": kind}
        )
        return index

    attributes = {
        "POSITION": accessor(points, "VEC3"),
        "JOINTS_0": accessor(np.tile([0, 1, 0, 0], (len(points), 1)), "VEC4", "u1"),
        "WEIGHTS_0": accessor(np.c_[1 - lower, lower, 0 * lower, 0 * lower], "VEC4"),
    }
    indices = accessor((first + np.array([0, 1, side + 1, 1, side + 2, side + 1])).ravel(), "SCALAR", "<u4")
    bend = {"input": accessor([0, 1], "SCALAR"), "output": accessor([[0, 0, 0, 1], [0.6, 0, 0, 0.8]], "VEC4")}
    document |= {
        "nodes": [{"name": "upper", "children": [1]}, {"name": "lower"}, {"mesh": 0, "skin": 0}],
        "skins": [{"joints": [0, 1]}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": indices}]}],
        "animations": [{"samplers": [bend], "channels": [{"sampler": 0, "target": {"node": 1, "path": "rotation"}}]}],
    }
    save_glb(path, document, bytes(data))
    return path


def likeness(context: Context) -> str:
    rows, figures = [], []
    for source in (path for path in context.glbs if Glb(path).doc.get("meshes")):
        convert: list[str | Path] = [context.animc, "convert", source, "--to", "bedrock", "--json"]
        packs = {look: context.scratch / f"{source.stem}_{look}" for look in LOOKS}
        commands = {look: [*convert, "--look", look, "-o", pack] for look, pack in packs.items()}
        times = race(commands, repeats=1)
        if not json.loads(output(commands["blocky"]))["conversions"][0]["look"]:
            continue
        surface, blocky = (look_error.compare(Glb(source), pack) for pack in packs.values())
        figures.append([it[key] for it in (surface, blocky) for key in ("outline", "colour", "holes")])
        cells = [f"{figure:.{places}f}" for figure, places in zip(figures[-1], [3, 3, 4] * 2, strict=True)]
        seconds = [f"{times[look].cpu:.2f}" for look in LOOKS]
        rows.append([source.stem, *cells[:3], surface["faces"], seconds[0], *cells[3:], blocky["cubes"], seconds[1]])
    means = [f"{mean(column):.3f}" for column in zip(*figures, strict=True)]
    rows.append(["mean", *means[:2], "", "", "", *means[3:5], "", "", ""])
    columns = ["colour", "holes"]
    header = ["file", "surface: outline", *columns, "faces", "CPU s", "blocky: outline", *columns, "cubes", "CPU s"]
    return table(header, rows)


def growth(context: Context) -> str:
    sources = [bumpy_limb(context.scratch / f"{count}.glb", count) for count in (50_000, 500_000)]
    rows = []
    for look in LOOKS:
        convert: list[str | Path] = [context.animc, "convert", "--look", look, "--to", "bedrock"]
        small, large = race({source.stem: [*convert, source] for source in sources}, repeats=3).values()
        rows.append([look, f"{large.cpu / small.cpu:.1f}", f"{large.peak_bytes / small.peak_bytes:.1f}"])
    return table(["from 50,000 to 500,000 triangles", "times the CPU time", "times the memory"], rows)


def run(context: Context) -> str:
    return f"## Looks\n\n{likeness(context)}\n\n{growth(context)}"
