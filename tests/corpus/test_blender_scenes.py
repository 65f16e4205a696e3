"""Whole scenes against the matrices that Blender itself gave for them."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

import bedrock_error
import truth_error
from pose_error import Glb

TO_BLENDER_AND_BACK = """
import os, sys
root, programs, entity, geometry, output = sys.argv[1:]
sys.path.insert(0, root)
os.environ["PATH"] = programs
import bpy, blender_addon
bpy.ops.wm.read_factory_settings(use_empty=True)
blender_addon.register()
try:
    bpy.ops.import_scene.animc(filepath=entity)
    bpy.ops.export_scene.animc(filepath=output, format="BEDROCK", rig=geometry)
finally:
    sys.stdout.flush()
    os._exit(sys.exc_info()[0] is not None)
"""
SIMULATE = """
import json, os, sys
import bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
scene, frames = bpy.context.scene, []
for frame in range(scene.frame_start, scene.frame_end + 1):
    scene.frame_set(frame)
    frames.append({obj.name: [number for row in obj.matrix_world[:3] for number in row] for obj in scene.objects})
with open(sys.argv[2], "w") as file:
    json.dump(frames, file)
os._exit(0)
"""


def on_one_core():
    """Blender's threads race where an animated body hits others, so such a scene has several outcomes."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def distance_from_truth(reference_data, scene, glb):
    truth = json.loads((reference_data / "blender" / f"{scene}.truth.json").read_bytes())
    return truth_error.compare(truth, Glb(glb), 0.1)["max"]


@pytest.fixture(scope="module")
def converted(animc, reference_data, tmp_path_factory):
    """`converted(scene)` is the GLB of a scene, made once."""
    folder = tmp_path_factory.mktemp("scenes")

    def convert(scene):
        if not (glb := folder / f"{scene}.glb").exists():
            animc("convert", reference_data / "blender" / f"{scene}.blend", "-o", glb)
        return glb

    return convert


@pytest.mark.parametrize("scene", ["boxer", "props", "nasty", "crowd"])
def test_the_glb_is_what_blender_evaluates(converted, reference_data, scene):
    assert distance_from_truth(reference_data, scene, converted(scene)) < 0.0005


# The crowd's pack takes most of a minute to fit and to judge.
def test_rigid_bodies_fall_as_blender_simulates_them(animc, reference_data, tmp_path):
    blend, glb, played = reference_data / "blender/rigid.blend", tmp_path / "rigid.glb", tmp_path / "played.json"
    subprocess.run([sys.executable, "-c", SIMULATE, blend, played], check=True, preexec_fn=on_one_core)
    frames, truth = json.loads(played.read_bytes()), json.loads(blend.with_suffix(".truth.json").read_bytes())
    (clip,) = truth["clips"]
    clip["world"] = {name: [frames[int(frame) - 1][name] for frame in clip["frames"]] for name in clip["world"]}
    assert frames[0]["Brick_3_1"] != pytest.approx(frames[-1]["Brick_3_1"], abs=0.5)

    animc("convert", blend, "-o", glb, preexec_fn=on_one_core)
    assert truth_error.compare(truth, Glb(glb), 0.1)["max"] < 0.0005
    animc("convert", blend, "-o", tmp_path / "pack", "--to", "bedrock", preexec_fn=on_one_core)
    assert bedrock_error.compare(Glb(glb), *bedrock_error.load_pack(tmp_path / "pack"), 0.1)["max_px"] <= 0.1


@pytest.mark.parametrize("scene", ["boxer", "props", "nasty"])
def test_the_pack_plays_like_the_glb(animc, converted, reference_data, tmp_path, scene):
    animc("convert", reference_data / "blender" / f"{scene}.blend", "-o", tmp_path / "pack", "--to", "bedrock")
    report = bedrock_error.compare(Glb(converted(scene)), *bedrock_error.load_pack(tmp_path / "pack"), 0.1)
    assert report["max_px"] <= 0.1


def test_the_boxer_survives_animc(animc, reference_data, tmp_path):
    animc("convert", reference_data / "blender" / "boxer.blend", "-o", tmp_path / "boxer.animc")
    animc("convert", tmp_path / "boxer.animc", "-o", tmp_path / "boxer.glb")
    assert distance_from_truth(reference_data, "boxer", tmp_path / "boxer.glb") <= 0.001


def test_the_noise_in_bone_matrices_gives_no_tracks_and_no_helpers(converted):
    glb = Glb(converted("boxer"))
    assert len(glb.nodes) == 41
    assert not [path for clip in glb.clips.values() for _, path in clip if path == "scale"]
    assert not [node for node, _ in glb.clips["idle"] if glb.names[node].startswith(("root", "head", "glove", "cube"))]


def test_a_subdivided_skin_gets_cubes_on_each_bone_within_the_budget(converted):
    glb = Glb(converted("crowd"))
    corners = [glb.doc["accessors"][mesh["primitives"][0]["indices"]]["count"] for mesh in glb.doc["meshes"]]
    assert len(corners) == 200
    assert sum(corners) <= 1500 * 2 * 6


def test_the_spin_and_the_step_between_frames(converted):
    glb = Glb(converted("nasty"))

    def world(name, frames):
        return glb.world(glb.clips["scene"], (np.array(frames) + 10) * 1.001 / 30)[glb.names.index(name)]

    frames = np.arange(0, 9, 0.07)
    assert world("Spin200PerFrame", frames)[:, 0, 2] == pytest.approx(np.sin(np.radians(200 * frames)), abs=1e-4)
    assert world("Stepped", [30, 30.49, 30.5, 31])[:, 1, 3] == pytest.approx([1, 1, 2, 2])


def test_the_camel_goes_through_blender_and_back_onto_its_model(animc, reference_data, root, tmp_path):
    vanilla = reference_data / "bedrock" / "vanilla"
    entity, geometry = vanilla / "entity" / "camel.entity.json", vanilla / "models" / "entity" / "camel.geo.json"
    (tmp_path / "animc").symlink_to(animc.path)
    command = [sys.executable, "-c", TO_BLENDER_AND_BACK, root, tmp_path, entity, geometry, tmp_path / "pack"]
    subprocess.run(command, check=True, timeout=300)
    (animation,) = (tmp_path / "pack").rglob("*.animation.json")
    animc("diff", entity, animation, "--geometry", geometry, "--tolerance", "0.2px")
