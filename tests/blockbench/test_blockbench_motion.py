"""What the keys of a Blockbench project play. Expected values are worked out by hand, in Blockbench's space."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

from blockbench.blockbench_projects import HERE, Played, key, one_bone, rotation, sample

assert_near = partial(assert_allclose, atol=0.005)


@pytest.fixture
def play(animc, tmp_path):
    return partial(Played, animc, tmp_path)


@pytest.mark.parametrize(
    ("meta", "sign"),
    [
        ({"format_version": "3.6"}, -1),
        ({"format_version": "4.10"}, -1),
        ({"format_version": "5.0"}, 1),
        ({"format": "animated_java_blueprint", "format_version": "1.9.2"}, -1),
        ({"format": "animated_java_blueprint", "format_version": "1.10.0-beta.1"}, 1),
    ],
)
def test_keys_change_sign_with_the_version_and_rest_angles_do_not(play, meta, sign):
    keys = [key(0, (1, "2", "1 + 2")), key(0, (10, "t.a = 20; return t.a;", 30), channel="rotation")]
    played = play(one_bone(keys, rest=(1, 2, 3), meta=meta))
    assert_near(played.position(0), [sign, 2, 3])
    assert_near(played.axes(0), rotation(1 + 10 * sign, 2 + 20 * sign, 33))


def test_before_3_2_a_groups_rest_z_is_negated(play):
    assert_near(play(one_bone([key(0, (0, 1, 0))], "3.0", rest=(0, 0, 30))).axes(0), rotation(z=-30))


def heights(*keys):
    return [key(time, *[(0, y, 0) for y in ys], interpolation=kind, **more) for time, ys, kind, more in keys]


EASE = {"bezier_right_time": [9] * 3, "bezier_left_time": [0] * 3}
HILL = heights((0, [0], "catmullrom", {}), (1, [16], "catmullrom", {}), (2, [0], "catmullrom", {}))


@pytest.mark.parametrize(
    ("keys", "loop", "expected"),
    [
        (heights((1, [8], "linear", {}), (0, [0], "linear", {}), (1, [99], "linear", {})), "once", {0.25: 2}),
        (heights((0, [1], "step", {}), (1, [8], "catmullrom", {}), (2, [8], "linear", {})), "once", {0.99: 1, 1: 8}),
        (heights((0, [0], "linear", {}), (1, [4, 8], "linear", {}), (2, [0], "linear", {})), "once", {0.5: 2, 1.5: 4}),
        (HILL, "once", {0.5: 9}),
        (HILL, "loop", {0.5: 8}),
        # The long handle is cut to the segment, so the time is 1 - (1 - u)^3, and u = 0.5 falls on 0.875.
        (heights((0, [0], "bezier", EASE), (1, [8], "bezier", EASE)), "once", {0.875: 4}),
        (heights((0, [0], "bezier", {"bezier_right_value": [0, 8, 0]}), (1, [0], "linear", {})), "once", {0.5: 3}),
    ],
)
def test_each_kind_of_key(play, keys, loop, expected):
    played = play(one_bone(keys, animation={"loop": loop}))
    assert_near([played.position(time)[1] for time in expected], list(expected.values()))


def test_old_bezier_handles_change_sign_with_their_keys(play):
    keys = [key(0, (0, 0, 0), interpolation="bezier", bezier_right_value=[8, 8, 8]), key(1, (0, 0, 0))]
    assert_near(play(one_bone(keys, "4.10")).position(0.5), [-3, 3, 3])


@pytest.mark.parametrize(("slerps", "halfway"), [(False, 135), (True, -45)])
def test_quaternion_interpolation_takes_the_short_way(play, slerps, halfway):
    keys = [key(0, (0, 0, 0), channel="rotation"), key(1, (0, 0, 270), channel="rotation")]
    played = play(one_bone(keys, rest=(20, 0, 0), animator={"quaternion_interpolation": slerps}))
    assert_near(played.axes(0.5), rotation(20, 0, halfway))


def test_geckolibs_old_files_have_flat_keys_and_easings(play):
    played = play(sample("flag_3_2"))
    at = partial(played.position, node="pole", clip="animation.flag.raise")
    assert_near([at(0.5), at(1.6), at(2)], [[-4, 8, 0], [-16, 16, 0], [-16, 24, 0]])


def test_a_global_rotation_ignores_its_parents_and_reads_placeholders(play):
    played = play(sample("crane_5_0"))
    assert_near(played.axes(0.2, "base", "swing"), rotation(y=12))
    assert_near(played.axes(0.2, "mast", "swing"), rotation(4 * np.sin(np.radians(18)), 0, 5 + 3))


@pytest.mark.parametrize(
    ("value", "placeholders", "flags", "expected"),
    [
        ("Math.Sin(Query.Anim_Time * 60) * 4;\n", "", [], 2),
        ("+time * +6", "", [], 3),
        ("twice", "twice = once * 2\nonce = q.anim_time", [], 1),
        ("twice", "twice = 2", ["--set", "v.twice=7"], 7),
        ("v.a + q.is_baby", "variable.a = 1;\nq.is_baby=2", ["--set", "v.a=5"], 7),
        ("q.property('a:b') + q.position(1)", "query.property('a:b') = 2\nq.position = 3", [], 5),
        ("2 - this", "", [], 2),
        ("", "", [], 0),
        ("1e-1", "", [], 0.1),
        ("NaN", "", [], 0),
    ],
)
def test_molang_is_read_as_blockbench_reads_it(play, value, placeholders, flags, expected):
    played = play(one_bone([key(0, (1, value, 0))], animation_variable_placeholders=placeholders), *flags)
    assert_near(played.position(0.5)[1], expected)
    assert played.warnings == ""


# The values are those of MolangJS 1.7.1, which Blockbench uses, at a `q.anim_time` of 0.5.
@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("-", 0),
        ("5-", 5),
        ("1 0", 10),
        ("2 * * 3", 0),
        ("1,5 + 2", 2),
        ("3 - sin(q.anim_time) - math.sinn(1) - ysm.yaw", 3),
        ("4 * math.sin(q.anim_time * 60, 2)", 2),
        ("math.max(-3) + 1", 1),
        ("math.sin(q.anim_time * 600", 0.5),
        ("math.sin(q.anim_time * 60)) + 3", 3),
        ("(4 + 5°) / 2", 2),
    ],
)
def test_a_typo_in_molang_plays_as_in_blockbench_with_a_warning(play, value, expected):
    played = play(one_bone([key(0, (value, value, 1))], "5.0"))
    assert_near(played.position(0.5), [expected, expected, 1])
    assert played.warnings.count('clip "a", group "arm": ') == 1


def test_a_step_easing_with_no_argument_has_the_plugins_five_steps(play):
    assert_near(play(one_bone([key(0, (0, 0, 0)), key(1, (0, 10, 0), easing="step")])).position(0.3)[1], 2)


def test_a_display_of_animated_java_keeps_its_keys(play):
    project = one_bone([key(0, (0, 1, 0))])
    project["elements"].append(
        {"uuid": "d", "name": "sign", "type": "animated_java:text_display", "position": [2, 0, 0]}
    )
    project["outliner"][0]["children"].append("d")
    project["animations"][0]["animators"]["d"] = {"name": "sign", "keyframes": [key(0, (0, 0, 3))]}
    assert_near(play(project).position(0, "sign"), [2, 1, 3])


def test_what_a_timeline_sets_counts_for_more_than_a_placeholder(play):
    project = one_bone([key(0, (0, "v.lift", 0))], animation_variable_placeholders="v.lift = 1")
    script = {"channel": "timeline", "time": 0.5, "data_points": [{"script": "v.lift = 5"}]}
    project["animations"][0]["animators"]["effects"] = {"keyframes": [script]}
    played = play(project)
    assert_near([played.position(0.4)[1], played.position(0.6)[1]], [1, 5])


def test_a_clip_of_molang_alone_lasts_one_period_and_keys_lengthen_a_clip(animc, play):
    played = play(one_bone([key(0, (0, "math.sin(q.life_time * 180)", 0))], animation={"length": 0}))
    assert animc.json("inspect", played.path)["clips"][0]["duration"] == pytest.approx(2)
    played = play(one_bone([key(0, (0, 0, 0)), key(3, (0, 1, 0))]))
    assert animc.json("inspect", played.path)["clips"][0]["duration"] == 3


def test_whatever_is_not_played_is_named(play):
    keys = [key(0, (0, "speed", 0)), key(1, (0, 1, 0), easing="wobble"), key(0, (0, 0, 0), channel="glow")]
    project = one_bone(keys, animation={"anim_time_update": "q.anim_time + 2 * q.delta_time"})
    project["animations"][0]["animators"]["gone-id"] = {"name": "leg", "keyframes": [key(0, (1, 1, 1))]}
    project["elements"].append({"uuid": "x", "type": "spline"})
    warnings = play(project).warnings
    assert all(word in warnings for word in ["variable.speed", "wobble", "glow", "anim_time_update", "leg", "spline"])


def test_pasted_keys_find_their_group_by_name_and_the_blend_weight_counts(play):
    project = one_bone([key(0, (0, 8, 0))], animation={"blend_weight": "0.5"})
    project["outliner"][0] |= {"uuid": "another-id", "name": "Arm"}
    assert_near(play(project).position(0, "Arm"), [0, 4, 0])


def test_loop_modes_and_effects(animc):
    report = animc.json("inspect", HERE / "crane_5_0.bbmodel")
    assert [(clip["name"], clip["loop"]) for clip in report["clips"]] == [("lift", "hold"), ("swing", "loop")]
    lamp = next(index for index, node in enumerate(report["nodes"]) if node["role"] == "locator")
    assert [(it["time"], it["kind"], it["payload"], it["locator"]) for it in report["clips"][0]["events"]] == [
        (0.1, "sound", "crane.whir", None),
        (0.2, "particle", "minecraft:spark", lamp),
        (0.3, "molang", "v.lifted = 1;", None),
        (0.3, "marker", "mm:announce", None),
    ]


def test_ik_puts_the_tip_on_its_goal_and_says_that_solvers_differ(play):
    played = play(sample("crane_5_0"))
    assert "solvers differ" in played.warnings
    for time in (0, 0.21, 0.5):
        jib, rope, hook, goal = (played.position(time, node, "lift") for node in ("jib", "rope", "hook", "goal"))
        assert_near(hook, goal, atol=0.02)
        assert_near([np.linalg.norm(rope - jib), np.linalg.norm(hook - rope)], [8, 6])
        assert_near(played.axes(time, "hook", "lift"), rotation(z=5))
    assert np.linalg.norm(goal - played.position(0, "goal", "lift")) > 3


def test_a_straight_leg_bends_forwards_in_a_clip_that_never_keys_its_goal(play):
    project = one_bone([key(0, (0, 0, 0)), key(1, (0, -4, 0))])
    foot = {"name": "foot", "uuid": "foot-id", "origin": [0, -10, 0], "children": []}
    shin = {"name": "shin", "origin": [0, -5, 0], "children": [foot]}
    project["outliner"][0]["children"].append({"name": "thigh", "uuid": "thigh-id", "children": [shin]})
    goal = {"type": "null_object", "position": [0, -10, 0], "ik_target": "foot-id", "ik_source": "thigh-id"}
    project["elements"].append(goal)
    played = play(project)
    assert_near(played.position(0, "shin"), [0, -5, 0])
    assert_near([played.position(1, "shin"), played.position(1, "foot")], [[0, -7, -4], [0, -10, 0]])
