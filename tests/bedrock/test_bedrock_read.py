"""Packs as inputs: to `convert`, `diff` and `compact`."""

import json
import zipfile

import numpy as np
import pytest
from PIL import Image

from bedrock.bedrock_scenes import TOLERANCE_PX, assert_same_colours, read_json, write_json
from bedrock_error import GLTF_TO_MODEL, bone_worlds
from bedrock_pose import cube_corners, pose
from cli.cli_inputs import tree
from pose_error import Glb

LONG = {"origin": [-1, 10, -1], "size": [2, 24, 2], "uv": [0, 0]}
GEOMETRY = {
    "description": {"identifier": "geometry.arm", "texture_width": 32, "texture_height": 32},
    "bones": [
        {"name": "upper", "pivot": [1, 2, 3], "rotation": [10, 20, 30]},
        {"name": "Lower", "parent": "upper", "pivot": [0, 10, 0], "cubes": [LONG]},
    ],
}


def write_pack(folder, animations, geometry=GEOMETRY, **entity):
    write_json(folder / "manifest.json", {"format_version": 2, "header": {}, "modules": [{"type": "resources"}]})
    write_json(folder / "models/entity/arm.geo.json", {"format_version": "1.16.0", "minecraft:geometry": [geometry]})
    by_id = {f"animation.arm.{name}": animation for name, animation in animations.items()}
    write_json(folder / "animations/arm.animation.json", {"format_version": "1.8.0", "animations": by_id})
    description = {
        "identifier": "demo:arm",
        "geometry": {"default": "geometry.arm"},
        "textures": {"default": "textures/arm"},
        "animations": dict(zip(animations, by_id)),
        **entity,
    }
    client = {"format_version": "1.10.0", "minecraft:client_entity": {"description": description}}
    write_json(folder / "entity/arm.entity.json", client)
    (folder / "textures").mkdir()
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64, 3), "u1")).save(folder / "textures/arm.png")
    return folder


def zipped(folder, archive):
    with zipfile.ZipFile(archive, "w") as file:
        for name, data in tree(folder).items():
            file.writestr(name, data)
    return archive


def gap(glb, clip, times, expected):
    """How far, in px, the lower arm's corners are from where `expected(time)`, an animation, has them."""
    glb, bone = Glb(glb), GEOMETRY["bones"][1]
    worlds = GLTF_TO_MODEL @ glb.world(glb.clips[clip], times)[glb.names.index("Lower")] @ np.linalg.inv(GLTF_TO_MODEL)
    wanted = [pose(GEOMETRY, [expected(time)], time)["Lower"] for time in times]
    apart = [cube_corners(bone, a, LONG) - cube_corners(bone, b, LONG) for a, b in zip(worlds, wanted)]
    return np.linalg.norm(apart, axis=-1).max()


SPELLINGS = {
    "animation_length": 2,
    "bones": {
        "UPPER": {
            "rotation": {"2.0": [0, 720, 0], "0": [0, 0, 0], "0.75": {"pre": [40, 0, 0], "post": [0, 0, "90"]}},
            "scale": {"0.0": 1, "1.0": [0.5], "1.5": {"post": [1, -1, 2]}},
        },
        "lower": {
            "position": 2,
            "rotation": {
                f"{time}": {"post": [30 * time, 50 * (time % 1), 0], "lerp_mode": "catmullrom"}
                for time in (0.0, 0.5, 1.25, 2.0)
            },
        },
    },
}


@pytest.mark.parametrize("form", ["folder", "archive", "animation", "entity"])
def test_every_key_spelling_is_read_from_every_form_with_comments_and_a_bom(animc, tmp_path, form):
    pack = write_pack(tmp_path / "pack", {"wave": SPELLINGS})
    for path in pack.rglob("*.json"):
        path.write_text("\ufeff// notes\n" + path.read_text().replace("{", "{ /* more */", 1), "utf-8")
    files = {"animation": pack / "animations/arm.animation.json", "entity": pack / "entity/arm.entity.json"}
    source = zipped(pack, tmp_path / "arm.mcpack") if form == "archive" else files.get(form, pack)
    animc("convert", source, "-o", tmp_path / "arm.glb")
    assert gap(tmp_path / "arm.glb", "wave", np.linspace(0.003, 1.997, 60), lambda _: SPELLINGS) < 0.01
    assert len(Glb(tmp_path / "arm.glb").doc["images"]) == 1


def test_molang_is_baked_and_each_unset_name_is_a_warning(animc, tmp_path):
    rotation = ["math.sin(q.anim_time * 180) * v.swing", "q.is_baby ? 45 : 0", "v.double"]
    animation = {"loop": True, "bones": {"lower": {"rotation": rotation}}}
    pack = write_pack(tmp_path / "pack", {"wave": animation}, scripts={"pre_animation": ["v.double = 2 * v.swing;"]})
    unset = animc("convert", pack, "-o", tmp_path / "arm.glb").stderr
    assert "variable.swing" in unset and "query.is_baby" in unset and "double" not in unset

    assert not animc("convert", pack, "-o", tmp_path / "arm.glb", "--set", "v.swing=30", "--set", "q.is_baby=1").stderr

    def expected(time):
        return {"bones": {"lower": {"rotation": [30 * np.sin(np.pi * time), 45, 60]}}}

    assert gap(tmp_path / "arm.glb", "wave", np.linspace(0, 2, 37), expected) < 0.01


def test_what_advances_with_the_distance_is_baked_as_a_walk(animc, tmp_path):
    def turning(angle, **more):
        return {"loop": True, "bones": {"lower": {"rotation": angle}}, **more}

    by_distance = {"anim_time_update": "q.modified_distance_moved"}
    animations = {
        "clock": turning(["math.cos(q.anim_time * 38.17) * 80", 0, 0], **by_distance),
        "script": turning(["v.swing", 0, 0]),
        "keys": turning({"0": [0, 0, 0], "2": [90, 0, 0]}, **by_distance),
        "lean": turning(["q.modified_move_speed * 90", 0, 0]),
    }
    swing = (
        "v.swing = math.cos(q.modified_distance_moved * 38.17) * q.modified_move_speed / v.gliding_speed_value * 100;"
    )
    pack, glb = write_pack(tmp_path / "pack", animations, scripts={"pre_animation": [swing]}), tmp_path / "arm.glb"
    assert [warning["code"] for warning in animc.json("convert", pack, "-o", glb)["warnings"]] == ["unset"]
    durations = [clip["duration"] for clip in animc.json("inspect", glb)["clips"]]
    assert durations == pytest.approx([1, 1, 2, 0], abs=1e-4)
    angles = {
        "clock": lambda time: 80 * np.cos(2 * np.pi * time),
        "script": lambda time: 47 * np.cos(2 * np.pi * time),
        "keys": lambda time: 45 * time,
        "lean": lambda time: 0,
    }
    for clip, angle in angles.items():
        assert gap(glb, clip, np.linspace(0, 0.99, 23), lambda time, angle=angle: turning([angle(time), 0, 0])) < 0.01

    animc("convert", pack, "-o", glb, "--set", "q.modified_distance_moved=q.life_time*4")
    assert animc.json("inspect", glb)["clips"][0]["duration"] == pytest.approx(360 / 38.17 / 4, abs=1e-4)


def test_molang_that_is_too_long_to_bake_whole_is_a_warning(animc, tmp_path):
    animation = {"animation_length": 20000, "bones": {"lower": {"rotation": ["math.sin(q.anim_time * 900)", 0, 0]}}}
    command = ["convert", write_pack(tmp_path / "pack", {"wave": animation}), "-o", tmp_path / "arm.glb"]
    assert "first 0.4 s" in animc(*command).stderr
    assert not animc(*command, "--bake-length", "2").stderr


def test_only_a_legacy_root_may_be_its_own_parent(animc, tmp_path):
    bones = [{"name": "body", "parent": "Body", "cubes": [LONG]}]
    legacy = write_json(tmp_path / "old.json", {"format_version": "1.8.0", "geometry.fish": {"bones": bones}})
    animc("convert", legacy, "-o", tmp_path / "fish.glb")
    pack = write_pack(tmp_path / "pack", {}, {**GEOMETRY, "bones": bones})
    assert "own ancestor" in animc("convert", pack, "-o", tmp_path / "fish.glb", status=2).stderr


def test_a_legacy_geometry_inherits_its_parents_bones(animc, tmp_path):
    parent = {"texturewidth": 32, "textureheight": 32, "bones": GEOMETRY["bones"]}
    child = {"bones": [{"name": "hat", "parent": "lower", "pivot": [0, 34, 0], "cubes": [LONG]}]}
    file = {"format_version": "1.8.0", "geometry.base": parent, "geometry.hatted:geometry.base": child}
    model = write_json(tmp_path / "mobs.json", file)
    animc("convert", model, "--geometry", "geometry.hatted", "-o", tmp_path / "hatted.glb")
    glb = Glb(tmp_path / "hatted.glb")
    assert (glb.names, glb.parent) == (["upper", "Lower", "hat"], {1: 0, 2: 1})


def test_box_uv_is_unfolded_as_the_game_does_it(animc, tmp_path):
    size, (w, h, d) = {"origin": [0, 0, 0], "size": [4, 6, 2]}, (4, 6, 2)
    rectangles = {
        "east": (0, d, d, h), "north": (d, d, w, h), "west": (d + w, d, d, h), "south": (2 * d + w, d, w, h),
        "up": (d, 0, w, d), "down": (d + w, d, w, -d),
    }  # fmt: skip
    faces = {face: {"uv": [5 + u, 7 + v], "uv_size": rest} for face, (u, v, *rest) in rectangles.items()}
    for name, uv in {"folded": [5, 7], "unfolded": faces}.items():
        write_pack(tmp_path / name, {}, {**GEOMETRY, "bones": [{"name": "box", "cubes": [{**size, "uv": uv}]}]})
    animc("convert", tmp_path / "folded", "-o", tmp_path / "box.glb")
    assert assert_same_colours(tmp_path / "box.glb", tmp_path / "unfolded") == 1


def test_the_model_goes_through_animc_only_when_asked(animc, tmp_path, gltf_errors):
    pack = write_pack(tmp_path / "pack", {"wave": SPELLINGS})
    for name, flags in {"bare": [], "whole": ["--with-model"]}.items():
        animc("convert", pack, "-o", tmp_path / f"{name}.animc", *flags)
        animc("convert", tmp_path / f"{name}.animc", "-o", tmp_path / f"{name}.glb")
        assert ("meshes" in Glb(tmp_path / f"{name}.glb").doc) == bool(flags)
    assert gltf_errors(tmp_path / "whole.glb") == []


def test_an_entitys_scale_is_read_and_not_applied_twice_on_the_way_back(animc, tmp_path):
    slide = {"bones": {"upper": {"position": {"0.0": [0, 0, 0], "1.0": [4, 8, -2]}}}}
    pack = write_pack(tmp_path / "pack", {"slide": slide}, scripts={"scale": "2"})
    animc("convert", pack, "-o", tmp_path / "arm.glb")
    assert Glb(tmp_path / "arm.glb").nodes[0]["scale"] == [2, 2, 2]
    done = animc("convert", tmp_path / "arm.glb", "--rig", pack / "models/entity/arm.geo.json", "-o", tmp_path / "back")
    (back,) = read_json(tmp_path / "back", "*.animation.json")["animations"].values()
    assert back["bones"] == slide["bones"] and not done.stderr


def test_diff_compares_a_pack_with_its_source(animc, samples, tmp_path):
    animc("convert", samples / "boxer.glb", "-o", tmp_path / "boxer.mcaddon")
    animc("diff", samples / "boxer.glb", tmp_path / "boxer.mcaddon")
    animc("diff", samples / "boxer.glb", tmp_path / "boxer.mcaddon", "--tolerance", "0.02px", status=1)


def baked(rate=60):
    """What an exporter writes that keys every frame."""
    times = np.arange(2 * rate + 1) / rate

    def keys(value):
        return {f"{time:.4f}": np.round(value(time), 3).tolist() for time in times}

    upper = {"rotation": keys(lambda t: [20 * np.sin(3 * t), 100 * t, 0]), "position": keys(lambda t: [0, t, 0])}
    lower = {"rotation": keys(lambda t: [0, 0, 15 * np.cos(2 * t)]), "scale": "1 + q.is_baby"}
    upper["position"]["1.0000"] = {"pre": [0, 1, 0], "post": [5, 1, 0]}
    return {"loop": True, "bones": {"upper": upper, "lower": lower}, "timeline": {"0.5": "v.x = 1;"}}


def thinning_error(before, after):
    """The worst distance, in px, at a corner of the arm."""
    times, corners = np.linspace(0, 2, 2003), np.array([[x, 24, z, 1] for x in (-1, 1) for z in (-1, 1)]).T
    numeric = [{"bones": {name: {**bone, "scale": 1} for name, bone in it["bones"].items()}} for it in (before, after)]
    first, second = (bone_worlds(GEOMETRY, animation, times)[1] for animation in numeric)
    return np.linalg.norm((first - second) @ corners, axis=1).max()


def read_thinned(text):
    lines = [line for line in text.lstrip("\ufeff").splitlines() if not line.lstrip().startswith("//")]
    return json.loads("\n".join(lines))["animations"]["animation.arm.wave"]


@pytest.mark.parametrize(("scale", "px"), [(1, 0.1), (4, 0.1), (1, 1)])
def test_compact_thins_within_the_tolerance_on_the_entitys_model_and_leaves_the_rest(animc, tmp_path, scale, px):
    pack = write_pack(tmp_path / "pack", {"wave": baked()}, scripts={"scale": str(scale)})
    path, tolerance = pack / "animations/arm.animation.json", ["--tolerance", f"{px}px"]
    path.write_text("\ufeff" + path.read_text().replace('"0.2500"', '// a quarter\n"0.2500"'), "utf-8")
    before = tree(pack)
    animc("compact", pack, "--check", *tolerance, status=1)
    assert tree(pack) == before

    (report,) = animc.json("compact", pack, "--in-place", *tolerance)["conversions"]
    after, text = tree(pack), path.read_text("utf-8")
    assert [name for name in before if before[name] != after[name]] == ["animations/arm.animation.json"]
    assert text.startswith("\ufeff") and text.count("// a quarter") == 3
    thinned = read_thinned(text)
    assert 0.5 * px < scale * thinning_error(baked(), thinned) <= px
    assert report["keys"] < 0.4 * report["input_keys"]
    for name, bone in thinned["bones"].items():
        for kind in ("position", "rotation"):
            assert all(baked()["bones"][name][kind][time] == key for time, key in bone.get(kind, {}).items())
    assert thinned["bones"]["upper"]["position"]["1.0000"]["post"] == [5, 1, 0]
    assert (thinned["timeline"], thinned["bones"]["lower"]["scale"]) == (baked()["timeline"], "1 + q.is_baby")

    animc("compact", pack, "--check", *tolerance)
    animc("compact", pack, "--in-place", *tolerance)
    assert tree(pack) == after


@pytest.mark.parametrize(
    "scripts",
    [
        {"scale": "q.is_baby ? 0.5 : 8"},
        {"scale": "2", "scaleY": "math.clamp(q.variant, 1, 4)"},
        {"initialize": ["v.size = math.random(1, 4);"], "pre_animation": ["v.now = v.size * 2;"], "scale": "v.now"},
    ],
)
def test_compact_allows_for_the_most_that_molang_can_scale_an_entity(animc, tmp_path, scripts):
    pack = write_pack(tmp_path / "pack", {"wave": baked()}, scripts=scripts)
    assert not animc("compact", pack, "--in-place").stderr
    after = read_thinned((pack / "animations/arm.animation.json").read_text())
    assert 0.5 * TOLERANCE_PX < 8 * thinning_error(baked(), after) <= TOLERANCE_PX


@pytest.mark.parametrize("scripts", [{"scale": "q.variant"}, {"pre_animation": ["v.a = v.a + 1;"], "scale": "v.a"}])
def test_compact_spends_no_error_on_an_entity_whose_scale_has_no_bound(animc, tmp_path, scripts):
    pack = write_pack(tmp_path / "pack", {"wave": baked()}, scripts={"initialize": ["v.a = 1;"], **scripts})
    assert "no known bound" in animc("compact", pack, "--in-place").stderr
    assert thinning_error(baked(), read_thinned((pack / "animations/arm.animation.json").read_text())) <= 1e-4


def test_compact_gives_the_same_keys_for_a_file_a_folder_and_an_archive(animc, tmp_path):
    pack, name = write_pack(tmp_path / "pack", {"wave": baked()}), "animations/arm.animation.json"
    animc("compact", pack, "-o", tmp_path / "thin")
    animc("compact", pack / name, "-o", tmp_path / "one.json")
    animc("compact", zipped(pack, tmp_path / "arm.mcpack"), "-o", tmp_path / "thin.mcpack")
    expected = {**tree(pack), name: (tmp_path / "one.json").read_bytes()}
    with zipfile.ZipFile(tmp_path / "thin.mcpack") as file:
        assert {entry: file.read(entry) for entry in file.namelist()} == tree(tmp_path / "thin") == expected
    assert expected != tree(pack)


def test_compact_without_a_geometry_says_so_and_takes_a_wide_margin(animc, tmp_path):
    file = {"format_version": "1.8.0", "animations": {"animation.arm.wave": baked()}}
    source = write_json(tmp_path / "alone" / "arm.animation.json", file)
    assert "--geometry" in animc("compact", source, "--in-place").stderr
    assert 0 < thinning_error(baked(), read_thinned(source.read_text())) <= TOLERANCE_PX


def test_compact_finds_nothing_to_save_in_what_convert_wrote(animc, samples, tmp_path):
    animc("convert", samples / "boxer.glb", "--to", "bedrock", "-o", tmp_path / "pack")
    animc("compact", tmp_path / "pack", "--check")
    animc("convert", samples / "boxer.glb", "--to", "bedrock", "-o", tmp_path / "fine", "--tolerance", "0.01px")
    animc("compact", tmp_path / "fine", "--check", status=1)
