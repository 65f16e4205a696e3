"""Files that must be read the same by every later version. Add to tests/frozen, and never change what is there."""

import shutil

import numpy as np
import pytest

from pose_error import Glb

HALF = 0.5**0.5


@pytest.mark.parametrize(
    ("name", "halfway"),
    [
        ("wave.gltf", [0.5 * HALF, 2, -0.5 * HALF]),
        ("wave.animc", [0.5 * HALF, 2, -0.5 * HALF]),
        ("waver.animc", [1, 2, 0]),
        ("wave.dump.json", [1, 2, 0]),
        ("pack", [1, 2.5, 0]),
    ],
)
def test_the_hand_is_where_it_always_was(animc, root, tmp_path, name, halfway):
    animc("convert", root / "tests/frozen" / name, "-o", tmp_path / "out.glb")
    glb = Glb(tmp_path / "out.glb")
    places = glb.world(glb.clips["wave"], np.array([0, 0.5, 1]))[glb.names.index("hand"), :, :3, 3]
    assert places == pytest.approx(np.array([[0, 1, 0], halfway, [0, 3, -1]]), abs=5e-4)


def test_a_whole_rig_decodes_to_its_source(animc, root, tmp_path):
    """The places are those of the dump that it was made from."""
    animc("convert", root / "tests/frozen/boxer.animc", "-o", tmp_path / "out.glb")
    glb = Glb(tmp_path / "out.glb")
    for clip, node, frame, place in [
        ("jab", "knuckles.L", 5, [0.09025, 1.41251, 1.48907]),
        ("walk", "towel_tip", 18, [0.00408, 1.00523, -0.279]),
        ("knockdown", "chin", 40, [0.13656, 0.44354, -1.85641]),
    ]:
        found = glb.world(glb.clips[clip], np.array([frame / 24]))[glb.names.index(node), 0, :3, 3]
        assert np.linalg.norm(found - place) < 1.01e-3


def test_the_model_and_the_events_are_still_there(animc, root):
    report = animc.json("inspect", root / "tests/frozen/waver.animc")
    assert report["model"] == {"cubes": 1, "stand_ins": 1, "texture": [16, 16]}
    assert report["clips"][0]["events"] == [{"time": 0.5, "kind": "sound", "payload": "random.pop", "locator": 1}]


@pytest.mark.parametrize("name", ["waver.animc", "project/build/waver.animc"])
def test_the_graph_plays_as_it_did_and_the_project_builds_the_same(animc, root, tmp_path, name):
    folder = shutil.copytree(root / "tests/frozen", tmp_path / "frozen")
    if name.startswith("project"):
        animc("build", folder / "project")
    flags = ["--timeline", folder / "waver.timeline.txt", "--trace", "--fps", "10"]
    ticks = animc.json("blend", folder / name, *flags)["ticks"]
    assert [tick["states"] for tick in ticks[:11]] == [[0, 0]] * 2 + [[1, 0]] * 3 + [[1, 1]] * 4 + [[1, 0], [0, 0]]
    assert [signal["payload"] for signal in ticks[6]["signals"]] == ["low"]
    # Half of `rise` and half of `sink`, with half of the jolt added.
    assert ticks[6]["pose"][1][:3] == pytest.approx([0.7, 2.3, -0.3], abs=5e-4)
