"""The Java library against the Rust player, against damaged files, and in a crowd."""

import json
import re
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest

from datapack_sim.scene import Scene, awkward_scene, quaternion
from java_library.jvm import AGREEMENT, compare_players, pose_gap


@pytest.fixture(scope="module")
def opponent(animc, samples, tmp_path_factory):
    """The sample's opponent.animc, built without the add-on, which takes longer."""
    copy = shutil.copytree(samples, tmp_path_factory.mktemp("java") / "samples", ignore=shutil.ignore_patterns("build"))
    project = copy / "opponent/animc.toml"
    project.write_text(re.sub(r"(?m)^mcaddon = .*\n", "", project.read_text()))
    animc("build", project)
    return project.parent / "build/opponent.animc"


def odd_timing_scene():
    """Times off any grid, a late start, names that repeat, a clip that repeats, borrowed tracks, and a long spin."""
    random = np.random.default_rng(1)
    scene = Scene()
    first, twin, eye = scene.node("剑"), scene.node("剑", scale=[0.001, -2, 500]), scene.node("", camera=0)
    wander = {float(time): random.normal(size=3) * 40 for time in np.cumsum(random.uniform(0.001, 0.3, 70)) + 3}
    spin = {time / 29.97: quaternion((1, 2, 3), 170 * time) for time in range(300)}
    events = [
        {"time": time, "kind": kind, "payload": "é", "node": eye}
        for time, kind in [(0, "sound"), (1.25, "particle"), (2, "camera"), (2, "molang")]
    ]
    hop = {0: (0, 0, 0), 0.5: (0, 1, 0), 2: (5, 0, 0)}
    for name in ("wander", "wander again"):
        scene.clip(name, (first, "translation", wander), (twin, "translation", wander))
    scene.clip("spin", (first, "rotation", spin), (eye, "translation", wander), (twin, "scale", hop, "STEP"))
    scene.clip("hop", (first, "translation", hop, "STEP"), (eye, "rotation", spin), events=events, loop="loop")
    scene.clip("seam", (first, "translation", hop), events=events, loop="loop")
    return scene


@pytest.fixture(scope="module")
def files(animc, root, samples, opponent, tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    scenes = [awkward_scene().save(folder / "awkward.glb"), odd_timing_scene().save(folder / "odd.glb")]
    sources = [samples / "boxer.glb", samples / "boxer.dump.json", samples / "axis_marker", *scenes]
    for index, source in enumerate(sources):
        animc("convert", source, "--with-model", "-o", folder / f"{index}_{source.stem}.animc")
    animc("convert", *scenes, "--tolerance", "0.05mm", "-o", folder)
    for path in [*opponent.parent.glob("*.animc"), *(root / "tests/frozen").rglob("*.animc")]:
        shutil.copy(path, folder)
    return sorted(folder.glob("*.animc"))


def test_the_players_agree_on_every_sample(animc, java, files):
    for path, report in zip(files, compare_players(java, files, samples=20), strict=True):
        assert report["gap"] <= AGREEMENT, path
        inspected = animc.json("inspect", path)
        parents = [-1 if node["parent"] is None else node["parent"] for node in inspected["nodes"]]
        assert report["nodes"] == [[n["name"], up, n["role"]] for n, up in zip(inspected["nodes"], parents)]
        assert report["clips"] == [[clip["name"], clip["duration"], clip["loop"]] for clip in inspected["clips"]]


def assert_traces_agree(animc, java, path, timeline, fps, spot):
    """Gives the ticks."""
    opponent = ",".join(map(str, spot))
    printed = animc("blend", path, "--timeline", timeline, "--trace", "--fps", fps, "--opponent", opponent).stdout
    theirs, (ours,) = json.loads(printed)["ticks"], java("Trace", path, timeline, fps, *spot)
    for key in ("states", "signals", "visible"):
        assert [tick[key] for tick in ours] == [tick[key] for tick in theirs], key
    assert pose_gap([tick["pose"] for tick in ours], [tick["pose"] for tick in theirs], slice(3, 7)) <= AGREEMENT

    def contacts(ticks):
        hits = [(index, hit) for index, tick in enumerate(ticks) for hit in tick["contacts"]]
        return [[at, hit["striker"], hit["zone"], hit["fraction"], hit["damage"], *hit["point"]] for at, hit in hits]

    np.testing.assert_allclose(contacts(ours), contacts(theirs), rtol=0, atol=AGREEMENT)
    return ours


@pytest.mark.parametrize(("name", "fps", "spot"), [("opponent", 20, (0, 0, 0.9)), ("swarmer", 7, (0.3, 0.1, 0.8))])
def test_the_players_agree_on_the_samples_timeline(animc, java, samples, opponent, name, fps, spot):
    ticks = assert_traces_agree(animc, java, opponent.with_stem(name), samples / "opponent/timeline.txt", fps, spot)
    assert len({tuple(tick["states"]) for tick in ticks}) > 8 and any(tick["contacts"] for tick in ticks)


def test_the_players_agree_on_an_odd_graph_whose_parameters_change_at_random(animc, java, tmp_path):
    awkward_scene().save(tmp_path / "awkward.glb")
    animc("build", shutil.copy(Path(__file__).with_name("odd_graph.toml"), tmp_path / "animc.toml"))
    random = np.random.default_rng(2)
    lines = [
        f"{time:.3f} x={random.uniform(-1, 2):.3f} y={random.random():.3f} mode={random.integers(3)}"
        for time in np.cumsum(random.exponential(0.25, 150))
    ]
    (tmp_path / "timeline.txt").write_text("\n".join(lines))
    ticks = assert_traces_agree(animc, java, tmp_path / "odd.animc", tmp_path / "timeline.txt", 20, (1, 0, 4))
    assert len({tuple(tick["states"]) for tick in ticks}) == 6 and any(tick["contacts"] for tick in ticks)


def test_a_tick_allocates_nothing(java, samples, opponent):
    (crowd,) = java("Crowd", opponent, samples / "opponent/timeline.txt", 2, 1)
    assert [work["bytes"] for work in crowd["work"].values()] == [0] * 5
    assert crowd["work"]["fight"]["updates"] > 10


def test_damage_is_refused_with_the_one_exception(java, opponent):
    (counts,) = java("Damage", opponent, 60)
    size = opponent.stat().st_size
    assert [counts.pop(kind) for kind in ("truncated", "flipped", "longer")] == [[size, 0], [size, 0], [1, 0]]
    assert counts.pop("rebuilt") == [0, 1], "a section that the reader does not know is skipped"
    # With its checksum mended, a changed section may be another valid one.
    assert counts.keys() == {"META", "REST", "MOTN", "MODL", "GRPH"}
    assert all(refused > 0 for refused, _ in counts.values())


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda file: b"glTF" + file[4:], "no .animc file"),
        (lambda file: file[:8] + b"\2" + file[9:], "version 2"),
        (lambda file: file[:-1], "ends too early"),
    ],
)
def test_a_refusal_names_the_file_and_the_fault(java, opponent, tmp_path, change, said):
    (tmp_path / "bad.animc").write_bytes(change(opponent.read_bytes()))
    with pytest.raises(AssertionError, match=rf"animc.AnimcException: \S+bad.animc: .*{said}"):
        java("Poses", 1, tmp_path / "bad.animc")


def test_a_small_file_cannot_ask_for_the_whole_heap(java, opponent, tmp_path):
    def section(tag, content):
        head = tag + len(content).to_bytes(4, "little") + content
        return head + zlib.crc32(head).to_bytes(4, "little")

    # No cubes, no deformers, and a texture of 8,192 texels each way.
    model = zlib.compress(b"\0\0" + b"\xfb\x00\x20" * 2, wbits=-15)
    file = opponent.read_bytes()
    start = file.index(b"MODL")
    end = start + 12 + int.from_bytes(file[start + 4 : start + 8], "little")
    greedy = section(b"MODL", len(model).to_bytes(4, "little") + model)
    (tmp_path / "greedy.animc").write_bytes(file[:start] + greedy + file[end:])
    with pytest.raises(AssertionError, match=r"animc.AnimcException: .*half of the heap"):
        java("Poses", 1, tmp_path / "greedy.animc")
