"""Draws docs/images/looks.png: the sample drake as a mesh and in both looks, by the referee's renderer.

Usage: python scripts/draw_looks.py PATH_TO_ANIMC
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "tests" / "referee")]

import look_error  # noqa: E402
from bedrock_error import bone_worlds, load_pack, turn  # noqa: E402
from pose_error import Glb  # noqa: E402

SOURCE = ROOT / "samples" / "drake.glb"
TIME = np.array([0.25])
SIDE = 840
"""Of each picture, before it is halved to smooth its edges."""


def converted(animc: str, look: str) -> list[look_error.Surface]:
    with tempfile.TemporaryDirectory() as pack:
        command = [animc, "convert", str(SOURCE), "--clip", "walk", "--look", look, "--to", "bedrock", "-o", pack]
        subprocess.run(command, check=True, capture_output=True)
        geometry, animations = load_pack(Path(pack))
        texture = look_error.load_texture(next(Path(pack, "textures").rglob("*.png")).read_bytes())
    (walk,) = animations.values()
    return [look_error.pack_surface(geometry, texture, bone_worlds(geometry, walk, TIME)[:, 0])]


def main() -> None:
    look_error.PIXELS = SIDE
    source = Glb(SOURCE)
    pose = source.world(source.clips["walk"], TIME, True)[:, 0]
    mesh = look_error.source_surfaces(source, look_error.source_textures(source), pose)
    view = (turn(0, np.array([-12.0])) @ turn(1, np.array([48.0])))[0]
    pictures = []
    for surfaces in (mesh, converted(sys.argv[1], "surface"), converted(sys.argv[1], "blocky")):
        drawn = look_error.draw(surfaces, view, np.array([0, 11.5, 2.5]), 38)
        pictures.append((drawn.colour * drawn.light[:, None]).reshape(SIDE, SIDE, 3)[SIDE // 8 : -SIDE // 8])
    sheet = Image.fromarray((np.hstack(pictures).clip(0, 1) * 255).astype(np.uint8))
    sheet.reduce(2).save(ROOT / "docs" / "images" / "looks.png", optimize=True)


if __name__ == "__main__":
    main()
