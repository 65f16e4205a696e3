"""What the game and the mods need of a pack, as their documentation and sources say."""

import json
import re
import shutil

import pytest

from bedrock.bedrock_scenes import Scene, read_json
from cli.cli_inputs import tree
from packs.pack_scenes import load, project, put, replace, robot


def addon(animc, source, *flags):
    animc("convert", source, "-o", source.with_name("x.mcaddon"), *flags)
    shutil.unpack_archive(source.with_name("x.mcaddon"), source.with_name("x"), "zip")
    return source.with_name("x")


def frames(packs, choices, step, is_clock_ahead):
    """Plays the switcher, and gives for each frame the clips that show and their times.

    The game may move a state's clock on before it tries the transitions, or after. Either way it learns that an
    animation has finished only from the frame before.
    """
    (controller,) = read_json(packs, "*.animation_controllers.json")["animation_controllers"].values()
    animations = {name.split(".")[-1]: own for name, own in read_json(packs, "*.animation.json")["animations"].items()}
    state, time, finished = controller["states"][controller["initial_state"]], -step, False
    for chosen in choices:
        known = {"state_time": time + step * is_clock_ahead, "delta_time": step, "all_animations_finished": finished}

        def holds(condition, known=known | {"property": lambda _, chosen=chosen: chosen}):
            return eval(condition.replace("q.", "").replace("||", "or"), known)

        ways = [way for entry in state.get("transitions", ()) for way in entry.items() if holds(way[1])]
        state, time = (controller["states"][ways[0][0]], 0) if ways else (state, time + step)
        entries = [{entry: "1"} if isinstance(entry, str) else entry for entry in state.get("animations", ())]
        playing = [name for entry in entries for name, weight in entry.items() if holds(weight)]
        ended = [name for name in playing if time >= animations[name]["animation_length"]]
        finished = bool(playing) and ended == playing
        yield [(name, time) for name in playing if name not in ended or animations[name].get("loop")]


@pytest.mark.parametrize("count", [2, 20])
def test_the_switcher_never_shows_the_rest_pose(animc, tmp_path, count):
    scene = Scene()
    scene.node("box")
    for index in range(count):
        scene.key(0, "translation", [0, 0.51], [[0, 1, 0], [0, 2, 0]], clip=f"c{index}")
    scene.clip("c1")["extras"] = {"animc": {"events": [{"time": 0.51, "kind": "marker", "payload": "end"}]}}
    packs, choices = addon(animc, scene.save(tmp_path / "thing.glb")), [0] * 80 + [1] * 80 + [0] * 5
    for step in (1 / 30, 1 / 60):
        for is_clock_ahead in (False, True):
            shown = list(frames(packs, choices, step, is_clock_ahead))
            assert [[name for name, _ in frame] for frame in shown] == [[f"c{chosen}"] for chosen in choices]
            times = [time for ((_, time),) in shown]
            # Each clip repeats; the first plays nearly whole, and the second up to its last event.
            assert times[1:80].count(0) >= 2 and times[82:160].count(0) >= 2
            assert max(times[:80]) > 0.51 - 2.01 * step and max(times[80:160]) >= 0.51


def test_a_camera_that_never_moves_adds_no_script(animc, tmp_path):
    scene = Scene()
    scene.sway(scene.node("box"))
    scene.add("cameras", {"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}})
    camera = scene.node("camera", size=None, camera=0, translation=[0, 1, 5])
    packs = addon(animc, scene.save(tmp_path / "thing.glb"))
    assert not list(packs.rglob("*.js")) and '"script"' not in (packs / "thing_bp/manifest.json").read_text()
    packs = addon(animc, scene.sway(camera).save(tmp_path / "thing.glb"))
    assert {"module_name": "@minecraft/server", "version": "2.2.0"} in load(packs / "thing_bp/manifest.json")[
        "dependencies"
    ]
    animc("validate", packs, "--strict")


@pytest.mark.parametrize("version", ['"1.2.0"', "[1, 19, 0]", '"1.18.0-beta"'])
def test_a_script_api_that_is_too_old_is_refused(animc, tmp_path, version):
    packs = tmp_path / "packs"
    animc("build", project(tmp_path), "--into", packs)
    replace(packs / "BP/manifest.json", '"2.0.0"', version)
    before = tree(packs)
    aim = ["molang", "look-at", packs, "--into", packs, "--bone", "head", "--at", "property:demo:aim"]
    for command in (aim, ["build", project(tmp_path), "--into", packs]):
        assert re.search(r'manifest.json:\d+.*\n.*"2.0.0"', animc(*command, status=2).stderr) and tree(packs) == before


def test_entities_get_their_names_and_the_users_texts_stay(animc, tmp_path):
    packs = addon(animc, robot(tmp_path), "--name", "demo:iron_robot")
    for pack in packs.iterdir():
        assert "entity.demo:iron_robot.name=Iron Robot\n" in (pack / "texts/en_US.lang").read_text()
        assert load(pack / "texts/languages.json") == ["en_US"]
    texts = put(tmp_path / "pack/texts/en_US.lang", mine := "\ufeff## Mine\r\nentity.animc:robot.name=Robbie")
    put(texts.with_name("languages.json"), '["de_DE"]')
    animc("convert", robot(tmp_path), "--to", "bedrock", "-o", tmp_path / "pack")
    assert texts.read_bytes().decode() == f"{mine}\r\naction.interact.next_clip=Next clip\r\n"
    assert load(texts.with_name("languages.json")) == ["de_DE", "en_US"]


def test_no_path_in_a_pack_is_over_80_characters(animc, tmp_path):
    first, second = ("x" * 47 + end for end in "ab")
    packs = addon(animc, robot(tmp_path), "--name", f"{first}:{first}", "--target", "head")
    path = project(tmp_path, ("one", "two"), layers=False)
    replace(replace(path, "demo:one", f"demo:{first}"), "demo:two", f"demo:{second}")
    animc("build", path, "--into", tmp_path / "built")
    for folder in (packs, tmp_path / "built"):
        assert max(len(name) for pack in folder.iterdir() for name in tree(pack)) <= 80
        animc("validate", folder, "--strict")
    assert len(list((tmp_path / "built").rglob("*.entity.json"))) == 2


def test_the_games_own_namespace_is_a_warning(animc, tmp_path):
    done = animc("convert", robot(tmp_path), "--to", "mcaddon", "--name", "minecraft:pig")
    assert re.search("warning.*minecraft:pig", done.stderr)


def test_an_emote_names_the_sounds_of_java_edition(animc, root, node_modules, tmp_path):
    scene, sounds = Scene(), ["mob.cow.say", "step.cloth", "entity.cat.purr", "mymod:boom", "mob.unheard.of"]
    scene.sway(scene.node("head", translation=[0, 1.5, 0]))
    events = [{"time": index / 10, "kind": "sound", "payload": sound} for index, sound in enumerate(sounds)]
    scene.clip("move")["extras"] = {"animc": {"events": events}}
    done = animc("convert", scene.save(tmp_path / "x.glb"), "--profile", "emotecraft", "-o", tmp_path / "emotes")
    (emote,) = read_json(tmp_path / "emotes", "*.json")["animations"].values()
    played = [cue["effect"] for cue in emote["sound_effects"].values()]
    assert played == ["entity.cow.ambient", "block.wool.step", *sounds[2:4]] and sounds[4] in done.stderr

    known = json.loads((node_modules / "minecraft-data/minecraft-data/data/pc/1.21.8/sounds.json").read_text())
    rows = [line.split() for line in (root / "crates/animc-addon/src/java_sounds.txt").read_text().splitlines()[1:]]
    assert {java.replace("*", stem) for _, java, *stems in rows for stem in stems or [""]} <= {
        it["name"] for it in known
    }


@pytest.mark.parametrize(
    ("code", "name", "old", "new"),
    [
        ("missing-import", "scripts/main.js", "animc/main.js", "animc/gone.js"),
        ("script-api", "manifest.json", '"2.0.0"', '"1.2.0"'),
        ("missing-clip", "entities/animc/two.json", '"demo:clip": 2', '"demo:clip": 1'),
        ("unknown-component", "entities/animc/one.json", "minecraft:physics", "minecraft:phisics"),
    ],
)
def test_the_validator_finds_what_the_game_would_refuse(animc, tmp_path, code, name, old, new):
    path = project(tmp_path)
    put(path, path.read_text() + '[entity.two]\nid = "demo:two"\nsource = "robot.glb"\n')
    animc("build", path, "--into", tmp_path / "packs")
    animc("validate", tmp_path / "packs", "--strict")
    replace(tmp_path / "packs/BP" / name, old, new)
    findings = animc.json("validate", tmp_path / "packs", "--strict", status=1)["findings"]
    assert {finding["code"] for finding in findings} == {code}
