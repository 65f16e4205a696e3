"""The boxer's boxes and the pixel art on them. Lengths are pixels: X to his left, Y up, Z to his front."""

from __future__ import annotations

import random
from dataclasses import dataclass

Vec3 = tuple[float, float, float]
Rect = tuple[int, int, int, int]

SIDE = 64
PALETTE = {
    "s": 0xD99A6C,  # skin, then its light, its shade and its deep shade
    "l": 0xE8B083,
    "d": 0xBF7F55,
    "D": 0xA5683F,
    "h": 0x3A2418,  # hair
    "H": 0x553522,
    "w": 0xF4F1EA,  # white
    "W": 0xCFCBC4,
    "e": 0x2F6FA8,  # eyes
    "m": 0x7A3B2E,  # mouth
    "r": 0xD62B2B,  # red
    "R": 0x9E1A22,
    "p": 0xF2625A,
    "b": 0x2350B5,  # blue
    "B": 0x183A8A,
    "c": 0x3F74DB,
    "g": 0xF2C230,  # gold
    "G": 0xC48F14,
    "k": 0x23232B,  # black
    "K": 0x3A3A46,
}


@dataclass(frozen=True)
class Box:
    """A box on a bone; one on a `.L` bone has a mirrored twin. Each picture is rows of palette letters, and its
    last row and column repeat to fill the face. `side` is seen from his right, so its right edge is the front."""

    name: str
    bone: str
    size: tuple[int, int, int]
    centre: Vec3
    front: str
    side: str
    back: str
    top: str
    bottom: str

    def faces(self, u: int, v: int) -> list[Rect]:
        """Minecraft's box layout from the corner (u, v): right, front, left, back, top, bottom."""
        w, h, d = self.size
        walls = [(u, v + d, d, h), (u + d, v + d, w, h), (u + d + w, v + d, d, h), (u + 2 * d + w, v + d, w, h)]
        return [*walls, (u + d, v, w, d), (u + d + w, v, w, d)]


# fmt: off
BOXES = [
    Box("head", "head", (8, 8, 8), (0, 28, 0),
        front="hHhhHhhh hssllssh shhsshhs swessews ssslwwss sssDDsss dsmwwmsd ddssssdd",
        side="hhHhhhHh hHhhhhhh hhhhhhhs hhhdshss hhsDsdss hdssssss ddssssss dddddddd",
        back="hhHhhHhh hHhhhhHh hhhHhhhh hhhhhHhh hhhhhhhh dhhhhhhd dddddddd d",
        top="hhhHhhhh hHhhhhHh hhhHhhhh hhHhhHhh hHhhHhhh hhhHhhHh hHhhHhhh hhHhhHhh", bottom="d"),
    Box("chest", "chest", (10, 8, 5), (0, 20, 0),
        front="sssddddsss slllssllls sllldsllls ssDsddsDss dddssssddd dsslddlssd dsddssddsd ddslddlsdd",
        side="s s s d dsssd dsssd d",
        back="s sllsssslls sllsddslls ssssddssss dsssddsssd dsssddsssd ddssddssdd d", top="s", bottom="d"),
    Box("hips", "hips", (9, 4, 6), (0, 14, 0),
        front="wwwgggwww WWWgGgWWW bcbbbbbcb bbbbBbbbb", side="w W bbggbb", back="w W bcbbbbbcb bbbbBbbbb",
        top="W", bottom="B"),
    Box("glove", "glove.L", (5, 5, 5), (7, 9.5, 0),
        front="RrrrR g rpprr rprrr rrrrr", side="RrrrR g rrrrr rrppr rrrrr", back="R G RrwrR RrwrR rrrrr",
        top="R", bottom="rrrrr rpprr rprrr rrrrr RrrrR"),
    Box("upper_arm", "upper_arm.L", (4, 7, 4), (7, 20.5, 0),
        front="slls slls d slls slls s d", side="slls slls dssd s s s d", back="s s d s s d", top="slls llll llll slls",
        bottom="d"),
    Box("thigh", "thigh.L", (4, 6, 5), (2.3, 10, 0),
        front="b bcbb bcbb bbbB bbbB w", side="bbgbb bbgbb bbgbb bbgbb bbgbb w", back="b b bbBb bbBb B w", top="b",
        bottom="B"),
    Box("foot", "foot.L", (4, 2, 6), (2.3, 1, 1),
        front="KKKK w", side="kkkkKK w", back="krrk w", top="k k k kwwk kKKk KKKK", bottom="W"),
    Box("shin", "shin.L", (3, 6, 3), (2.3, 5, 0),
        front="s sls w kwk kKk kwk", side="s s w k krk k", back="d d W k", top="s", bottom="k"),
    Box("forearm", "forearm.L", (3, 5, 3), (7, 15.5, 0),
        front="s sls sls s", side="s sls s", back="d s d", top="d", bottom="s"),
    Box("cuff", "glove.L", (4, 2, 4), (7, 13, 0), front="w W", side="w W", back="wkkw W", top="W", bottom="R"),
    Box("quiff", "head", (6, 2, 3), (0, 32.2, 3), front="HhHHhH hHhhHh", side="hHH hhH", back="h",
        top="hHhhHh HhHHhH HHhHHh", bottom="h"),
    Box("towel", "towel", (6, 4, 1), (0, 22, -3), front="W", side="w", back="WwwwwW wwwwww wWwwWw", top="w",
        bottom="W"),
    Box("towel_mid", "towel_mid", (6, 4, 1), (0, 18, -3), front="W", side="w", back="wWwwWw wWwwWw w", top="w",
        bottom="W"),
    Box("towel_tip", "towel_tip", (6, 4, 1), (0, 14, -3), front="R W R W", side="r w r w", back="r w r wWwWwW", top="w",
        bottom="W"),
]
# fmt: on


def lay_out() -> dict[str, list[Rect]]:
    """The faces of each box on the texture: each box goes to the topmost place that is free."""
    taken: set[tuple[int, int]] = set()
    layout = {}
    for box in BOXES:
        for v, u in ((v, u) for v in range(SIDE) for u in range(SIDE)):
            faces = box.faces(u, v)
            texels = {(x + i, y + j) for x, y, w, h in faces for i in range(w) for j in range(h)}
            if max(map(max, texels)) < SIDE and not texels & taken:
                taken |= texels
                layout[box.name] = faces
                break
    return layout


def paint(layout: dict[str, list[Rect]]) -> list[float]:
    """The texture as Blender wants it: RGBA from the bottom row up."""
    grain = random.Random(1)
    pixels = [0.0] * (SIDE * SIDE * 4)
    for box in BOXES:
        pictures = [box.side, box.front, box.side, box.back, box.top, box.bottom]
        for index, (picture, (u, v, width, height)) in enumerate(zip(pictures, layout[box.name], strict=True)):
            rows = picture.split()
            for y in range(height):
                row = rows[min(y, len(rows) - 1)]
                row = row.ljust(width, row[-1])[:width]
                for x, letter in enumerate(row[::-1] if index == 2 else row):
                    shade = grain.choice((1.0, 1.0, 0.97)) / 255
                    start = ((SIDE - 1 - v - y) * SIDE + u + x) * 4
                    pixels[start : start + 4] = [*(byte * shade for byte in PALETTE[letter].to_bytes(3)), 1.0]
    return pixels
