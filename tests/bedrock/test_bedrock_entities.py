"""Other people's entities as inputs: render controllers, base packs, slow loops, and whole packs in `diff`."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from molang.molang_checks import cube, geometry_json, write_pack
from pose_error import Glb

BODY = [
    {"name": "body", "pivot": [0, 12, 0], "cubes": cube([-3, 12, -2], [6, 10, 4])},
    {"name": "head", "parent": "body", "pivot": [0, 22, 0], "cubes": cube([-3, 22, -3], [6, 6, 6])},
]
HAT = [{"name": "head", "pivot": [0, 28, 0], "cubes": cube([-4, 28, -4], [8, 1, 8])}]
NOD = {"loop": True, "bones": {"head": {"rotation": {"0.0": [0, 0, 0], "1.0": [40, 0, 0], "2.0": [0, 0, 0]}}}}
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def controllers(**table):
    full = {f"controller.render.{name}": {"materials": [{"*": "Material.default"}], **it} for name, it in table.items()}
    return {"render_controllers/m.json": {"format_version": "1.8.0", "render_controllers": full}}


def paint(pack, **colours):
    (pack / "textures").mkdir()
    for name, colour in colours.items():
        Image.new("RGBA", (16, 16), colour).save(pack / f"textures/{name}.png")


def shows(picture, colour):
    """The rows of a picture that have a shade of the colour."""
    texels, strong = np.array(Image.open(picture).convert("RGB")).astype(int), np.array(colour) > 0
    return np.flatnonzero(((texels[..., strong].min(-1) > 60) & (texels[..., ~strong].max(-1) < 15)).any(1))


def test_every_render_controller_draws_with_its_own_texture(animc, tmp_path):
    files = {"models/entity/hat.json": geometry_json("geometry.hat", HAT)}
    mask = {"geometry": "Geometry.default", "textures": ["Texture.mask"], "part_visibility": [{"body": False}]}
    files |= controllers(hat={"geometry": "Geometry.hat", "textures": ["Texture.hat"]}, mask=mask)
    pack = write_pack(
        tmp_path / "rp",
        BODY,
        {"nod": NOD},
        ["nod"],
        files=files,
        geometry={"hat": "geometry.hat", "default": "geometry.m"},
        textures={name: f"textures/{name}" for name in ("default", "hat", "mask")},
        render_controllers=[f"controller.render.{name}" for name in ("default", "hat", "mask")],
    )
    paint(pack, default=RED, hat=BLUE, mask=GREEN)
    assert animc("preview", pack, "-o", tmp_path / "a.png", "--frames", "1").stderr == ""
    hat, head, body = (shows(tmp_path / "a.png", colour).mean() for colour in (BLUE, GREEN, RED))
    assert hat < head < body

    # The hat's `head` has a pivot of its own, and nods too.
    animc("convert", pack, "--to", "bedrock", "-o", tmp_path / "again")
    [nod] = json.loads(next((tmp_path / "again").glob("animations/*")).read_text())["animations"].values()
    assert len(nod["bones"]) == 2
    animc("molang", "look-at", pack, "--bone", "head", "--at", "1,2,3")


@pytest.mark.parametrize(
    ("condition", "timeline"),
    [("math.mod(q.life_time, 2) < 1", {}), ("v.shown", {"timeline": {"0.0": "v.shown = 1;", "1.0": "v.shown = 0;"}})],
)
def test_part_visibility_is_followed_over_time(animc, tmp_path, gltf_errors, condition, timeline):
    blink = {"geometry": "Geometry.default", "textures": ["Texture.default"], "part_visibility": [{"body": condition}]}
    files, listed = controllers(blink=blink), ["controller.render.blink"]
    pack = write_pack(tmp_path / "rp", BODY, {"nod": NOD | timeline}, ["nod"], files=files, render_controllers=listed)
    animc("convert", pack, "-o", tmp_path / "m.glb")
    assert gltf_errors(tmp_path / "m.glb") == []
    glb = Glb(tmp_path / "m.glb")
    poses = glb.world(glb.clips["nod"], np.array([0.5, 0.97, 1.03, 1.9]))
    sizes = {name: np.linalg.norm(poses[glb.names.index(name)][:, :3, 0], axis=-1) for name in ("body.cubes", "head")}
    assert np.allclose(sizes["body.cubes"], [1, 1, 0, 0], atol=1e-6)
    assert np.allclose(sizes["head"], 1)


@pytest.mark.parametrize(("speed", "period"), [(30, 12), (70, 360 / 70), (8, 45), (360, 1)])
def test_a_molang_loop_is_baked_for_one_period(animc, tmp_path, speed, period):
    sway = {"loop": True, "bones": {"body": {"rotation": [0, 0, f"math.sin(q.anim_time * {speed}) * 10"]}}}
    pack = write_pack(tmp_path / "rp", BODY, {"sway": sway}, ["sway"])
    assert "repeat" not in animc("convert", pack, "-o", tmp_path / "m.animc").stderr
    [clip] = animc.json("inspect", tmp_path / "m.animc")["clips"]
    assert clip["duration"] == pytest.approx(period, abs=1e-3)
    animc("validate", tmp_path / "m.animc", "--strict")


def test_a_base_pack_supplies_animations_and_geometry_to_each_command(animc, tmp_path):
    game = write_pack(tmp_path / "game", BODY, {"nod": NOD}, identifier="minecraft:m")
    pack = write_pack(tmp_path / "rp", BODY, animate=["nod"], listed={"nod": "animation.m.nod"})
    shutil.rmtree(pack / "models")
    assert "--base" in animc("inspect", pack).stderr
    assert [clip["name"] for clip in animc.json("inspect", pack, "--base", game)["clips"]] == ["nod"]
    animc("convert", pack, "--base", game, "-o", tmp_path / "m.glb")
    animc("diff", tmp_path / "m.glb", pack, "--base", game)
    animc("preview", pack, "--base", game, "-o", tmp_path / "m.png", "--frames", "1")
    (tmp_path / "animc.toml").write_text(
        '[entity.m]\nsource = { file = "rp", base = ["game"] }\n[output]\nanimc = "out"\n'
    )
    animc("build", tmp_path)
    animc("diff", tmp_path / "m.glb", tmp_path / "out/m.animc")

    # The pack's own definition lies over the base's.
    write_pack(pack, BODY, {"nod": NOD | {"animation_length": 3}})
    assert animc.json("inspect", pack, "--base", game)["clips"][0]["duration"] == 3
    shutil.rmtree(pack / "models")
    keys = {f"{key / 10}": [key, 0, 0] for key in range(11)}
    (pack / "animations/m.json").write_text(
        json.dumps({"animations": {"animation.m.nod": {"bones": {"head": {"rotation": keys}}}}})
    )
    assert "--geometry" in animc("compact", pack, "-o", tmp_path / "a").stderr
    assert "--geometry" not in animc("compact", pack, "--base", game, "-o", tmp_path / "b").stderr


def test_two_entities_with_one_identifier_get_a_warning(animc, tmp_path):
    pack = write_pack(tmp_path, BODY)
    shutil.copy(pack / "entity/m.json", pack / "entity/old.json")
    assert "also defined in entity/old.json" in animc("inspect", pack).stderr
    assert "duplicate-id" in animc("validate", pack).stdout


def test_diff_compares_two_whole_packs(animc, tmp_path):
    def pack(name, nod=NOD, spare=NOD, state="default", others=("t:other",)):
        files = {"animations/spare.json": {"format_version": "1.8.0", "animations": {"animation.spare": spare}}}
        folder = write_pack(
            tmp_path / name, BODY, {"nod": nod}, controllers={"main": {"states": {state: {}}}}, files=files
        )
        for index, other in enumerate(others):
            entity = (folder / "entity/m.json").read_text().replace("t:m", other).replace("animation.m.nod", "x")
            (folder / f"entity/{index}.json").write_text(entity)
        return folder

    def differing(other):
        report = animc.json("diff", first, other, status=1)
        return [it["name"] for it in report["changed"] if not it["same"]] + report["only_in_b"]["definitions"]

    first = pack("a")
    respelled = json.loads(json.dumps(NOD).replace("40", "40.001"))
    report = animc.json("diff", first, pack("b", respelled))
    assert report["same"] and [it["name"] for it in report["changed"]] == ["t:m"]
    further = json.loads(json.dumps(NOD).replace("40", "50"))
    assert differing(pack("c", nod=further)) == ["t:m"]
    assert differing(pack("d", spare=further)) == ["animation.spare"]
    assert differing(pack("e", state="idle")) == ["controller.animation.m.main"]
    assert differing(pack("f", others=("t:other", "t:third"))) == ["t:third"]


@pytest.mark.parametrize(
    ("molang", "words"),
    [
        ("q.is_on_screen", "no findings"),
        ("q.is_scenting", "was removed"),
        ("q.get_nearby_entities(4)", "was removed"),
        ("q.life_time * .5", "write 0.5"),
    ],
)
def test_queries_and_numbers_are_checked(animc, tmp_path, molang, words):
    pack = write_pack(tmp_path, BODY, {"nod": NOD}, [{"nod": molang}])
    assert words in animc("validate", pack, "--strict", status=int(words != "no findings")).stdout


def test_diff_compares_the_scripts_and_controllers_of_one_entity(animc, tmp_path):
    def pack(name, animate=("nod",), state="default"):
        return write_pack(tmp_path / name, BODY, {"nod": NOD}, animate, {"main": {"states": {state: {}}}})

    def differences(other):
        report = animc.json("diff", first, other, status=1)
        assert not report["same"] and "worst" in report and "clips" in report
        return report["differences"]

    first, compacted, scripted = pack("a"), pack("b"), pack("c")
    animc("compact", compacted, "--in-place")
    assert animc.json("diff", first, compacted)["differences"] == []
    animc("molang", "target", scripted, "--into", scripted, "--bone", BODY[0]["name"], "--at", "1,2,3")
    assert differences(scripted) == differences(pack("d", [{"nod": "0.1"}])) == ["the entity's scripts differ"]
    assert differences(pack("e", state="other")) == ["controller.animation.m.main is written differently"]
