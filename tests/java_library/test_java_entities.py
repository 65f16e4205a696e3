"""What the Java library sends to displays, stands and cameras, played as a client would, against the source."""

import re

import numpy as np
import pytest

from datapack_sim.client import FIELDS, UNIT_CUBE, Blend, boxes, entity_to_world, fields_to_matrices, rotation
from datapack_sim.judge import Instance, convert, tick_times, worst_error
from datapack_sim.scene import Scene, awkward_scene, quaternion
from datapack_sim.server import Server
from pose_error import Glb

TOLERANCE = 0.25 / 16


def compile_scene(animc, scene, folder, *flags):
    source = scene.save(folder / "scene.glb")
    animc("convert", source, "--tolerance", "0.01mm", *flags)
    return source, source.with_suffix(".animc")


def play(ticks):
    """(parts, ticks, 4, 4): what the client draws when the updates of each tick have had that tick to act."""
    blends, drawn = {}, []
    for now, tick in enumerate(ticks):
        for part, duration, *values in tick["sent"]:
            fields = dict(zip(FIELDS, values))
            assert part not in blends or fields != blends[part].target, "the client would replay its last blend"
            blends.setdefault(part, Blend(fields)).receive(now, fields, 0, duration)
        drawn.append(fields_to_matrices([blends[part].fields(now + 1) for part in sorted(blends)]))
    return np.stack(drawn, axis=1)


def judge(java, source, path, name, kind, lookahead, shapes=None, parts=()):
    """The worst error in metres, and the number of updates."""
    glb = Glb(source)
    times = tick_times(glb.clips[name])
    (rest,) = java("Updates", path, "rest", 1, kind, 1, *parts)
    (ticks,) = java("Updates", path, name, len(times) + lookahead - 1, kind, lookahead, *parts)
    drawn = np.concatenate([play(rest), play(ticks)[:, lookahead - 1 :]], axis=1)
    worlds = np.concatenate([glb.world({}, np.zeros(1), hide=True), glb.world(glb.clips[name], times, hide=True)], 1)
    shapes = shapes or [[UNIT_CUBE - (0.5 if kind == "ITEM" else 0)]] * len(drawn)
    return worst_error(glb, worlds, drawn, shapes, shell=0), sum(len(tick["sent"]) for tick in ticks)


@pytest.mark.parametrize(("kind", "lookahead"), [("BLOCK", 1), ("ITEM", 5)])
def test_awkward_motion_is_drawn_within_the_tolerance(animc, java, tmp_path, kind, lookahead):
    source, path = compile_scene(animc, awkward_scene(), tmp_path, "--with-model")
    assert judge(java, source, path, "awkward", kind, lookahead)[0] <= TOLERANCE


def test_a_lookahead_sends_less_for_the_same_tolerance(animc, java, samples, tmp_path):
    source, path = samples / "boxer.glb", tmp_path / "boxer.animc"
    animc("convert", source, "--clip", "knockdown", "--with-model", "--tolerance", "0.1mm", "-o", path)
    (near_error, near), (far_error, far) = (judge(java, source, path, "knockdown", "BLOCK", ahead) for ahead in (1, 8))
    assert max(near_error, far_error) <= TOLERANCE and far < 0.9 * near


def test_the_items_of_a_data_pack_can_be_drawn_by_a_plugin(animc, java, tmp_path):
    source, path = compile_scene(animc, awkward_scene(), tmp_path)
    report = convert(animc, source, tmp_path / "pack", "--parts", "items", "--game", "1.21.4")
    displays = Instance(Server(tmp_path / "pack"), report["name"]).parts
    assert [part["item_model"] for part in report["parts"]] == [
        display.nbt["item"]["components"]["minecraft:item_model"] for display in displays
    ]
    shapes = [boxes(display, tmp_path / "pack/resource_pack") for display in displays]
    parts = [",".join(map(str, [part["node_index"], *part["matrix"]])) for part in report["parts"]]
    assert judge(java, source, path, "awkward", "ITEM", 3, shapes, parts)[0] <= TOLERANCE


@pytest.fixture(scope="module")
def stepping(animc, tmp_path_factory):
    """A box whose parent steps, in a loop that does not close, as the one state of a graph."""
    scene = Scene()
    scene.doc["materials"] = [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 1, 1]}}]
    parent = scene.node("parent")
    scene.node("box", parent, mesh=0)
    steps = (parent, "translation", {0: (0, 0, 0), 0.5: (0, 2, 0), 1: (0, 2, 0)}, "STEP")
    events = [{"time": time, "kind": "marker", "payload": str(time), "node": 1} for time in (0, 0.15, 1)]
    scene.clip("loop", steps, loop="loop", events=events)
    scene.clip("once", steps, events=events)
    folder = tmp_path_factory.mktemp("stepping")
    scene.save(folder / "box.glb")
    project = '[output]\nanimc = "."\nwith_model = true\n[entity.box]\nsource = "box.glb"\n'
    (folder / "animc.toml").write_text(project + '[entity.box.layers.base.states]\nonly = "loop"\n')
    animc("build", folder)
    return folder / "box.animc"


@pytest.mark.parametrize("player", ["loop", "graph"])
def test_steps_snap_in_children_and_holds_send_nothing(java, stepping, player):
    (ticks,) = java("Updates", stepping, player, 35, "BLOCK", 1)
    sent = [(now, update[1]) for now, tick in enumerate(ticks) for update in tick["sent"]]
    assert sent == [(0, 0), (10, 0), (20, 0), (30, 0)]


@pytest.mark.parametrize(("clip", "again"), [("once", []), ("loop", [(20, "0"), (23, "0.15")])])
def test_events_come_on_the_tick_that_reaches_them(java, stepping, clip, again):
    (ticks,) = java("Updates", stepping, clip, 30, "BLOCK", 1)
    events = [(now, payload) for now, tick in enumerate(ticks) for payload, _ in tick["events"]]
    assert events == [(0, "0"), (3, "0.15"), (20, "1"), *again] and ticks[0]["events"] == [["0", 1]]
    assert [tick["ended"] for tick in ticks] == [clip == "once" and now >= 20 for now in range(30)]


def test_a_box_has_its_color(java, stepping):
    assert java("Poses", 1, stepping)[0]["parts"] == [[1, True, 0xFF00FF]]


def test_a_stands_head_follows_its_node_through_the_poles(animc, java, tmp_path):
    scene = Scene()
    turner = scene.node("turner", translation=[1, 2, 3])
    tumbler = scene.node("tumbler", turner, translation=[0, 1, 0], scale=[1, 2, 3])
    scene.node("pole", rotation=quaternion((0, 1, 0), 120))
    scene.clip(
        "turn",
        (turner, "rotation", {time / 4: quaternion((0, 1, 0), 150 * time) for time in range(5)}),
        (tumbler, "rotation", {time / 4: quaternion((3, 1, 2), 100 * time) for time in range(5)}),
        (tumbler, "visible", {0: True, 0.8: False}, "STEP"),
    )
    source, path = compile_scene(animc, scene, tmp_path)
    glb = Glb(source)
    wanted = entity_to_world((100.5, 64, -20.25), 30, 0) @ glb.world(glb.clips["turn"], np.arange(21) / 20)
    (ticks,) = java("Updates", path, "turn", 21, "STAND", 1)
    for now, tick in enumerate(ticks):
        assert [part for part, *_ in tick["sent"]] == [0, 1, 2][: 3 if now == 0 else 2 if now <= 16 else 1]
        for part, position, head, visible in tick["sent"]:
            x, y, z = np.degrees(head)
            axes = wanted[part, now, :3, :3] / np.linalg.norm(wanted[part, now, :3, :3], axis=0)
            np.testing.assert_allclose(rotation("z", -z) @ rotation("y", -y) @ rotation("x", x), axes, atol=1e-3)
            assert np.add(position, (0, 1.4385, 0)) == pytest.approx(wanted[part, now, :3, 3], abs=1e-4)
            assert visible == (part != tumbler or now < 16)


@pytest.fixture(scope="module")
def uses(animc, java, tmp_path_factory):
    scene = Scene()
    box = scene.node("box")
    scene.clip("up", (box, "translation", {0: (0, 0, 0), 1: (0, 4, 0)}))
    scene.clip("away", (box, "translation", {0: (0, 0, 8), 1: (0, 0, 8)}))
    return java("Uses", compile_scene(animc, scene, tmp_path_factory.mktemp("uses"))[1])[0]


def test_the_camera_looks_at_the_eye_from_in_front_of_any_wall(uses):
    away = -entity_to_world((0, 0, 0), 120, 25)[:3, 2]
    for name, distance in [("free", 4), ("walled", 1 / away[0] - 0.2), ("buried", 0)]:
        x, y, z = (10, 65, -3) + away * distance
        assert uses[name] == pytest.approx([x, y, z, 120, 25, y - 1.02]), name


def test_a_clip_fades_in_from_the_pose_that_shows(uses):
    path = [(10, 4, 0), (8, 3, 0), (6, 2, 0), (4, 1, 0), (2, 0, 0), (2, 0, 0), (10, 0, 0)]
    np.testing.assert_allclose(uses["fade"], path, atol=1e-4)


def test_mistakes_are_explained(uses):
    assert '"down" among [up, away]' in uses["no clip"] and "another file" in uses["foreign pose"]


def test_the_example_in_the_docs_runs(animc, java, root, samples, tmp_path):
    page = (root / "docs/reference/java-library.md").read_text()
    source, printed = re.search(r"```java\n(import .*?)```.*?```text\n(.*?)```", page, re.S).groups()
    (tmp_path / "Jab.java").write_text(source)
    java.compile(tmp_path / "Jab.java")
    animc("convert", samples / "boxer.dump.json", "--with-model", "--clip", "jab", "-o", tmp_path / "boxer.animc")
    assert java.text("Jab", cwd=tmp_path) == printed
