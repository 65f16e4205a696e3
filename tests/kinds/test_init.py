"""`animc init` writes the project that gives what `convert` gives."""

import json
import re
import tomllib

import jsonschema
import pytest

from kinds.mobs import walker

CLIPS = {"Rig|Idle": "idle", 'Rig|"Walk"\nfast': "walk", "Sneak": "walk", "Bite": "punch", "Death": "fall"}
CHOSEN = "--name zoo:keeper --temper hostile --role run=Sneak --role death= --height 1.2345m --facing +z --clip *e*"
CHOSEN += " --clip *Walk*"


@pytest.mark.parametrize("flags", ["", CHOSEN])
def test_the_build_gives_the_bytes_of_convert(animc, root, tmp_path, flags):
    walker(tmp_path / "Old Keeper.gltf", CLIPS)
    arguments = ["Old Keeper.gltf", "--kind", "mob", *flags.split()]
    converted = animc.json("convert", *arguments, cwd=tmp_path)["conversions"][0]
    assert animc.json("init", *arguments, cwd=tmp_path)["roles"] == converted["roles"]
    (built,) = animc.json("build", cwd=tmp_path)["outputs"]
    wanted = (tmp_path / converted["output"]).read_bytes()
    assert (tmp_path / built["output"]).read_bytes() == wanted

    # The keys that it shows as comments are the ones that the kind uses.
    head, mark, rest = (tmp_path / "animc.toml").read_text("utf-8").partition(".roles]")
    shown = head + mark + re.sub(r"^# (?![A-Z]\w* [a-z]|the )", "", rest, flags=re.MULTILINE)
    schema = json.loads((root / "docs" / "animc.schema.json").read_text("utf-8"))
    jsonschema.validate(tomllib.loads(shown), schema)
    assert "\nstates.walk" in shown
    (tmp_path / "animc.toml").write_text(shown, "utf-8")
    (tmp_path / built["output"]).unlink()
    animc("build", cwd=tmp_path)
    assert (tmp_path / built["output"]).read_bytes() == wanted


def test_a_folder_of_motions_becomes_one_mob_on_its_rig(animc, tmp_path):
    walker(tmp_path / "hero.gltf", {})
    (tmp_path / "motions").mkdir()
    for name, motion in {"Breathing Idle": "idle", "Walking": "travel", "Punching": "punch"}.items():
        walker(tmp_path / "motions" / f"{name}.gltf", {"mixamo.com": motion})
    arguments = ["motions", "--rig", "hero.gltf", "--kind", "mob", "--name", "my:hero", "--height", "2m"]
    for _ in range(2):
        (converted,) = animc.json("convert", *arguments, "-o", "motions/hero.mcaddon", cwd=tmp_path)["conversions"]
    assert converted["roles"] == {"idle": "Breathing Idle", "walk": "Walking", "attack": "Punching"}
    assert converted["collision_box"]["height"] == pytest.approx(1.95, abs=0.01)
    animc("init", *arguments, cwd=tmp_path)
    animc("build", cwd=tmp_path)
    assert (tmp_path / "build/hero.mcaddon").read_bytes() == (tmp_path / "motions/hero.mcaddon").read_bytes()

    walker(tmp_path / "motions" / "Dying.gltf", {"mixamo.com": "fall"})
    assert animc.json("build", cwd=tmp_path)["outputs"][0]["entities"][0]["roles"]["death"] == "Dying"


def test_a_folder_of_motions_is_deployed_as_one_mob(animc, tmp_path, monkeypatch):
    for folder in ("motions", "game"):
        (tmp_path / folder).mkdir()
    for name in ("idle", "walk"):
        walker(tmp_path / "motions" / f"{name}.gltf", {name: name})
    monkeypatch.setenv("COM_MOJANG", str(tmp_path / "game"))
    flags = ["--rig", walker(tmp_path / "hero.gltf", {}), "--kind", "mob", "--deploy"]
    (converted,) = animc.json("convert", tmp_path / "motions", *flags)["conversions"]
    assert converted["roles"] == {"idle": "idle", "walk": "walk"}
    assert sorted(pack.name for pack in tmp_path.glob("game/*/*")) == ["hero_bp", "hero_rp"]


def test_it_keeps_how_a_capture_is_read(animc, tmp_path):
    joint = "ROOT hips { OFFSET 0 0 0 CHANNELS 3 Xrotation Yrotation Zrotation End Site { OFFSET 0 0 60 } }"
    (tmp_path / "m.bvh").write_text(f"HIERARCHY\n{joint}\nMOTION\nFrames: 2\nFrame Time: 0.5\n0 0 0\n9 0 0\n")
    animc("init", "m.bvh", "--unit", "in", "--up", "z", cwd=tmp_path)
    source = tomllib.loads((tmp_path / "animc.toml").read_text())["entity"]["m"]["source"]
    assert source == {"file": "m.bvh", "unit": "in", "up": "z"}


def test_without_a_kind_the_project_has_every_clip(animc, tmp_path):
    source = walker(tmp_path / "m.gltf", CLIPS)
    animc("init", source, cwd=tmp_path)
    animc("build", cwd=tmp_path)
    animc("diff", source, tmp_path / "build" / "m.mcaddon")


def test_it_never_overwrites(animc, tmp_path):
    (tmp_path / "animc.toml").write_text("# mine")
    assert "has a project already" in animc("init", walker(tmp_path / "m.gltf", CLIPS), status=2, cwd=tmp_path).stderr
    assert (tmp_path / "animc.toml").read_text() == "# mine"


def test_an_input_that_cannot_be_read_leaves_no_project(animc, tmp_path):
    assert "gone.glb" in animc("init", "gone.glb", "--kind", "mob", status=2, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == []


def test_preview_shows_the_clips_as_the_mob_plays_them(animc, tmp_path):
    source = walker(tmp_path / "m.gltf", {"mixamo.com": "travel"})
    assert animc.json("preview", source, "--kind", "mob")["clips"] == 2, "the walk, and the pose that it stands in"
