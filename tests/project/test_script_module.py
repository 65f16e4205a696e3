"""The behavior pack's scripts, run in Node against a stand-in for the game."""

import json
import math
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from staging import Script

ZONES = ["head", "chest", "waist", "left_guard", "right_guard", "jab", "hook", "uppercut"]


@pytest.fixture
def in_game(opponent, tmp_path):
    """`in_game(code)` runs a module beside the pack's scripts, and gives the JSON that it prints."""
    pack = opponent / "packs" / "opponent_bp"
    folder = shutil.copytree(pack / "scripts", tmp_path / "scripts")
    api = folder / "node_modules" / "@minecraft" / "server"
    api.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("game.mjs"), api / "index.js")
    for package in (folder, api):
        (package / "package.json").write_text('{"type": "module", "exports": "./index.js"}')
    behavior = json.loads((pack / "entities" / "opponent.json").read_text())["minecraft:entity"]
    declared = json.dumps(behavior["description"]["properties"])
    head = f"""
        import {{ spawn, tick, world }} from "@minecraft/server";
        import {{ characterOf, onEvent, onHit }} from "./animc/animc.js";
        const boxer = (name, at, yaw) => spawn(`ring:${{name}}`, at, yaw, {declared});
        const print = (value) => console.log(JSON.stringify(value));
    """

    def run(code):
        (folder / "test.js").write_text(head + code)
        done = subprocess.run(["node", folder / "test.js"], capture_output=True, encoding="utf-8", timeout=120)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def test_the_server_finds_the_states_events_and_hits_of_the_mixer(animc, opponent, in_game, tmp_path):
    script = Script(20, speed=0, arms=0, body=0, hurt=0)
    for speed, arms, hurt in [(0, 1, 0), (0, 2, 0), (0.5, 1, 1), (2.5, 2, 0), (1, 4, 0)]:
        script.hold(0, speed=speed, arms=arms, hurt=hurt).hold(1.2, arms=0, hurt=0)
    script.hold(0, body=3).hold(3.2, body=0)
    played = ["blend", opponent / "build" / "opponent.animc", "--timeline", script.save(tmp_path / "script.txt")]
    trace = animc.json(*played, "--trace", "--opponent", "0,0,1.3")["ticks"]

    # They stand far from the origin, and the first faces west.
    ticks = in_game(f"""
        const fighter = characterOf(boxer("opponent", [500, 64, -90], 90));
        boxer("opponent", [498.7, 64, -90], -90);
        let news;
        onEvent((it) => it.character === fighter && it.kind !== "state" && news.events.push(it.payload));
        onHit(({{ striker, zone, damage, point }}) => news.hits.push({{ striker, zone, damage, point }}));
        print({json.dumps(script.ticks)}.map((values) => {{
            Object.entries(values).forEach(([name, value]) => fighter.set(name, value));
            news = {{ events: [], hits: [] }};
            tick();
            return {{ ...news, states: [0, 1, 2].map((layer) => fighter.player.state(layer)) }};
        }}));
    """)
    landed, blows = False, 0
    for ours, theirs in zip(ticks, trace, strict=True):
        assert ours["states"] == theirs["states"]
        assert ours["events"] == [signal["payload"] for signal in theirs["signals"] if "payload" in signal]
        landed = landed and not any(signal["layer"] == 1 and "entered" in signal for signal in theirs["signals"])
        assert len(ours["hits"]) == (1 if theirs["contacts"] and not landed else 0)
        for hit in ours["hits"]:
            first = min(theirs["contacts"], key=lambda contact: contact["fraction"])
            assert (hit["striker"], hit["zone"]) == (ZONES[first["striker"]], ZONES[first["zone"]])
            assert hit["damage"] == first["damage"]
            point = hit["point"]
            assert np.allclose([point["z"] + 90, point["y"] - 64, 500 - point["x"]], first["point"], atol=0.01)
            landed, blows = True, blows + 1
    assert blows >= 3


def test_two_boxers_fight_until_one_goes_down(in_game):
    seen = in_game("""
        import "./main.js";
        let seed = 8;
        Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
        const pair = [boxer("opponent", [0, 64, 0], 0), boxer("swarmer", [0.8, 64, 0.7], 0)];
        const [states, strikers] = [new Set(), new Set()];
        onEvent(({ layer, kind, payload }) => kind === "state" && states.add(`${layer}.${payload}`));
        onHit(({ striker }) => strikers.add(striker));
        for (let ticks = 0; ticks < 1500; ticks++) tick();
        print({ states: [...states], strikers: [...strikers], blows: pair.map(({ damage }) => damage.length) });
    """)
    assert len(seen["states"]) == 5 + 5 + 2
    assert sorted(seen["strikers"]) == ["hook", "jab", "uppercut"]
    assert min(seen["blows"]) > 5


@pytest.mark.parametrize(("height", "blocks", "damage"), [(1.7, False, 6), (1.05, False, 3), (1.5, True, 0.3)])
def test_a_players_punch_does_the_damage_of_the_zone_that_he_looks_at(in_game, height, blocks, damage):
    dealt, tracked = in_game(f"""
        import "./main.js";
        const [target, player] = [boxer("opponent", [0, 64, 0], 0), spawn("minecraft:player", [0, 64, 2], 180)];
        characterOf(target).set("arms", "{"block" if blocks else "guard"}");
        for (let ticks = 0; ticks < 6; ticks++) tick();
        player.look = {{ x: 0, y: {height - 1.62}, z: -2 }};
        world.afterEvents.entityHitEntity.send({{ damagingEntity: player, hitEntity: target }});
        print([target.damage, ["x", "y", "z"].map((axis) => target.getProperty(`ring:head_${{axis}}`))]);
    """)
    assert len(dealt) == 1 and math.isclose(dealt[0], damage)
    assert tracked == [0, 65.62, 2]
