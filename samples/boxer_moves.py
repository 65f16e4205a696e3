"""The boxer's clips, pose by pose, at 24 frames a second.

Lengths are pixels: X to his left, Y up, Z to his front. Turns are degrees: (lean forward, turn left, tilt right).
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

Vec3 = tuple[float, float, float]


@dataclass(frozen=True)
class Pose:
    """The defaults are his guard. Wrists and elbows are placed as if the chest were at rest, and move with it."""

    root: Vec3 = (0, 0, 0)
    root_turn: Vec3 = (0, 0, 0)
    hips: Vec3 = (0, -1.2, 0)
    hips_turn: Vec3 = (0, -16, 0)
    chest: Vec3 = (8, -4, 0)
    head: Vec3 = (-2, 18, 0)
    left: Vec3 = (6.2, 23, 7.6)
    right: Vec3 = (-5.2, 22.6, 6.8)
    left_elbow: Vec3 = (10, 8, 0)
    right_elbow: Vec3 = (-10, 8, 0)
    left_foot: Vec3 = (3.2, 0, 3)
    right_foot: Vec3 = (-3.4, 0, -3)
    left_foot_turn: Vec3 = (0, -6, 0)
    right_foot_turn: Vec3 = (0, -28, 0)
    towel: tuple[float, float] = (7, 0)
    """How far each piece of it lifts off his back, and swings to his left."""


@dataclass(frozen=True)
class Move:
    name: str
    poses: dict[int, Pose]
    markers: list[tuple[int, str]] = field(default_factory=list)
    loop: str = "once"


GUARD = Pose()


def cycle(frames: int, step: int, pose_at: Callable[[float], Pose]) -> dict[int, Pose]:
    return {frame: pose_at(math.tau * (frame % frames) / frames) for frame in range(0, frames + 1, step)}


def bounce(phase: float) -> Pose:
    """Two bobs for each sway from side to side; it passes through the guard at phase 0."""
    sway, dip, lag = math.sin(phase), (1 - math.cos(2 * phase)) / 2, math.sin(2 * phase)
    return replace(
        GUARD,
        hips=(0.8 * sway, -1.2 - 1.1 * dip, 0.4 * sway),
        chest=(8 + 3 * dip, -4 - 4 * sway, 2 * sway),
        head=(-2 - 2 * dip - lag, 18 + 4 * sway, -2 * sway),
        left=(6.2, 23 + 0.5 * lag, 7.6 + 0.5 * sway),
        right=(-5.2, 22.6 + 0.4 * lag, 6.8 - 0.3 * sway),
        towel=(7 + 4 * dip, -6 * sway),
    )


def stride(phase: float, reach: float, lift: float, lean: float) -> Pose:
    """The left foot lands at phase 0."""
    swing, dip = math.cos(phase), math.cos(2 * phase - 0.6)

    def foot(x: float, at: float) -> tuple[Vec3, Vec3]:
        air = max(0.0, -math.sin(at + 0.3))
        return (x, lift * air, reach * math.cos(at)), (9 * lift * air, 0, 0)

    (left, left_turn), (right, right_turn) = foot(2.6, phase), foot(-2.6, phase + math.pi)
    return Pose(
        hips=(0.5 * math.sin(phase), -0.3 * reach - 0.16 * lift * dip, 0),
        hips_turn=(lean / 3, -2 * reach * swing, 0),
        chest=(lean + dip, 3.4 * reach * swing, 1.5 * math.sin(phase)),
        head=(-lean - dip, -1.4 * reach * swing, 0),
        left=(5.8, 21.4 - 0.4 * swing, 7 - 0.16 * reach * swing),
        right=(-5.8, 21.4 + 0.4 * swing, 7 + 0.16 * reach * swing),
        left_foot=left,
        right_foot=right,
        left_foot_turn=left_turn,
        right_foot_turn=right_turn,
        towel=(1.3 * lean + 1.6 * lift * dip, -2.2 * reach * swing),
    )


def punch(strike: int, rest: int, glove: str) -> list[tuple[int, str]]:
    return [(strike - 1, f"sound:game.player.attack.nodamage@{glove}"), (strike, "strike_on"), (rest, "strike_off")]


def steps(frames: int) -> list[tuple[int, str]]:
    return [(0, "sound:step.cloth"), (frames // 2, "sound:step.cloth")]


# fmt: off
JAB = Pose(hips=(-0.3, -1.7, 2.2), hips_turn=(3, -26, 0), chest=(10, -26, 2), head=(-4, 46, -4), left=(14.4, 24.6, 6.2),
           right=(-5, 22.6, 7), left_foot=(3.2, 0, 5), towel=(17, 12))
HOOK = Pose(hips=(1.2, -1.9, 1.6), hips_turn=(2, 16, 0), chest=(10, 30, -6), head=(-4, -34, 4), left=(6.4, 22, 6.8),
            right=(-8.4, 24.4, 8), right_elbow=(-22, 23, 0), right_foot=(-3.4, 1, -2.6), right_foot_turn=(24, 10, 0),
            towel=(20, -18))
UPPERCUT = Pose(hips=(0.6, -0.4, 1.8), hips_turn=(0, 14, 0), chest=(-4, 24, -8), head=(-6, -30, 4), left=(6, 21.5, 6.6),
                right=(-9.2, 26.4, 6.6), right_elbow=(-12, 12, 12), right_foot=(-3.4, 1.3, -2.2),
                right_foot_turn=(30, 6, 0), towel=(22, -14))
DUCK = Pose(hips=(0, -4.6, -1), hips_turn=(10, -12, 0), chest=(24, 0, 0), head=(-22, 12, 0), left=(6, 23, 7),
            right=(-5.6, 23, 6.8), towel=(10, 0))
COVER = Pose(hips=(0, -2.4, -0.8), hips_turn=(0, -8, 0), chest=(12, 0, 0), head=(8, 6, 0), left=(3.9, 25.2, 7.4),
             right=(-3.9, 25.2, 7.2), left_elbow=(7, 10, 10), right_elbow=(-7, 10, 10))
REEL = Pose(hips=(0, -1.2, -2.4), hips_turn=(-6, -20, 0), chest=(-16, -10, 4), head=(-24, -8, 8), left=(10, 20, 7),
            right=(-10, 21, 6.4), left_foot=(3.2, 0.8, 2.6), left_foot_turn=(-14, -6, 0), towel=(18, 6))
FLAT = Pose(root=(0, 3.6, -5), root_turn=(-90, 0, 0), hips=(0, -0.3, 0), hips_turn=(0, 0, 0), chest=(0, 0, 0),
            head=(8, 0, 0), left=(15.6, 25, -0.4), right=(-15, 18, -0.4), left_elbow=(14, 10, -3),
            right_elbow=(-20, 28, -3), left_foot=(4.6, 0.2, -0.6), right_foot=(-4, 2.4, -0.6),
            left_foot_turn=(10, 24, 0), right_foot_turn=(24, -18, 0), towel=(0, 0))

MOVES = [
    Move("idle", cycle(32, 4, bounce), loop="loop"),
    Move("walk", cycle(24, 3, lambda phase: stride(phase, reach=3.6, lift=2, lean=7)), steps(24), "loop"),
    Move("run", cycle(16, 2, lambda phase: stride(phase, reach=5.6, lift=4, lean=15)), steps(16), "loop"),
    Move("jab", {
        0: GUARD,
        2: Pose(hips=(0, -1.6, -0.5), chest=(7, 2, 0), head=(-2, 13, 0), left=(6.4, 22.6, 6.8),
                left_foot=(3.2, 0.7, 3.6)),
        4: JAB,
        6: replace(JAB, left=(14, 24.3, 6.2), towel=(12, 6)),
        9: Pose(hips=(0, -1.5, 0.6), chest=(9, -8, 0), head=(-2, 22, 0), left_foot=(3.2, 0.6, 3.8), towel=(7, -5)),
        13: GUARD,
    }, punch(3, 7, "knuckles.L")),
    Move("hook", {
        0: GUARD,
        4: Pose(hips=(-1.4, -2.4, -0.8), hips_turn=(0, -26, 0), chest=(10, -20, 7), head=(-4, 40, -5),
                right=(-9.6, 22, 6), right_elbow=(-16, 16, -10), towel=(10, 10)),
        6: replace(HOOK, hips=(0, -2.2, 0.8), hips_turn=(2, -4, 0), chest=(10, 6, 0), head=(-4, 0, 0),
                   right=(-12.6, 24, 6.4), right_elbow=(-20, 22, -6), towel=(14, 0)),
        8: HOOK,
        11: replace(HOOK, chest=(13, 38, -7), head=(-6, -40, 4), right=(-6, 23.8, 8), towel=(12, -8)),
        16: Pose(hips=(0.3, -1.6, 0.3), hips_turn=(0, -12, 0), chest=(9, 0, 0), head=(-2, 11, 0), towel=(7, 7)),
        20: GUARD,
    }, punch(6, 11, "knuckles.R")),
    Move("uppercut", {
        0: GUARD,
        5: Pose(hips=(-1, -4.2, -0.4), hips_turn=(6, -26, 0), chest=(18, -16, 10), head=(-18, 38, -6),
                right=(-8.4, 16.6, 4), right_elbow=(-10, 16, -12), towel=(8, 8)),
        7: replace(UPPERCUT, hips=(-0.2, -2.8, 1), hips_turn=(3, -4, 0), chest=(10, 6, 2), head=(-12, 0, 0),
                   right=(-8, 20, 7.4), right_elbow=(-10, 8, 0), towel=(12, 0)),
        9: UPPERCUT,
        13: replace(UPPERCUT, chest=(-8, 28, -9), right=(-9.4, 28.6, 6), towel=(14, -4)),
        19: Pose(hips=(0, -2, 0.2), chest=(11, -2, 0), head=(-3, 16, 0), towel=(7, 6)),
        24: GUARD,
    }, punch(7, 12, "knuckles.R")),
    Move("dodge", {
        0: GUARD,
        4: replace(DUCK, hips=(-2.8, -3, -0.8), chest=(14, -12, 20), head=(-12, 22, -10), towel=(10, -12)),
        8: DUCK,
        12: replace(DUCK, hips=(2.8, -3.2, 0.4), chest=(16, 16, -20), head=(-14, -4, 10), towel=(12, 14)),
        16: Pose(hips=(0.8, -1, 0), chest=(6, 0, -4), head=(0, 14, 2), towel=(12, -5)),
        20: GUARD,
    }, [(1, "sound:armor.equip_leather"), (2, "evade_on"), (14, "evade_off")]),
    Move("block", {
        0: GUARD,
        3: COVER,
        6: replace(COVER, hips=(0, -2.8, -1.8), chest=(6, 0, 0), head=(11, 6, 0), towel=(14, 0)),
        12: COVER,
        18: GUARD,
    }, [(2, "guard_on"), (5, "sound:item.shield.block"), (13, "guard_off")]),
    Move("hit", {
        0: GUARD,
        2: REEL,
        5: replace(REEL, hips=(0, -2, -3), chest=(-10, -14, 6), head=(-12, -16, 10), left=(10.4, 18.6, 6),
                   towel=(22, -4)),
        10: Pose(hips=(0, -2.6, -1), chest=(16, -2, -3), head=(6, 22, -5), left=(7, 20.6, 7), right=(-6.4, 20.4, 6.4)),
        16: GUARD,
    }, [(0, "sound:game.player.hurt@chin")]),
    Move("flinch", {
        0: GUARD,
        2: Pose(chest=(-1, -7, 2), head=(-13, 12, 5)),
        5: Pose(chest=(10, -3, -1), head=(1, 19, -1)),
        8: GUARD,
    }, [(0, "sound:game.player.attack.strong@chin")]),
    Move("knockdown", {
        0: GUARD,
        3: replace(REEL, head=(-32, 0, 6), left=(11, 23, 7), right=(-11, 24, 6.4)),
        9: replace(FLAT, root=(0, 3.6, -3), root_turn=(-42, 0, 0), hips=(0, -1, 0), chest=(-8, 0, 0), head=(-14, -8, 0),
                   left=(12, 23, 7.6), right=(-11, 25, 7.6), left_elbow=(14, 10, 0), right_elbow=(-16, 12, 0),
                   left_foot=(3.6, 1.6, 4), right_foot=(-3.4, 1, 0), towel=(8, 0)),
        14: replace(FLAT, chest=(6, 0, 0), head=(16, 0, 0), left=(13, 24, 6), right=(-13, 22, 6.4),
                    right_elbow=(-20, 18, -3), left_foot=(4, 1.6, 5), right_foot=(-3.6, 2, 3.6)),
        17: replace(FLAT, root=(0, 5, -5.6), root_turn=(-88, 0, 0), left=(15.4, 25, 2), right=(-15, 19, 2),
                    left_foot=(4.4, 2, 6), right_foot=(-3.8, 2.4, 5)),
        21: replace(FLAT, root=(0, 3.6, -6)),
        28: replace(FLAT, root=(0, 3.6, -6), head=(12, -10, 0)),
        40: replace(FLAT, root=(0, 3.6, -6), head=(14, 32, 0), right_foot=(-4.4, 0.6, -0.6)),
    }, [(0, "sound:game.player.hurt@chin"), (14, "sound:damage.fallbig"), (21, "down")], "hold"),
]
# fmt: on
