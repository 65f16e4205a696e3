"""Scripts that follow a whole entity, each kind of entity by itself, judged by the independent entity player."""

import json
import re
import shutil

import numpy as np
import pytest
from molang_checks import contents, cube, degrees_off, geometry_json, pixels_off, walk, write_pack
from PIL import Image

from entity_player import Entity, Packs, load_json

POINT = np.array([10.0, 66.0, 10.0])
LOOK = ["--bone", "head", "--at", "10,66,10"]
LINE = ["--bone", "beam", "--from", "1,65,1", "--to", "10,66,10"]
BONES = [
    {"name": "body", "pivot": [0, 12, 0], "cubes": cube([-3, 12, -2], [6, 10, 4])},
    {"name": "head", "parent": "body", "pivot": [0, 22, 0], "cubes": cube([-3, 22, -3], [6, 6, 6])},
    {"name": "hat", "parent": "head", "pivot": [0, 28, 1]},
    {"name": "thigh", "parent": "body", "pivot": [2, 12, 0], "cubes": cube([1, 6, -1], [2, 6, 2])},
    {"name": "shin", "parent": "thigh", "pivot": [2, 6, -1], "cubes": cube([1, 0, -1], [2, 6, 2])},
    {"name": "foot", "parent": "shin", "pivot": [2, 0, 0], "cubes": cube([1, 0, -2], [2, 1, 3])},
]
WALK = {"loop": True, "bones": {"body": {"rotation": {"0.0": [20, -15, 0], "0.5": [20, 15, 0], "1.0": [20, -15, 0]}}}}
LEAN = {"loop": True, "bones": {"body": {"rotation": [-5, 0, 17], "position": [0, "-8 - this", 0]}}}
KICK = {"loop": True, "bones": {"shin": {"rotation": ["math.sin(q.anim_time * 360) * 30", 0, 0]}}}
TRACKING = {
    "relative_to": {"rotation": "entity"},
    "rotation": ["q.target_x_rotation - this", "q.target_y_rotation - this", 0],
}
GAME = {
    "animations/game.json": {
        "format_version": "1.8.0",
        "animations": {"animation.common.look_at_target": {"loop": True, "bones": {"head": TRACKING}}},
    }
}


def install(animc, pack, command, *arguments, **options):
    return animc("molang", command, pack, "--into", pack, *arguments, **options)


def frames(molang, *packs, **queries):
    return walk(Entity(molang, Packs(*packs), "t:m"), 5, **queries)


def game_pack(folder):
    write_pack(folder, BONES, files=GAME)
    (folder / "entity/m.json").unlink()
    return folder


@pytest.mark.parametrize("during", [[], ["--during", "walk", "--during", "lean"]], ids=["alone", "during"])
@pytest.mark.parametrize(
    ("animate", "clock"),
    [
        ([{"walk": "q.modified_move_speed"}], "q.modified_distance_moved"),
        (["walk", "lean"], "q.anim_time + q.delta_time * 2"),
        ([{"walk": "q.is_moving"}, {"lean": "!q.is_moving"}], "q.modified_distance_moved"),
    ],
    ids=["weighted", "together", "either"],
)
def test_the_head_and_the_foot_hold_whatever_plays(animc, molang, tmp_path, animate, clock, during):
    pack = write_pack(tmp_path, BONES, {"walk": WALK | {"anim_time_update": clock}, "lean": LEAN}, animate)
    clips = (pack / "animations/m.json").read_bytes()
    during = during if len(animate) > 1 else during[:2]
    assert install(animc, pack, "look-at", *LOOK, *during).stderr == ""
    install(animc, pack, "ik", "--bone", "foot", "--at", "7.1,64.4,6.2", *during)
    for entity in frames(molang, pack):
        assert degrees_off(entity.matrix("head"), POINT) < 0.01
        assert pixels_off(entity.matrix("foot"), [7.1, 64.4, 6.2]) < 0.01
    assert (pack / "animations/m.json").read_bytes() == clips
    animc("validate", pack, "--strict")


def test_only_what_moves_the_chain_costs_anything(animc, tmp_path):
    def script(name, animations):
        return animc.json("molang", "look-at", write_pack(tmp_path / name, BONES, animations, list(animations)), *LOOK)

    still, kicking, walking = script("a", {}), script("b", {"kick": KICK}), script("c", {"kick": KICK, "walk": WALK})
    assert {**kicking, "miss": 0} == {**still, "miss": 0}
    assert 0 < still["miss"]["head"]["operations"] < walking["miss"]["head"]["operations"] < 70
    read = walking["play_last"][0]["animation"]["bones"]
    assert [isinstance(axis, str) for axis in read.pop("body")["rotation"]] == [True, True, False]
    assert read == {}


def test_the_printed_pieces_work_when_pasted(animc, molang, tmp_path):
    pack = write_pack(tmp_path, BONES, {"walk": WALK, "lean": LEAN}, ["walk", "lean"])
    before = contents(pack)
    printed = animc("molang", "look-at", pack, *LOOK).stdout
    assert contents(pack) == before
    assert re.search(r"worst miss \S+ degrees in \d+ trials, \d+ operations a frame$", printed)
    last, first, animations = (json.loads("{" + it + "}") for it in re.split(r"^//.*\n", printed, flags=re.M)[1:4])
    scripts = last["scripts"] | {"animate": [*first["animate"], "walk", "lean", *last["scripts"]["animate"]]}
    files = {"animations/pasted.json": {"animations": animations}}
    write_pack(pack, BONES, {"walk": WALK, "lean": LEAN}, scripts=scripts, listed=last["animations"], files=files)
    assert max(degrees_off(entity.matrix("head"), POINT) for entity in frames(molang, pack)) < 0.01


@pytest.mark.parametrize("has_base", [False, True])
def test_look_at_takes_over_from_the_games_head_tracking(animc, molang, tmp_path, has_base):
    game = game_pack(tmp_path / "game")
    pack = write_pack(
        tmp_path / "rp", BONES, {"walk": WALK}, ["walk", "look"], listed={"look": "animation.common.look_at_target"}
    )
    if has_base:
        shutil.rmtree(pack / "models")
    before = contents(game)
    done = install(animc, pack, "look-at", *LOOK, "--weight", "q.is_moving", *(["--base", game] if has_base else []))
    assert done.stderr.count("animation.common.look_at_target") == (not has_base)
    assert contents(game) == before
    original = write_pack(
        tmp_path / "old", BONES, {"walk": WALK}, ["walk", "look"], listed={"look": "animation.common.look_at_target"}
    )
    heads = [entity.matrix("head") for entity in frames(molang, game, original)]
    for index, entity in enumerate(frames(molang, game, pack)):
        if 5 <= index < 15:
            assert degrees_off(entity.matrix("head"), POINT) < 0.01
        else:
            assert np.allclose(entity.matrix("head"), heads[index])


def test_a_base_clip_that_must_tell_when_it_plays_is_copied(animc, molang, tmp_path):
    game = game_pack(tmp_path / "game")
    animate = ["walk", {"look": "q.is_moving"}]
    pack = write_pack(
        tmp_path / "rp", BONES, {"walk": WALK}, animate, listed={"look": "animation.common.look_at_target"}
    )
    arguments = ["target", "--bone", "hat", "--at", "10,66,10", "--base", game]
    assert "plays a copy" in install(animc, pack, *arguments).stderr
    assert max(pixels_off(entity.matrix("hat"), POINT) for entity in frames(molang, game, pack)) < 0.01
    assert "already" in install(animc, pack, *arguments).stdout
    animc("validate", pack, "--strict", "--base", game)


def test_two_scripts_on_one_chain_hold_in_either_order(animc, molang, tmp_path):
    body = ["--bone", "body", "--at", "10,66,10", "--yaw-limit", "30"]
    packs = [write_pack(tmp_path / name, BONES) for name in "ab"]
    for pack, order in zip(packs, ([LOOK, body], [body, LOOK]), strict=True):
        assert [install(animc, pack, "look-at", *arguments).stderr for arguments in order] == ["", ""]
        for entity in frames(molang, pack):
            assert degrees_off(entity.matrix("head"), POINT) < 0.01
            assert np.abs(entity.totals["body"].channels["rotation"]).max() > 5
        assert ["already" in install(animc, pack, "look-at", *arguments).stdout for arguments in order] == [True] * 2
    assert Packs(packs[0]).playable == Packs(packs[1]).playable


def test_a_script_that_is_not_on_record_is_followed_or_named(animc, molang, tmp_path):
    body = ["--bone", "body", "--at", "0,66,10"]
    for name, first, second, warning in (("a", body, LOOK, ""), ("b", LOOK, body, "head_look")):
        pack = write_pack(tmp_path / name, BONES)
        install(animc, pack, "look-at", *first)
        shutil.rmtree(pack / "animc")
        done = install(animc, pack, "look-at", *second)
        assert warning in done.stderr and bool(done.stderr) == bool(warning)
        if warning:
            install(animc, pack, "look-at", *first)
        assert max(degrees_off(entity.matrix("head"), POINT) for entity in frames(molang, pack)) < 0.01


def test_scripts_that_undo_each_other_are_refused_unless_weighted(animc, tmp_path):
    pack = write_pack(tmp_path, BONES)
    install(animc, pack, "ik", "--bone", "foot", "--at", "7,64,6")
    before, shin = contents(pack), ["--bone", "shin", "--at", "10,66,10"]
    assert "undoes foot_ik" in install(animc, pack, "look-at", *shin, status=2).stderr
    assert contents(pack) == before
    assert "undoes foot_ik" in install(animc, pack, "look-at", *shin, "--weight", "v.aiming").stderr


def test_what_cannot_be_followed_fails_with_its_reason_and_its_size(animc, tmp_path):
    stiff = {"loop": True, "bones": {"socket": {"relative_to": {"rotation": "entity"}, "rotation": [10, 0, 0]}}}
    bones = [*BONES, {"name": "socket", "parent": "thigh", "pivot": [2, 6, -1]}]
    bones[4] = {**bones[4], "parent": "socket"}
    pack = write_pack(tmp_path, bones, {"stiff": stiff}, [{"stiff": "q.variant == 77"}])
    before = contents(pack)
    error = install(animc, pack, "ik", "--bone", "foot", "--at", "7,64,6", status=2).stderr
    assert float(re.search(r"worst miss (\S+) px", error)[1]) > 1
    assert 'while "animation.m.stiff" plays' in error and '"socket", inside the limb, relative to the entity' in error
    assert contents(pack) == before


def test_a_baby_with_other_bones_is_aimed_too(animc, molang, tmp_path):
    baby = [{"name": "body", "pivot": [0, 4, 0]}, {"name": "neck", "parent": "body", "rotation": [25, 0, 0]}]
    baby.append({"name": "Head", "parent": "neck", "pivot": [0, 9, -3]})
    arrays = {"geometries": {"Array.ages": ["Geometry.default", "Geometry.baby"]}}
    controller = {"arrays": arrays, "geometry": "Array.ages[q.is_baby]", "textures": ["Texture.default"]}
    files = {"models/entity/baby.json": geometry_json("geometry.baby", baby)}
    files["render_controllers/m.json"] = {"render_controllers": {"controller.render.m": controller}}
    geometry = {"default": "geometry.m", "baby": "geometry.baby"}
    pack = write_pack(
        tmp_path,
        BONES,
        {"walk": WALK},
        ["walk"],
        files=files,
        geometry=geometry,
        render_controllers=["controller.render.m"],
    )
    install(animc, pack, "look-at", *LOOK)
    install(animc, pack, "line", *LINE)
    for is_baby in (0, 1):
        for entity in frames(molang, pack, is_baby=is_baby):
            assert ("neck" in entity.bones) == is_baby
            assert degrees_off(entity.matrix("head"), POINT) < 0.01
            assert pixels_off(entity.matrix("beam"), POINT, (0, 0, -16)) < 0.01


def test_locate_follows_the_entity(animc, molang, tmp_path):
    pack = write_pack(tmp_path, BONES, {"walk": WALK, "lean": LEAN}, [{"walk": "q.modified_move_speed"}, "lean"])
    variables = animc.json("molang", "locate", pack, "--into", pack, "--bone", "hat")["variables"]
    for entity in frames(molang, pack):
        assert pixels_off(entity.matrix("hat"), [entity.number(name) for name in variables]) < 0.01


@pytest.mark.parametrize(
    ("bones", "foot"),
    [
        (
            [{**bone, "pivot": [2, 12, 0] if bone["name"] == "thigh" else [0, 0, 0]} for bone in BONES[:1] + BONES[3:]],
            "foot",
        ),
        (BONES, "shin"),
        (json.loads(json.dumps(BONES).replace("body", "bone7")), "shin"),
    ],
    ids=["default pivots", "one segment", "any name"],
)
def test_ik_refuses_to_turn_the_whole_body(animc, tmp_path, bones, foot):
    pack = write_pack(tmp_path, bones)
    assert "whole body" in install(animc, pack, "ik", "--bone", foot, "--at", "7,64,6", status=2).stderr


def test_ik_turns_a_model_that_is_one_arm(animc, tmp_path):
    arm = [{key: value for key, value in bone.items() if value != "body"} for bone in BONES[3:]]
    install(animc, write_pack(tmp_path, arm), "ik", "--bone", "foot", "--at", "7,64,6")


@pytest.mark.parametrize("is_legacy", [False, True])
def test_a_line_is_opaque_in_view_and_only_on_its_entity(animc, molang, tmp_path, is_legacy):
    pack = write_pack(tmp_path, BONES, textures={"default": "textures/m"})
    if is_legacy:
        old = {"format_version": "1.8.0", "geometry.m": {"texturewidth": 16, "textureheight": 16, "bones": BONES}}
        (pack / "models/entity/m.geo.json").write_text(json.dumps(old))
    (pack / "entity/other.json").write_text((pack / "entity/m.json").read_text().replace("t:m", "t:other"))
    (pack / "textures").mkdir()
    texels = np.zeros((32, 32, 4), np.uint8)
    texels[13:24, 9:22], texels[0, 1] = 255, 255
    Image.fromarray(texels).save(pack / "textures/m.png")
    before = contents(pack)
    assert "draws a copy" in install(animc, pack, "line", *LINE, "--entity", "t:m").stderr
    assert [name for name, old in before.items() if contents(pack)[name] != old] == ["entity/m.json"]
    assert "already" in install(animc, pack, "line", *LINE, "--entity", "t:m").stdout

    packs = Packs(pack)
    geometry = packs.geometries[packs.entities["t:m"]["geometry"]["default"]]
    [box] = geometry["bones"][-1]["cubes"]
    places = [(box["uv"], (4, 2))] if is_legacy else [(face["uv"], face["uv_size"]) for face in box["uv"].values()]
    assert all(texels[2 * v : 2 * (v + h), 2 * u : 2 * (u + w), 3].min() == 255 for (u, v), (w, h) in places)
    assert all(geometry.get("description", geometry)[f"visible_bounds_{side}"] >= 128 for side in ("width", "height"))
    for entity in frames(molang, pack):
        assert pixels_off(entity.matrix("beam"), POINT, (0, 0, -box["size"][2])) < 0.01
    animc("validate", pack, "--strict")


def test_the_boxers_line_is_opaque(animc, samples, tmp_path):
    animc("convert", samples / "boxer.glb", "--to", "bedrock", "-o", tmp_path, "--clip", "idle", "--effort", "fast")
    install(animc, tmp_path, "line", *LINE)
    [geometry] = load_json(next(tmp_path.rglob("*.geo.json")))["minecraft:geometry"]
    texture = Image.open(next(tmp_path.glob("textures/**/*.png"))).convert("RGBA")
    per_unit = texture.width / geometry["description"]["texture_width"]
    [box] = geometry["bones"][-1]["cubes"]
    assert texture.getpixel(tuple(int((part + 0.5) * per_unit) for part in box["uv"]["north"]["uv"]))[3] == 255


def test_a_bare_geometry_follows_several_clips(animc, molang, tmp_path):
    clips = {"walk": WALK | {"anim_time_update": "q.anim_time + q.delta_time * 2"}, "lean": LEAN}
    pack = write_pack(tmp_path, BONES, clips)
    script = animc.json(
        "molang", "look-at", pack / "models/entity/m.geo.json", *LOOK, "--during", "walk", "--during", "lean"
    )
    clips = {
        name: it | {"anim_time_update": script["anim_time_update"].get(f"animation.m.{name}", 0)}
        for name, it in clips.items()
    }
    clips["look"] = {"loop": True, "bones": script["bones"]}
    write_pack(pack, BONES, clips, list(clips), scripts={key: script[key] for key in ("initialize", "pre_animation")})
    assert max(degrees_off(entity.matrix("head"), POINT) for entity in frames(molang, pack)) < 0.01


def test_a_script_follows_the_clips_of_a_later_export(animc, molang, samples, tmp_path):
    export = ["convert", samples / "boxer.glb", "--to", "bedrock", "-o", tmp_path, "--name", "t:m", "--effort", "fast"]
    animc(*export, "--clip", "idle")
    install(animc, tmp_path, "target", "--bone", "glove_r", "--at", "10,66,10")
    animc(*export, "--clip", "hook")
    entity = Entity(molang, Packs(tmp_path), "t:m", only="glove_r")
    assert (
        max(
            pixels_off(it.matrix("glove_r"), POINT)
            for it in walk(entity, 5, **{"property(t:clip)": 1, "has_property": 1})
        )
        < 0.01
    )
    assert "hook" in str(entity.states)
    animc("validate", tmp_path, "--strict")


def test_a_built_character_looks_at_the_point_through_its_layers(animc, molang, samples, tmp_path):
    shutil.copy(samples / "boxer.glb", tmp_path)
    (tmp_path / "animc.toml").write_text("""
        output.bedrock = "out"
        [entity.m]
        id = "t:m"
        source = "boxer.glb"
        targets.head = { at = "10,66,10" }
        targets.chest = { at = "0,66,10", yaw = 20 }
        parameters.punch = { molang = "q.is_moving" }
        layers.body.states = { idle = "idle", hook = "hook" }
        layers.body.transitions = [{ from = "idle", to = "hook", when = "punch", fade = 0.2 }]
    """)
    animc("build", tmp_path)
    entity = Entity(molang, Packs(tmp_path / "out/RP"), "t:m", only="head")
    assert max(degrees_off(it.matrix("head"), POINT) for it in walk(entity)) < 0.01
    assert "hook" in str(entity.states)


def test_a_line_that_part_visibility_hides_gets_a_warning(animc, tmp_path):
    controller = {"geometry": "Geometry.default", "part_visibility": [{"*": False}, {"head": True}]}
    files = {"render_controllers/m.json": {"render_controllers": {"controller.render.m": controller}}}
    pack = write_pack(tmp_path, BONES, files=files, render_controllers=["controller.render.m"])
    assert "not drawn" in install(animc, pack, "line", *LINE).stderr


@pytest.mark.parametrize("clock", [{}, {"anim_time_update": "q.anim_time + q.delta_time * 2"}], ids=["plain", "own"])
def test_a_clip_outside_animate_counts_only_while_it_plays(animc, molang, tmp_path, clock):
    pack = write_pack(tmp_path, BONES, {"walk": WALK | clock, "kick": KICK}, ["kick"])
    install(animc, pack, "look-at", *LOOK, "--during", "walk")
    assert "already" in install(animc, pack, "look-at", *LOOK, "--during", "walk").stdout
    animc("validate", pack, "--strict")
    assert max(degrees_off(entity.matrix("head"), POINT) for entity in frames(molang, pack)) < 0.01

    # As `/playanimation` does, after the script. That is a frame late to learn of the start and of the stop.
    file = load_json(pack / "entity/m.json")
    file["minecraft:client_entity"]["description"]["scripts"]["animate"].append({"walk": "q.is_moving"})
    (pack / "entity/m.json").write_text(json.dumps(file))
    misses = [degrees_off(entity.matrix("head"), POINT) for entity in frames(molang, pack)]
    assert [index for index, miss in enumerate(misses) if miss > 0.01] == [5, 15]


def test_a_faint_look_at_leaves_the_pose_where_tracking_comes_and_goes(animc, molang, tmp_path):
    clips = {"walk": WALK, "look": {"loop": True, "bones": {"head": TRACKING}}}
    original, faint, full = (
        write_pack(tmp_path / name, BONES, clips, ["walk", {"look": "q.is_moving"}]) for name in "abc"
    )
    install(animc, faint, "look-at", *LOOK, "--weight", "0.001")
    install(animc, full, "look-at", *LOOK, "--weight", "1")
    heads = [entity.matrix("head") for entity in frames(molang, original)]
    for entity, head in zip(frames(molang, faint), heads, strict=True):
        assert degrees_off(entity.matrix("head"), head[:3, 3] - 100 * head[:3, 2]) < 0.3
    assert max(degrees_off(entity.matrix("head"), POINT) for entity in frames(molang, full)) < 0.01


@pytest.mark.parametrize("is_relative", [False, True])
def test_unknown_tracking_is_not_guessed_at(animc, molang, tmp_path, is_relative):
    tracker = "animation.spider.look_at_target"
    clip = {"loop": True, "bones": {"head": TRACKING if is_relative else {"rotation": TRACKING["rotation"]}}}
    game = game_pack(tmp_path / "game")
    (game / "animations/game.json").write_text(json.dumps({"format_version": "1.8.0", "animations": {tracker: clip}}))
    pack = write_pack(tmp_path / "rp", BONES, {"walk": WALK}, ["walk", "look"], listed={"look": tracker})
    hat = ["look-at", "--bone", "hat", "--at", "10,66,10"]
    for arguments in (hat, ["look-at", *LOOK, "--weight", "0.5"]):
        error = install(animc, pack, *arguments, status=2).stderr
        assert tracker in error and "--base" in error
    install(animc, pack, "look-at", *LOOK)
    assert max(degrees_off(entity.matrix("head"), POINT) for entity in frames(molang, game, pack)) < 0.01
    install(animc, pack, *hat, "--base", game)
    assert max(degrees_off(entity.matrix("hat"), POINT) for entity in frames(molang, game, pack)) < 0.01
