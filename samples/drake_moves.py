"""The drake's bones and clips, in Blender's axes: metres, Z up, and its front to -Y."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Vec3 = tuple[float, float, float]
Pose = tuple[Vec3, dict[str, Vec3]]
"""The shift of the hips, and the turn of each bone in degrees. A positive X turns the nose down."""

RATE = 30
STRIDE = 0.3
"""How far a planted foot goes back in the walk."""


class Bone(NamedTuple):
    parent: str
    head: Vec3
    tail: Vec3
    radii: tuple[float, float]
    """Of its flesh, at the head and at the tail."""


BONES = {
    "hips": Bone("", (0, 0.25, 0.55), (0, 0, 0.56), (0.22, 0.24)),
    "chest": Bone("hips", (0, 0, 0.56), (0, -0.24, 0.6), (0.24, 0.22)),
    "neck": Bone("chest", (0, -0.3, 0.68), (0, -0.48, 0.96), (0.17, 0.135)),
    "head": Bone("neck", (0, -0.48, 0.98), (0, -0.6, 1.07), (0.14, 0.16)),
    "jaw": Bone("head", (0, -0.58, 0.92), (0, -0.84, 0.865), (0.09, 0.05)),
    "tail": Bone("hips", (0, 0.38, 0.54), (0, 0.68, 0.46), (0.18, 0.12)),
    "tail_mid": Bone("tail", (0, 0.68, 0.46), (0, 0.96, 0.43), (0.12, 0.075)),
    "tail_tip": Bone("tail_mid", (0, 0.96, 0.43), (0, 1.24, 0.5), (0.075, 0.035)),
}
for _x, _side in ((0.21, "L"), (-0.21, "R")):
    BONES[f"wing.{_side}"] = Bone("chest", (_x * 0.7, -0.14, 0.76), (_x * 2, -0.1, 1.16), (0, 0))
    for _leg, _parent, _y, _knee, _girth in (("fore", "chest", -0.22, 0.09, 0.11), ("hind", "hips", 0.26, -0.11, 0.15)):
        _joints = [(_x, _y, 0.5), (_x, _y + _knee, 0.29), (_x, _y, 0.085), (_x, _y - 0.08, 0.07)]
        BONES[f"{_leg}_upper.{_side}"] = Bone(_parent, _joints[0], _joints[1], (_girth, 0.085))
        BONES[f"{_leg}_lower.{_side}"] = Bone(f"{_leg}_upper.{_side}", _joints[1], _joints[2], (0.085, 0.07))
        BONES[f"{_leg}_foot.{_side}"] = Bone(f"{_leg}_lower.{_side}", _joints[2], _joints[3], (0.08, 0.075))
LEGS = [(leg, side) for leg in ("fore", "hind") for side in "LR"]


def wave(phase: float) -> float:
    return math.sin(math.tau * phase)


def eased(share: float, *keys: tuple[float, float]) -> float:
    """The value between (share, value) keys, starting and stopping gently at each."""
    shares, values = zip(*keys, strict=True)
    index = float(np.interp(share, shares, range(len(keys))))
    return float(np.interp(index - wave(index) / math.tau, range(len(keys)), values))


def plant(pose: Pose, leg: str, side: str, step: complex = 0) -> None:
    """Two-bone IK in the side view, as Y + iZ: keeps a foot level, and `step` from where it rests."""
    shift, turns = pose
    names = [f"{leg}_{part}.{side}" for part in ("upper", "lower", "foot")]
    pivot, hip, knee, ankle = (complex(*BONES[name].head[1:]) for name in ("hips", *names))
    pitch = math.radians(turns.get("hips", (0, 0, 0))[0])
    reach = ankle + step - (pivot + complex(*shift[1:]) + (hip - pivot) * cmath.rect(1, pitch))
    upper, lower = abs(knee - hip), abs(ankle - knee)
    opening = math.acos(min(1, (upper**2 + abs(reach) ** 2 - lower**2) / (2 * upper * abs(reach))))
    thigh = cmath.rect(upper, cmath.phase(reach) + math.copysign(opening, cmath.phase((knee - hip) / (ankle - hip))))
    angles = [pitch, cmath.phase(thigh / (knee - hip)), cmath.phase((reach - thigh) / (ankle - knee)), 0]
    for name, above, own in zip(names, angles, angles[1:], strict=False):
        turns[name] = (math.degrees(own - above), 0, 0)


def wings_and_tail(lift: float, sway: Callable[[int], float]) -> dict[str, Vec3]:
    tail = {name: (0, 0, sway(link)) for link, name in enumerate(("tail", "tail_mid", "tail_tip"))}
    return {"wing.L": (0, -lift, 0), "wing.R": (0, lift, 0), **tail}


def idle(share: float) -> Pose:
    turns = wings_and_tail(7 * wave(2 * share), lambda link: 9 * wave(share - 0.12 * link))
    turns |= {"neck": (2 * wave(2 * share), 0, 5 * wave(share)), "head": (0, 5 * wave(share), 10 * wave(share - 0.1))}
    pose = (0, 0, 0.008 * wave(2 * share) - 0.01), turns
    for leg, side in LEGS:
        plant(pose, leg, side)
    return pose


def walk(share: float) -> Pose:
    """A trot on the spot: diagonal feet move together."""
    turns = wings_and_tail(9 * wave(2 * share), lambda link: 11 * wave(share - 0.15 * link))
    turns |= {"neck": (6 + 3 * wave(2 * share), 0, 0), "head": (-5 - 3 * wave(2 * share), 0, 4 * wave(share))}
    pose = (0, 0, -0.045 - 0.012 * wave(2 * share + 0.25)), turns
    for leg, side in LEGS:
        phase = (share + 0.5 * ((leg == "fore") == (side == "L"))) % 1
        swing = complex(eased(phase, (0.5, 0.5), (1, -0.5)) * STRIDE, -0.09 * wave(phase))
        plant(pose, leg, side, (2 * phase - 0.5) * STRIDE if phase < 0.5 else swing)
    return pose


def attack(share: float) -> Pose:
    """It rears back, lunges and bites."""
    lunge = eased(share, (0, 0), (0.35, -1), (0.52, 1), (0.65, 0.9), (1, 0))
    turns = wings_and_tail(eased(share, (0, 0), (0.35, 25), (0.52, -35), (1, 0)), lambda link: 0)
    turns |= {"hips": (min(lunge, 0.3) * 10, 0, 0), "neck": (lunge * (38 if lunge > 0 else 18), 0, 0)}
    turns |= {"head": (-26 * max(lunge, 0), 0, 0), "tail": (10 * abs(lunge), 0, 0), "tail_mid": (12 * lunge, 0, 0)}
    turns["jaw"] = (eased(share, (0.1, 0), (0.45, 32), (0.56, -4), (1, 0)), 0, 0)
    pose = (0, -0.12 * lunge, -0.01 - 0.06 * abs(lunge)), turns
    for leg, side in LEGS:
        plant(pose, leg, side)
    return pose


def death(share: float) -> Pose:
    """It throws its head up, and topples onto its side."""
    reel, fall = eased(share, (0, 0), (0.2, 1), (0.6, 0)), eased(share, (0.2, 0), (0.62, 1), (0.72, 0.95), (0.82, 1))
    turns = wings_and_tail(20 * reel, lambda link: (-8, -6, 4)[link] * fall)
    turns |= {"hips": (-8 * reel, 82 * fall, 0), "neck": (25 * fall - 25 * reel, 0, 6 * fall)}
    turns |= {"jaw": (25 * reel + 12 * fall, 0, 0), "wing.L": (0, -55 * fall, 0), "wing.R": (0, -30 * fall, -25 * fall)}
    for leg, side in LEGS:
        bend = (20 if leg == "fore" else -20) * fall * (1 if side == "L" else 1.8)
        turns |= {f"{leg}_upper.{side}": (bend, 0, 0), f"{leg}_lower.{side}": (-1.5 * bend, 0, 0)}
    return (0.35 * fall, 0, -0.24 * fall**2), turns


MOVES: dict[str, tuple[float, Callable[[float], Pose]]] = {
    "idle": (3, idle),
    "walk": (0.8, walk),
    "attack": (0.9, attack),
    "death": (1.4, death),
}
