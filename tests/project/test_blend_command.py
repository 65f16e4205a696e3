"""`animc blend`, judged by the referee's reading of the GLB that it writes."""

import json
import re
import shlex
import shutil

import numpy as np
import pytest

from pose_error import Glb, compose, slerp

# Between the keys of the source and of the mix alike.
TIMES = np.linspace(0.003, 0.33, 23)


@pytest.fixture
def boxer(samples):
    return Glb(samples / "boxer.glb")


@pytest.fixture
def blend(animc, samples, tmp_path):
    def run(flags, source=samples / "boxer.glb"):
        animc("blend", source, *flags.split(), "-o", tmp_path / "mix.glb")
        return Glb(tmp_path / "mix.glb")

    return run


def turn(glb, clip, bone, times=TIMES):
    return glb.local(glb.clips[clip], glb.names.index(bone), "rotation", times)


def matrices(rotations):
    return compose(np.zeros(3), rotations, np.ones((len(rotations), 3)))


def place(glb, clip, bone, times=TIMES):
    return glb.world(glb.clips[clip], times)[glb.names.index(bone), :, :3, 3]


def test_a_mask_leaves_out_a_branch_and_each_bone_keeps_its_own_keys(blend, boxer):
    mix = blend("--clip walk --over jab --mask chest --except towel --mask towel_tip")
    for bone, clip in [("hips", "walk"), ("forearm.L", "jab"), ("towel_mid", "walk"), ("towel_tip", "jab")]:
        assert np.allclose(matrices(turn(mix, "mix", bone)), matrices(turn(boxer, clip, bone)), atol=1e-4), bone


def test_a_weight_takes_the_arc_between_two_clips(blend, boxer):
    mix, keys = blend("--clip walk --over hook --weight 0.25 --fps 48"), np.arange(30) / 48
    wanted = slerp(turn(boxer, "walk", "chest", keys), turn(boxer, "hook", "chest", keys), np.array(0.25))
    assert np.allclose(matrices(turn(mix, "mix", "chest", keys)), matrices(wanted), atol=1e-5)


def test_an_added_clip_gives_its_change_from_its_reference(blend, boxer):
    keys = np.arange(8) / 24
    run, flinch = (matrices(turn(boxer, clip, "head", keys)) for clip in ("run", "flinch"))
    for flags, reference in [("", flinch[0]), ("--reference walk", matrices(turn(boxer, "walk", "head", keys))[0])]:
        mix = blend(f"--clip run --add flinch --fps 48 {flags}")
        assert np.allclose(matrices(turn(mix, "mix", "head", keys)), run @ reference.T @ flinch, atol=1e-5)


def test_a_loop_goes_round_under_a_longer_clip(blend, boxer):
    mix, keys = blend("--clip run --repeat --over uppercut --mask chest --fps 48"), np.arange(8) / 24
    wanted = matrices(turn(boxer, "run", "thigh.L", keys))
    assert np.allclose(matrices(turn(mix, "mix", "thigh.L", keys + 16 / 24)), wanted, atol=1e-5)


def test_edits_apply_in_their_order(blend, boxer):
    mix = blend("--clip hook --mirror --reverse --speed 2 --trim 0.1,0.8")
    wanted = place(boxer, "hook", "knuckles.R", 0.8 - 2 * TIMES) * [-1, 1, 1]
    assert np.allclose(place(mix, "mix", "knuckles.L"), wanted, atol=1e-3)


def test_root_motion_comes_out_and_a_loop_closes(blend, boxer):
    ends = np.array([0, 40 / 24])
    assert np.ptp(place(boxer, "knockdown", "root", ends)[:, 2]) > 0.3
    still = place(blend("--clip knockdown --strip-root-motion"), "mix", "root", ends)
    assert np.allclose(still, place(boxer, "knockdown", "root", ends) * [0, 1, 0], atol=1e-5)
    closed = blend("--clip knockdown --close-loop 0.5")
    assert np.allclose(*place(closed, "mix", "glove.L", ends), atol=1e-4)
    assert np.allclose(place(closed, "mix", "glove.L"), place(boxer, "knockdown", "glove.L"), atol=1e-4)


def test_a_clip_moves_onto_a_larger_rig(animc, blend, boxer, samples, tmp_path):
    animc("convert", samples / "boxer.glb", "--clip", "idle", "--scale", "3", "-o", tmp_path / "giant.glb")
    mix = blend(f"--clip dodge --onto {tmp_path / 'giant.glb'} --keep-clips")
    assert list(mix.clips) == ["idle", "mix"]
    assert np.allclose(place(mix, "mix", "glove.R"), 3 * place(boxer, "dodge", "glove.R"), atol=1e-3)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("", "--clip names the one"),
        ("--clip walk --over jap", "jab"),
        ("--clip walk --mask chest --over jab", "must follow"),
        ("--clip walk --over jab --weight 50", "from 0 to 1"),
        ("--clip walk --over jab --reference idle", "--add"),
        ("--clip walk --over jab --mask chets", "chest"),
        ("--clip walk --duration nan", "finite"),
        ("--clip walk --duration 20000 --fps 1000", "shorter"),
        ("--clip walk --fps 0", "above 0"),
        ("--clip walk --trim 1,0", "rising"),
        ("--timeline round.txt", "animc build"),
    ],
)
def test_a_slip_is_named_and_writes_nothing(animc, samples, tmp_path, flags, said):
    assert said in animc("blend", samples / "boxer.glb", *flags.split(), "-o", tmp_path / "x.glb", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_the_examples_of_the_page_run(animc, root, samples, opponent, tmp_path):
    for file in (samples / "boxer.glb", opponent / "build" / "opponent.animc", opponent / "timeline.txt"):
        shutil.copy(file, tmp_path)
    commands = re.findall(r"^animc (blend .*)", (root / "docs" / "reference/blend.md").read_text("utf-8"), re.MULTILINE)
    assert len(commands) > 3
    for command in commands:
        assert json.loads(animc(*shlex.split(command), "--json", cwd=tmp_path).stdout)
