"""`animc validate` against Mojang's checker, on ten copies of a pack, and on all that animc writes."""

from __future__ import annotations

import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from common import Command, Context, Timing, measure, race, table

# Mojang's checker exits with 4 when it finds errors.
STATUSES = (0, 4)
COPIES = 10


def run(context: Context) -> str:
    pack = context.corpus.parent / "bedrock/vanilla" if context.corpus else None
    return "\n\n".join(["## The validator", *([speed(context, pack)] if pack else []), own_outputs(context)])


def copy(pack: Path, to: Path) -> Path:
    shutil.copytree(pack, to, copy_function=shutil.copyfile)
    for folder in (to, *filter(Path.is_dir, to.rglob("*"))):
        folder.chmod(0o755)
    return to


def without_network(command: Command) -> Command:
    """Mojang's checker asks for the game's latest version, and the wait would count as its time."""
    unshare = ["unshare", "--map-root-user", "--net"]
    works = shutil.which("unshare") and subprocess.run([*unshare, "true"], capture_output=True).returncode == 0
    return [*unshare, *command] if works else command


def speed(context: Context, pack: Path) -> str:
    one, many = context.scratch / "one", context.scratch / "many"
    copy(pack, one / "resource_packs/vanilla")
    for index in range(COPIES):
        copy(pack, many / f"resource_packs/copy_{index}")
    times = race({folder.name: [context.animc, "validate", folder] for folder in (one, many)})
    checker = context.node_modules / "@minecraft/creator-tools/cli/index.mjs"
    arguments: Command = ["validate", "all", "--offline", "-i", one, "-o", context.scratch / "report"]
    theirs = measure(without_network(["node", checker, *arguments]), STATUSES)

    def row(name: str, timing: Timing) -> list[str]:
        ratios = [f"{timing.wall / times['one'].wall:.1f}", f"{timing.cpu / times['one'].cpu:.1f}"]
        return [name, f"{timing.wall:.3f}", f"{timing.cpu:.3f}", *ratios, f"{timing.peak_bytes / 1e6:.0f}"]

    rows = [
        row("`animc validate`, the vanilla pack", times["one"]),
        row(f"`animc validate`, {COPIES} copies of it", times["many"]),
        row("`@minecraft/creator-tools`, the vanilla pack", theirs),
    ]
    return table(["", "wall s", "CPU s", "wall ratio", "CPU ratio", "peak MB"], rows)


def own_outputs(context: Context) -> str:
    rows = []
    for target in ("animc", "glb", "mcaddon"):
        folder = context.scratch / target
        convert: Command = [context.animc, "convert", *context.glbs, "--to", target, "-o", f"{folder}/", "--json"]
        subprocess.run(convert, capture_output=True, check=False)
        report = subprocess.run([context.animc, "validate", folder, "--json"], capture_output=True, check=False)
        findings = json.loads(report.stdout)["findings"]
        counts = Counter(finding["code"] for finding in findings)
        errors = sum(finding["severity"] == "error" for finding in findings)
        written = f"{len(list(folder.glob(f'*.{target}')))} of {len(context.glbs)}"
        rows.append([target, written, errors, ", ".join(f"{count} `{code}`" for code, count in counts.items()) or 0])
    return table(["animc's own output", "files", "errors", "warnings"], rows)
