"""Items and emotes on Mojang's own player: its geometry, its controllers and its animations."""

import json
import re

import numpy as np
import pytest

from bedrock_pose import transform
from entity_player import Entity, Packs, load_json
from kinds.on_player import Attachable, convert, in_view, is_on_screen, only

# molangjs passes no strings to queries.
PIVOTS = re.compile(r"q\.get_default_bone_pivot\('(\w+)', ?(\d)\)")


@pytest.fixture(scope="module")
def vanilla(reference_data):
    return reference_data / "bedrock" / "vanilla"


@pytest.fixture(scope="module")
def game(vanilla):
    return Packs(vanilla)


@pytest.fixture(scope="module")
def sword(animc, samples, tmp_path_factory):
    return convert(animc, "item", samples / "sword.glb", tmp_path_factory.mktemp("sword"))[0]


def posed(molang, game, geometry, first_person, attack_time=0.0):
    """The matrix of each of the player's bones, as its root controller poses it while both hands hold something."""
    bones, packs = game.bones(geometry), Packs()
    packs.geometries = game.geometries
    for name, item in game.playable.items():
        text = (
            PIVOTS.sub(lambda found: f"({bones[found[1]]['pivot'][int(found[2])]})", json.dumps(item))
            if "player" in name
            else None
        )
        packs.playable[name] = json.loads(text) if text else item
    player = game.entities["minecraft:player"]
    given = {"is_first_person": int(first_person), "attack_time": attack_time, "gliding_speed_value": 1}
    given |= {"is_holding_right": 1, "is_holding_left": 1, "player_arm_height": 1}
    statements = [f"v.{name} = {value};" for name, value in given.items()] + player["scripts"]["pre_animation"]
    # Without the arms' idle sway, the left arm's rise after a change of item, and the body's twist in a swing.
    listed = {short: it for short, it in player["animations"].items() if short not in ("bob", "first_person_swap_item")}
    scripts = {"pre_animation": [*statements, "v.attack_body_rot_y = 0;"], "animate": ["root"]}
    packs.entities["player"] = {"geometry": {"default": geometry}, "animations": listed, "scripts": scripts}
    entity = Entity(molang, packs, "player", this_rule="zero")
    for _ in range(2):
        entity.advance(0, (0, 0, 0), 0)
    assert entity.states["controller.animation.player.root"] == ("first_person" if first_person else "third_person")
    entity.to_world = np.eye(4)
    return {name: entity.matrix(name) for name in bones}


def grip_and_tip(item):
    """The sample's grip is 0.2 px up its `sword` bone, and its tip 19.9."""
    return [(item.entity.matrix("sword") @ (0, up, 0, 1))[:3] for up in (0.2, 19.9)]


@pytest.mark.parametrize("geometry", ["geometry.humanoid.custom", "geometry.humanoid.customslim"])
@pytest.mark.parametrize("side", ["right", "left"])
def test_the_sword_is_in_the_fist_in_third_person(molang, game, sword, geometry, side):
    player, arm = posed(molang, game, geometry, False), game.bones(geometry)[f"{side}arm"]
    item = Attachable(molang, sword).advance(player[f"{side}item"], off_hand=side == "left")
    (cube,) = arm["cubes"]
    middle = np.add(cube["origin"], (cube["size"][0] / 2, 2, 2)) - arm["pivot"]
    fist = (player[f"{side}arm"] @ transform(middle))[:3, 3]
    grip, tip = grip_and_tip(item)
    assert np.linalg.norm(grip - fist) < (0.51 if "slim" in geometry else 0.01)
    raised = np.radians(18)
    assert (tip - grip) / 19.7 == pytest.approx([0, np.sin(raised), -np.cos(raised)], abs=1e-3)


@pytest.mark.parametrize("geometry", ["geometry.humanoid.custom", "geometry.humanoid.customslim"])
def test_the_sword_is_in_the_hand_and_on_the_screen_in_first_person(molang, game, sword, geometry):
    player = posed(molang, game, geometry, True)
    right = grip_and_tip(Attachable(molang, sword).advance(player["rightitem"], first_person=True))
    left = grip_and_tip(Attachable(molang, sword).advance(player["leftitem"], first_person=True, off_hand=True))
    assert right[0] == pytest.approx(player["rightitem"][:3, 3], abs=0.01)
    assert np.array(left) * (-1, 1, 1) == pytest.approx(np.array(right), abs=0.01)
    grip, tip = map(in_view, right)
    assert all(map(is_on_screen, right)) and grip[0] > 0 > grip[1] and tip[0] > 0 and tip[1] > 0


def test_these_rules_put_mojangs_shield_in_mirrored_places(molang, game, vanilla):
    """Mojang placed it by eye for each hand, with quite different numbers. So they witness how both hands lie."""
    player = posed(molang, game, "geometry.humanoid.custom", True)
    scripts = load_json(vanilla / "attachables/shield.entity.json")["minecraft:attachable"]["description"]["scripts"]
    values = {
        name: float(value) for name, value in re.findall(r"variable\.(\w+) = *([-\d.]+)", str(scripts["initialize"]))
    }
    pivot, tops = np.array(game.bones("geometry.shield")["shield"]["pivot"]), []
    for hand, bone in (("main", "rightitem"), ("off", "leftitem")):
        position, rotation = (
            [values[f"{hand}_hand_first_person_{it}_{axis}"] for axis in "xyz"] for it in ("pos", "rot")
        )
        top = player[bone] @ transform(pivot - (0, 24, 0) + position, rotation) @ transform((1, 39, 0) - pivot)
        tops.append(top[:3, 3])
    assert tops[1] * (-1, 1, 1) == pytest.approx(tops[0], abs=0.5) and all(map(is_on_screen, tops))


def test_each_query_is_one_of_mojangs(animc, samples, vanilla, sword, tmp_path):
    emote, _ = convert(animc, "emote", samples / "boxer.glb", tmp_path, "--clip", "jab")
    text = "".join(path.read_text() for packs in (sword, emote) for path in packs.rglob("*.js*"))
    known = (vanilla / "mojang-molang-queries.json").read_text()
    queries = set(re.findall(r"\bq\.(\w+)", text))
    assert len(queries) >= 5 and [name for name in queries if f'"query.{name}"' not in known] == []


@pytest.mark.parametrize("name", ["cmu_02_01_120hz", "cmu_05_03_120hz"])
def test_a_capture_becomes_an_emote_that_stays_with_the_player(animc, corpus, molang, game, name, tmp_path):
    packs, report = convert(animc, "emote", corpus / "mocap" / f"{name}.glb", tmp_path)
    animc("validate", packs, "--strict")
    (measured,), (emote,) = report["retarget"]["clips"], report["emotes"]
    assert measured["arms_degrees"] < 5 and measured["legs_degrees"] < 5
    library = Packs(packs)
    library.geometries = game.geometries
    identifier = f"animation.animc.{name}.{emote}"
    player = {"geometry": {"default": "geometry.humanoid.custom"}, "animations": {"emote": identifier}}
    library.entities["player"] = player | {"scripts": {"animate": ["emote"]}}
    entity, seconds = (
        Entity(molang, library, "player"),
        only(packs, "*.animation.json")["animations"][identifier]["animation_length"],
    )
    hands = []
    for _ in range(20):
        entity.advance(seconds / 20, (0, 0, 0), 0)
        hips, neck = (entity.matrix(bone)[:3, 3] for bone in ("waist", "head"))
        legs = [entity.matrix(bone)[:3, 3] for bone in ("leftleg", "rightleg")]
        assert np.hypot(hips[0], hips[2]) <= 1 and neck[1] > hips[1]
        assert np.mean(legs, axis=0) == pytest.approx(hips, abs=0.1 / 16)
        hands.append(entity.matrix("rightitem")[:3, 3] - neck)
    assert np.ptp(hands, axis=0).max() > 0.2
