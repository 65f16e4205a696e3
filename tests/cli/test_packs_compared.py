"""Hand-written Bedrock files through `convert`, `diff`, `compact` and `validate`."""

import json

import pytest
from cli_inputs import write_glb

SLIDE = {"loop": True, "bones": {"root": {"position": {"0": [0, 0, 0], "1": [8, 0, 0]}}}}


def write_pack(folder, animation, rest_turn=30):
    bones = [
        {"name": "root", "pivot": [0, 0, 0], "cubes": [{"origin": [0, 0, 0], "size": [2, 2, 2], "uv": [0, 0]}]},
        {
            "name": "low",
            "parent": "root",
            "pivot": [0, 4, 0],
            "rotation": [rest_turn, 0, 0],
            "cubes": [{"origin": [0, 4, 0], "size": [2, 6, 2], "uv": [0, 0]}],
        },
    ]
    description = {"identifier": "geometry.t", "texture_width": 16, "texture_height": 16}
    files = {
        "models/t.geo.json": {"minecraft:geometry": [{"description": description, "bones": bones}]},
        "animations/t.animation.json": {"animations": {"animation.t.w": animation}},
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(json.dumps({"format_version": "1.12.0", **content}))
    return folder


def test_a_pack_is_the_same_as_its_conversion_but_not_as_another_rest_pose(animc, tmp_path):
    pack = write_pack(tmp_path / "a", SLIDE)
    animc("convert", pack, "--to", "bedrock", "-o", tmp_path / "again")
    assert animc.json("diff", pack, tmp_path / "again")["same"]
    assert not animc.json("diff", pack, write_pack(tmp_path / "b", SLIDE, rest_turn=60), status=1)["same"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"animation_length": 2}, "duration"),
        ({"loop": False}, "loop mode"),
        ({"timeline": {"0.5": "v.a=1;"}}, "events"),
    ],
)
def test_packs_that_play_differently_differ(animc, tmp_path, change, named):
    packs = write_pack(tmp_path / "a", SLIDE), write_pack(tmp_path / "b", SLIDE | change)
    assert named in animc("diff", *packs, status=1).stdout


def test_a_targeting_script_needs_no_partner(animc, tmp_path):
    source = write_glb(tmp_path / "a.glb")
    animc("convert", source, "--to", "bedrock", "-o", tmp_path / "pack", "--target", "hand")
    assert animc.json("diff", source, tmp_path / "pack")["same"]


@pytest.mark.parametrize(("scale", "keys_left"), [(1, 2), ("10 + q.anim_time", 11)])
def test_compact_counts_a_scale_in_molang(animc, tmp_path, scale, keys_left):
    wobble = {f"{key / 10}": [0, 0.08 * (key % 2), 0] for key in range(11)}
    pack = write_pack(tmp_path / "a", {"bones": {"root": {"scale": scale}, "low": {"position": wobble}}})
    animc("compact", pack, "--in-place")
    (animation,) = json.loads((pack / "animations/t.animation.json").read_text())["animations"].values()
    assert len(animation["bones"]["low"]["position"]) == keys_left


def test_inputs_with_one_identifier_all_reach_a_pack(animc, tmp_path):
    animc("convert", write_glb(tmp_path / "first.glb"), "--to", "bedrock", "-o", tmp_path / "pack")
    for name in ("a/x.glb", "b/x.glb", "b/x_2.glb"):
        write_glb(tmp_path / "models" / name)
    assert "x_3" in animc("convert", tmp_path / "models", "--to", "bedrock", "-o", tmp_path / "pack").stderr
    assert len(list((tmp_path / "pack/entity").rglob("*.json"))) == 4


@pytest.mark.parametrize(
    ("name", "text"), [("a.geo.json", "[]"), ("a.animation.json", '{"format_version": "1.8.0", "animation": {}}')]
)
def test_a_lone_file_must_hold_what_its_name_says(animc, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert "missing-field" in [found["code"] for found in animc.json("validate", tmp_path / name, status=1)["findings"]]
