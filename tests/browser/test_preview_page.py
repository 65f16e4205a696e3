"""The page, opened from its file in headless Chromium."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from pose_error import Glb, key_times


@pytest.fixture
def visit(node, root):
    """Takes steps on a page and gives what was drawn after each. No error or request may come of them."""

    def run(file, *steps, **options):
        browser = shutil.which(os.environ.get("ANIMC_CHROMIUM", "chromium"))
        plan = json.dumps({"file": str(file), "steps": steps, **options}, default=str)
        seen = json.loads(node(root / "tests/browser/drive_page.cjs", browser, input=plan))
        assert seen["errors"] == []
        assert [url for url in seen["requests"] if not url.startswith((file.as_uri(), "data:"))] == []
        return seen["looks"]

    return run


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


def test_names_stay_text_and_a_watched_page_follows_its_input(animc, visit, tmp_path):
    names, source, page = ["</script><b>", "<!--<script>", "__proto__"], tmp_path / "<b>&amp.gltf", tmp_path / "a.html"
    for path, count in [(source, 2), (tmp_path / "next", 3)]:
        path.write_text(json.dumps({"asset": {"version": "2.0"}, "nodes": [{"name": name} for name in names[:count]]}))
    with subprocess.Popen([animc.path, "preview", source, "-o", page, "--watch"], stdout=subprocess.PIPE) as watcher:
        try:
            watcher.stdout.readline()
            before, after = visit(page, ("bone", names[0]), ("save", [tmp_path / "next", source]))
        finally:
            watcher.terminate()
    assert (before["bones"], before["bold"], before["title"]) == (names[:2], [], "<b>&amp.gltf · animc")
    assert (after["bones"], after["picked"]) == (names, names[:1])
