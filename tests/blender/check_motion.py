"""The export against Blender's own matrices, also between frames."""

import bpy
import numpy as np
import pytest
from in_blender import HAS_SLOTS, add, chain, cube, drive, evaluate, key, new_collection, shelve, turn

WHOLE = range(1, 11)
BETWEEN = [frame + part for frame in range(1, 10) for part in (0.13, 0.5, 0.77, 0.98)]


@pytest.mark.parametrize("degrees", [200, 360, 720])
@pytest.mark.parametrize("how", ["keys", "driver", "nla"])
def test_a_fast_spin_survives(export, how, degrees):
    wheel, slow = add("wheel"), add("slow")
    rim = add("rim", parent=wheel, location=(1, 0, 0))
    key(slow, "location", {1: (0, 0, 0), 10: (3, 0, 0)}, "BEZIER")
    if how == "driver":
        drive(wheel, "rotation_euler", 2, f"radians(frame * {degrees})")
    else:
        turn(wheel, {1: (0, 0, 0), 10: (0, 0, 9 * degrees)})
    if how == "nla":
        wheel.animation_data.nla_tracks.new().strips.new("spin", 1, shelve(wheel, "spin"))
    result = export()
    assert result.error(rim, BETWEEN) < 1e-4
    assert result.tracks("scene").keys() == {("wheel", "rotation"), ("slow", "translation")}
    assert result.tracks("scene")["slow", "translation"] == 10


def test_an_angle_that_wraps_in_baked_keys_is_no_spin(export):
    turn(add("dial"), {frame: (0, 0, (170 + 2.5 * frame + 180) % 360 - 180) for frame in WHOLE})
    result = export(clips_from="SCENE")
    assert result.tracks("scene") == {("dial", "rotation"): 10}
    assert "'dial' whirls round and back after frame 3" in result.warnings


@pytest.mark.parametrize("how", ["keys", "nla", "cycles", "driver", "stepped"])
def test_steps_land_where_blender_has_them(export, how):
    carrier = add("carrier")
    key(carrier, "location", {1: (0, 0, 0), 10: (0, 9, 0)})
    box = add("box", parent=carrier)
    if how == "driver":
        drive(box, "location", 0, "floor(frame / 2.3)")
    elif how == "stepped":
        key(box, "location", {1: (0, 0, 0), 10: (9, 0, 0)})[0].modifiers.new("STEPPED").frame_step = 2
    else:
        keyed = key(box, "location", {1: (0, 0, 0), 2: (1, 0, 0), 3.6: (0, 0, 2), 5: (0, 0, 0)}, "CONSTANT")
    if how == "nla":
        box.animation_data.nla_tracks.new().strips.new("hop", 2, shelve(box, "hop")).scale = 1.5
    for curve in keyed if how == "cycles" else ():
        curve.modifiers.new("CYCLES")
    result = export()
    assert result.error(box, [*WHOLE, *BETWEEN]) < 1e-5
    assert result.tracks("scene")["box", "translation"] <= 9


def test_a_step_on_top_of_smooth_motion_and_a_key_between_frames(export):
    ball = add("ball")
    hop = key(ball, "location", {1: (0, 0, 0), 4.5: (3, 0, 1), 7: (3, 0, -1), 10: (6, 0, 0)})
    hop[2].keyframe_points[1].interpolation = "CONSTANT"
    assert export(clips_from="SCENE").error(ball, [*WHOLE, *BETWEEN]) < 1e-4


def test_negative_frames_at_ntsc_rate(export, scene):
    scene.render.fps, scene.render.fps_base, scene.use_preview_range = 30, 1.001, True
    scene.frame_preview_start, scene.frame_preview_end = -10, 40
    box = add("box")
    key(box, "location", {-10: (0, 0, 0), -3.5: (1, 0, 0), 30.5: (2, 0, 0)}, "CONSTANT")
    result = export(clips_from="SCENE")
    assert result.error(box, [-10, -3.51, -3.5, 30, 30.49, 30.5, 40], first=-10) < 1e-6
    assert result.about("scene")["frame_rate"] == pytest.approx(30000 / 1001, rel=1e-12)


def test_ik_and_constraints_leave_untouched_bones_without_tracks(export):
    rig, goal = chain("rig", "base", "upper", "lower", "hand"), add("goal")
    ik = rig.pose.bones["lower"].constraints.new("IK")
    ik.target, ik.chain_count = goal, 2
    key(goal, "location", {1: (1, 0, 2), 10: (0, 1.2, 1.5)})
    result = export()
    assert result.error(rig.pose.bones["hand"], WHOLE) < 1e-4
    assert result.tracks("scene").keys() == {("upper", "rotation"), ("lower", "rotation"), ("goal", "translation")}


def test_shear_gets_a_helper_and_plays_between_frames(export):
    rig = chain("rig", "base", "tip")
    rig.data.bones["tip"].use_inherit_rotation = False
    turn(rig.pose.bones["base"], {1: (0, 0, 0), 10: (20, 10, 0)})
    key(rig.pose.bones["base"], "scale", {1: (1, 1, 1), 10: (1, 1.5, 1)})
    result = export(clips_from="SCENE")
    assert result.names == ["rig", "base", "tip.shear", "tip"]
    assert result.error(rig.pose.bones["tip"], WHOLE) < 1e-5
    assert result.error(rig.pose.bones["tip"], BETWEEN) < 3e-3


def test_zero_scale_and_mirrors(export):
    pop, flip = add("pop"), add("flip", rotation_euler=(0.3, 0.2, 0.1))
    child = add("child", parent=pop, location=(0, 0, 2), rotation_euler=(1, 0, 0))
    key(pop, "scale", {1: (0, 0, 0), 3: (0, 0, 0), 6: (1, 1, 1), 9: (1, 0, 1)})
    key(flip, "scale", {1: (1, 1, 1), 10: (1, -1, 1)})
    result = export()
    assert max(result.error(obj, [*WHOLE, *BETWEEN]) for obj in (child, flip)) < 1e-5
    assert result.tracks("scene").keys() == {("pop", "scale"), ("flip", "scale")}


@pytest.mark.parametrize("how", ["object", "collection", "excluded"])
def test_what_blender_does_not_evaluate_still_moves(export, how):
    shelf = new_collection("shelf")
    rig = chain("rig", "a", "b", collection=shelf)
    key(rig, "location", {1: (0, 0, 0), 10: (9, 0, 0)})
    turn(rig.pose.bones["a"], {1: (0, 0, 0), 10: (90, 0, 0)})
    expected = [evaluate(rig.pose.bones["b"], frame) for frame in WHOLE]
    rig.hide_viewport, shelf.hide_viewport = how == "object", how == "collection"
    bpy.context.view_layer.layer_collection.children["shelf"].exclude = how == "excluded"
    assert np.abs(export(clips_from="SCENE").world("scene", "b", range(10)) - expected).max() < 1e-5


@pytest.mark.parametrize("flag", ["hide_render", "hide_viewport"])
def test_keyed_visibility_hides_the_object_and_not_its_children(export, flag):
    lamp = cube("lamp")
    cube("shade", parent=lamp)
    key(lamp, "location", {1: (0, 0, 0), 10: (9, 0, 0)})
    key(lamp, flag, {1: False, 3.5: True, 7: False}, "CONSTANT")
    result, frames = export(clips_from="SCENE"), [2.4, 2.5, 5.9, 6]
    assert result.world("scene", "lamp.visible", frames, hide=True)[:, 0, 0].tolist() == [1, 0, 0, 1]
    assert result.world("scene", "shade", frames, hide=True)[:, 0] == pytest.approx(
        np.array([[1, 0, 0, x] for x in frames])
    )
    assert [node["name"] for node in result.glb.nodes if "mesh" in node] == ["lamp.visible", "shade"]


def test_nested_collection_instances(export):
    inner, outer = new_collection("inner", in_scene=False), new_collection("outer", in_scene=False)
    inner.instance_offset = (0, 0, 0.25)
    turn(cube("blade", collection=inner, location=(1, 0, 0)), {1: (0, 0, 0), 10: (90, 0, 0)})
    add("fan", collection=outer, instance_type="COLLECTION", instance_collection=inner, location=(0, 2, 0))
    turn(add("room", instance_type="COLLECTION", instance_collection=outer), {1: (0, 0, 0), 10: (0, 0, 90)})
    result = export()
    bpy.context.scene.frame_set(7)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    (expected,) = [np.array(instance.matrix_world)[:3] for instance in instances if instance.object.name == "blade"]
    played = result.world("scene", "room/fan/blade", [6])[0]
    assert np.abs(played[:, [0, 2, 1, 3]] * (1, -1, 1, 1) - expected).max() < 1e-5
    assert "mesh" in result.glb.nodes[result.names.index("room/fan/blade")]


def test_rigid_bodies_are_simulated_from_their_start(export, scene):
    scene.frame_start, scene.frame_end = 6, 15
    bpy.ops.rigidbody.world_add()
    stone = bpy.context.view_layer.objects.active = cube("stone", location=(0, 0, 10))
    bpy.ops.rigidbody.object_add()
    heights = export().world("scene", "stone", range(10))[:, 2, 3]
    assert heights == pytest.approx([evaluate(stone, frame)[2, 3] for frame in range(1, 16)][5:], abs=1e-5)
    assert heights[0] == pytest.approx(10 - 9.81 / 2 * (5 / 24) ** 2, abs=0.01)


def test_a_vertex_parent_keeps_its_modifiers(export):
    sea = cube("sea")
    key(sea.modifiers.new("swell", "DISPLACE"), "strength", {1: 0, 10: 2})
    buoy = add("buoy", parent=sea, parent_type="VERTEX")
    assert export(clips_from="SCENE").error(buoy, WHOLE) < 1e-5


def test_lens_cuts_and_shape_keys(export, scene):
    wide, close = (add(name, bpy.data.cameras.new(name), rotation_euler=(1, 0, 2)) for name in ("wide", "close"))
    key(wide.data, "lens", {1: 20, 10: 65})
    close.data.sensor_width, scene.camera = 18, wide
    for frame, camera in ((1, wide), (6, close)):
        scene.timeline_markers.new(f"to {camera.name}", frame=frame).camera = camera
    face = cube("face")
    face.shape_key_add()
    key(face.shape_key_add(), "value", {1: 0, 5.5: 1}, "CONSTANT")
    result = export()
    assert result.error(wide, [1]) < 1e-6
    assert result.events("scene") == [(0, "camera", "to wide", "wide"), (5, "camera", "to close", "close")]
    weight, lens = result.about("scene")["scalars"]
    assert lens["values"] == pytest.approx(range(20, 70, 5))
    assert (weight["name"], weight["values"][:2], weight["times"][1] * 24) == ("weight.0", [0, 1], pytest.approx(4.5))
    assert result.glb.nodes[result.names.index("close")]["extras"]["animc"]["scalars"] == {"lens": 100}


def test_one_action_on_two_objects(export):
    left, right = add("left"), add("right", delta_location=(5, 0, 0))
    key(left, "location", {1: (0, 0, 0), 10: (0, 0, 3)})
    right.animation_data_create().action = duet = left.animation_data.action
    if HAS_SLOTS:
        right.animation_data.action_slot = duet.slots.new("OBJECT", "right")
        key(right, "location", {1: (0, 0, 0), 10: (0, 2, 0)})
    result = export(clips_from="ACTIONS")
    assert result.clips == [duet.name]
    assert max(result.error(obj, WHOLE, duet.name) for obj in (left, right)) < 1e-6
