"""Data packs, played by the interpreter, against their sources."""

import numpy as np
import pytest
from PIL import Image

from datapack_sim.client import item_model, read_asset, textured_corners
from datapack_sim.judge import Instance, convert, judge, tick_times
from datapack_sim.scene import Scene, awkward_scene, box_faces, quaternion
from datapack_sim.server import Server
from pose_error import Glb

TOLERANCE = 0.25
KINDS = [("--parts", "blocks"), ("--parts", "items", "--game", "1.21.4"), ("--parts", "items")]


@pytest.mark.parametrize("flags", KINDS[:2])
def test_the_boxer_plays_within_the_tolerance_on_half_the_updates(animc, samples, tmp_path, flags):
    report = convert(animc, samples / "boxer.glb", tmp_path, *flags)
    verdict = judge(samples / "boxer.glb", tmp_path, report)
    assert verdict.error <= TOLERANCE
    assert verdict.updates == report["updates"] <= verdict.dense / 2


@pytest.mark.parametrize("flags", KINDS)
def test_awkward_motion_plays_within_the_tolerance(animc, tmp_path, flags):
    source = awkward_scene().save(tmp_path / "awkward.glb")
    report = convert(animc, source, tmp_path / "pack", *flags)
    assert judge(source, tmp_path / "pack", report).error <= TOLERANCE
    assert not any("inside out" in warning for warning in report["warnings"])


def test_the_judge_sees_a_looser_tolerance(animc, tmp_path):
    source = awkward_scene().save(tmp_path / "awkward.glb")
    report = convert(animc, source, tmp_path / "pack", "--tolerance", "1px")
    assert 2 * TOLERANCE < judge(source, tmp_path / "pack", report).error <= 1


def test_a_tolerance_below_the_games_floats_fails(animc, tmp_path):
    source = awkward_scene().save(tmp_path / "awkward.glb")
    failed = animc("convert", source, "--to", "datapack", "-o", tmp_path / "pack", "--tolerance", "1e-9m", status=2)
    assert "cannot be met" in failed.stderr and not (tmp_path / "pack").exists()


def one_box(animc, tmp_path, keys, *step, **extras):
    """A server with one instance of a box whose translation has these keys."""
    scene = Scene()
    scene.clip("move", (scene.node("box", mesh=0), "translation", keys, *step), **extras)
    report = convert(animc, scene.save(tmp_path / "box.glb"), tmp_path / "pack")
    server = Server(tmp_path / "pack")
    return server, Instance(server, "animc:box"), report


def heights(server, instance, ticks, partials=(0.0,)):
    """Of the box's middle, from tick 0 of a clip that has just been started."""
    server.tick()
    found = []
    for _ in range(ticks):
        server.tick()
        found += [(instance.drawn(partial)[0] @ (0.5, 0.5, 0.5, 1))[1] for partial in partials]
    return found


def test_steps_snap_and_holds_send_nothing(animc, tmp_path):
    server, box, _ = one_box(animc, tmp_path, {0: (0, 0, 0), 0.5: (0, 2, 0), 3.0: (0, 1, 0)}, "STEP")
    box.run("play/move")
    assert heights(server, box, 70, (0, 0.5, 0.99)) == pytest.approx([0] * 30 + [2] * 150 + [1] * 30, abs=1e-4)
    assert server.updates == 3


def test_the_error_between_ticks_is_reported(animc, tmp_path):
    _, _, report = one_box(animc, tmp_path, {0: (0, 0, 0), 0.05: (0, 0, 0), 0.075: (0, 1, 0), 0.1: (0, 0, 0)})
    assert report["between_ticks"] == pytest.approx(
        {"error": 1, "clip": "move", "node": "box", "time": 0.075}, abs=1e-3
    )


@pytest.mark.parametrize(
    ("end", "extras", "one_pass"),
    [
        (0, {}, [0, 1, 2, 1]),
        (4, {"loop": "loop"}, [0, 1, 2, 3]),
        # Neither marked as a loop nor closed: the first pose is held for a tick.
        (4, {}, [0, 1, 2, 3, 0]),
    ],
)
def test_a_loop_repeats(animc, tmp_path, end, extras, one_pass):
    server, box, _ = one_box(animc, tmp_path, {0: (0, 0, 0), 0.1: (0, 2, 0), 0.2: (0, end, 0)}, **extras)
    box.run("loop/move")
    assert heights(server, box, 3 * len(one_pass)) == pytest.approx(one_pass * 3, abs=TOLERANCE / 16)


def test_the_boxers_loops_repeat_exactly(animc, samples, tmp_path):
    convert(animc, samples / "boxer.glb", tmp_path, "--clip", "walk", "--clip", "run")
    server = Server(tmp_path)
    boxer = Instance(server, "animc:boxer")
    for name in ("walk", "run"):
        period = len(tick_times(Glb(samples / "boxer.glb").clips[name])) - 1
        boxer.run(f"loop/{name}")
        server.tick()
        poses = np.array([server.tick() or boxer.drawn(0.5) for _ in range(2 * period)])
        assert np.ptp(poses, axis=0).max() > 0.1
        np.testing.assert_allclose(poses[:period], poses[period:], atol=1e-6)


@pytest.mark.parametrize(("game", "displays"), [("1.21.4", 5), ("1.21.6", 4), ("1.21.11", 2)])
def test_items_keep_the_texture_on_turned_and_mirrored_boxes(animc, tmp_path, game, displays):
    scene = Scene()
    bone = scene.node("bone")
    turns = [((0, 1, 0), 90), ((1, 0, 0), 112.5), ((0, 0, 1), -40), ((1, 2, 3), 140), ((3, 1, 0), 70)]
    for index, turn in enumerate(turns):
        scene.node(f"box{index}", bone, translation=[index, 0, 0], rotation=quaternion(*turn), scale=[1, 2, 3], mesh=0)
    scene.node("mirrored", bone, translation=[0, 2, 0], scale=[1, -1, 1], mesh=0)
    scene.node("mirrored carrier", translation=[0, 4, 0], scale=[1, 1, -1], mesh=0)
    scene.clip("turn", (bone, "rotation", {0: quaternion((0, 1, 0), 0), 1: quaternion((0, 1, 0), 90)}))
    source = scene.save(tmp_path / "boxes.glb")
    convert(animc, source, tmp_path / "pack", "--parts", "items", "--game", game)

    def sample(corners, uvs, matrix):
        """A point that no symmetry of the face maps to itself, and its UV."""
        weights = np.array([0.52, 0.31, 0.06, 0.11])
        return (matrix @ [*weights @ corners, 1])[:3], weights @ uvs

    rest = Glb(source).world({}, np.zeros(1))[1:, 0]
    wanted = [
        sample(np.roll(corners, turn, 0)[::way], np.roll(uvs, turn, 0)[::way], matrix)
        for matrix in rest
        for corners, uvs in box_faces()
        for turn in range(4)
        for way in (1, -1)
    ]
    resources = tmp_path / "pack" / "resource_pack"
    instance = Instance(Server(tmp_path / "pack"), "animc:boxes")
    faces = 0
    for part, matrix in zip(instance.parts, instance.drawn()):
        assert np.linalg.det(matrix) > 0
        model = item_model(part.nbt, resources)
        image = np.array(Image.open(read_asset(resources, "textures", model["textures"]["atlas"], ".png")))
        assert image.shape[0] % 16 == image.shape[1] % 16 == 0
        for corners, uvs in (face for element in model["elements"] for face in textured_corners(element)):
            point, uv = sample(corners, uvs, matrix)
            nearest, source_uv = min(wanted, key=lambda one: np.linalg.norm(one[0] - point))
            assert np.linalg.norm(nearest - point) < 1e-3
            texel = image[int(uv[1] * image.shape[0]), int(uv[0] * image.shape[1])]
            assert list(texel[:2]) == list(8 * (source_uv * 24).astype(int))
            faces += 1
    assert (faces, len(instance.parts)) == (6 * 7, displays)
