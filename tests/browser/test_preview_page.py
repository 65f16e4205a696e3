"""The page, opened from its file in headless Chromium."""

import json
import subprocess

import numpy as np
import pytest
from PIL import Image

from datapack_sim.scene import Scene
from pose_error import Glb, key_times


def assert_drawn_as_sampled(glb, clip, look, key="pose"):
    wanted = glb.world(glb.clips[clip], key_times(glb.clips[clip])[:1] + look["time"])[:, 0, :3]
    assert np.abs(np.array(look[key]).reshape(-1, 4, 3).transpose(0, 2, 1) - wanted).max() < 1e-4


def test_the_boxer_plays_as_the_sampler_says(animc, visit, samples, tmp_path):
    # Written by animc, its nodes are in the order of the page's.
    animc("convert", samples / "boxer.glb", "-o", tmp_path / "boxer.glb")
    animc("preview", tmp_path / "boxer.glb", "--no-markers")
    glb = Glb(tmp_path / "boxer.glb")
    glove, shot = glb.names.index("glove_box.R"), tmp_path / "shot.png"
    steps = [("clip", "knockdown"), ("scrub", 0.37), ("clip", "uppercut"), ("scrub", 0.55), ("key", "ArrowRight")]
    steps += [("shot", shot), ("clickNode", glove), ("orbit", 90), ("click", "#play"), ("playPast", 0.7)]
    _, fallen, _, rising, stepped, _, picked, turned, _, playing = visit(tmp_path / "boxer.html", *steps)

    assert rising["time"] == pytest.approx(0.55, abs=0.01) and stepped["time"] == pytest.approx(14 / 24)
    for clip, look in [("knockdown", fallen), ("uppercut", rising), ("uppercut", playing)]:
        assert_drawn_as_sampled(glb, clip, look)
    x, y = (round(stepped["places"][glove][axis]) for axis in "xy")
    red, green, _ = np.median(np.array(Image.open(shot))[y - 15 : y + 15, x - 15 : x + 15, :3], axis=(0, 1))
    assert red > 2 * green, "the glove is on the screen where the page says"
    assert picked["picked"] == ["glove.R"]
    assert turned["pose"] == picked["pose"] and abs(turned["places"][glove]["x"] - x) > 5


def test_a_comparison_goes_to_the_worst_moment_that_diff_finds(animc, visit, samples, tmp_path):
    source, coarse = samples / "boxer.glb", tmp_path / "coarse.glb"
    animc("convert", source, "--clip", "hook", "--tolerance", "3cm", "--effort", "fast", "-o", tmp_path / "a.animc")
    animc("convert", tmp_path / "a.animc", "-o", coarse)
    worst = animc.json("diff", source, coarse, "--clip", "hook", status=1)["worst"]
    animc("preview", source, "--against", coarse, "-o", tmp_path / "a.html")
    look, alone = visit(tmp_path / "a.html", ("click", "#worst"), ("clip", "jab"), width=390)
    start = key_times(Glb(source).clips["hook"])[0]
    assert (look["time"] + start, look["picked"]) == (pytest.approx(worst["time"]), [worst["node"]])
    assert_drawn_as_sampled(Glb(coarse), "hook", look, "ghost")
    assert alone["ghost"] is None and not look["overflows"]


def test_names_stay_text_and_a_watched_page_follows_its_input_through_a_failed_save(animc, visit, tmp_path):
    names, source, page = ["</script><b>", "<!--<script>", "__proto__"], tmp_path / "<b>&amp.gltf", tmp_path / "a.html"
    for path, count in [(source, 2), (tmp_path / "next", 3)]:
        path.write_text(json.dumps({"asset": {"version": "2.0"}, "nodes": [{"name": name} for name in names[:count]]}))
    (tmp_path / "broken").write_text('{"asset": {"version": "2.0"}, "nodes": [')
    with subprocess.Popen([animc.path, "preview", source, "-o", page, "--watch"], stdout=subprocess.PIPE) as watcher:
        try:
            watcher.stdout.readline()
            saves = [("save", [tmp_path / name, source]) for name in ("broken", "next")]
            before, failed, after = visit(page, ("bone", names[0]), *saves)
        finally:
            watcher.terminate()
    assert (before["bones"], before["bold"], before["title"]) == (names[:2], [], "<b>&amp.gltf · animc")
    assert "could not be read" in failed["failure"] and "<b>&amp.gltf:1:" in failed["failure"]
    assert (failed["bones"], failed["bold"]) == (names[:2], [])
    assert (after["bones"], after["picked"], after["failure"]) == (names, names[:1], None)


def test_the_keyboard_reaches_everything(page, visit, samples):
    steps = [("look", None), ("key", ["j", "I", "i", "+"]), ("key", "Shift+L"), ("key", "Shift+R")]
    steps += [("focus", "#speed"), ("key", ["ArrowRight", "ArrowRight", "["]), ("key", "Space"), ("key", "Space")]
    steps += [("focus", "#clips"), ("key", ["ArrowDown", "Tab", "Tab", "ArrowDown", "ArrowDown"]), ("key", "/")]
    steps += [("type", "glove r"), ("key", "Enter")]
    start, turned, panned, reset, _, stepped, playing, _, _, moved, _, filtered, found = visit(
        page(samples / "boxer.glb"), *steps
    )
    assert all(turned["orbit"][part] != start["orbit"][part] for part in ("yaw", "pitch", "zoom"))
    assert panned["orbit"]["pan"] != [0, 0, 0] and reset["orbit"] == start["orbit"]
    assert (stepped["time"], stepped["speed"], playing["playing"]) == (pytest.approx(2 / 24), 0.5, True)
    assert (moved["clip"], moved["focus"], moved["picked"]) == ("dodge", "bones", ["root"])
    assert len(start["bones"]) > 50 and start["tabStops"] < 20
    assert filtered["bones"] == ["glove.R", "glove_box.R"] and not filtered["playing"]
    assert found["picked"] == ["glove.R"]


def test_events_are_listed_and_labelled_and_constant_bones_are_grey(page, visit, tmp_path):
    scene, long_name = Scene(), "mixamorig:" + "LeftHandMiddleFingerTip" * 4
    held = scene.node("held", mesh=0)
    mover, tip = scene.node("mover", mesh=0), scene.node(long_name, held)
    events = [
        {"time": 0.25, "kind": "sound", "payload": "<b>step", "node": tip},
        {"time": 0.26, "kind": "marker", "payload": "hit"},
    ]
    tracks = (held, "translation", {0: (0, 1, 0), 1: (0, 1, 0)}), (mover, "translation", {0: (2, 0, 0), 1: (3, 0, 0)})
    scene.clip("go", *tracks, events=events)
    steps = ("hover", [0.255, "Events"]), ("hover", [0.7, "Events"]), ("event", "sound: <b>step")
    near, far, chosen = visit(page(scene.save(tmp_path / "a.glb")), *steps)
    assert near["events"] == [["0.25 s", f"<b>step sound at {long_name}"], ["0.26 s", "hit marker"]]
    assert (near["tip"], far["tip"]) == (f"0.25 s · sound: <b>step at {long_name}\n0.26 s · hit", None)
    assert (chosen["time"], chosen["picked"], chosen["bold"]) == (0.25, [long_name], [])
    assert (near["still"], near["cutNames"]) == (["held", long_name], 0)


def test_on_a_narrow_screen_the_model_stays_in_sight(page, visit, samples):
    steps = [("tab", "Bones"), ("bone", "foot.R"), ("resize", [640, 700]), ("bone", "head"), ("resize", [640, 360])]
    steps += [("bone", "foot.L"), ("tab", "Parameters"), ("resize", [400, 700]), ("set", ["hurt", "on"])]
    looks = visit(page(samples / "opponent"), *steps, width=400, height=700)
    assert [looks[step]["picked"] for step in (1, 3, 5)] == [["foot.R"], ["head"], ["foot.L"]]
    assert all(look["viewHeight"] > 130 and not look["overflows"] for look in looks)
    assert looks[1]["viewHeight"] > 250 and looks[-1]["clip"] == "(live)"
