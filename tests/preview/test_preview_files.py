"""The files that `preview` writes, without a browser."""

import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image, ImageSequence

from datapack_sim.judge import convert

OTHER, TARGET = (0xD6, 0x24, 0x9F), (0x7C, 0x3A, 0xED)


def near(image, colour, within=40):
    return np.abs(np.array(image.convert("RGB"), int) - colour).max(axis=2) < within


@pytest.fixture
def picture(animc, samples, tmp_path):
    def run(name, *flags, source=samples / "boxer.glb"):
        animc("preview", source, "-o", tmp_path / name, *flags)
        with Image.open(tmp_path / name) as image:
            return [frame.copy() for frame in ImageSequence.Iterator(image)]

    return run


def test_the_page_goes_beside_its_input_and_is_small(animc, samples, tmp_path):
    for name in ("boxer.glb", "boxer.dump.json"):
        report = animc.json("preview", shutil.copy(samples / name, tmp_path))
        assert (tmp_path / "boxer.html").stat().st_size == report["output_bytes"] < 300_000


def test_a_sheet_has_a_row_for_each_clip_and_shows_the_jab(picture):
    (sheet,) = picture("a.png", "--clip", "jab", "--clip", "idle", "--frames", "4", "--size", "90x80", "--view", "left")
    assert sheet.size == (6 + 4 * 96, 2 * (28 + 86))
    # Seen from his left he faces left, so a red glove lies further left as it strikes.
    cells = [sheet.crop((6 + 96 * column, 142, 96 + 96 * column, 205)) for column in range(4)]
    reach = [np.nonzero(near(cell, (170, 30, 30)))[1].min() for cell in cells]
    assert reach[1] < reach[0] - 3 and reach[3] == reach[0]


def test_a_gif_lasts_as_long_as_its_clip_and_matches_the_sheet(picture, samples):
    flags = ("--clip", "walk", "--size", "96")
    frames = picture("a.gif", *flags, source=samples / "boxer.dump.json")
    assert sum(frame.info["duration"] for frame in frames) == 1000
    (sheet,) = picture("a.png", *flags, "--frames", "6", source=samples / "boxer.dump.json")
    # The fourth cell and frame 15 are both at 0.6 s. Their top and bottom hold text.
    cell = np.array(sheet.convert("RGB"), int)[28:124, 312:408]
    off = [np.abs(np.array(frame.convert("RGB"), int) - cell)[22:66].mean() for frame in frames]
    assert np.argmin(off) == 15 and off[15] < 3


def test_the_other_and_the_markers_are_drawn_only_when_asked_for(picture, samples):
    flags = ("--clip", "idle", "--frames", "1", "--size", "300", "--target", "head=0,2.4,1")
    (plain,) = picture("a.png", *flags, "--no-markers")
    (full,) = picture("b.png", *flags, "--against", samples / "boxer.dump.json")
    assert [near(plain, colour, 25).sum() for colour in (OTHER, TARGET)] == [0, 0]
    assert min(near(full, colour, 25).sum() for colour in (OTHER, TARGET)) > 20


def shown(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.read_text("utf-8"))[1])["main"]


PROJECT = """
[output]
animc = "build"
[entity.first]
source = "boxer.glb"
[entity.second]
id = "ring:champion"
source = "boxer.glb"
timeline = "round.txt"
parameters.go = {}
targets.head = { at = "1,2,3" }
zones.head = { bone = "head", radius = "25cm" }
zones.fist = { bone = "glove.L", radius = "15cm", strikes = true, states = ["base.jab"] }
[entity.second.layers.base]
states = { idle = "idle", jab = "jab" }
transitions = [{ from = "idle", to = "jab", when = "go" }, { from = "jab", to = "idle", when = "end" }]
"""


def test_a_project_shows_its_timeline_its_targets_and_each_zone_while_it_is_on(animc, samples, tmp_path):
    shutil.copy(samples / "boxer.glb", tmp_path)
    (tmp_path / "animc.toml").write_text(PROJECT)
    (tmp_path / "round.txt").write_text("0.5 go=1\n0.6 go=0\n2")
    animc("preview", tmp_path / "animc.toml")
    assert (shown(tmp_path / "animc.html")["name"], shown(tmp_path / "animc.html")["zones"]) == ("first", [])
    assert '"second"' in animc("preview", tmp_path / "animc.toml", "--entity", "third", status=2).stderr

    animc("preview", tmp_path, "--entity", "ring:champion", "-o", tmp_path / "a.html")
    page = shown(tmp_path / "a.html")
    clips = {clip["name"]: clip for clip in page["clips"]}
    assert [(zone["name"], zone["strikes"]) for zone in page["zones"]] == [("head", False), ("fist", True)]
    assert [(aim["point"], page["nodes"][aim["node"]]["name"]) for aim in page["targets"]] == [([1, 2, 3], "head")]
    assert page["clips"][0]["name"] == "(timeline)"
    assert clips["(timeline)"]["zones"][1] == [pytest.approx([0.5, 0.5 + clips["jab"]["duration"]], abs=0.03)]
    assert [name for name, clip in clips.items() if clip["zones"][1]] == ["(timeline)", "jab"]
    assert all(clip["zones"][0] for clip in clips.values())

    animc("build", tmp_path)
    animc("preview", tmp_path / "build" / "second.animc", "-o", tmp_path / "b.html")
    assert [zone["name"] for zone in shown(tmp_path / "b.html")["zones"]] == ["head", "fist"]


@pytest.mark.parametrize("point", ["1,2,3", "property:ring:aim"])
def test_the_point_of_a_packs_script_is_drawn_once(animc, samples, tmp_path, point):
    pack, flags = tmp_path / "a.mcaddon", ("--clip", "flinch", "--effort", "fast", "--target", f"glove.L={point}")
    animc("convert", samples / "boxer.glb", "-o", pack, *flags)
    values = [f"--set=q.property('ring:aim_{axis}')={value}" for axis, value in zip("xyz", "123", strict=True)]
    animc("preview", pack, *(values if ":" in point else []))
    assert [aim["point"] for aim in shown(tmp_path / "a.html")["targets"]] == [pytest.approx([1, 2, 3])]


@pytest.mark.parametrize("name", ["a.html", "a.png", "a.gif"])
def test_the_bytes_do_not_depend_on_the_threads(animc, samples, tmp_path, name):
    made = []
    for threads in "13":
        flags = ("-o", tmp_path / name, "--clip", "flinch", "--size", "48")
        animc("preview", samples / "boxer.glb", *flags, env={"RAYON_NUM_THREADS": threads})
        made.append((tmp_path / name).read_bytes())
    assert made[0] == made[1]


@pytest.mark.parametrize("name", ["a.html", "a.png", "a.gif"])
def test_a_file_with_nothing_in_it_still_has_a_preview(animc, tmp_path, name):
    (tmp_path / "empty.gltf").write_text('{"asset": {"version": "2.0"}}')
    assert animc.json("preview", tmp_path / "empty.gltf", "-o", tmp_path / name, "--size", "32")["clips"] == 0


@pytest.mark.parametrize(
    "flags, words",
    [
        (["-o", "a.mp4"], ".html, .png or .gif"),
        (["--view", "10,200"], "YAW,PITCH"),
        (["--size", "9x9"], "480x400"),
        (["--target", "hed=0,0,0"], '"head"'),
        (["-o", "a.png", "--size", "1280", "--frames", "200"], "--frames"),
    ],
)
def test_bad_flags_say_what_to_give(animc, samples, tmp_path, flags, words):
    assert (
        words in animc("preview", shutil.copy(samples / "boxer.glb", tmp_path), *flags, status=2, cwd=tmp_path).stderr
    )
    assert [path.name for path in tmp_path.iterdir()] == ["boxer.glb"]


def test_a_comparison_says_how_much_it_compared(animc, samples, tmp_path):
    boxer, pack, out = samples / "boxer.glb", tmp_path / "two.glb", ("-o", tmp_path / "a.html")
    animc("convert", boxer, "--clip", "jab", "--clip", "hook", "-o", pack)
    report = animc.json("preview", pack, "--against", boxer, *out)
    assert (report["compared"], report["only_in_input"], len(report["only_in_other"])) == (2, [], 9)
    assert "2 of 11 compared" in animc("preview", pack, "--against", boxer, *out).stdout
    assert animc("preview", pack, "--against", boxer, "--clip", "jab", *out).stderr == ""

    nothing = ("preview", boxer, "--clip", "idle", "--against", pack, *out)
    assert animc.json(*nothing)["worst"] is None
    assert animc(*nothing).stdout.endswith("1 clip, nothing compared\n")


@pytest.mark.parametrize("parts", ["blocks", "items"])
def test_a_data_pack_is_as_far_from_its_source_as_convert_said(animc, samples, tmp_path, parts):
    boxer, pack, flags = samples / "boxer.glb", tmp_path / "pack", ("--clip", "hook", "-o", tmp_path / "a.html")
    said = convert(animc, boxer, pack, "--parts", parts, "--clip", "hook", "--effort", "fast")["worst"]["error"]
    for first, second in [(boxer, pack), (pack / "pack.mcmeta", boxer)]:
        assert animc.json("preview", first, "--against", second, *flags)["worst"]["error"] == pytest.approx(
            said, rel=0.1
        )

    # It is the functions that are played, so a pose that was changed by hand shows.
    edited = next(
        file
        for file in pack.glob("data/*/function/*/internal/clip/hook/ticks_*")
        if "translation:[" in file.read_text()
    )
    edited.write_text(re.sub(r"translation:\[[^,]*", "translation:[5f", edited.read_text()) + "say hello\n")
    report = animc.json("preview", boxer, "--against", pack, *flags)
    assert report["worst"]["error"] > 1 and edited.stem in report["warnings"][0]["message"]


@pytest.mark.parametrize(
    "file, text, words",
    [
        ("summon", "summon pig", "summon.mcfunction: it has no `summon` command"),
        ("internal/clip/flinch/step", "", "on which tick the clip ends"),
        ("internal/clip/flinch/ticks", "function animc:boxer/internal/clip/flinch/ticks", "calls itself"),
        ("internal/clip/flinch/ticks", "function animc:boxer/internal/clip/" + "../" * 7 + "x", "out of its pack"),
        (
            "internal/clip/flinch/ticks",
            "\nexecute on passengers if entity @s[tag=animc_0] run data merge entity @s {",
            ":2:1",
        ),
    ],
)
def test_a_damaged_data_pack_is_refused_with_the_place(animc, samples, tmp_path, file, text, words):
    convert(animc, samples / "boxer.glb", tmp_path / "pack", "--clip", "flinch", "--effort", "fast")
    (tmp_path / "x.mcfunction").write_text("")
    (tmp_path / f"pack/data/animc/function/boxer/{file}.mcfunction").write_text(text)
    assert words in animc("preview", tmp_path / "pack", status=2).stderr
