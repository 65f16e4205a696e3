"""Sizes, errors and times of `.animc` beside gltfpack, run live, and ACL, whose sizes the corpus records."""

from __future__ import annotations

import csv
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import zstandard

from common import Command, Context, cargo_example, geometric_mean, output, race, table
from glb_container import save_glb
from pose_error import Array, Glb, match_nodes, point_error, sample_times

EFFORTS = ("fast", "normal", "max")
# Each tolerance and shell, in metres.
POINTS = {"game": (0.001, 0.1), "fine": (0.0001, 0.03)}
# For a file whose best flags are not on record: the first of these that is inside the tolerance, else the last.
GLTFPACK_LADDER = [f"-cz -kn -af 0 -at {bits + 2} -ar {bits} -as {bits}" for bits in range(10, 17)]

Recorded = dict[tuple[str, str], dict[str, str]]


@dataclass(frozen=True)
class Packed:
    size: int
    errors: Array
    """The referee's, for every node at every judged time, in metres."""


def referee(source: Path, other: Path, shell: float) -> Array:
    ours, theirs = Glb(source), Glb(other)
    match, errors = match_nodes(ours, theirs), [np.zeros(1)]
    for name, clip in ours.clips.items():
        times = sample_times(clip)
        played = theirs.world(theirs.clips.get(name, {}), times)[match]
        errors.append(point_error(ours.world(clip, times), played, shell).ravel())
    return np.concatenate(errors)


def convert(context: Context, glb: Path, effort: str, point: str) -> Command:
    tolerance, shell = POINTS[point]
    packed = context.scratch / f"{glb.stem}.{effort}.{point}.animc"
    bound = ["--tolerance", f"{tolerance}m", "--shell", f"{shell}m"]
    return [context.animc, "convert", glb, "--effort", effort, *bound, "-o", packed]


def with_animc(context: Context, glb: Path, effort: str, point: str) -> Packed:
    command, back = convert(context, glb, effort, point), context.scratch / "back.glb"
    output(command)
    output([context.animc, "convert", command[-1], "-o", back])
    return Packed(Path(command[-1]).stat().st_size, referee(glb, back, POINTS[point][1]))


def without_meshes(glb: Path, bare: Path) -> Path:
    source = Glb(glb)
    looks = ("meshes", "skins", "materials", "textures", "images")
    document = {key: value for key, value in source.doc.items() if key not in looks}
    document["nodes"] = [
        {k: v for k, v in node.items() if k not in ("mesh", "skin", "weights")} for node in source.nodes
    ]
    for animation in document.get("animations", []):
        animation["channels"] = [channel for channel in animation["channels"] if channel["target"]["path"] != "weights"]
    return save_glb(bare, document, source.bin)


def with_gltfpack(context: Context, glb: Path, point: str, recorded: Recorded) -> Packed:
    tolerance, shell = POINTS[point]
    bare, packed, back = (context.scratch / f"{name}.glb" for name in ("bare", "packed", "unpacked"))
    row = recorded.get((glb.stem, point))
    without_meshes(glb, bare)
    for flags in [row["gltfpack_flags"]] if row else GLTFPACK_LADDER:
        output(["node", context.node_modules / "gltfpack/cli.js", "-i", bare, "-o", packed, *flags.split()])
        # The referee cannot unpack meshopt.
        output([context.animc, "convert", packed, "-o", back])
        errors = referee(glb, back, shell)
        if errors.max() <= tolerance:
            break
    return Packed(len(zstandard.compress(packed.read_bytes(), 19)), errors)


def times(ratios: list[float]) -> str:
    return f"{geometric_mean(ratios):.2f}x" if ratios else "-"


def sizes(context: Context, point: str, recorded: Recorded, walls: dict[str, list[float]]) -> str:
    """A row for each effort; at the default tolerance, a row for each file too."""
    rows = [recorded.get((glb.stem, point)) for glb in context.glbs]
    live = [with_gltfpack(context, glb, point, recorded) for glb in context.glbs]
    packed = {effort: [with_animc(context, glb, effort, point) for glb in context.glbs] for effort in EFFORTS}

    def errors(files: list[Packed]) -> list[str]:
        pooled = np.concatenate([file.errors for file in files]) * 1000
        return [f"{pooled.max():.4f}", f"{np.percentile(pooled, 99):.4f}"]

    summary = []
    for effort, files in packed.items():
        acl, gltfpack = (
            [int(row[peer]) / file.size for row, file in zip(rows, files, strict=True) if row]
            for peer in ("acl", "gltfpack_glb_zstd")
        )
        today = [peer.size / file.size for peer, file in zip(live, files, strict=True)]
        least = f"{min(gltfpack or today):.2f}x"
        wall = [times(walls[effort])] if walls else []
        summary.append([effort, times(acl), times(gltfpack), least, times(today), *errors(files), *wall])
    header = [
        "effort",
        "smaller than ACL",
        "than gltfpack, recorded",
        "least",
        "than gltfpack, live",
        "worst, mm",
        "p99, mm",
    ]
    tolerance, shell = POINTS[point]
    text = f"### Tolerance {tolerance * 1000:g} mm, shell {shell * 100:g} cm\n\n"
    text += table([*header, *(["time, in gltfpack's"] if walls else [])], summary)
    inside = sum(peer.errors.max() <= tolerance for peer in live)
    text += (
        f"\n\ngltfpack is inside this tolerance on {inside} of {len(live)} files; its worst is {errors(live)[0]} mm."
    )
    if point != "game":
        return text
    each = [
        [glb.stem, row["acl"] if row else "-", peer.size, *(file.size for file in ours), *errors([ours[1]])]
        for glb, row, peer, *ours in zip(context.glbs, rows, live, *packed.values(), strict=True)
    ]
    return f"{text}\n\n{table(['bytes', 'ACL', 'gltfpack', *EFFORTS, 'worst at normal, mm', 'p99, mm'], each)}"


def playback(context: Context, gltfpack_seconds: list[float]) -> str:
    rows, gains = [], []
    for glb, peer in zip(context.glbs, gltfpack_seconds, strict=True):
        printed = cargo_example("animc-converter", "playback_cost", glb, convert(context, glb, "normal", "game")[-1])
        decoding, local, world, plain = map(float, printed.split())
        gains.append(plain / local)
        nanoseconds = (f"{value:.1f}" for value in (local, world, plain))
        rows.append([glb.stem, f"{decoding * 1000:.2f}", f"{decoding / peer:.2f}x", *nanoseconds, f"{gains[-1]:.1f}x"])
    header = ["file", "decoding all clips, ms", "in gltfpack's time", "local pose, ns a bone", "world pose"]
    body = table([*header, "search and slerp", "faster by"], rows)
    return f"### Playing\n\n{body}\n\nSampling is {times(gains)} as fast as search and slerp."


def run(context: Context) -> str:
    gltfpack = shutil.which("gltfpack")
    if not gltfpack:
        raise SystemExit("error: times are compared with a native gltfpack: install it (apt install gltfpack)")
    recorded: Recorded = {}
    if context.corpus:
        with (context.corpus / "peers.csv").open(encoding="utf-8") as file:
            rows = [
                row
                for row in csv.DictReader(file)
                if context.corpus / row["class"] / f"{row['file']}.glb" in context.glbs
            ]
        recorded = {(row["file"], row["point"]): row for row in rows}

    races = []
    for glb in context.glbs:
        commands = {effort: convert(context, glb, effort, "game") for effort in EFFORTS}
        peer: Command = [gltfpack, "-cc", "-kn", "-i", glb, "-o", context.scratch / "peer.glb"]
        races.append(race({**commands, "peer": peer}, repeats=7))
    walls = {effort: [times[effort].wall / times["peer"].wall for times in races] for effort in EFFORTS}
    parts = [sizes(context, "game", recorded, walls), sizes(context, "fine", recorded, {})]
    return "\n\n".join(["## Compression", *parts, playback(context, [times["peer"].wall for times in races])])
