"""`--kind emote`: the animations, and the script that plays them against a stand-in for the game."""

import json
import shutil
import subprocess

import numpy as np
import pytest

from bedrock.bedrock_scenes import Scene, turn
from bedrock_pose import pose
from entity_player import Entity, Packs
from kinds.on_player import convert, only

HOSTILE = '"]); throw 1; //\n`${x}`</script>\u2028'
PROJECT = f"""
[output]
bedrock = "packs"

[entity.box]
id = "demo:box"
source = {{ file = "boxer.glb", clips = ["jab", "walk", "knockdown"], loop = ["walk"] }}
kind = "emote"
clips.jab.events = [
  {{ time = 0.25, particle = "minecraft:critical_hit_emitter", locator = "leftArm" }},
  {{ time = 0, sound = {json.dumps(HOSTILE)} }},
]
clips.walk.events = [{{ time = 0.5, sound = "step.wood" }}]
clips.knockdown.loop = "hold"
clips.{json.dumps(HOSTILE)}.from = "jab"

[entity.other]
id = "more:other"
source = {{ file = "boxer.glb", clips = ["block"] }}
kind = "emote"
"""
# The player's bones: the name, the parent and the pivot.
PLAYER = [("root", None, (0, 0, 0)), ("waist", "root", (0, 12, 0)), ("body", "waist", (0, 24, 0))]
PLAYER += [("head", "body", (0, 24, 0)), ("rightArm", "body", (-5, 22, 0)), ("leftArm", "body", (5, 22, 0))]
PLAYER += [("rightLeg", "root", (-1.9, 12, 0)), ("leftLeg", "root", (1.9, 12, 0))]
GEOMETRY = {"bones": [{"name": name, "pivot": at} | ({"parent": up} if up else {}) for name, up, at in PLAYER]}


@pytest.fixture(scope="module")
def packs(animc, samples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("emotes")
    shutil.copy(samples / "boxer.glb", folder)
    (folder / "animc.toml").write_text(PROJECT)
    animc("build", folder / "animc.toml")
    return folder / "packs"


@pytest.fixture(scope="module")
def animations(packs):
    return only(packs, "box.animation.json")["animations"]


@pytest.fixture
def in_game(packs, root, tmp_path):
    """`in_game(code)` runs it with the player `alex` in the world, and gives what the scripts did."""
    folder = shutil.copytree(packs / "BP/scripts", tmp_path / "scripts")
    api = folder / "node_modules/@minecraft/server"
    api.mkdir(parents=True)
    shutil.copy(root / "tests/project/game.mjs", api / "index.js")
    for package in (folder, api):
        (package / "package.json").write_text('{"type": "module", "exports": "./index.js"}')
    head = """
        import { calls, command, join, pendingRuns, start, system, tick, world } from "@minecraft/server";
        import "./main.js";
        import { emotes, playEmote, stopEmote } from "./animc/box_emote.js";
        import * as other from "./animc/other_emote.js";
        const wait = (ticks) => { while (ticks--) tick(); };
        const event = (sourceEntity, id, message) =>
            system.afterEvents.scriptEventReceive.send({ id, message, sourceEntity });
        let alex = join([100, 64, -20], 90), result = null;
        start();
    """
    tail = "console.log(JSON.stringify({ calls, result, runs: pendingRuns(), tags: alex.getTags() }));"

    def run(code):
        (folder / "test.js").write_text(head + code + tail)
        done = subprocess.run(["node", folder / "test.js"], capture_output=True, encoding="utf-8", timeout=120)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def called(game, name):
    return [call for call in game["calls"] if call["call"] == name]


def assert_ended(game, tick):
    """The camera was given back in that tick, both controllers were stopped, and nothing is left behind."""
    assert [call["tick"] for call in called(game, "clearCamera")] == [tick]
    played = {call["args"][1]["controller"]: call for call in called(game, "playAnimation")}
    assert [(call["tick"], call["args"][0]) for call in played.values()] == [(tick, "animation.demo.box.stop")] * 2
    assert game["runs"] == 0 and game["tags"] == []


def at(animation, time):
    matrices = pose(GEOMETRY, [{key: value for key, value in animation.items() if key != "blend_weight"}], time)
    return {name.lower(): matrix for name, matrix in matrices.items()}


def test_the_packs_hold_no_entity_and_pass_both_checkers(animc, packs, creator_tools):
    assert not [path for path in packs.rglob("*") if path.name in ("entity", "entities", "models")]
    animc("validate", packs, "--strict")
    assert creator_tools(packs) == []


def test_the_scripts_pass_tsc_against_the_api_that_they_declare(packs, node_modules, tmp_path):
    listed = only(packs / "BP", "manifest.json")["dependencies"]
    (declared,) = (entry["version"] for entry in listed if entry.get("module_name") == "@minecraft/server")
    assert json.loads((node_modules / "@minecraft/server/package.json").read_text())["version"] == declared
    folder = shutil.copytree(packs / "BP/scripts", tmp_path / "scripts")
    (folder / "node_modules").symlink_to(node_modules, target_is_directory=True)
    (folder / "game.d.ts").write_text("declare const console: { warn(text: string): void };")
    (folder / "wrong.js").write_text(
        'import { world } from "@minecraft/server"; world.getAllPlayers()[0].camera.reset();'
    )
    options = {"checkJs": True, "strict": True, "noEmit": True, "skipLibCheck": True, "types": [], "lib": ["es2020"]}
    options |= {"target": "es2020", "module": "es2020", "moduleResolution": "bundler"}
    (folder / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}))
    command = ["node", node_modules / "typescript/bin/tsc", "--pretty", "false"]
    errors = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=folder, timeout=120).stdout.splitlines()
    assert [error.split("(")[0] for error in errors] == ["wrong.js"], errors


def test_it_plays_what_rig_player_does_and_takes_over_the_body(animc, samples, animations, tmp_path):
    animc("convert", samples / "boxer.glb", "--clip", "jab", "--rig", "player", "--to", "bedrock", "-o", tmp_path)
    (plain,), jab = only(tmp_path, "*.animation.json")["animations"].values(), animations["animation.demo.box.jab"]
    assert jab["override_previous_animation"] and set(jab["bones"]) >= {name for name, *_ in PLAYER[1:]}
    assert "root" not in jab["bones"] and "sound_effects" not in jab
    for time in np.linspace(0, 0.5, 11):
        ours, theirs = at(jab, time), at(plain, time)
        for bone in ("body", "head", "rightarm", "leftarm", "rightleg", "leftleg"):
            assert ours[bone] @ (2, -4, 2, 1) == pytest.approx(theirs[bone] @ (2, -4, 2, 1), abs=0.2)


def test_the_figure_keeps_its_facing_and_leaves_the_first_person_arm_alone(in_game, molang, packs):
    body, facing = (call["args"] for call in called(in_game("playEmote(alex, 'jab');"), "playAnimation"))
    library = Packs(packs)
    library.geometries["player"] = GEOMETRY
    library.entities["player"] = {
        "geometry": {"default": "player"},
        "animations": {"body": body[0], "facing": facing[0]},
        "scripts": {"pre_animation": ["v.is_first_person = q.in_first;"], "animate": ["body", "facing"]},
    }
    player, heads = Entity(molang, library, "player"), []
    for yaw in (90, 10, -170):
        assert not player.number(facing[1]["stopExpression"], {"query.ground_speed": 0})
        player.advance(0, (0, 0, 0), yaw, {"in_first": 0})
        heads.append(player.matrix("head"))
    assert np.array(heads[1:]) == pytest.approx(np.array(heads[:1] * 2), abs=1e-6)
    for _, options in (body, facing):
        assert player.number(options["stopExpression"], {"query.ground_speed": 4.3})
    player.advance(0, (0, 0, 0), 0, {"in_first": 1})
    assert not player.totals


def test_the_command_plays_it_once_behind_the_third_person_camera(in_game, animations):
    game = in_game("result = command(alex, 'demo:box', ' Jab '); wait(40);")
    assert game["result"] == {"status": 0}
    assert [call["args"] for call in called(game, "setCamera")] == [["minecraft:third_person"]]
    played = [call["args"][0] for call in called(game, "playAnimation")]
    assert played[0] == "animation.demo.box.jab" and set(played) <= set(animations)
    assert_ended(game, np.ceil(animations[played[0]]["animation_length"] * 20))


def test_an_emote_in_a_second_namespace_has_its_script_event(in_game):
    game = in_game("event(alex, 'more:other', ''); wait(1);")
    assert called(game, "playAnimation")[0]["args"][0] == "animation.more.other.block"


def test_a_command_that_cannot_be_obeyed_says_why(in_game):
    game = in_game("""
        result = [command(alex, 'demo:box', 'constructor'), command(undefined, 'demo:box')];
        event(alex, 'demo:box', 'jig'); event(undefined, 'demo:box', ''); event(alex, 'demo:else', ''); wait(2);
    """)
    assert [result["status"] for result in game["result"]] == [1, 1] and "It has: jab" in game["result"][0]["message"]
    (message,) = game["calls"]
    assert message["call"] == "sendMessage" and "It has: jab, knockdown, walk" in message["args"][0]


@pytest.mark.parametrize(
    "happening",
    [
        "alex.location = { x: 100.2, y: 64, z: -20 }; wait(1);",
        "alex.location = { x: 100, y: 64.4, z: -20 }; wait(1);",
        "alex.isSneaking = true; wait(1);",
        "event(alex, 'demo:box', 'stop'); wait(1);",
        "stopEmote(alex);",
        "world.afterEvents.entityDie.send({ deadEntity: alex });",
        "world.afterEvents.playerDimensionChange.send({ player: alex });",
        "world.afterEvents.worldLoad.send({});",
        """alex.isValid = false; world.afterEvents.playerLeave.send({ playerId: alex.id });
        alex = join([100, 64, -20], 0, alex.getTags()); world.afterEvents.playerSpawn.send({ player: alex });""",
    ],
)
def test_the_view_is_given_back(in_game, happening):
    assert_ended(
        in_game(f"playEmote(alex, 'knockdown'); wait(50); alex.yaw = -40; wait(50); {happening} wait(5);"), 100
    )


def test_other_players_and_cameras_are_left_alone(in_game):
    game = in_game("""
        world.afterEvents.playerSpawn.send({ player: join([0, 0, 0], 0) });
        playEmote(alex, 'jab', { camera: false }); wait(40);
    """)
    assert not called(game, "setCamera") and not called(game, "clearCamera") and game["runs"] == 0
    assert {call["player"] for call in called(game, "playAnimation")} == {"0"}


def test_a_new_emote_replaces_that_of_another_script(in_game):
    game = in_game("other.playEmote(alex); wait(3); playEmote(alex, 'walk'); wait(60); stopEmote(alex);")
    assert_ended(game, 63)


def test_sounds_and_particles_play_in_time_and_place(in_game, animations):
    game = in_game("playEmote(alex, 'jab'); wait(30); playEmote(alex, 'walk'); wait(65);")
    sounds = [(call["tick"], call["args"][0]) for call in called(game, "playSound")]
    # The tick in which an emote starts is its tick 0, and the stand-in's intervals first run in that same tick.
    assert sounds == [(0, HOSTILE), (39, "step.wood"), (59, "step.wood"), (79, "step.wood")]
    (particle,) = called(game, "spawnParticle")
    left, up, back = (at(animations["animation.demo.box.jab"], 0.25)["leftarm"] @ (-1, -9, 0, 1))[:3] * (-1, 1, 1)
    # Facing west, the player's left is south.
    fist = np.array([100, 64, -20]) + np.array([back, up, left]) * 0.9375 / 16
    assert particle["tick"] == 4 and list(particle["args"][1].values()) == pytest.approx(fist, abs=0.01)
    assert fist[0] < 99.6


def test_a_clip_that_travels_plays_in_place_facing_the_front_and_keeps_its_sway(animc, tmp_path):
    scene, nodes = Scene(), {}
    for name, parent, (x, y, z) in PLAYER:
        above = next((pivot for other, _, pivot in PLAYER if other == parent), (0, 0, 0))
        box = {"size": (0.25, 0.7, 0.25), "middle": (0, 0.35 if name == "head" else -0.35, 0)}
        place = (np.subtract((x, y, z), above) / 16).tolist()
        nodes[name] = scene.node(
            name, nodes.get(parent), translation=place, **box if y and name != "waist" else {"size": None}
        )
    times = np.linspace(0, 3, 91)
    for clip, speed in (("march", 2), ("lean", 0.2)):
        path = [[0.1 * np.sin(4 * np.pi * time), 0, speed * time] for time in times]
        scene.key(nodes["root"], "translation", times, path, clip=clip).sway(nodes["leftArm"], clip, seconds=3)
    scene.key(nodes["root"], "rotation", [0], [turn((0, 1, 0), 120)], clip="march")
    packs, report = convert(animc, "emote", scene.save(tmp_path / "parade.glb"), tmp_path)
    animations = only(packs, "*.animation.json")["animations"]
    march, lean = (
        np.array([at(animations[f"animation.animc.parade.{clip}"], time)["waist"][:3, 3] / 16 for time in times])
        for clip in ("march", "lean")
    )
    assert report["in_place"] == ["march"] and np.linalg.norm(march[:, ::2], axis=1).max() == pytest.approx(
        0.1, abs=0.02
    )
    assert at(animations["animation.animc.parade.march"], 0)["body"][:3, :3] == pytest.approx(np.eye(3), abs=0.01)
    assert np.ptp(lean[:, 2]) == pytest.approx(0.6, abs=0.03)


def test_init_and_preview_take_the_kind(animc, samples, tmp_path):
    flags = ["--clip", "hook", "--clip", "dodge"]
    _, report = convert(animc, "emote", samples / "boxer.glb", tmp_path, *flags)
    assert report["emotes"] == ["dodge", "hook"] and report["retarget"]["method"] == "humanoid"
    animc("init", samples / "boxer.glb", "--kind", "emote", *flags, cwd=tmp_path)
    animc("build", cwd=tmp_path)
    assert (tmp_path / "build/boxer.mcaddon").read_bytes() == (tmp_path / "boxer.mcaddon").read_bytes()


def test_only_the_player_plays_emotes(animc, samples, tmp_path):
    flags = ["--kind", "emote", "-o", tmp_path / "a.mcaddon"]
    done = animc("convert", samples / "boxer.glb", "--rig", samples / "drake.glb", *flags, status=2)
    assert "an emote plays on the player" in done.stderr
    animc("convert", samples / "sword.glb", *flags, status=2)
    assert not list(tmp_path.iterdir())
