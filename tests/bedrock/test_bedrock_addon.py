"""What an add-on holds besides the keys."""

import json
import re
import shutil
import zipfile

import pytest

from bedrock.bedrock_scenes import TOLERANCE_PX, Scene, assert_same_colours, judge, read_json, turn
from bedrock_error import load_pack
from bedrock_pose import locator_matrix, pose


def unzip(archive, folder):
    with zipfile.ZipFile(archive) as file:
        file.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def boxer(animc, samples, tmp_path_factory):
    """The boxer's `.mcaddon`, made from its dump and unzipped."""
    folder = tmp_path_factory.mktemp("boxer")
    animc("convert", samples / "boxer.dump.json", "-o", folder / "boxer.mcaddon")
    return unzip(folder / "boxer.mcaddon", folder / "packs")


def test_the_packs_are_linked_and_the_entity_can_be_summoned(animc, boxer):
    resources, behavior = (read_json(boxer / f"boxer_{kind}", "manifest.json") for kind in ("rp", "bp"))
    assert behavior["dependencies"][0]["uuid"] == resources["header"]["uuid"]
    ids = [part["uuid"] for manifest in (resources, behavior) for part in (manifest["header"], *manifest["modules"])]
    assert len(set(ids)) == len(ids)
    server = read_json(boxer, "entities/*.json")["minecraft:entity"]["description"]
    client = read_json(boxer, "*.entity.json")["minecraft:client_entity"]["description"]
    assert server["is_summonable"] and server["identifier"] == client["identifier"] == "animc:boxer"
    assert (boxer / "boxer_rp" / f"{client['textures']['default']}.png").is_file()
    animc("validate", boxer, "--strict")


def test_mojangs_checker_finds_no_error(boxer, creator_tools):
    assert creator_tools(boxer) == []


def test_mojangs_checker_does_find_a_broken_file(boxer, creator_tools, tmp_path):
    shutil.copytree(boxer, tmp_path / "packs")
    next(tmp_path.rglob("*.animation.json")).write_text("{")
    assert creator_tools(tmp_path / "packs")


def test_the_bytes_repeat_and_the_uuids_follow_the_name_alone(animc, tmp_path):
    def manifest(seed, name, threads):
        scene = Scene(seed)
        source, addon = scene.sway(scene.node("box")).save(tmp_path / "thing.glb"), tmp_path / "thing.mcaddon"
        animc("convert", source, "-o", addon, "--name", name, env={"RAYON_NUM_THREADS": threads})
        with zipfile.ZipFile(addon) as file:
            return addon.read_bytes(), json.loads(file.read("crab_rp/manifest.json"))["header"]["uuid"]

    first = manifest(1, "sea:crab", "1")
    assert manifest(1, "sea:crab", "3") == first
    assert manifest(2, "sea:crab", "1")[1] == first[1] != manifest(1, "land:crab", "1")[1]


@pytest.mark.parametrize("count", [3, 20])
def test_every_clip_can_be_reached_from_every_other(animc, tmp_path, count):
    scene, names = Scene(), ["default", "clips", *(f"clip{index}" for index in range(2, count))]
    scene.node("box")
    for name in names:
        scene.key(0, "translation", [0, 1], [[0, 0, 0], [0, 1, 0]], clip=name)
    animc("convert", scene.save(tmp_path / "thing.glb"), "-o", tmp_path / "thing.mcaddon", "--loop", "clip2")
    packs = unzip(tmp_path / "thing.mcaddon", tmp_path / "packs")
    events = read_json(packs, "entities/*.json")["minecraft:entity"]["events"]
    (controller,) = read_json(packs, "*.animation_controllers.json")["animation_controllers"].values()
    states = controller["states"]

    def after_a_frame(state, chosen, finished=False):
        for ((target, condition),) in map(dict.items, states[state]["transitions"]):
            if test := re.fullmatch(r"q\.property\('animc:clip'\) ([=!])= (\d+)", condition):
                holds = (chosen == int(test[2])) == (test[1] == "=")
            else:
                holds = {"(q.state_time + q.delta_time >= 1) || q.all_animations_finished": finished}[condition]
            if holds:
                return target
        return state

    assert states[controller["initial_state"]]["animations"] == names[:1]
    for name in names:
        chosen = events[f"animc:play_{name}"]["set_property"]["animc:clip"]
        for start in states:
            state = after_a_frame(after_a_frame(start, chosen), chosen)
            assert states[state]["animations"] == [name] and after_a_frame(state, chosen) == state
        # A clip that plays once starts again by entering another state.
        again = after_a_frame(state, chosen, finished=True)
        assert states[again]["animations"] == [name] and (again == state) == (name == "clip2")
    animc("validate", packs)


def test_a_resource_pack_alone_asks_for_no_property_that_may_be_missing(animc, samples, tmp_path):
    animc("convert", samples / "boxer.glb", "--to", "bedrock", "-o", tmp_path, "--clip", "idle", "--clip", "walk")
    (controller,) = read_json(tmp_path, "*.animation_controllers.json")["animation_controllers"].values()
    conditions = [
        text for state in controller["states"].values() for way in state["transitions"] for text in way.values()
    ]
    readers = [text for text in conditions if "q.property" in text]
    assert readers and all(text.startswith("q.has_property('animc:clip') && ") for text in readers)


def test_events_and_locators(animc, tmp_path):
    scene = Scene()
    scene.node("arm", translation=[0.5, 1, 0])
    scene.node("Tip", 0, size=None, translation=[0, 0.5, 0.25], extras={"animc_locator": True})
    events = [
        (0.25, "sound", "mob.cow.say", 1),
        (0.25, "particle", "minecraft:basic_flame_particle", 1),
        (0.5, "marker", "Hit!", None),
        (0.5, "molang", "v.power = 2", None),
        (0.75, "molang", "v.power = (", None),
        (1.0, "sound", "mob.cow.say", None),
    ]
    events = [dict(zip(("time", "kind", "payload", "node"), event)) for event in events]
    scene.sway(0).clip("move")["extras"] = {"animc": {"loop": "loop", "events": events}}
    done = animc("convert", scene.save(tmp_path / "thing.glb"), "--to", "bedrock", "-o", tmp_path / "pack")
    assert "v.power = (" in done.stderr

    geometry, animations = load_pack(tmp_path / "pack")
    (animation,), (bone,) = animations.values(), geometry["bones"]
    client = read_json(tmp_path / "pack", "*.entity.json")["minecraft:client_entity"]["description"]
    played = [
        (time, client[table][cue["effect"]], cue.get("locator"))
        for table in ("sound_effects", "particle_effects")
        for time, cue in animation[table].items()
    ]
    # In a loop an entry at the very end never fires, so it goes to the start.
    sounds = [("0.0", "mob.cow.say", None), ("0.25", "mob.cow.say", "tip")]
    assert played == [*sounds, ("0.25", "minecraft:basic_flame_particle", "tip")]
    assert animation["timeline"] == {"0.5": ["v.marker_hit = (v.marker_hit ?? 0) + 1;", "v.power = 2;"]}
    place = locator_matrix(bone, pose(geometry, [], 0)["arm"], bone["locators"]["tip"])[:3, 3]
    assert place == pytest.approx([-8, 24, -4])


def test_names_become_legal_and_unique_and_are_reported(animc, tmp_path):
    scene, nodes, clips = Scene(), ["Arm.L", "arm_l", "ARM L", "箱子", "", "1"], ["Walk", "walk", "歩く", "a/../b"]
    for index, name in enumerate(nodes):
        scene.node(name, translation=[index, 0, 0])
        for clip in clips:
            scene.sway(index, clip, seconds=0.25)
    source = scene.save(tmp_path / "My Thing.glb")
    done = animc("convert", source, "--to", "bedrock", "-o", tmp_path / "pack", "--json", "--verbose")
    assert "Arm.L -> arm_l_2" in done.stderr and "Walk -> walk_2" in done.stderr
    (report,), (geometry, animations) = json.loads(done.stdout)["conversions"], load_pack(tmp_path / "pack")
    bones = [bone["name"] for bone in geometry["bones"]]
    assert [(pair["node"], pair["bone"]) for pair in report["node_bones"]] == list(zip(nodes, bones))
    assert [(pair["clip"], pair["animation"]) for pair in report["animations"]] == list(zip(clips, animations))
    assert all(re.fullmatch(r"[a-z][a-z0-9_.]*", name) for name in [*bones, *animations])
    assert judge(source, tmp_path / "pack")["max_px"] <= TOLERANCE_PX


def test_nodes_that_move_nothing_visible_are_left_out_unless_kept(animc, tmp_path):
    scene = Scene()
    scene.sway(scene.node("box")).sway(scene.node("ik_target", size=None))
    command = ["convert", scene.save(tmp_path / "thing.glb"), "--to", "bedrock", "-o", tmp_path / "pack"]
    assert "ik_target" in animc(*command, "--verbose").stderr
    assert [bone["name"] for bone in load_pack(tmp_path / "pack")[0]["bones"]] == ["box"]
    animc(*command, "--keep", "ik_*")
    assert [bone["name"] for bone in load_pack(tmp_path / "pack")[0]["bones"]] == ["box", "ik_target"]


def test_turned_and_mirrored_boxes_show_the_same_texels_both_ways(animc, tmp_path):
    scene = Scene()
    for index, scale in enumerate([[1, 1, 1], [-1, 1, 1], [1, -2, 1], [-1, -1, -1]] * 3):
        rotation = turn(scene.random.normal(size=3), 70 * (index // 4))
        scene.node(f"box{index}", translation=[index, 0, 0], rotation=rotation, scale=scale)
    source, pack = scene.sway(0).save(tmp_path / "thing.glb"), tmp_path / "pack"
    animc("convert", source, "--to", "bedrock", "-o", pack)
    assert assert_same_colours(source, pack) == 12
    animc("convert", pack, "-o", tmp_path / "back.glb")
    assert assert_same_colours(tmp_path / "back.glb", pack) == 12


def test_renames_are_one_short_line_and_the_whole_lists_are_there_on_request(animc, tmp_path):
    names = [f"Bone {index}" for index in range(20)]
    scene = Scene()
    for name in names:
        scene.sway(scene.node(name, None, size=(0.1, 0.1, 0.1)), "Big Wave", degrees=10)
    command = ["convert", scene.save(tmp_path / "a.glb"), "-o", tmp_path / "a.mcaddon"]
    assert animc(*command).stderr == "note: 20 bones renamed, 1 clip renamed (--verbose says more)\n"
    verbose = animc(*command, "--verbose").stderr
    assert "warning" not in verbose and all(f'"{name} -> ' in verbose for name in [*names, "Big Wave"])
    notes = animc.json(*command)["warnings"]
    assert [note["level"] for note in notes] == ["note"] * 2
    assert all(note["message"] in verbose for note in notes)
