"""What users do with a data pack: instances, events, names, versions and their own files."""

import json
import re

import pytest

from datapack_sim.judge import PLACES, Instance, convert
from datapack_sim.scene import Scene
from datapack_sim.server import Server
from datapack_sim.world import Source

HOSTILE = 'x"}\nsay hi \\\n$(x) ../../<name> @a'


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    scene = Scene()
    box = scene.node("box", mesh=0)
    tip = scene.node("tip", box, translation=[1, 0, 2])
    events = [
        {"time": 0.0, "kind": "marker", "payload": "start"},
        {"time": 0.22, "kind": "sound", "payload": "mob.cow.say", "node": tip},
        {"time": 0.5, "kind": "marker", "payload": "finish"},
        {"time": 0.1, "kind": "molang", "payload": "v.x = 1;"},
    ]
    scene.clip("hop", (box, "translation", {0: (0, 0, 0), 0.25: (0, 5, 0), 0.5: (0, 0, 0)}), events=events)
    scene.clip("slide", (box, "translation", {0: (0, 0, 0), 1: (3, 0, 0)}))
    return scene.save(tmp_path_factory.mktemp("source") / "box.glb")


@pytest.fixture(scope="module")
def pack(animc, source):
    report = convert(animc, source, source.parent / "pack", "--name", "demo:box")
    assert any("Molang" in warning and "v.x = 1;" in warning for warning in report["warnings"])
    return source.parent / "pack"


def events_of(server):
    """With the ticks from the clip's start, two ticks after the call."""
    return [
        (tick - 2, tag.removeprefix("#demo:box/")) for tick, tag, _ in server.calls if re.match("#demo.*/(?!summ)", tag)
    ]


def test_events_call_their_tags_once_a_pass(pack):
    server = Server(pack)
    box = Instance(server, "demo:box", Source(position=(10, 0, 0), yaw=90))
    box.run("loop/hop")
    server.tick(13)
    assert events_of(server) == [
        (0, "marker/start"),
        (5, "sound/mob_cow_say"),
        (10, "marker/finish"),
        (10, "marker/start"),
    ]
    (sound,) = [source for _, tag, source in server.calls if "sound" in tag]
    assert sound.entity is box.root and sound.position == pytest.approx((8, 4.4, 1))


def test_a_clip_that_ends_says_so_and_then_costs_nothing(pack):
    server = Server(pack)
    Instance(server, "demo:box").run("play/slide")
    server.tick(30)
    assert events_of(server) == [(20, "ended")] and server.updates == 2


@pytest.mark.parametrize("action", ["play/slide", "stop", "remove"])
def test_a_handler_may_take_over_its_instance(pack, action):
    server = Server(pack)
    server.handle("#demo:box/marker/finish", f"function demo:box/{action}")
    Instance(server, "demo:box").run("loop/hop")
    server.tick(40)
    ends = [(32, "ended")] if action == "play/slide" else []
    assert events_of(server)[2:] == [(10, "marker/finish"), *ends]


def test_stop_returns_to_rest_and_leaves_other_instances_playing(pack):
    server = Server(pack)
    first, second = (Instance(server, "demo:box", place) for place in PLACES)
    rest = first.drawn()
    for box in (first, second):
        box.run("play/slide")
    server.tick(8)
    first.run("stop")
    server.tick(20)
    assert first.drawn() == pytest.approx(rest)
    assert second.drawn()[0, 0, 3] - rest[0, 0, 3] == pytest.approx(3, abs=1e-3)


def test_others_act_on_the_nearest_instance_and_remove_spares_a_rider(pack):
    server = Server(pack)
    player = server.join((0, 0, 0))
    server.run("function demo:box/play/hop", Source(player))
    assert not player.tags
    far, near, _ = (Instance(server, "demo:box", Source(position=(x, 0, 0))) for x in (9, 2, 20))
    player.vehicle = near.root
    server.run("function demo:box/remove", Source(player))
    assert near.root not in server.entities and len(server.entities) == 5
    server.run("function demo:box/move", Source(None, (5, 6, 7), yaw=45, pitch=10))
    assert [(*part.position, part.yaw, part.pitch) for part in far.parts] == [(5, 6, 7, 45, 0)]
    server.run("function demo:box/remove_all")
    assert server.entities == [player]


@pytest.mark.parametrize("name", ["new", "part", "playing"])
def test_no_name_clashes_with_the_packs_own_tags(animc, source, tmp_path, name):
    convert(animc, source, tmp_path, "--name", f"animc:{name}", "--parts", "items")
    server = Server(tmp_path)
    box = Instance(server, f"animc:{name}")
    box.run("play/slide")
    server.tick(30)
    assert box.drawn()[0, 0, 3] == pytest.approx(3, abs=1e-3) and server.updates == 2
    assert server.select(f"@e[tag=animc.{name}]", Source()) == [box.root]


def test_no_text_of_the_source_becomes_a_command_or_a_path(animc, tmp_path):
    scene = Scene()
    box = scene.node(HOSTILE, mesh=0)
    for name in (HOSTILE, "..", "CON", "Walk", "walk", "", "剑", "x" * 5000):
        scene.clip(
            name,
            (box, "translation", {0: (0, 0, 0), 0.1: (1, 0, 0)}),
            events=[{"time": 0, "kind": "marker", "payload": name}],
        )
    report = convert(animc, scene.save(tmp_path / "My $(x) Model.glb"), tmp_path / "out" / "pack", "--parts", "items")
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file() and path.name != ".animc-record"]
    assert all(
        re.fullmatch(r"pack(/[a-z0-9_]{1,64})+\.\w+", path.relative_to(tmp_path / "out").as_posix()) for path in files
    )
    assert not any(b"say hi" in path.read_bytes() or path.stem == "con" for path in files)
    server = Server(tmp_path / "out" / "pack")
    instance = Instance(server, report["name"])
    for function in report["functions"]:
        instance.run(f"play/{function['name']}")
        server.tick(4)
    assert len({tag for _, tag, _ in server.calls if "/marker/" in tag}) == 8


def test_a_second_run_keeps_the_users_work_and_the_clips_that_it_leaves_out(animc, source, tmp_path):
    convert(animc, source, tmp_path, "--name", "demo:box")
    mine = {
        "pack.mcmeta": '{"pack": {"description": "mine", "pack_format": 61}}',
        "data/demo/function/box/on_start.mcfunction": "tag @s add started\n",
        "data/demo/tags/function/box/marker/start.json": '{ "values": ["demo:box/on_start"] }',
    }
    for path, text in mine.items():
        (tmp_path / path).write_text(text)
    convert(animc, source, tmp_path, "--name", "demo:other")
    convert(animc, source, tmp_path, "--name", "demo:box", "--clip", "hop")
    assert {path: (tmp_path / path).read_text() for path in mine} == mine
    assert (tmp_path / "data/demo/function/box/play/slide.mcfunction").exists()

    server = Server(tmp_path)
    box, other = Instance(server, "demo:box"), Instance(server, "demo:other")
    box.run("play/hop")
    other.run("play/slide")
    server.tick(7)
    assert "started" in box.root.tags and box.drawn()[0, 1, 3] > 4 and other.drawn()[0, 0, 3] > 0.4


def test_a_broken_tag_file_is_named_and_kept(animc, source, tmp_path):
    tag = tmp_path / "data/minecraft/tags/function/tick.json"
    tag.parent.mkdir(parents=True)
    tag.write_text('{"values": [')
    assert "tick.json" in animc("convert", source, "--to", "datapack", "-o", tmp_path, status=2).stderr
    assert tag.read_text() == '{"values": ['


@pytest.mark.parametrize(
    ("game", "key", "formats"),
    [
        ("1.21.4", "Name", {"pack_format": 61}),
        ("1.21.11", "Name", {"min_format": [94, 1], "max_format": 94}),
        ("26.3", "id", {"min_format": [121, 0], "max_format": 121}),
    ],
)
def test_each_version_gets_its_forms(animc, source, tmp_path, game, key, formats):
    convert(animc, source, tmp_path, "--game", game, "--block", "oak_planks")
    assert json.loads((tmp_path / "pack.mcmeta").read_text())["pack"].items() > formats.items()
    assert Instance(Server(tmp_path), "animc:box").parts[0].nbt["block_state"] == {key: "minecraft:oak_planks"}


def test_a_box_becomes_the_block_nearest_in_colour(animc, tmp_path):
    scene = Scene()
    scene.doc["materials"] = [{"pbrMetallicRoughness": {"baseColorFactor": [0.3, 0.01, 0.01, 1]}}]
    scene.node("box", mesh=0)
    convert(animc, scene.save(tmp_path / "red.glb"), tmp_path / "pack")
    assert Instance(Server(tmp_path / "pack"), "animc:red").parts[0].nbt["block_state"] == {
        "id": "minecraft:red_concrete"
    }


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--game", "1.20.4"), "1.21.4"),
        (("--block", 'stone"},Tags:["x'), "oak_planks"),
        (("--block", "stone", "--parts", "items"), "--block"),
        (("--name", "../x:y"), "NAMESPACE:ID"),
    ],
)
def test_bad_flags_are_refused_with_a_cure(animc, source, tmp_path, flags, said):
    assert said in animc("convert", source, "--to", "datapack", "-o", tmp_path / "pack", *flags, status=2).stderr


def test_a_slow_drift_is_cheap_and_a_clip_of_hours_is_refused(animc, tmp_path):
    scene = Scene()
    box = scene.node("box", mesh=0)
    scene.clip("drift", (box, "translation", {0: (0, 0, 0), 600: (0.1, 0, 0)}))
    scene.clip("endless", (box, "translation", {0: (0, 0, 0), 21000: (1, 0, 0)}))
    source = scene.save(tmp_path / "slow.glb")
    assert convert(animc, source, tmp_path / "pack", "--clip", "drift")["updates"] <= 8
    assert "endless" in animc("convert", source, "--to", "datapack", "-o", tmp_path / "pack", status=2).stderr
