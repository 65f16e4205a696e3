"""Mojang's own resource pack as an input."""

import shutil

import pytest

from cli.cli_inputs import tree
from pose_error import Glb

# Splines, Molang with variables, legacy inheritance, a one-axis rotation list and a scaled entity.
MOBS = ["camel", "player", "zombie", "squid", "sheep", "ender_dragon"]


@pytest.fixture(scope="module")
def vanilla(reference_data):
    return reference_data / "bedrock" / "vanilla"


def test_every_geometry_and_animation_file_is_read(animc, vanilla, tmp_path):
    # In its pack, each file would bring the whole pack along. So it gets only the files that it inherits from.
    models, animations = sorted((vanilla / "models").rglob("*.json")), sorted((vanilla / "animations").glob("*.json"))
    assert (len(models), len(animations)) == (193, 143)
    inputs = []
    for index, path in enumerate(models + animations):
        if path in models and b":geometry." in path.read_bytes():
            inputs.append(path)
        else:
            (tmp_path / str(index)).mkdir()
            inputs.append(shutil.copyfile(path, tmp_path / str(index) / f"{index}.json"))
    reports = animc.json("convert", *inputs, "--to", "glb", "-o", tmp_path / "out")["conversions"]
    assert len(reports) == len(inputs)
    assert all(report["clips"] for report in reports[len(models) :])


def test_a_geometry_that_is_not_the_first_of_its_file_is_read(animc, vanilla, tmp_path):
    animc("convert", vanilla, "--geometry", "geometry.pufferfish.mid", "-o", tmp_path / "fish.glb")
    assert "spines_top_front" in Glb(tmp_path / "fish.glb").names


def test_mobs_become_valid_animated_models(animc, vanilla, tmp_path, gltf_errors):
    outputs = [tmp_path / f"{mob}.glb" for mob in MOBS]
    for output in outputs:
        animc("convert", vanilla, "--entity", output.stem, "-o", output)
        glb = Glb(output)
        assert glb.doc["meshes"] and any(glb.clips.values()), output.stem
    assert gltf_errors(*outputs) == []


def test_an_animation_made_for_the_vanilla_player_plays_like_its_source(animc, vanilla, tmp_path):
    # Away from its pack, the file plays without the entity's scale.
    swim = shutil.copyfile(vanilla / "animations" / "player.animation.json", tmp_path / "player.animation.json")
    source, model = tmp_path / "swim.glb", vanilla / "models" / "entity" / "humanoid.custom.geo.json"
    animc("convert", swim, "--geometry", model, "--clip", "swim*", "-o", source)
    animc("convert", source, "--rig", model, "-o", tmp_path / "pack")
    shutil.copytree(model.parent, tmp_path / "pack" / "models", ignore=lambda _, names: set(names) - {model.name})
    animc("diff", source, tmp_path / "pack", "--tolerance", "0.1px")


def test_compact_only_takes_keys_out_and_settles_at_once(animc, vanilla, tmp_path):
    (report,) = animc.json("compact", vanilla, "-o", tmp_path / "thin")["conversions"]
    assert report["keys"] < 0.9 * report["input_keys"]
    before, after = tree(vanilla), tree(tmp_path / "thin")
    assert set(before) == set(after)
    for name in (name for name in before if before[name] != after[name]):
        rest = iter(before[name])
        assert name.startswith("animations/") and all(byte in rest for byte in after[name]), name
    animc("compact", tmp_path / "thin", "--check")
