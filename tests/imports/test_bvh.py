"""BVH files as people save them."""

import re
from pathlib import Path

import numpy as np
import pytest

from pose_error import Glb

LAMP = Path(__file__).with_name("lamp.bvh").read_text()
Z_TO_Y = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def turn(order, degrees):
    matrix = np.eye(3)
    for axis, angle in zip(order, np.radians(degrees), strict=True):
        a, b = ("XYZ".index(axis) + 1) % 3, ("XYZ".index(axis) + 2) % 3
        step = np.eye(3)
        step[[a, a, b, b], [a, b, a, b]] = np.cos(angle), -np.sin(angle), np.sin(angle), np.cos(angle)
        matrix = matrix @ step
    return matrix


def convert(animc, folder, text, *flags, status=0):
    (folder / "lamp.bvh").write_bytes(text if isinstance(text, bytes) else text.encode())
    return animc("convert", folder / "lamp.bvh", "-o", folder / "out.glb", *flags, status=status)


def place(folder, name, time):
    glb = Glb(folder / "out.glb")
    return glb.world(glb.clips["lamp"], np.array([time]))[glb.names.index(name), 0, :3, 3]


def last_tip():
    """The end of the shade in the last frame, in the file's unit. Positions replace offsets."""
    shade = np.array([0.25, 90, 0]) + turn("YXZ", [80, -20, 10]) @ [0, 0, 20]
    return [25, 1.5, -40] + turn("ZXY", [20, 40, 60]) @ ([0, 100, 0] + turn("XYZ", [30, -50, 70]) @ shade)


def test_channels_play_in_their_own_order(animc, tmp_path):
    assert "guessed --unit cm --up y" in convert(animc, tmp_path, LAMP).stderr
    assert place(tmp_path, "shade_end", 1) == pytest.approx(last_tip() / 100, abs=1e-6)
    assert place(tmp_path, "lamp:lower arm", 0) == pytest.approx([0, 1, 0])


def test_flags_and_project_keys_override_the_guess(animc, tmp_path):
    assert convert(animc, tmp_path, LAMP, "--unit", "in", "--up", "z").stderr == ""
    assert place(tmp_path, "shade_end", 1) == pytest.approx(Z_TO_Y @ last_tip() * 0.0254, abs=1e-6)
    source = 'source = { file = "lamp.bvh", unit = "2.54cm", up = "z" }'
    (tmp_path / "animc.toml").write_text(f'[output]\nanimc = "build"\n[entity.lamp]\n{source}\n')
    animc("build", tmp_path)
    animc("diff", tmp_path / "out.glb", tmp_path / "build/lamp.animc")


def figure(metres, up, pitch=0, height=0.9):
    """A stick figure that is `pitch` degrees from upright, with its hips `height` metres above the floor."""

    def numbers(*point):
        return " ".join(map(str, (point @ Z_TO_Y if up == "z" else np.array(point)) / metres))

    def limb(name, start, end):
        return f"JOINT {name}\n{{ OFFSET {numbers(*start)}\nCHANNELS 0\nEnd Site\n{{ OFFSET {numbers(*end)} }} }}\n"

    limbs = [limb(f"leg{x}", (x / 10, 0, 0), (0, -0.9, 0.1)) for x in (-1, 1)]
    limbs += [limb(f"arm{x}", (x / 5, 0.5, 0), (x * 0.7, 0, 0)) for x in (-1, 1)]
    limbs.append(limb("head", (0, 0.6, 0), (0, 0.25, 0)))
    frames = "".join(f"{numbers(0, height, step)} {pitch}\n" for step in (0, 0.1))
    root = "ROOT hips\n{ OFFSET 0 0 0\nCHANNELS 4 Xposition Yposition Zposition Xrotation\n"
    return f"HIERARCHY\n{root}{''.join(limbs)}}}\nMOTION\nFrames: 2\nFrame Time: 0.1\n{frames}"


@pytest.mark.parametrize(
    ("unit", "metres", "up", "pose"),
    [
        ("m", 1, "z", {}),
        ("cm", 0.01, "z", {"height": 0}),
        ("mm", 0.001, "y", {"height": 0}),
        ("in", 0.0254, "y", {"pitch": 90, "height": 0.1}),
        ("cmu", 0.0564, "y", {"pitch": 90}),
        ("dm", 0.1, "z", {"pitch": 90, "height": 0.1}),
    ],
)
def test_the_unit_and_the_up_axis_follow_from_the_skeleton(animc, tmp_path, unit, metres, up, pose):
    assert f"guessed --unit {unit} --up {up}" in convert(animc, tmp_path, figure(metres, up, **pose)).stderr
    assert place(tmp_path, "hips", 0.1) == pytest.approx([0, pose.get("height", 0.9), 0.1], abs=1e-3)


@pytest.mark.parametrize(
    "saved",
    [
        LAMP.replace("\n", "\r\n").replace("  ", "\t"),
        LAMP.replace("\n", "\r"),
        LAMP.encode("utf-8-sig"),
        LAMP.encode("utf-16"),
        "\n# by hand\n" + LAMP.replace("\n", " \n\n") + "\x1a",
        LAMP.replace("OFFSET", "Offset").replace("End Site", "END SITE").replace("Frames: 3", "frames:3"),
        re.sub(r"\n *{", " {", LAMP).replace("Time: ", "Time :\t"),
        LAMP.replace("0.25", "2.5e-001").replace("-40", "-4E+01").replace(": 0.5", ": .5"),
        LAMP.replace(".", ","),
        LAMP.replace(" 80 0 0 0\n", "\n80 0 0 0\n").replace(" 85.5", "\n85.5"),
    ],
    ids=range(10),
)
def test_every_spelling_gives_the_same_bytes(animc, tmp_path, saved):
    convert(animc, tmp_path, LAMP)
    clean = (tmp_path / "out.glb").read_bytes()
    assert "warning" not in convert(animc, tmp_path, saved).stderr
    assert (tmp_path / "out.glb").read_bytes() == clean


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (LAMP[:-8], ":35:1: the frame has 13 numbers for 15 channels"),
        (LAMP[:150], "cut short"),
        (LAMP.replace("85.5", "nan"), ':34:36: "nan" is no number'),
        (LAMP.replace("85.5", "-1.#IND"), "a number should stand here"),
        (LAMP.replace("CHANNELS 3 Xrotation", "CHANNELS 2"), "15 numbers for 14 channels"),
        (LAMP.replace("Zposition Zrotation", "Zposition Wrotation"), ":5:44: a channel such as"),
        (LAMP.replace("}\nMOTION", "MOTION"), 'the brace that closes "base"'),
        (LAMP.replace(": 0.5", ": 0"), "a frame cannot last 0 s"),
        (LAMP.partition("Frames")[0] + "Frames: 999999999\nFrame Time: 1", "states 999999999 frames and holds 0"),
        ("HIERARCHY\nROOT a {" + "JOINT b {" * 100_000, "1024 in a chain"),
    ],
    ids=range(10),
)
def test_a_fault_is_named_with_its_place(animc, tmp_path, saved, words):
    assert words in convert(animc, tmp_path, saved, status=2).stderr


def test_frames_are_read_whatever_the_header_counts(animc, tmp_path):
    assert "states 2 frames and holds 3" in convert(animc, tmp_path, LAMP.replace("Frames: 3", "Frames: 2")).stderr
    assert place(tmp_path, "shade_end", 1) == pytest.approx(last_tip() / 100, abs=1e-6)
