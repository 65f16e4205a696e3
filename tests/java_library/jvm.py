"""Builds the Java library and the programs in drivers/, and compares its player with the Rust one."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
AGREEMENT = 1e-5
# Short runs gain nothing from the optimising compiler, and without it no allocation can be optimised away.
QUICK = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx512m"}


def output(*command, **popen):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, encoding="utf-8", env=os.environ | QUICK, timeout=600, **popen
    )
    assert done.returncode == 0, f"{command}\n{done.stdout[-2000:]}{done.stderr}"
    return done.stdout


class Java:
    """`java(program, *args)` gives the JSON that a driver prints, a line each. Drivers see only the public API."""

    def __init__(self, folder):
        self.folder, self.jar = folder, folder / "animc.jar"
        output(ROOT / "runtimes/java/build.sh", folder)
        self.compile(*Path(__file__).with_name("drivers").glob("*.java"))

    def compile(self, *sources):
        output("javac", "--release", "17", "-Xlint:all", "-Werror", "-cp", self.jar, "-d", self.folder, *sources)

    def text(self, program, *args, **popen):
        return output("java", "-cp", f"{self.jar}{os.pathsep}{self.folder}", program, *args, **popen)

    def __call__(self, program, *args):
        return [json.loads(line) for line in self.text(program, *args).splitlines()]


def rust_poses(path, samples):
    """The rows of the nodes, the events and the scalars that the example `poses` prints."""
    example = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug/examples/poses"
    nodes, events, scalars, row = [], [], {}, -1
    for line in output(example, path, samples).splitlines():
        kind, _, rest = line.partition(" ")
        if kind == "time":
            row, first = row + 1, len(nodes)
        elif kind == "node":
            nodes.append(rest)
        elif kind == "scalar":
            name, value = rest.rsplit(" ", 1)
            scalars[row, len(nodes) - 1 - first, name] = float(value)
        elif kind == "event":
            events.append([row, float(rest.split()[0]), rest.split()[1]])
    return np.array(" ".join(nodes).split(), float).reshape(-1, 23), events, scalars


def pose_gap(ours, theirs, rotation):
    """The largest difference of two arrays of rows, in which q and -q at the columns `rotation` are the same."""
    ours, theirs = np.array(ours, float), np.array(theirs, float)
    assert ours.shape == theirs.shape
    ours[..., rotation] *= np.sign((ours[..., rotation] * theirs[..., rotation]).sum(axis=-1, keepdims=True))
    return np.abs(ours - theirs).max(initial=0)


def compare_players(java, paths, samples):
    """For each file, what Java read, with `gap`: the most by which a number of the two players differs."""
    reports = java("Poses", samples, *paths)
    for path, report in zip(paths, reports, strict=True):
        nodes, events, scalars = rust_poses(path, samples)
        assert len(nodes) == len(report["nodes"]) * len(report["clips"]) * (samples + 3), path
        assert report["events"] == events, path
        ours = {tuple(key): value for *key, value in report["scalars"]}
        gaps = [abs(ours[key] - value) for key, value in scalars.items()]
        gaps.append(pose_gap(np.fromfile(f"{path}.poses", ">f8").reshape(-1, 23), nodes, slice(4, 8)))
        report["gap"] = np.max(gaps)
    return reports
