"""Draws the manual's pictures into docs/images. Models are converted by animc, and drawn by the referee's renderer.

Usage: python scripts/draw_pictures.py PATH_TO_ANIMC
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT), str(ROOT / "tests" / "referee")]

import look_error  # noqa: E402
from bedrock_error import bone_worlds, load_pack, turn  # noqa: E402
from pose_error import Glb  # noqa: E402
from scripts.picture_canvas import BLUE, GREEN, GREY, INK, ORANGE, OVERSAMPLING, PALE, RED, Canvas  # noqa: E402

DRAKE, BOXER = ROOT / "samples" / "drake.glb", ROOT / "samples" / "boxer.glb"
IMAGES = ROOT / "docs" / "images"
Array = NDArray[np.float64]


@dataclass(frozen=True)
class Posed:
    """A converted model at one moment."""

    surfaces: list[look_error.Surface]
    bones: dict[str, Array]
    """World matrices in the model's space."""


@dataclass(frozen=True)
class Camera:
    """Shows `extent` px of the model's space around `target` in a square of `side` pixels around `middle`."""

    yaw: float
    target: tuple[float, float, float]
    extent: float
    middle: tuple[float, float]
    side: int

    def view(self) -> Array:
        return np.asarray((turn(0, np.array([-14.0])) @ turn(1, np.array([self.yaw])))[0])

    def project(self, point: ArrayLike) -> Array:
        seen = self.view() @ (np.asarray(point) - self.target) / self.extent
        return np.asarray(self.middle - seen[:2] * self.side)

    def draw(self, canvas: Canvas, surfaces: list[look_error.Surface], opacity: float = 1) -> None:
        pixels = look_error.PIXELS = self.side * OVERSAMPLING
        drawn = look_error.draw(surfaces, self.view(), np.array(self.target), self.extent)
        rgba = np.c_[drawn.colour * drawn.light[:, None], np.isfinite(drawn.depth) * opacity]
        canvas.paste(Image.fromarray((rgba.reshape(pixels, pixels, 4).clip(0, 1) * 255).astype(np.uint8)), self.middle)


def converted(time: float, *arguments: str | Path) -> Posed:
    """The arguments are those of a command that writes one clip."""
    with tempfile.TemporaryDirectory() as pack:
        subprocess.run([sys.argv[1], *arguments, "--to", "bedrock", "-o", pack], check=True, capture_output=True)
        geometry, animations = load_pack(Path(pack))
        texture = look_error.load_texture(next(Path(pack, "textures").rglob("*.png")).read_bytes())
    (clip,) = animations.values()
    worlds = bone_worlds(geometry, clip, np.array([time]))[:, 0]
    names = [bone["name"] for bone in geometry["bones"]]
    return Posed([look_error.pack_surface(geometry, texture, worlds)], dict(zip(names, worlds, strict=True)))


def draw_looks() -> None:
    source, time = Glb(DRAKE), 0.25
    pose = source.world(source.clips["walk"], np.array([time]), True)[:, 0]
    mesh = look_error.source_surfaces(source, look_error.source_textures(source), pose)
    surface, blocky = (
        converted(time, "convert", DRAKE, "--clip", "walk", "--look", look).surfaces for look in ("surface", "blocky")
    )
    panels = [
        (mesh, "The source", "a smooth, skinned mesh"),
        (surface, "Minecraft cubes", "the surface look, which is the default"),
        (blocky, "Minecraft cubes", "the blocky look"),
    ]
    canvas = Canvas(1260, 350)
    for index, (surfaces, title, detail) in enumerate(panels):
        middle = 210 + 420 * index
        Camera(48, (0, 11.5, 2.5), 38, (middle, 135), 420).draw(canvas, surfaces)
        canvas.caption((middle, 305), title, detail)
    canvas.save(IMAGES / "looks.png")


def draw_layers() -> None:
    panels = [
        (["--clip", "run"], "Layer 1: legs", "run, on every bone"),
        (["--clip", "jab"], "Layer 2: arms", "jab, masked to the chest and what it carries"),
        (["--clip", "run", "--over", "jab", "--mask", "chest"], "The result", "a jab on the run"),
    ]
    canvas = Canvas(1020, 370)
    for index, (flags, title, detail) in enumerate(panels):
        middle = 170 + 340 * index
        surfaces = converted(0.24, "blend", BOXER, *flags).surfaces
        Camera(65, (0, 16, -6), 42, (middle, 160), 330).draw(canvas, surfaces)
        canvas.caption((middle, 322), title, detail)
    canvas.text((330, 190), "+", GREY, 44)
    canvas.text((670, 190), "=", GREY, 44)
    canvas.save(IMAGES / "layers.png")


def draw_spaces() -> None:
    posed = converted(0.0, "convert", BOXER, "--clip", "walk")
    canvas = Canvas(1140, 420)
    # The renderer's X is Blockbench's, the reverse of the files'.
    model = np.diag([-1.0, 1.0, 1.0])
    # At yaw 0 an entity faces south, and has east on its left.
    world = model @ np.diag([1.0, 1.0, -1.0])
    parent = posed.bones["upper_arm_r"][:3, :3] @ model
    panels: list[tuple[str, str, ArrayLike, Array, list[str]]] = [
        ("World", "blocks; the entity has yaw 0", (-14, 3, 14), world * 11, ["+X east", "+Y up", "+Z south"]),
        ("Model", "pixels, from the feet", (0, 0, 0), model * (17, 36, 21), ["+X left", "+Y up", "+Z back"]),
        (
            "Bone",
            "pixels, along the parent's posed axes",
            posed.bones["forearm_r"][:3, 3],
            parent * 10,
            ["+X", "+Y", "+Z"],
        ),
    ]
    for index, (title, detail, origin, axes, labels) in enumerate(panels):
        middle = 200 + 380 * index
        camera = Camera(-42, (0, 16, 0), 44, (middle, 185), 360)
        camera.draw(canvas, posed.surfaces, opacity=0.45)
        for axis, colour, label in zip(axes.T, (RED, GREEN, BLUE), labels, strict=True):
            canvas.arrow(camera.project(origin), camera.project(np.add(origin, axis)), colour, label)
        canvas.dot(camera.project(origin), INK)
        canvas.caption((middle, 375), title, detail)
    canvas.save(IMAGES / "spaces.png")


def draw_shell() -> None:
    """A schematic: the errors are enlarged."""
    canvas = Canvas(1000, 370)
    points = np.array([[0.0, 0.0], [170, 25], [0, -170], [-105, 75]])
    angle = np.radians(5)
    played = points @ np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) + (9, -7)
    origin = np.array([190, 210])
    for point in points:
        canvas.ring(origin + point, GREY, 30)
    for frame, colour in ((points, BLUE), (played, ORANGE)):
        for point in frame:
            canvas.line([origin + frame[0], origin + point], colour)
            canvas.dot(origin + point, colour)
    canvas.text((275, 245), "shell", BLUE, 15)
    canvas.text((228, 40), "tolerance", GREY, 15, "lm")
    canvas.text((330, 110), "source", BLUE, 15, "lm")
    canvas.text((330, 132), "playback", ORANGE, 15, "lm")
    canvas.caption((220, 335), "In space", "a node's origin, and a point along each axis")

    left, bottom, width, height = 540, 280, 420, 200
    keys, at_keys, bulges = [0, 0.22, 0.6, 0.78, 1], [0.3, 0.55, 0.4, 0.65, 0.25], [0.2, 0.48, -0.15, 0.2]
    times = np.linspace(0, 1, 401)
    gap = np.minimum(np.searchsorted(keys, times, "right") - 1, len(bulges) - 1)
    along = (times - np.take(keys, gap)) / np.diff(keys)[gap]
    errors = np.interp(times, keys, at_keys) + np.take(bulges, gap) * 4 * along * (1 - along)
    curve = np.c_[left + times * width, bottom - errors * height]
    canvas.line([(left, bottom - height), (left + width, bottom - height)], GREY, 1)
    canvas.text((left + width, bottom - height - 14), "tolerance", GREY, 15, "rm")
    canvas.line([(left, bottom - height - 30), (left, bottom), (left + width, bottom)], GREY, 1)
    canvas.text((left - 8, bottom - height / 2), "error", GREY, 15, "rm")
    for time, error in zip(keys, at_keys, strict=True):
        canvas.line([(left + time * width, bottom), (left + time * width, bottom - error * height)], PALE, 1)
        canvas.text((left + time * width, bottom + 14), "key", GREY, 14)
    canvas.line(list(curve), ORANGE, 3)
    worst = curve[errors.argmax()]
    canvas.dot(worst, INK)
    canvas.text(worst - (0, 26), "the printed error", INK, 15)
    canvas.caption((left + width / 2, 335), "In time", "every instant, between the keys too")
    canvas.save(IMAGES / "shell.png")


if __name__ == "__main__":
    draw_looks()
    draw_layers()
    draw_spaces()
    draw_shell()
