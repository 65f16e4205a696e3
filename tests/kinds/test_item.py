"""`--kind item`: what the game would draw in the hand, by the independent entity player."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from bedrock.bedrock_scenes import Scene, turn
from bedrock_pose import transform
from kinds.on_player import Attachable, convert, in_view, is_on_screen, only

# The hands' bones: of a hanging arm, and in first person. tests/corpus gets them from Mojang's own files.
HANGING = transform((-6, 15, 1))
FIRST_PERSON = transform((8.5, 12, 12), (95, -45, 115)) @ transform((-1, -7, 0))
FIRST_PERSON_LEFT = transform((6, 15, 0))
FIST = np.array([6, 14, 0])
FORWARD, DOWN = np.array([0, 0, -1]), np.array([0, -1, 0])
STILL = (0, 0, 0, 1)


def unit(vector):
    return vector / np.linalg.norm(vector)


def model(parts, rotation=STILL, at=(0, 0, 0), size=1, grip=None, marks=()):
    """Boxes, as pairs of a size and a middle, about a grip that is then turned and moved. `grip` holds the fields of a
    node for it. Locators mark the grip's place, a point above it and one in front."""
    scene = Scene()
    root = scene.node("root", size=None, rotation=list(rotation), translation=list(at), scale=[size] * 3)
    for index, (extent, middle) in enumerate(parts):
        scene.node(f"part{index}", root, extent, middle)
    for name, place in {"hand": (0, 0, 0), "up": (0, 0.5, 0), "front": (0, 0, 0.5), **dict(marks)}.items():
        scene.node(f"locator_{name}", root, None, translation=list(place))
    if grip is not None:
        scene.node(grip.pop("name", "grip"), root, None, **grip)
    return scene


AXE = [((0.06, 1.1, 0.06), (0, 0.4, 0)), ((0.04, 0.3, 0.3), (0, 0.8, 0.16))]
SWORD = [((0.05, 0.25, 0.05), (0, 0, 0)), ((0.06, 0.05, 0.3), (0, 0.15, 0)), ((0.02, 0.9, 0.1), (0, 0.6, 0))]
RIFLE = [((0.04, 0.2, 0.05), (0, 0, 0)), ((0.05, 0.08, 1), (0, 0.14, 0.25))]


@pytest.fixture
def held(animc, molang, tmp_path):
    """`held(scene, *flags)` gives its attachable in a hanging hand, and the report."""

    def run(scene, *flags):
        packs, report = convert(animc, "item", scene.save(tmp_path / "tool.glb"), tmp_path, *flags)
        return Attachable(molang, packs).advance(HANGING), report

    return run


def axes(item):
    """Where the model's up and its front point."""
    return [unit(item.locator(f"locator_{name}") - item.locator("locator_hand")) for name in ("up", "front")]


def length(item):
    return np.ptp(item.corners().reshape(-1, 3), axis=0).max() / 16


@pytest.fixture(scope="module")
def sword(animc, samples, tmp_path_factory):
    return convert(animc, "item", samples / "sword.glb", tmp_path_factory.mktemp("sword"))


def test_the_sample_is_an_item_with_a_name_and_an_icon(animc, sword):
    packs, report = sword
    assert report["roles"] == {"hold": "hold", "use": "use", "swing": "swing"} and report["warnings"] == "[]"
    item = only(packs, "items/*.json")["minecraft:item"]
    assert item["description"]["identifier"] == "animc:sword" and not list(packs.rglob("entit*/*.entity.json"))
    components = item["components"]
    texts = (packs / "sword_rp/texts/en_US.lang").read_text().splitlines()
    assert f"{components['minecraft:display_name']['value']}=Sword" in texts
    assert components["minecraft:allow_off_hand"] and components["minecraft:use_modifiers"]["use_duration"] > 60
    path = only(packs, "item_texture.json")["texture_data"][components["minecraft:icon"]]["textures"]
    icon = np.array(Image.open(packs / "sword_rp" / f"{path}.png").convert("RGBA")).astype(int)
    rows, columns = np.nonzero(icon[..., 3])
    assert icon.shape == (32, 32, 4) and set(icon[..., 3].flat) == {0, 255}
    # It fills the diagonal, with the red tassel at the lower left and the steel tip at the upper right.
    assert np.ptp(rows) >= 29 and np.ptp(columns) >= 29 and np.corrcoef(rows, columns)[0, 1] < -0.85
    tassel, tip = (icon[rows[at], columns[at]] for at in (np.argmax(rows - columns), np.argmin(rows - columns)))
    assert tassel[0] > 2 * tassel[1] and np.ptp(tip[:3]) < 40
    animc("validate", packs, "--strict")


def test_mojangs_checker_finds_nothing(sword, creator_tools):
    assert creator_tools(sword[0]) == []


def test_each_component_is_in_mojangs_schema(sword, node_modules):
    forms = node_modules / "@minecraft/bedrock-schemas/forms/item_components"
    for name, fields in only(sword[0], "items/*.json")["minecraft:item"]["components"].items():
        known = json.loads((forms / f"{name.replace(':', '_')}.form.json").read_text())["fields"]
        assert not isinstance(fields, dict) or set(fields) <= {field["id"] for field in known}


@pytest.mark.parametrize(
    "rotation", [STILL, turn((0, 1, 0), 90), turn((0, 0, 1), 90), turn((1, 0, 0), -90), turn((1, 0, 0), 180)]
)
@pytest.mark.parametrize("has_grip", [True, False])
def test_an_axe_is_held_by_its_grip_however_it_lies(held, rotation, has_grip):
    place = {"at": (3, -2, 1), "grip": {"name": "Grip.001"}} if has_grip else {}
    item, report = held(model(AXE, rotation, **place))
    assert item.locator("locator_hand") == pytest.approx(FIST, abs=0.01)
    assert np.array(axes(item)) == pytest.approx(np.array([FORWARD, DOWN]), abs=1e-3)
    assert report["warnings"] == "[]" and length(item) == pytest.approx(1.1, abs=1e-3)


def test_a_sword_along_a_diagonal_points_forward(held):
    item, _ = held(model(SWORD, turn((0, 0, 1), -45)))
    up, front = axes(item)
    assert up @ FORWARD > 0.999 and abs(front @ DOWN) > 0.999


def test_a_grip_that_is_turned_says_how_it_is_held(held):
    item, _ = held(model(SWORD, turn((0, 1, 0), 30), grip={"rotation": turn((1, 0, 0), 180)}))
    assert np.array(axes(item)) == pytest.approx(-np.array([FORWARD, DOWN]), abs=1e-3)


def test_a_mesh_called_grip_is_held_by_its_middle(held):
    scene = model(SWORD[1:], at=(0, 2, 0))
    scene.node("Grip", None, (0.05, 0.25, 0.05), (0, 2, 0))
    assert held(scene)[0].locator("locator_hand") == pytest.approx(FIST, abs=0.01)


def test_a_rifle_is_not_stood_on_its_stock(held):
    item, _ = held(model(RIFLE, grip={}))
    item.advance(FIRST_PERSON, first_person=True)
    up, front = (axis * (-1, 1, 1) for axis in axes(item))
    assert up[1] > 0.999 and front[2] > 0.99 and front[0] < 0


@pytest.mark.parametrize(
    ("size", "flags", "blocks"),
    [(100, [], 1.25), (0.01, [], 1.25), (2, [], 2.35), (100, ["--scale", 0.04], 4.7), (100, ["--height", "2m"], 2)],
)
def test_only_a_size_that_no_hand_could_hold_is_changed(held, size, flags, blocks):
    item, _ = held(model(SWORD, turn((0, 0, 1), 90), size=size), *flags)
    assert length(item) == pytest.approx(blocks, abs=1e-3)
    assert item.locator("locator_hand") == pytest.approx(FIST, abs=0.01)


@pytest.mark.parametrize("parts", [SWORD, AXE])
def test_a_model_far_from_its_origin_is_held_near_its_handles_end(held, parts):
    item, report = held(model(parts, turn((0, 0, 1), 90), at=(40, 5, 0)))
    assert "grip is a guess" in report["warnings"] and axes(item)[0] @ FORWARD > 0.999
    assert np.linalg.norm(item.locator("locator_hand") - FIST) < 1


def test_both_hands_show_it_alike_in_first_person(held):
    item, _ = held(model(SWORD, marks={"tip": (0, 1.05, 0)}))
    seen = []
    for hand, off_hand in ((FIRST_PERSON, False), (FIRST_PERSON_LEFT, True)):
        item.advance(hand, first_person=True, off_hand=off_hand)
        points = [item.locator(f"locator_{name}") for name in ("hand", "tip", "front")]
        assert is_on_screen(points[0]) and is_on_screen(points[1])
        seen.append(in_view(np.array(points)))
    grip, tip, front = seen[0]
    assert grip == pytest.approx(in_view(FIRST_PERSON[:3, 3]), abs=0.01) and seen[1] * (-1, 1, 1) == pytest.approx(
        seen[0], abs=0.01
    )
    assert tip[1] > 0 and tip[2] > grip[2] and front[2] > grip[2] + 7


def test_no_bone_is_named_like_one_of_the_players(held):
    scene = model(SWORD)
    scene.sway(scene.node("Head", scene.node("body", 0)), "idle")
    item, _ = held(scene)
    (root,) = (bone for bone in item.entity.bones.values() if "parent" not in bone)
    assert root["binding"] == "q.item_slot_to_bone_name(c.item_slot)"
    assert not {"root", "body", "head"} & set(item.entity.bones) and "item_head" in item.entity.bones


def test_a_hidden_part_stays_hidden_without_any_clip(held):
    scene = model(SWORD)
    scene.node("flash", 0, (4, 4, 4), scale=[0, 0, 0])
    assert length(held(scene)[0]) == pytest.approx(1.175, abs=1e-3)


def sliding(**clips):
    """A sword whose clips each slide a bead up from the grip to some height, in some seconds."""
    scene = model(SWORD, turn((0, 0, 1), 90))
    bead = scene.node("bead", 0, (0.01,) * 3, (0, 0, 0))
    scene.node("locator_bead", bead, None)
    for name, (seconds, height) in clips.items():
        scene.key(bead, "translation", [0, seconds], [[0, 0, 0], [0, height / 16, 0]], clip=name)
    return scene


def test_clips_follow_the_holder(held):
    item, report = held(sliding(Idle=(1, 1), Attack_01=(0.5, -10), Charge=(0.4, 8), Inspect=(1, 3)))
    assert report["roles"] == {"hold": "Idle", "use": "Charge", "swing": "Attack_01"}

    def play(frames, attack_from=None, **state):
        """The bead's height after so many frames of 0.05 s. An attack takes six."""
        for frame in range(1, frames + 1):
            attack = 0 if attack_from is None or attack_from + frame > 6 else (attack_from + frame) / 6
            item.advance(HANGING, 0.05, attack_time=attack, **state)
        return (item.locator("locator_bead") - FIST) @ FORWARD

    assert play(25) == pytest.approx(0.25, abs=0.1)
    # The swing outlasts the player's own, starts again with each attack, and gives way to the hold.
    assert play(9, 0) == pytest.approx(-8, abs=0.1)
    assert play(4, 0) == pytest.approx(-3, abs=0.1)
    assert play(3, 0) == pytest.approx(-2, abs=0.1)
    assert 0 <= play(14) <= 1
    assert play(5, using=True) == pytest.approx(4, abs=0.1)
    assert play(30, using=True) == pytest.approx(8, abs=0.1)
    assert 0 <= play(3) <= 1
    # A tap plays it through, and the off hand neither swings nor uses.
    play(1, using=True)
    assert play(6) == pytest.approx(6, abs=0.1)
    assert 0 <= play(10) <= 1 and 0 <= play(4, 0, using=True, off_hand=True) <= 1
    assert item.entity.unset() == []


def test_the_hold_goes_on_under_a_swing_of_other_bones(molang, sword):
    def shards(attack_time):
        item = Attachable(molang, sword[0])
        for frame in range(5):
            item.advance(HANGING, 0.05, attack_time=attack_time * frame)
        return [
            item.entity.totals[bone].channels["rotation"] if bone in item.entity.totals else 0
            for bone in ("shards", "sword")
        ]

    (calm, still), (swung, swinging) = shards(0), shards(1 / 6)
    assert swung == pytest.approx(calm) and np.abs(calm).max() > 20 and np.abs(swinging - still).max() > 20


def test_a_lone_clip_is_the_hold_unless_a_role_says_otherwise(held):
    assert held(sliding(Take_001=(1, 1)))[1]["roles"] == {"hold": "Take_001"}
    assert held(sliding(Take_001=(1, 1)), "--role", "swing=Take_001")[1]["roles"] == {"swing": "Take_001"}


def test_a_file_with_no_model_is_refused(animc, tmp_path):
    scene = Scene()
    scene.sway(scene.node("bone", size=None))
    done = animc("convert", scene.save(tmp_path / "bare.glb"), "--kind", "item", "-o", tmp_path / "a.mcaddon", status=2)
    assert "no model to hold" in done.stderr


def test_a_project_keeps_the_users_icons_and_removes_its_own(animc, samples, tmp_path):
    shutil.copy(samples / "sword.glb", tmp_path)
    project, icons = tmp_path / "animc.toml", tmp_path / "packs/RP/textures/item_texture.json"
    table = '[entity.{0}]\nid = "demo:{0}"\nsource = "sword.glb"\nkind = "item"\n'
    first = '[output]\nbedrock = "packs"\n' + table.format("blade") + 'behavior.components."minecraft:damage" = 7\n'
    project.write_text(first + table.format("knife"))
    animc("build", project)
    assert only(tmp_path, "items/*/blade.json")["minecraft:item"]["components"]["minecraft:damage"] == 7
    icons.write_text(icons.read_text().replace('"texture_data": {', '"texture_data": {\n// Mine\n"pie": {},'))
    project.write_text(first)
    animc("build", project)
    assert "// Mine" in icons.read_text() and list(only(tmp_path, icons.name)["texture_data"]) == ["pie", "demo:blade"]
    assert not list(tmp_path.rglob("knife*"))
    animc("validate", tmp_path / "packs", "--strict")

    (attachable,) = tmp_path.rglob("*.attachable.json")
    attachable.write_text(attachable.read_text().replace("entity_alphatest", "entity_emissive", 1))
    project.write_text(first + "scale = 0.9\n")
    assert attachable.name in animc("build", project, status=2).stderr and "emissive" in attachable.read_text()


def test_an_item_takes_no_layers(animc, samples, tmp_path):
    source = json.dumps(str(samples / "sword.glb"))
    text = f'[output]\nbedrock = "packs"\n[entity.a]\nsource = {source}\nkind = "item"\nlayers.body.states.b = "hold"\n'
    (tmp_path / "animc.toml").write_text(text)
    assert "an item has no layers" in animc("build", tmp_path / "animc.toml", status=2).stderr


def test_init_writes_the_project_that_builds_the_same_packs(animc, samples, sword, tmp_path):
    animc("init", samples / "sword.glb", "--kind", "item", cwd=tmp_path)
    animc("build", cwd=tmp_path)
    assert (tmp_path / "build/sword.mcaddon").read_bytes() == sword[0].with_name("sword.mcaddon").read_bytes()
