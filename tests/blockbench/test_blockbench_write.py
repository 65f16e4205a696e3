"""Projects that animc writes, judged by the referees on the Bedrock files that Blockbench would export from them."""

import json

import numpy as np
import pytest

from bedrock.bedrock_scenes import TOLERANCE_PX, Scene, assert_same_colours, judge, random_scene, turn, write_json
from blockbench.blockbench_projects import (
    HERE,
    assert_plugins_can_read,
    export_bedrock,
    groups_of,
    key,
    one_bone,
    sample,
)


@pytest.mark.parametrize("seed", range(4))
def test_random_scenes_keep_their_motion_and_colours(animc, tmp_path, seed):
    source, written = random_scene(seed).save(tmp_path / "scene.glb"), tmp_path / "scene.bbmodel"
    (report,) = animc.json("convert", source, "-o", written)["conversions"]
    assert_plugins_can_read(json.loads(written.read_bytes()))
    pack = export_bedrock(written, tmp_path / "pack")
    judged = judge(source, pack)["max_px"]
    assert judged <= TOLERANCE_PX
    assert report["worst"]["error"] * 16 == pytest.approx(judged, abs=0.02)
    assert assert_same_colours(source, pack) > 1
    assert animc.json("diff", source, written)["same"]


def test_freely_turned_cubes_get_groups_that_fold_away_when_read(animc, tmp_path):
    scene = Scene()
    arm = scene.node("arm")
    for degrees in (45, 31, 31):
        scene.node("plate", arm, rotation=turn((1, 0, 0), degrees), translation=scene.random.normal(size=3).tolist())
    source, written = scene.sway(arm).save(tmp_path / "scene.glb"), tmp_path / "scene.bbmodel"
    animc("convert", source, "-o", written)
    project = json.loads(written.read_bytes())
    assert_plugins_can_read(project)
    sizes = {group["name"]: len(group["children"]) for group, _ in groups_of(project["outliner"])}
    assert sizes == {"arm": 3, "rotated_cubes_2": 2}
    assert [node["name"] for node in animc.json("inspect", written)["nodes"]] == ["arm"]
    animc("convert", written, "--to", "bedrock", "-o", tmp_path / "back")
    assert assert_same_colours(source, tmp_path / "back") == 4


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize(("side", "back", "axis"), [("north", "south", 2), ("up", "down", 1)])
def test_a_flat_cube_shows_the_same_texels_from_behind(animc, tmp_path, side, back, axis, rotation):
    project = sample("flag_3_2")
    faces = {name: {"texture": None} for name in ("north", "east", "south", "west", "up", "down")}
    faces[side] = {"uv": [1, 2, 5, 9], "rotation": rotation}
    project["elements"][0] |= {
        "box_uv": False,
        "from": [0] * 3,
        "to": (4 - 4 * np.eye(3)[axis]).tolist(),
        "faces": faces,
    }
    written = tmp_path / "out.bbmodel"
    animc("convert", write_json(tmp_path / "flat.bbmodel", project), "-o", written)
    faces = json.loads(written.read_bytes())["elements"][0]["faces"]
    assert {name for name, face in faces.items() if face["texture"] == 0} == {side, back}
    # The Bedrock writer drops a face only if it shows the other's texels at the same places.
    animc("convert", written, "--to", "bedrock", "-o", tmp_path / "pack")
    (model,) = (tmp_path / "pack").rglob("*.geo.json")
    assert len(json.loads(model.read_bytes())["minecraft:geometry"][0]["bones"][0]["cubes"][0]["uv"]) == 1


def test_loop_modes_events_and_locators_come_back(animc, tmp_path):
    def outline(path):
        report = animc.json("inspect", path)
        names = {index: node["name"] for index, node in enumerate(report["nodes"])}
        events = [[it | {"locator": names.get(it["locator"])} for it in clip["events"]] for clip in report["clips"]]
        return [(clip["name"], clip["loop"], clip["duration"]) for clip in report["clips"]], events

    animc("convert", HERE / "crane_5_0.bbmodel", "-o", tmp_path / "crane.bbmodel")
    assert_plugins_can_read(json.loads((tmp_path / "crane.bbmodel").read_bytes()))
    assert outline(tmp_path / "crane.bbmodel") == outline(HERE / "crane_5_0.bbmodel")


def test_a_project_is_replaced_only_while_it_is_as_animc_wrote_it(animc, tmp_path):
    source, written = random_scene(0).save(tmp_path / "scene.glb"), tmp_path / "scene.bbmodel"
    convert = ("convert", source, "--to", "bbmodel")
    animc(*convert)
    first = written.read_bytes()
    # Another layout is no edit.
    write_json(written, json.loads(first))
    animc(*convert, "--tolerance", "0.5px")
    assert written.read_bytes() != first
    edited = json.loads(first)
    edited["elements"][0]["inflate"] = 1
    write_json(written, edited)
    assert "--force" in animc(*convert, status=2).stderr
    assert json.loads(written.read_bytes()) == edited
    animc(*convert, "--force")
    assert written.read_bytes() == first


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Body", "h_Head", "b_tail"], ["body", "h_head", "b_tail"]),
        (["b_Hip", "b_Neck", "b_Head", "b_Tail"], ["_b_hip", "_b_neck", "_b_head", "_b_tail"]),
    ],
)
def test_the_plugins_tags_stay_where_they_are_meant(animc, tmp_path, names, expected):
    scene = Scene()
    for name in names:
        scene.sway(scene.node(name))
    for name in ("tag_name", "unused"):
        scene.node(name, size=None)
    source, written = scene.save(tmp_path / "scene.glb"), tmp_path / "scene.bbmodel"
    animc("convert", source, "-o", written)
    project = json.loads(written.read_bytes())
    assert_plugins_can_read(project)
    assert {group["name"] for group, _ in groups_of(project["outliner"])} == {*expected, "tag_name"}
    assert animc.json("diff", source, written)["same"]


def test_two_projects_are_alike_if_they_look_alike_whatever_their_groups_axes(animc, tmp_path):
    keys = [key(0, (0, 0, 0), channel="rotation"), key(1, (40, 0, 0), channel="rotation")]
    first = write_json(tmp_path / "first.bbmodel", one_bone(keys, rest=(0, 0, 30)))
    animc("convert", first, "-o", tmp_path / "again.bbmodel")
    assert animc.json("diff", first, tmp_path / "again.bbmodel")["same"]
    turned = write_json(tmp_path / "turned.bbmodel", one_bone(keys, rest=(0, 0, 60)))
    assert not animc.json("diff", first, turned, status=1)["same"]
