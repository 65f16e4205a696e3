"""Seeded rigs of boxes with brisk motion, of each kind that has hidden an error between two samples."""

import numpy as np

from bedrock.bedrock_scenes import Scene, turn

KINDS = ("baked", "sparse", "cubic", "gimbal", "scales", "jumps", "odd_rate", "late")
RATES = (24, 30, 60)
ODD_RATES = (7, 12.5, 23.976, 29.97, 144, 250)


def random_rig(seed):
    """One clip on up to five boxes. The seed chooses the kind in turn, and all else at random."""
    scene, kind = Scene(seed), KINDS[seed % len(KINDS)]
    random = scene.random
    count = int(random.integers(1, 6))
    for index in range(count):
        rest = {"translation": random.uniform(-0.4, 0.4, 3).tolist()}
        if random.random() < 0.4 and kind != "gimbal":
            rest["rotation"] = turn(random.normal(size=3), random.uniform(-180, 180))
        if random.random() < 0.3 and kind == "scales":
            rest["scale"] = (random.choice([1, -1], 3) * random.uniform(0.6, 1.5)).tolist()
        parent = None if index == 0 else index - 1 if random.random() < 0.7 else int(random.integers(index))
        scene.node(f"n{index}", parent, **rest)

    start = random.choice([1 / 24, 3.7, 100.3, 1000.0]) if kind == "late" else 0.0
    frames = start + np.arange(random.integers(3, 24)) / random.choice(ODD_RATES if kind == "odd_rate" else RATES)
    chances = {"rotation": 0.85, "translation": 0.35, "scale": 0.7 if kind == "scales" else 0.1}
    for node in range(count):
        for path, chance in chances.items():
            if random.random() < chance or (node, path) == (0, "rotation"):
                style = random.choice(["baked", "sparse", "cubic", "jumps"]) if kind in ("scales", "late") else kind
                scene.key(node, path, *_curve(random, path, frames, style, kind == "scales"))
    return scene


def _curve(random, path, frames, style, any_scale):
    """Times, values and interpolation."""
    if style in ("baked", "odd_rate") or (style == "gimbal" and random.random() < 0.5):
        times = frames
        phases = np.outer(times - times[0], random.uniform(2, 14, 3)) + random.uniform(0, 6, 3)
        vectors = np.sin(phases) * random.uniform(0.1, 1, 3)
    else:
        gaps = random.choice([0.0004, 0.004, 0.04, 0.1, 0.3], random.integers(2, 6), p=[0.03, 0.07, 0.3, 0.3, 0.3])
        times = frames[0] + np.cumsum(gaps * random.uniform(1, 1.5, len(gaps))) - gaps[0]
        vectors = random.uniform(-1, 1, (len(times), 3))
    values = _values(random, path, vectors, style == "gimbal", any_scale)

    if style == "cubic":
        slopes = random.normal(size=(2, *values.shape)) * random.choice([0, 1, 8])
        return times, np.stack([slopes[0], values, slopes[1]], axis=1).reshape(-1, values.shape[1]), "CUBICSPLINE"
    if style == "jumps" and random.random() < 0.4:
        return times, values, "STEP"
    if style == "jumps" and len(times) > 2:
        key = random.integers(1, len(times) - 1)
        times[key + 1] = times[key]
    return times, values, "LINEAR"


def _values(random, path, vectors, near_pole, any_scale):
    if path == "translation":
        return vectors * 0.4
    if path == "scale":
        scales = 1 + vectors * (1.5 if any_scale else 0.4)
        scales = scales if any_scale and random.random() < 0.6 else np.repeat(scales[:, :1], 3, axis=1)
        return scales * (random.random((len(scales), 1)) > (0.15 if any_scale else 0))
    if near_pole:
        # A quarter turn about Y is gimbal lock; the rotation passes at a random distance from it.
        vectors = vectors * random.choice([0.001, 0.03, 0.4], 3) + [0, random.choice([1, -1]) * np.pi / 2, 0]
    else:
        vectors = vectors * random.choice([0.3, 1, 2])
    return np.array([turn(vector, np.degrees(np.linalg.norm(vector))) for vector in vectors])
