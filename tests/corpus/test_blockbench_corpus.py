"""Real Blockbench projects against what Blockbench plays, and real characters as projects."""

import json

import numpy as np
import pytest

import import_error
import look_error
from bedrock.bedrock_scenes import SHELL
from bedrock_error import load_pack
from bedrock_pose import cube_corners, pose
from blockbench.blockbench_projects import assert_plugins_can_read
from pose_error import Glb


def test_real_projects_play_within_a_millimetre_of_blockbench(animc, reference_data, tmp_path):
    folder = reference_data / "imports" / "bbmodel"
    projects = [*folder.glob("*.bbmodel"), *folder.glob("*.ajblueprint")]
    assert len(animc.json("convert", *projects, "--to", "glb", "-o", tmp_path)["conversions"]) == 12
    for truth in folder.glob("*.truth.json"):
        name = truth.name.removesuffix(".truth.json")
        # That one records Blockbench's own solver.
        if name != "made_ik_5_0":
            found = import_error.compare(json.loads(truth.read_bytes()), Glb(tmp_path / f"{name}.glb"), SHELL)
            assert found["max"] <= 0.001, name


def assert_same_look(pack, other):
    """The same texture, and for each face one in the same bone with the same corners and UVs."""
    textures = [next(folder.rglob("textures/**/*.png")).read_bytes() for folder in (pack, other)]
    assert textures[0] == textures[1]
    ours, theirs = faces_by_bone(pack), faces_by_bone(other)
    assert {bone: len(faces) for bone, faces in ours.items()} == {bone: len(faces) for bone, faces in theirs.items()}
    for bone, faces in ours.items():
        for face in faces:
            gaps = np.abs(theirs[bone][:, :, None] - face).max(axis=3)
            assert gaps.min(axis=1).max(axis=1).min() < 0.002, bone


def faces_by_bone(pack):
    """Each face as its four corners at rest: a point in px, and a texel."""
    geometry, _ = load_pack(pack)
    rest, found = pose(geometry, [], 0), {}
    for bone in geometry["bones"]:
        for cube in bone.get("cubes", []):
            corners = cube_corners(bone, rest[bone["name"]], cube)
            for name, texels in look_error.face_uvs(cube).items():
                found.setdefault(bone["name"], []).append(np.c_[corners[list(look_error.FACES[name])], texels])
    return {bone: np.array(faces) for bone, faces in found.items()}


@pytest.mark.parametrize(("name", "look"), [("cesium_man", "surface"), ("fox", "blocky")])
def test_a_character_goes_to_a_project_and_back(animc, corpus, tmp_path, name, look):
    source, project = corpus / "authored" / f"{name}.glb", tmp_path / f"{name}.bbmodel"
    flags = ("--look", look, "--max-cubes", "100", "--effort", "fast", "--height", "1.8m")
    animc("convert", source, *flags, "-o", project)
    assert_plugins_can_read(json.loads(project.read_bytes()))
    assert animc.json("diff", source, project, "--height", "1.8m")["same"]
    animc("convert", source, *flags, "--to", "bedrock", "-o", tmp_path / "direct")
    animc("convert", project, "--effort", "fast", "--to", "bedrock", "-o", tmp_path / "back")
    assert_same_look(tmp_path / "direct", tmp_path / "back")
