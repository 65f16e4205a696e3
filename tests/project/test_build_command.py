"""`animc build`: finding the project, building only what changed, and writing beside the user's files."""

import json
import os
import queue
import shutil
import subprocess
import threading

import numpy as np
import pytest

from pose_error import Glb

PAIR = """
[output]
animc = "build"
effort = "fast"

[entity.one]
source = "wave.gltf"

[entity.two]
source = "other.gltf"
"""


@pytest.fixture
def pair(project, root):
    folder = project(PAIR)
    for name in ("wave.gltf", "other.gltf"):
        shutil.copy(root / "tests" / "frozen" / "wave.gltf", folder / name)
        os.utime(folder / name, (0, 0))
    return folder


def outcome(animc, folder, *flags, status=0):
    outputs = animc.json("build", *flags, cwd=folder, status=status)["outputs"]
    return [(output["status"], output["built"]) for output in outputs]


def test_only_what_changed_is_built_again(animc, pair, project):
    assert outcome(animc, pair) == [("written", True)] * 2
    project(f"# A comment moves every line.\n{PAIR}")
    assert outcome(animc, pair) == [("unchanged", False)] * 2
    project(f"{PAIR}scale = 2\n")
    assert outcome(animc, pair) == [("unchanged", False), ("written", True)]
    source = pair / "wave.gltf"
    source.write_text(source.read_text() + "\n")
    assert outcome(animc, pair) == [("unchanged", True), ("unchanged", False)]
    (pair / "build" / "two.animc").write_bytes(b"damaged")
    assert outcome(animc, pair)[1] == ("written", True)
    (pair / ".animc-cache" / "build.json").write_text("{")
    assert outcome(animc, pair) == [("unchanged", True)] * 2


def test_check_writes_nothing_and_needs_no_cache(animc, pair, project):
    assert outcome(animc, pair, "--check", status=1) == [("stale", True)] * 2
    assert not (pair / "build").exists() and not (pair / ".animc-cache").exists()
    animc("build", cwd=pair)
    shutil.rmtree(pair / ".animc-cache")
    animc("build", "--check", cwd=pair)
    project(f"{PAIR}scale = 2\n")
    assert [status for status, _ in outcome(animc, pair, "--check", status=1)] == ["unchanged", "stale"]


def test_the_project_is_found_from_a_folder_below(animc, pair):
    (below := pair / "art" / "rigs").mkdir(parents=True)
    animc("build", cwd=below)
    assert (pair / "build" / "one.animc").exists()
    assert outcome(animc, pair) == [("unchanged", False)] * 2


def test_all_outputs_may_share_one_new_folder(animc, pair, project):
    project(PAIR.replace('animc = "build"', 'animc = "out"\nbedrock = "out"\nmcaddon = "out/all.mcaddon"'))
    assert outcome(animc, pair) == [("written", True)] * 4
    assert {path.name for path in (pair / "out").iterdir()} == {"RP", "BP", "all.mcaddon", "one.animc", "two.animc"}
    (pair / "out" / "one.animc").unlink()
    assert [status for status, _ in outcome(animc, pair)] == ["written", "unchanged", "unchanged", "unchanged"]


def test_a_failed_build_leaves_the_old_outputs(animc, pair, project):
    animc("build", cwd=pair)
    before = (pair / "build" / "one.animc").read_bytes()
    project(PAIR.replace('"wave.gltf"', '"wave.gltf"\nscale = 3') + 'clips.lost.from = "nothing"\n')
    animc("build", cwd=pair, status=2)
    assert (pair / "build" / "one.animc").read_bytes() == before


def test_an_output_never_replaces_an_input(animc, pair, project):
    project(PAIR.replace('animc = "build"', 'mcaddon = "other.gltf"'))
    animc("build", cwd=pair, status=2)
    assert (pair / "other.gltf").read_bytes() == (pair / "wave.gltf").read_bytes()


def test_watch_outlives_a_slip_and_builds_on_the_next_save(animc, pair, project):
    command = [animc.path, "build", "--watch"]
    with subprocess.Popen(command, cwd=pair, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        lines = queue.Queue()
        threading.Thread(target=lambda: [lines.put(line) for line in process.stdout], daemon=True).start()

        def next_round():
            said = ""
            while "watching" not in said:
                said += lines.get(timeout=60)
            return said

        try:
            assert next_round().count("written") == 2
            project(f"{PAIR}scael = 2\n")
            assert 'did you mean "scale"' in next_round()
            project(f"{PAIR}scale = 2.0\n")
            assert next_round().count("written") == 1
        finally:
            process.terminate()


def test_packs_that_exist_keep_their_files_and_lose_only_stale_ones(animc, pair, project):
    packs = pair / "packs"
    manifest = {"format_version": 2, "header": {"name": "mine"}, "modules": [{"type": "data"}]}
    mine = {
        "BP/manifest.json": json.dumps(manifest),
        "BP/scripts/main.js": "mine();\n",
        "RP/entity/one.entity.json": "{}",
    }
    for name, text in mine.items():
        (packs / name).parent.mkdir(parents=True, exist_ok=True)
        (packs / name).write_text(text)
    (pair / "own.js").write_text("own();\n")
    project(f'{PAIR}scripts = ["own.js"]\n')

    animc("build", "--into", packs, cwd=pair)
    animc("build", "--into", packs, "--check", cwd=pair)
    merged = json.loads((packs / "BP" / "manifest.json").read_text())
    assert merged["header"] == manifest["header"] and [it["type"] for it in merged["modules"]] == ["data", "script"]
    assert (packs / "BP" / "scripts" / "main.js").read_text() == 'import "./animc/main.js";\nmine();\n'
    assert not (pair / "build").exists()

    # The user's script still imports the module, so that has to stay.
    project(PAIR.split("[entity.two]")[0])
    animc("build", "--into", packs, cwd=pair)
    assert [path.name for path in (packs / "RP" / "entity" / "animc").iterdir()] == ["one.entity.json"]
    assert (packs / "RP" / "entity" / "one.entity.json").read_text() == "{}"
    assert [path.name for path in (packs / "BP" / "scripts" / "animc").iterdir()] == ["main.js"]


def test_a_variant_overrides_drops_and_grows(animc, project):
    folder = project("""
        output = { animc = "build", effort = "fast" }
        [entity.small]
        source = { file = "boxer.glb", scale = 0.5 }
        clips.jab = { speed = 2, opponent = [0, 0, 0.7] }
        layers.base.states.jab = "jab"
        zones.head = { bone = "head", offset = [0, 0.1, 0], radius = "15cm" }
        zones.hips = { bone = "hips", radius = "1m" }
        zones.fist = { bone = "knuckles.L", radius = "5cm", strikes = true }
        [entity.giant]
        extends = "small"
        without = ["zones.hips"]
        scale = 4
        clips.jab.events = [{ time = 0.1, marker = "roar" }]
    """)
    animc("build", cwd=folder)
    seen = {}
    for name in ("small", "giant"):
        animc("convert", folder / "build" / f"{name}.animc", "--clip", "jab", "-o", folder / f"{name}.glb")
        glb = Glb(folder / f"{name}.glb")
        events = animc("inspect", folder / f"{name}.glb").stdout.splitlines()
        fist = glb.world(glb.clips["jab"], np.array([0.1]))[glb.names.index("knuckles.L"), 0, :3, 3]
        seen[name] = (fist, [line.split()[1:5] for line in events if "hit_" in line or "roar" in line])
    assert np.allclose(seen["small"][0] * 4, seen["giant"][0], atol=0.005)
    on_head = [event for event in seen["small"][1] if event[-1].endswith("head")]
    assert on_head and on_head != seen["small"][1]
    assert sorted(seen["giant"][1]) == sorted([*on_head, ["0.10", "s", "marker", "roar"]])
