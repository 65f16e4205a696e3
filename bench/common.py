"""Runs the benchmark sections, and holds what they share.

A section is a file beside this one with `run(context: Context) -> str`, which gives Markdown. Times are compared only
with a peer's from the same run.
"""

from __future__ import annotations

import argparse
import os
import platform
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

__all__ = ["ROOT", "Context", "Timing", "cargo_example", "geometric_mean", "measure", "output", "race", "table"]

ROOT = Path(__file__).resolve().parent.parent
Command = Sequence[str | Path]
# A child inherits its parent's peak memory, so a small process starts it.
LAUNCHER = """import os, subprocess, sys, time
start = time.perf_counter()
process = subprocess.Popen(sys.argv[1:], stdout=sys.stderr)
_, status, usage = os.wait4(process.pid, 0)
wall = time.perf_counter() - start
print(os.waitstatus_to_exitcode(status), wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)"""


@dataclass(frozen=True)
class Context:
    animc: Path
    """The release binary."""
    glbs: list[Path]
    """Every GLB under --folder; else the corpus's authored and mocap files; else the samples."""
    corpus: Path | None
    """ANIMC_CORPUS. Its parent holds bedrock/ and blender/."""
    node_modules: Path
    scratch: Path
    """An empty folder, removed after the section."""


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    peak_bytes: int


def output(command: Command) -> str:
    """What a command prints. It must succeed."""
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def cargo_example(package: str, example: str, *args: str | Path) -> str:
    """What a Rust example prints, built for release."""
    cargo: Command = ["cargo", "run", "--quiet", "--release", "--manifest-path", ROOT / "Cargo.toml"]
    return output([*cargo, "-p", package, "--example", example, "--", *args])


def measure(command: Command, statuses: Sequence[int] = (0,)) -> Timing:
    """One run of a process, in seconds, with the children that it waited for."""
    done = subprocess.run([sys.executable, "-S", "-c", LAUNCHER, *command], capture_output=True)
    figures = done.stdout.split()
    if done.returncode != 0 or int(figures[0]) not in statuses:
        raise RuntimeError(f"{command} failed:\n{done.stderr.decode(errors='replace')}")
    return Timing(float(figures[1]), float(figures[2]), int(figures[3]) * (1 if sys.platform == "darwin" else 1024))


def race(commands: Mapping[str, Command], repeats: int = 5, statuses: Sequence[int] = (0,)) -> dict[str, Timing]:
    """The quickest run of each command. They take turns, so that a busy moment slows all alike."""
    rounds = [{name: measure(command, statuses) for name, command in commands.items()} for _ in range(repeats)]
    return {name: min((times[name] for times in rounds), key=lambda timing: timing.wall) for name in commands}


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table whose columns after the first are aligned right."""
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def main() -> None:
    sections = sorted(path.stem for path in (ROOT / "bench").glob("*.py") if "\ndef run(" in path.read_text("utf-8"))
    parser = argparse.ArgumentParser(prog="scripts/bench", description="Prints benchmarks as Markdown.")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(sections)} (default: all)")
    parser.add_argument("--folder", type=Path, help="a folder of GLB files to measure on")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(sections):
        parser.error(f"no section {', '.join(sorted(unknown))}; there are {', '.join(sections)}")

    corpus = Path(os.environ["ANIMC_CORPUS"]).resolve() if os.environ.get("ANIMC_CORPUS") else None
    folders = (
        [args.folder] if args.folder else [corpus / "authored", corpus / "mocap"] if corpus else [ROOT / "samples"]
    )
    glbs = sorted(path.resolve() for folder in folders for path in folder.rglob("*") if path.suffix.lower() == ".glb")
    if not glbs:
        parser.error(f"there is no GLB in {folders[0]}")
    animc, node_modules = Path(os.environ["ANIMC_BIN"]).resolve(), Path(os.environ["ANIMC_NODE_MODULES"])
    os.environ.setdefault("ANIMC_BLENDER", sys.executable)

    print(f"{output([animc, '--version']).strip()} on {platform.system()} {platform.machine()}, {os.cpu_count()} cores")
    for section in args.sections or sections:
        run = runpy.run_path(str(ROOT / "bench" / f"{section}.py"))["run"]
        with tempfile.TemporaryDirectory() as scratch:
            print(f"\n{run(Context(animc, glbs, corpus, node_modules, Path(scratch))).strip()}", flush=True)


if __name__ == "__main__":
    main()
