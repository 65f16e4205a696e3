"""Converting into a pack that exists."""

import json

import pytest

from bedrock.bedrock_scenes import TOLERANCE_PX, Scene, judge, read_json, write_json
from cli.cli_inputs import tree

MINE = '"animation.mine":  { "loop" : true, "bones": {"box": {"rotation": [0,1.50,0]}} } /* by hand */'
ANIMATIONS = (
    f'\ufeff// My notes\r\n{{\r\n\t"format_version": "1.8.0",\r\n\t"animations": {{\r\n\t\t{MINE}\r\n\t}}\r\n}}'
)
ENTITY = """{
    "format_version": "1.10.0",
    "minecraft:client_entity": {
        "description": {
            "identifier": "animc:thing", // mine
            "materials": {"default": "spider"},
            "animations": {"mine": "animation.mine"},
            "scripts": {"animate": ["mine"]}
        }
    }
}
"""


def thing(folder, seed=0, clips=("wave",)):
    scene = Scene(seed)
    scene.node("box")
    for clip in clips:
        scene.sway(0, clip)
    return scene.save(folder / "thing.glb")


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def keeps_every_byte(before, after):
    """Whether `after` is `before` with insertions."""
    rest = iter(after)
    return all(byte in rest for byte in before)


@pytest.fixture
def pack(tmp_path):
    manifest = {"format_version": 2, "header": {"name": "Mine"}, "modules": [{"type": "resources"}]}
    put(tmp_path / "pack" / "sounds" / "moo.ogg", "moo")
    return write_json(tmp_path / "pack" / "manifest.json", manifest).parent


def test_the_users_entries_comments_and_layout_stay(animc, pack, tmp_path):
    animations = put(pack / "animations" / "thing.animation.json", ANIMATIONS)
    put(pack / "entity" / "mobs" / "any_name.json", ENTITY)
    before = tree(pack)
    animc("convert", thing(tmp_path), "--to", "bedrock", "-o", pack)
    first = tree(pack)
    assert all(keeps_every_byte(old, first[name]) for name, old in before.items())
    assert first["manifest.json"] == before["manifest.json"]
    assert "entity/thing.entity.json" not in first

    animc("convert", thing(tmp_path, seed=1), "--to", "bedrock", "-o", pack)
    text = animations.read_bytes().decode()
    assert text.encode() != first["animations/thing.animation.json"] and keeps_every_byte(ANIMATIONS, text)
    assert text.count("animation.animc.thing.wave") == 1 and text.count("\n") == text.count("\r\n")

    animc("convert", thing(tmp_path), "--to", "bedrock", "-o", pack)
    assert tree(pack) == first


def test_an_entity_that_plays_its_own_animations_gains_the_clips_but_no_controller(animc, pack, tmp_path):
    entity = put(pack / "entity" / "thing.entity.json", ENTITY)
    animc("convert", thing(tmp_path), "--to", "bedrock", "-o", pack)
    description = json.loads(entity.read_text().replace("// mine", ""))["minecraft:client_entity"]["description"]
    assert description["animations"] == {"mine": "animation.mine", "wave": "animation.animc.thing.wave"}
    assert (description["scripts"], description["materials"]) == ({"animate": ["mine"]}, {"default": "spider"})
    assert not (pack / "animation_controllers").exists()


def test_a_new_clip_joins_the_controller_of_an_earlier_run(animc, pack, tmp_path):
    animc("convert", thing(tmp_path), "--to", "bedrock", "-o", pack)
    source = thing(tmp_path, seed=1, clips=("wave", "bow"))
    animc("convert", source, "--to", "bedrock", "-o", pack)
    (controller,) = read_json(pack, "*.animation_controllers.json")["animation_controllers"].values()
    assert {"wave", "bow"} <= set(controller["states"])
    assert judge(source, pack)["max_px"] <= TOLERANCE_PX


def test_a_definition_is_replaced_in_the_file_that_the_user_moved_it_to(animc, pack, tmp_path):
    animc("convert", thing(tmp_path), "--to", "bedrock", "-o", pack)
    (pack / "animations" / "thing.animation.json").rename(pack / "animations" / "moved.animation.json")
    (pack / "models" / "entity" / "thing.geo.json").rename(pack / "models" / "moved.geo.json")
    names, source = set(tree(pack)), thing(tmp_path, seed=1)
    animc("convert", source, "--to", "bedrock", "-o", pack)
    assert set(tree(pack)) == names and judge(source, pack)["max_px"] <= TOLERANCE_PX


def test_another_model_in_a_file_of_the_same_name_stays(animc, pack, tmp_path):
    theirs = {"format_version": "1.12.0", "minecraft:geometry": [{"description": {"identifier": "geometry.theirs"}}]}
    path = write_json(pack / "models" / "entity" / "thing.geo.json", theirs)
    animc("convert", thing(tmp_path), "--to", "bedrock", "-o", pack)
    assert json.loads(path.read_bytes()) == theirs and path.with_name("thing_2.geo.json").exists()


@pytest.mark.parametrize("name", ["animations/thing.animation.json", "models/entity/thing.geo.json"])
def test_a_broken_file_in_the_way_stops_the_run_and_nothing_changes(animc, pack, tmp_path, name):
    put(pack / name, '{\n"half": ')
    before = tree(pack)
    done = animc("convert", thing(tmp_path), "--to", "bedrock", "-o", pack, status=2)
    assert f"{name.rsplit('/')[-1]}:2:" in done.stderr and tree(pack) == before


def test_a_behavior_pack_is_refused(animc, pack, tmp_path):
    write_json(pack / "manifest.json", {"format_version": 2, "modules": [{"type": "data"}]})
    assert "resource pack" in animc("convert", thing(tmp_path), "--to", "bedrock", "-o", pack, status=2).stderr
