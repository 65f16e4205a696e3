"""A sheet for the manual's diagrams, drawn at three times its size and reduced to smooth its edges."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

OVERSAMPLING = 3
INK, GREY, PALE = "#22262e", "#69717f", "#d5d9e0"
RED, GREEN, BLUE, ORANGE = "#cf3a32", "#23883f", "#2563c9", "#dd7a12"


def _scaled(point: ArrayLike) -> tuple[float, float]:
    x, y = np.asarray(point, float) * OVERSAMPLING
    return float(x), float(y)


class Canvas:
    """Positions are in pixels of the finished picture, from its top left."""

    def __init__(self, width: int, height: int) -> None:
        self.image = Image.new("RGB", (width * OVERSAMPLING, height * OVERSAMPLING), "white")
        self.pen = ImageDraw.Draw(self.image)

    def paste(self, picture: Image.Image, middle: ArrayLike) -> None:
        """`picture` is oversampled too, and has alpha."""
        x, y = _scaled(middle)
        self.image.paste(picture, (round(x - picture.width / 2), round(y - picture.height / 2)), picture)

    def text(self, at: ArrayLike, text: str, colour: str = INK, size: int = 16, anchor: str = "mm") -> None:
        font = ImageFont.load_default(size * OVERSAMPLING)
        self.pen.text(_scaled(at), text, colour, font, anchor, stroke_width=2 * OVERSAMPLING, stroke_fill="white")

    def caption(self, at: tuple[float, float], title: str, detail: str) -> None:
        self.text(at, title, size=19)
        self.text((at[0], at[1] + 24), detail, GREY, 15)

    def line(self, points: Iterable[ArrayLike], colour: str, width: float = 2) -> None:
        self.pen.line([_scaled(point) for point in points], colour, round(width * OVERSAMPLING), "curve")

    def dot(self, at: ArrayLike, colour: str, radius: float = 5) -> None:
        self.pen.circle(_scaled(at), radius * OVERSAMPLING, colour)

    def ring(self, at: ArrayLike, colour: str, radius: float) -> None:
        self.pen.circle(_scaled(at), radius * OVERSAMPLING, outline=colour, width=OVERSAMPLING)

    def arrow(self, start: ArrayLike, end: ArrayLike, colour: str, label: str = "") -> None:
        tail, tip = np.asarray(start, float), np.asarray(end, float)
        along = (tip - tail) / np.linalg.norm(tip - tail)
        across = np.array([-along[1], along[0]])
        self.line([tail, tip - 8 * along], colour, 3)
        self.pen.polygon([_scaled(tip), *(_scaled(tip - 13 * along + side * across) for side in (-6, 6))], colour)
        anchor = "lm" if along[0] > 0.4 else "rm" if along[0] < -0.4 else "mm"
        self.text(tip + along * (13 if anchor == "mm" else 7), label, colour, 15, anchor)

    def save(self, path: Path) -> None:
        self.image.reduce(OVERSAMPLING).save(path, optimize=True)
