"""Motion that exporters lose, judged by the referee."""

import numpy as np
import pytest

from bedrock.bedrock_scenes import SHELL, TOLERANCE_PX, Scene, judge, random_scene, read_json, turn
from bedrock_error import bone_worlds, load_pack
from bedrock_pose import cube_corners, parse_keys, pose

X, Y, Z = np.eye(3)


@pytest.fixture
def convert(animc, tmp_path):
    """Writes a scene to `tmp_path / "pack"`, has the referee pass it, and gives the animations by clip."""

    def run(scene, *flags, tolerance=TOLERANCE_PX):
        source, pack = scene.save(tmp_path / "thing.glb"), tmp_path / "pack"
        animc("convert", source, "--to", "bedrock", "-o", pack, *flags)
        assert judge(source, pack)["max_px"] <= tolerance
        return {name.rsplit(".")[-1]: animation for name, animation in load_pack(pack)[1].items()}

    return run


def one_box(**rest):
    scene = Scene()
    scene.node("box", **rest)
    return scene


# The later seeds have parents that flatten while their children turn, which takes the search a second try.
@pytest.mark.parametrize("seed", [*range(8), 31, 47, 57])
def test_any_mix_of_lines_steps_splines_mirrors_and_blinks_holds(convert, seed):
    convert(random_scene(seed))


@pytest.mark.parametrize(("effort", "px"), [("fast", 0.1), ("max", 0.1), ("normal", 0.005), ("normal", 1.5)])
def test_the_tolerance_holds_at_every_effort_and_size(convert, effort, px):
    convert(random_scene(3), "--effort", effort, "--tolerance", f"{px}px", tolerance=px)


def test_the_reported_error_is_the_referees(animc, samples, tmp_path):
    (report,) = animc.json("convert", samples / "boxer.glb", "--to", "bedrock", "-o", tmp_path)["conversions"]
    found = judge(samples / "boxer.glb", tmp_path)
    assert 16 * report["worst"]["error"] == pytest.approx(found["max_px"], abs=1e-3)
    assert [report[count] for count in ("keys", "bones", "cubes")] == [found[c] for c in ("keys", "bones", "cubes")]


@pytest.mark.parametrize(("axis", "end"), [(X, [720, 0, 0]), (Y, [0, -720, 0]), (Z, [0, 0, -720])])
def test_two_turns_are_two_keys(convert, axis, end):
    times = np.linspace(0, 2, 49)
    scene = one_box().key(0, "rotation", times, [turn(axis, 360 * time) for time in times])
    first, last = parse_keys(convert(scene)["move"]["bones"]["box"]["rotation"])
    assert np.allclose([first.post, last.pre], [[0, 0, 0], end], atol=0.01)


@pytest.mark.parametrize("tilt", [0.001, 0.01, 0.1])
def test_a_pass_beside_gimbal_lock_is_smooth_between_the_judged_times_too(convert, tmp_path, tilt):
    times, axis = np.linspace(0, 2, 49), np.array([tilt, 1, tilt])
    convert(one_box().key(0, "rotation", times, [turn(axis, 180 * time) for time in times]))
    geometry, animations = load_pack(tmp_path / "pack")
    (worlds,) = bone_worlds(geometry, *animations.values(), np.linspace(0, 2, 4001))
    # The axis of the turn stays where it is.
    tip = axis / np.linalg.norm(axis) * (-1, 1, -1) * 16 * SHELL
    assert np.linalg.norm(worlds[:, :3, :3] @ tip - tip, axis=1).max() < 1.5 * TOLERANCE_PX


def test_a_step_is_one_key_with_both_sides(convert):
    scene = one_box().key(0, "translation", [0, 0.51, 1], [[0, 0, 0], [0, 1, 0], [0, 1, 0]], "STEP")
    assert convert(scene)["move"]["bones"]["box"] == {"position": {"0.51": {"pre": [0, 0, 0], "post": [0, 16, 0]}}}


def test_a_hidden_bone_has_a_scale_of_exactly_zero(convert):
    scene = one_box().key(0, "visible", [0, 0.25, 0.5, 1], [1, 0, 1, 1])
    shown, hidden = [1, 1, 1], [0, 0, 0]
    expected = {"0.25": {"pre": shown, "post": hidden}, "0.5": {"pre": hidden, "post": shown}}
    assert convert(scene)["move"]["bones"]["box"] == {"scale": expected}


def test_a_box_that_rests_at_zero_is_drawn_whole_and_hidden_by_every_clip(convert, tmp_path):
    scene = one_box()
    scene.node("flash", 0, scale=[0, 0, 0], translation=[0, 1, 0])
    scene.key(1, "scale", [0, 1], [[0, 0, 0], [1, 1, 1]], clip="fire").sway(0, "idle")
    assert convert(scene)["idle"]["bones"]["flash"] == {"scale": [0, 0, 0]}
    assert load_pack(tmp_path / "pack")[0]["bones"][1]["cubes"][0]["size"] == [4, 8, 2]


def test_mirrors_and_scales_at_rest_go_into_the_geometry(convert):
    scene = one_box(scale=[-100, 100, 100], size=(0.002, 0.004, 0.001), middle=(0.001, 0, 0))
    scene.node("arm", 0, size=(0.002, 0.004, 0.001), middle=(0, 0.002, 0), translation=[0.005, 0, 0])
    assert {name: list(bone) for name, bone in convert(scene.sway(1))["move"]["bones"].items()} == {"arm": ["rotation"]}


def test_a_child_that_turns_under_an_uneven_scale_is_sheared_as_in_the_source(convert):
    scene = one_box(scale=[2, 1, 0.5])
    scene.node("arm", 0, translation=[0.3, 0.5, 0])
    convert(scene.sway(1))


def test_channels_that_stay_at_rest_get_no_keys(convert):
    scene = one_box(translation=[0, 1, 0]).sway(0)
    scene.key(0, "translation", [0, 1], [[0, 1, 0]] * 2).key(0, "scale", [0, 1], [[1, 1, 1]] * 2)
    scene.key(0, "translation", [0, 1], [[0, 1, 0]] * 2, clip="rest")
    animations = convert(scene)
    assert list(animations["move"]["bones"]["box"]) == ["rotation"]
    assert animations["rest"] == {"animation_length": 1}


def test_loop_modes_survive_and_a_loop_has_no_seam(convert):
    scene = one_box()
    for name in ("once", "loop", "hold", "flagged"):
        scene.sway(0, name).clip(name)["extras"] = {"animc": {"loop": name.replace("flagged", "once")}}
    scene.key(0, "translation", [2.5], [[0, 1, 0]], clip="pose")
    animations = convert(scene, "--loop", "flag*")
    modes = {name: animation.get("loop") for name, animation in animations.items()}
    assert modes == {"once": None, "loop": True, "hold": "hold_on_last_frame", "flagged": True, "pose": True}
    keys = parse_keys(animations["loop"]["bones"]["box"]["rotation"])
    assert (keys[0].time, keys[-1].time, list(keys[0].post)) == (0, 1, list(keys[-1].pre))


def test_the_visible_bounds_cover_every_pose_at_every_yaw(convert, tmp_path):
    scene = one_box().sway(0).key(0, "translation", [0, 0.5, 1], [[0, 0, 0], [3, 5, -2], [0, -2, 0]])
    animation = convert(scene)["move"]
    geometry = read_json(tmp_path / "pack", "*.geo.json")["minecraft:geometry"][0]
    (bone,), bounds = geometry["bones"], geometry["description"]
    poses = [pose(geometry, [animation], time)["box"] for time in np.linspace(0, 1, 41)]
    blocks = np.vstack([cube_corners(bone, matrix, bone["cubes"][0]) for matrix in poses]) / 16
    blocks -= bounds["visible_bounds_offset"]
    reach = np.array([np.hypot(blocks[:, 0], blocks[:, 2]).max(), np.abs(blocks[:, 1]).max()])
    room = np.array([bounds["visible_bounds_width"], bounds["visible_bounds_height"]]) / 2 - reach
    assert (room >= 0).all() and (room < 1).all()
