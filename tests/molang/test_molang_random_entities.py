"""Every generator on random rigs, clips, controllers and weights, judged by the independent entity player."""

import random

import numpy as np
import pytest
from molang_checks import POSITION, cube, degrees_off, pixels_off, walk, write_pack

from entity_player import THIS_RULES, Entity, Packs

PARENTS = {
    "root": None,
    "spine": "root",
    "neck": "spine",
    "head": "neck",
    "upper": "spine",
    "lower": "upper",
    "hand": "lower",
    "prop": "head",
    "rope": "neck",
    "tail": "root",
}
WEIGHTS = ["q.modified_move_speed", "q.is_moving", "!q.is_moving", "0.3 + math.sin(q.life_time * 200) / 2", 0.6]
CLOCKS = [
    "q.anim_time + q.delta_time * 2",
    "q.modified_distance_moved * 0.4",
    "q.anim_time + q.delta_time * (0.5 + q.modified_move_speed)",
]
CONDITIONS = [
    "q.is_moving",
    "!q.is_moving",
    "q.modified_move_speed > 0.7",
    "q.any_animation_finished",
    "q.state_time > 0.2",
]


def vector(rng, reach, around=0.0):
    return [round(around + rng.uniform(-reach, reach), 3) for _ in range(3)]


def random_bones(rng):
    pivots, bones = {None: [0, 0, 0]}, []
    for name, parent in PARENTS.items():
        step = np.array(vector(rng, 1))
        pivots[name] = (pivots[parent] + step / np.linalg.norm(step) * rng.uniform(4, 9)).round(3).tolist()
        rotation = rng.choice([[0, 0, 0], [rng.choice([-90, 90, 180]), 0, 0], vector(rng, 120)])
        bone = {"name": name, "pivot": pivots[name], "rotation": rotation, "cubes": cube(pivots[name], [9, 1, 1])}
        bones.append(bone | ({"parent": parent} if parent else {}))
    return bones


def random_channel(rng, reach, around):
    a, b, c = (vector(rng, reach, around) for _ in range(3))
    forms = [
        a,
        {"0.0": a, "0.3": b, "0.7": c},
        {"0.1": a, "0.4": {"pre": b, "post": c}, "0.6": a},
        {at: {"pre": it, "post": it, "lerp_mode": "catmullrom"} for at, it in {"0.0": a, "0.3": b, "0.7": c}.items()},
        [f"{a[0]} + math.sin(q.anim_time * 360) * {reach / 3:.3f}", around, f"{c[2]} + v.sway * {reach / 3:.3f}"],
    ]
    return rng.choice(forms + ([] if around else [[f"{a[0]} - this / 2", b[1], "-this"]]))


def random_clip(rng):
    clip = {"loop": rng.choice([True, True, False, "hold_on_last_frame"]), "animation_length": 0.7, "bones": {}}
    for name in rng.sample(list(PARENTS), 5):
        bone = clip["bones"][name] = {"rotation": random_channel(rng, 70, 0)}
        if rng.random() < 0.4:
            bone["position"] = random_channel(rng, 3, 0)
        if rng.random() < 0.2:
            bone["scale"] = random_channel(rng, 0.25, 1)
        if rng.random() < (0.5 if name == "head" else 0.08):
            bone["relative_to"] = {"rotation": "entity"}
    options = {"anim_time_update": rng.choice(CLOCKS), "blend_weight": rng.choice(WEIGHTS), "start_delay": 0.1}
    options["override_previous_animation"] = True
    return clip | {key: value for key, value in options.items() if rng.random() < 0.25}


def random_entries(rng, names, count):
    return [rng.choice([name, {name: rng.choice(WEIGHTS)}]) for name in rng.sample(names, count)]


def random_controller(rng, playable):
    names = ["default", "second", "third"]
    states = {}
    for name in names:
        others = [other for other in names if other != name]
        states[name] = {
            "animations": random_entries(rng, playable, rng.randint(1, 2)),
            "transitions": [{other: rng.choice(CONDITIONS)} for other in others],
            "blend_transition": rng.choice([0, 0.2, 0.5, {"0.0": 1, "0.1": 0.3, "0.4": 0}]),
            "blend_via_shortest_path": rng.random() < 0.2,
        }
    return {"states": states}


def random_pack(rng, folder):
    clips = {f"clip{index}": random_clip(rng) for index in range(5)}
    controllers = {"inner": random_controller(rng, list(clips))}
    controllers["outer"] = random_controller(rng, [*clips, "inner"])
    animate = [*random_entries(rng, list(clips), 2), *random_entries(rng, ["outer"], 1)]
    rng.shuffle(animate)
    scale = rng.choice([1, 1.7, "0.8 + q.modified_move_speed / 2"])
    scripts = {"pre_animation": ["v.sway = math.sin(q.life_time * 130);"], "scale": scale}
    return write_pack(folder, random_bones(rng), clips, animate, controllers, scripts=scripts)


def reachable(entity, point):
    """The point, moved along the way from the shoulder until the arm can reach it."""
    into_spine = np.linalg.inv(entity.matrix("spine"))
    shoulder = (into_spine @ entity.matrix("upper"))[:3, 3]
    pivots = np.array([entity.bones[name]["pivot"] for name in ("upper", "lower", "hand")])
    upper, lower = np.linalg.norm(np.diff(pivots, axis=0), axis=1)
    way = (into_spine @ [*point, 1])[:3] - shoulder
    length = np.clip(np.linalg.norm(way), abs(upper - lower), upper + lower)
    return (entity.matrix("spine") @ [*(shoulder + way / np.linalg.norm(way) * length), 1])[:3]


@pytest.mark.parametrize("seed", range(6))
def test_all_four_generators_hold_together_on_a_random_entity(animc, molang, tmp_path, seed):
    rng = random.Random(seed)
    pack = random_pack(rng, tmp_path)
    rule = THIS_RULES[seed % len(THIS_RULES)]
    untouched = ["root", "spine", "neck", "tail"]
    before = [
        [it.matrix(name) for name in untouched] for it in walk(Entity(molang, Packs(pack), "t:m", this_rule=rule))
    ]

    far, near, start = (np.add(POSITION, vector(rng, reach)) for reach in (9, 0.7, 4))
    spell = {"far": far, "near": near, "start": start}
    spell = {name: ",".join(f"{part:.3f}" for part in point) for name, point in spell.items()}
    commands = [
        ["look-at", "--bone", "head", "--at", spell["far"]],
        ["target", "--bone", "prop", "--at", spell["start"]],
        ["ik", "--bone", "hand", "--at", spell["near"]],
        ["line", "--bone", "rope", "--from", spell["start"], "--to", spell["far"]],
    ]
    rng.shuffle(commands)
    for command, *arguments in commands:
        animc("molang", command, pack, "--into", pack, *arguments)

    for entity, unchanged in zip(walk(Entity(molang, Packs(pack), "t:m", this_rule=rule)), before, strict=True):
        assert degrees_off(entity.matrix("head"), far) < 0.25
        assert pixels_off(entity.matrix("prop"), start) < 0.1
        assert pixels_off(entity.matrix("hand"), reachable(entity, near)) < 0.1
        assert pixels_off(entity.matrix("rope"), start, (0, 0.5, 0.5)) < 0.1
        assert pixels_off(entity.matrix("rope"), far, (9, 0.5, 0.5)) < 0.1
        assert np.allclose([entity.matrix(name) for name in untouched], unchanged, atol=1e-9)
