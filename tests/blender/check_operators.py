"""The extension's zip, its operators and its panel, as an animator uses them."""

import json
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import numpy as np
import pytest
from in_blender import PACKAGE, add, assert_same_state, build_zip, chain, cube, install, key, state, turn


def last_report():
    return "\n".join(text for _, text in sys.modules[f"{PACKAGE}.exporting"].last_report)


def new_file():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def test_blenders_validator_accepts_the_zips(extension_zip, root, tmp_path, animc):
    validator = Path(bpy.utils.system_resource("SCRIPTS")) / "addons_core" / "bl_pkg" / "cli" / "blender_ext.py"
    (tmp_path / "animc.exe").write_bytes(b"MZ")
    for_windows = build_zip(root, tmp_path, "--binary", tmp_path / "animc.exe", "--platform", "windows-x64")
    for archive in (extension_zip, for_windows):
        subprocess.run([sys.executable, validator, "validate", archive], check=True)
    manifest = tomllib.loads(zipfile.ZipFile(for_windows).read("blender_manifest.toml").decode())
    assert manifest["platforms"] == ["windows-x64"]
    assert animc("--version").stdout.split()[1] == manifest["version"]


def test_the_program_is_found_inside_the_zip_or_on_path(extension_zip, root, tmp_path, animc, monkeypatch):
    key(add("ball"), "location", {1: (0, 0, 0), 10: (1, 0, 0)})
    # The real program takes seconds to zip.
    (tmp_path / "wrapper").write_text(f'#!/bin/sh\nexec "{animc.path}" "$@"\n')
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("HOME", str(tmp_path))
    try:
        install(build_zip(root, tmp_path, "--binary", tmp_path / "wrapper")).program = ""
        assert bpy.ops.export_scene.animc(filepath=str(tmp_path / "bundled.animc")) == {"FINISHED"}
    finally:
        install(extension_zip).program = ""
    with pytest.raises(RuntimeError, match="the animc program was not found: install it"):
        bpy.ops.export_scene.animc(filepath=str(tmp_path / "none.animc"))
    (tmp_path / "animc").symlink_to(animc.path)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert bpy.ops.export_scene.animc(filepath=str(tmp_path / "found.animc")) == {"FINISHED"}
    assert sorted(path.name for path in tmp_path.glob("*.animc")) == ["bundled.animc", "found.animc"]


@pytest.mark.parametrize(
    ("name", "options", "unit"),
    [
        ("拳 手.animc", {"tolerance": "2mm"}, "mm of 2"),
        ("b.mcaddon", {}, "px of 0.1"),
        ("rp", {"format": "BEDROCK"}, "px of 0.1"),
    ],
)
def test_one_call_exports_and_tells_the_error(boxer, animc, tmp_path, name, options, unit):
    for action in bpy.data.actions:
        if action.name != "jab":
            bpy.ops.animc.toggle_clip(clip=action.name)
    before = state()
    assert bpy.ops.export_scene.animc(filepath=str(tmp_path / name), **options) == {"FINISHED"}
    assert_same_state(before)
    assert f"{unit} allowed" in last_report()
    assert [clip["name"].rpartition(".")[2] for clip in animc.json("inspect", tmp_path / name)["clips"]] == ["jab"]


def test_settings_stay_in_the_blend(boxer, tmp_path):
    settings = bpy.context.scene.animc
    settings.format, settings.clips_from, settings.filepath = "DUMP", "SCENE", "//out/take"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"), relative_remap=False)
    new_file()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert bpy.ops.export_scene.animc() == {"FINISHED"}
    assert [clip["name"] for clip in json.loads((tmp_path / "out" / "take.dump.json").read_bytes())["clips"]] == [
        "scene"
    ]


@pytest.mark.parametrize("mode", ["POSE", "EDIT"])
def test_unkeyed_edits_survive_an_export_and_a_failure(boxer, tmp_path, monkeypatch, mode):
    box = bpy.data.objects["head_box"]
    box.modifiers.new("soft", "BEVEL")
    key(box.active_material, "roughness", {0: 0, 10: 1})
    bpy.context.scene.frame_set(7, subframe=0.5)
    bpy.context.view_layer.objects.active = boxer
    bpy.ops.object.mode_set(mode=mode)
    boxer.pose.bones["hips"].location.x = boxer.pose.bones["glove.L"].scale.y = box.active_material.roughness = 0.25
    before, output = state(), tmp_path / "kept.animc"

    bpy.ops.export_scene.animc(filepath=str(tmp_path / "fine.dump.json"))
    assert_same_state(before)
    output.write_bytes(b"old")
    with pytest.raises(RuntimeError, match="furlong"):
        bpy.ops.export_scene.animc(filepath=str(output), tolerance="1furlong", clips_from="SCENE")
    monkeypatch.setattr(f"{PACKAGE}.exporter.tracks.build", MagicMock(side_effect=MemoryError))
    with pytest.raises(RuntimeError, match="MemoryError"):
        bpy.ops.export_scene.animc(filepath=str(output))
    assert_same_state(before)
    assert output.read_bytes() == b"old"


def test_the_panel_lists_the_clips(boxer):
    layout = MagicMock()
    context = SimpleNamespace(
        scene=bpy.context.scene, preferences=bpy.context.preferences, region=SimpleNamespace(width=300)
    )
    bpy.types.ANIMC_PT_export.draw(SimpleNamespace(layout=layout), context)
    buttons = [call.kwargs["text"] for call in layout.mock_calls if call.args == ("animc.toggle_clip",)]
    assert buttons == bpy.data.actions.keys()


def test_an_animc_comes_back_with_its_model_events_and_loops(samples, animc, tmp_path, export):
    source = tmp_path / "boxer.animc"
    animc(
        "convert", samples / "boxer.dump.json", "-o", source, "--with-model", "--clip=walk", "--clip=jab", "--clip=kn*"
    )
    assert bpy.ops.import_scene.animc(filepath=str(source)) == {"FINISHED"}
    assert bpy.data.actions.keys() == ["jab", "knockdown", "walk"]
    assert {(len(mesh.vertices), len(mesh.polygons)) for mesh in bpy.data.meshes} == {(8, 6)}
    assert np.array(bpy.data.images[0].pixels).max() == 1
    result = export()
    assert [result.about(clip).get("loop") for clip in result.clips] == [None, "hold", "loop"]
    assert result.events("jab")[0] == (2, "sound", "game.player.attack.nodamage", "knuckles.L")
    # The armature and its meshes are nodes that the source lacks, which is a difference to `diff`.
    assert animc.json("diff", source, tmp_path / "out.glb", status=1)["worst"]["error"] < 0.001


def test_import_keeps_spins_steps_visibility_and_rest_scales(animc, tmp_path, export):
    rig = chain("rig", "base", "top", scale=(0.5, 0.5, 0.5))
    turn(rig.pose.bones["base"], {1: (0, 0, 0), 10: (0, 1800, 0)})
    key(rig.pose.bones["top"], "location", {1: (0, 0, 0), 4.5: (1, 0, 0)}, "CONSTANT")
    key(cube("plank", scale=(1, 2, 3)), "hide_render", {1: False, 5: True}, "CONSTANT")
    original = export()
    new_file()
    bpy.ops.import_scene.animc(filepath=str(tmp_path / "out.glb"))
    again, frames = export(), [0, 1.3, 3.45, 3.5, 3.9, 4, 8.6]
    assert (
        np.abs(again.world("scene", "top", frames)[..., 3] - original.world("scene", "top", frames)[..., 3]).max()
        < 1e-3
    )
    sizes = np.linalg.norm(again.world("scene", "plank", [3.9, 4])[..., :3], axis=1)
    assert sizes == pytest.approx(np.array([[1, 3, 2], [0, 0, 0]]), abs=1e-5)


def test_a_bedrock_pack_comes_back_and_goes_onto_its_own_model(samples, animc, tmp_path):
    pack, again = tmp_path / "pack", tmp_path / "again"
    animc("convert", samples / "boxer.dump.json", "-o", pack, "--to=bedrock", "--clip=hook")
    geometry = next(pack.rglob("*.geo.json"))
    assert bpy.ops.import_scene.animc(filepath=str(geometry)) == {"FINISHED"}
    assert len(bpy.data.actions) == 1
    bpy.ops.export_scene.animc(filepath=str(again), format="BEDROCK", rig=str(geometry))
    animation = next(again.rglob("*.animation.json"))
    animc("diff", pack, animation, "--geometry", geometry, "--tolerance", "0.2px")


@pytest.mark.parametrize("name", ["lamp.bvh", "lamp.fbx", "mod/assets/demo/geo/entity/lamp.geo.json"])
def test_other_formats_import_as_an_armature_with_their_clip(root, name):
    assert bpy.ops.import_scene.animc(filepath=str(root / "tests/imports" / name), unit="cm") == {"FINISHED"}
    (armature,) = bpy.data.armatures
    assert {"base", "shade"} <= set(armature.bones.keys())
    assert len(bpy.data.actions) == 1


@pytest.mark.parametrize("scale", [{"scale": "2"}, {"scaleX": "2", "scaleY": "3"}])
def test_an_entitys_scale_shows_in_blender_and_stays_out_of_its_keys(tmp_path, scale):
    box = {"name": "box", "pivot": [0, 0, 0], "cubes": [{"origin": [-4, 0, -4], "size": [8, 8, 8], "uv": [0, 0]}]}
    hop = {"animation_length": 1, "bones": {"box": {"position": {"0": [0, 0, 0], "1": [0, 8, 0]}}}}
    entity = {"identifier": "t:s", "geometry": {"default": "geometry.s"}, "animations": {"hop": "animation.s.hop"}}
    files = {
        "models/s.geo.json": {"minecraft:geometry": [{"description": {"identifier": "geometry.s"}, "bones": [box]}]},
        "animations/s.animation.json": {"animations": {"animation.s.hop": hop}},
        "entity/s.entity.json": {"minecraft:client_entity": {"description": entity | {"scripts": scale}}},
    }
    for name, content in files.items():
        (path := tmp_path / "pack" / name).parent.mkdir(parents=True)
        path.write_text(json.dumps({"format_version": "1.12.0", **content}))
    # With its name taken, and outside the selection, the empty that holds the scale still counts.
    bpy.data.objects.new("entity_scale", None)
    bpy.ops.import_scene.animc(filepath=str(path))
    bpy.context.view_layer.update()
    assert bpy.data.objects["box_boxes"].dimensions.z == pytest.approx(float([*scale.values()][-1]) / 2)
    geometry = str(tmp_path / "pack/models/s.geo.json")
    bpy.ops.export_scene.animc(filepath=str(tmp_path / "again"), format="BEDROCK", rig=geometry, scope="SELECTION")
    (clip,) = json.loads(next(tmp_path.glob("again/animations/*")).read_text())["animations"].values()
    assert [*clip["bones"]["box"]["position"].values()][-1] == pytest.approx([0, 8, 0], abs=0.1)


def test_the_panel_keeps_hand_edits_and_skipped_clips(tmp_path):
    box, pack = cube("box"), tmp_path / "pack"
    key(box, "location", {1: (0, 0, 0), 20: (1, 0, 0)})
    for name, frame in (("first", 1), ("second", 10)):
        bpy.context.scene.timeline_markers.new(name, frame=frame)
    options = {"filepath": str(pack), "format": "DATAPACK", "clips_from": "MARKERS"}
    bpy.ops.export_scene.animc(**options)
    (function := next(pack.rglob("remove.mcfunction"))).write_text("say mine")
    bpy.ops.animc.toggle_clip(clip="second")
    with pytest.raises(RuntimeError, match=r"remove\.mcfunction.*Hand Edits"):
        bpy.ops.export_scene.animc(**options)
    for choice in ("KEEP", "FORCE"):
        bpy.ops.export_scene.animc(**options, on_edit=choice)
        assert (function.read_text() == "say mine") == (choice == "KEEP")
    assert {path.stem for path in (function.parent / "play").iterdir()} == {"first", "second"}
    bpy.ops.export_scene.animc(filepath=str(pack), format="BEDROCK", pack_version="2.1.0")
    assert json.loads((pack / "manifest.json").read_text())["header"]["version"] == [2, 1, 0]


def test_a_file_that_cannot_be_imported_changes_nothing(tmp_path):
    (tmp_path / "broken.animc").write_bytes(b"no animation")
    before = state()
    with pytest.raises(RuntimeError, match="animc"):
        bpy.ops.import_scene.animc(filepath=str(tmp_path / "broken.animc"))
    assert_same_state(before)
