"""Where `convert` finds inputs and puts outputs, and what it says."""

import json
import os
import pty
import re
import subprocess

import numpy as np
import pytest
from cli_inputs import tree, write_glb, write_gltf

from pose_error import Glb


def hand_at_end(path):
    glb = Glb(path)
    return glb.world(glb.clips["wave"], np.array([1.0]))[glb.names.index("hand"), 0, :3, 3]


def test_the_output_goes_beside_the_input_and_one_line_sums_it_up(animc, tmp_path):
    write_glb(tmp_path / "a.b.glb")
    done = animc("convert", "a.b.glb", cwd=tmp_path)
    size = (tmp_path / "a.b.animc").stat().st_size
    assert re.fullmatch(rf"a\.b\.glb \d+ B -> a\.b\.animc {size} B, worst [\d.]+ mm.*\n", done.stdout)
    assert done.stderr == ""


@pytest.mark.parametrize(
    ("flags", "output", "magic"),
    [
        (["-o", "x.GLB"], "x.GLB", b"glTF"),
        (["-o", "new/deep/x.animc"], "new/deep/x.animc", b"\x89ANI"),
        (["-o", "out"], "out/a.animc", b"\x89ANI"),
        (["-o", "out.v2/", "--to", "glb"], "out.v2/a.glb", b"glTF"),
        (["-o", "x.bin", "--to", "glb"], "x.bin", b"glTF"),
    ],
)
def test_the_output_path_chooses_the_kind(animc, tmp_path, flags, output, magic):
    write_glb(tmp_path / "a.glb")
    animc("convert", "a.glb", *flags, cwd=tmp_path)
    assert tree(tmp_path).keys() == {"a.glb", output}
    assert (tmp_path / output).read_bytes()[:4] == magic


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-o", "x.fbx"], "no .fbx"),
        (["-o", "x.animc", "--to", "glb"], "--to says glb"),
        (["-o", "x.zip", "--to", "datapack"], "writes a folder"),
        (["-o", "sub/../a.glb"], "is an input"),
        (["--to", "glb"], "is an input"),
        (["sub/b.glb", "-o", "x.animc"], "2 inputs"),
        (["sub/b.glb", "--to", "bedrock", "--name", "a:b"], "same identifier"),
        (["--tolerance", "0,5mm"], "comma"),
        (["--tolerance", "1"], "unit"),
        (["--scale", "-1"], "above 0"),
        (["--clip", "wav"], '"wave"'),
        (["--node-tolerance", "foot*=1mm"], "no node matches"),
    ],
)
def test_a_wrong_request_names_its_cause_and_writes_nothing(animc, tmp_path, flags, cause):
    write_glb(tmp_path / "a.glb")
    write_glb(tmp_path / "sub/b.glb")
    before = tree(tmp_path)
    assert cause in animc("convert", "a.glb", *flags, cwd=tmp_path, status=2).stderr
    assert tree(tmp_path) == before


def test_a_folder_keeps_its_layout_and_one_bad_file_stops_no_other(animc, tmp_path):
    for name in ["in/a.glb", "in/deep/a.GLB", "in/z.glb", "in/.git/x.glb"]:
        write_glb(tmp_path / name)
    (tmp_path / "in/bad.glb").write_bytes(b"glTF")
    (tmp_path / "in/package.json").write_text("{}")
    report = animc.json("convert", "in", "-o", "out", cwd=tmp_path, status=2)
    assert [entry["output"] for entry in report["conversions"]] == ["out/a.animc", "out/deep/a.animc", "out/z.animc"]
    assert [error["file"] for error in report["errors"]] == ["in/bad.glb"]
    assert tree(tmp_path / "out").keys() == {"a.animc", "deep/a.animc", "z.animc"}


@pytest.mark.parametrize("flags", [[], ["-o", "out"], ["-o", "out", "--to", "glb"], ["--to", "bedrock"]])
def test_a_second_run_does_not_take_the_first_ones_outputs_for_inputs(animc, tmp_path, flags):
    write_glb(tmp_path / "a.glb")
    write_glb(tmp_path / "sub/b.glb")
    animc("convert", ".", *flags, cwd=tmp_path)
    files = tree(tmp_path)
    assert len(animc.json("convert", ".", *flags, cwd=tmp_path)["conversions"]) == 2
    assert tree(tmp_path) == files


def test_inputs_of_one_name_never_share_an_output(animc, tmp_path):
    write_glb(tmp_path / "x/a.glb")
    write_glb(tmp_path / "y/A.glb")
    write_glb(tmp_path / "z/a.glb")
    write_gltf(tmp_path / "x/a.gltf", tmp_path / "x/a.bin", "a.bin")
    animc("convert", "x", "-o", "out", cwd=tmp_path)
    assert tree(tmp_path / "out").keys() == {"a_glb.animc", "a_gltf.animc"}
    for other in ["y/A.glb", "z/a.glb"]:
        assert "would both become" in animc("convert", "x/a.glb", other, "-o", "no", cwd=tmp_path, status=2).stderr
    assert not (tmp_path / "no").exists()


def test_going_back_to_glb_does_not_replace_the_original_unasked(animc, tmp_path):
    source = write_glb(tmp_path / "a.glb").read_bytes()
    animc("convert", "a.glb", cwd=tmp_path)
    assert "another program" in animc("convert", "a.animc", "--to", "glb", cwd=tmp_path, status=2).stderr
    assert (tmp_path / "a.glb").read_bytes() == source
    animc("convert", "a.animc", "-o", "a.glb", cwd=tmp_path)
    animc("convert", "a.animc", "--to", "glb", cwd=tmp_path)


def test_a_file_that_a_flag_names_is_an_input_too(animc, tmp_path):
    (tmp_path / "map.mcaddon").write_text('{"hand": "hand"}')
    animc("convert", write_glb(tmp_path / "a.glb"), "--to", "bedrock")
    (rig,) = (tmp_path / "a").rglob("*.geo.json")
    flags = ["--rig", rig, "--map", tmp_path / "map.mcaddon", "-o", tmp_path / "map.mcaddon"]
    assert "is an input" in animc("convert", tmp_path / "a.glb", *flags, status=2).stderr


@pytest.mark.parametrize("kind", ["animc", "glb"])
def test_loop_and_rig_work_for_every_output(animc, tmp_path, kind):
    source = write_glb(tmp_path / "a.glb", nodes=("body", "arm.R"))
    rig = write_glb(tmp_path / "rig.glb", clip="other", nodes=("Body", "rightArm"))
    for command in (["convert", "--rig", rig], ["blend", "--onto", rig, "--as", "wave"]):
        output = tmp_path / f"{command[0]}.{kind}"
        assert "no effect" not in animc(command[0], source, *command[1:], "--loop", "wave", "-o", output).stderr
        found = animc.json("inspect", output)
        assert [node["name"] for node in found["nodes"]] == ["Body", "rightArm"]
        assert [(clip["name"], clip["loop"], clip["keys"] > 0) for clip in found["clips"]] == [("wave", "loop", True)]


def test_a_flag_for_another_kind_of_output_is_pointed_out(animc, tmp_path):
    flags = ["--game", "1.21.4", "--keep", "hand", "--tolerance", "1mm", "-o", tmp_path / "b.glb"]
    warnings = animc.json("convert", write_glb(tmp_path / "a.glb"), *flags)["warnings"]
    assert {warning["message"].split()[0] for warning in warnings} == {"--game", "--keep", "--tolerance"}


def test_wildcards_work_where_the_shell_does_not_expand_them(animc, tmp_path):
    for name in ["a.glb", "B.GLB", "c.other"]:
        write_glb(tmp_path / name)
    animc("convert", "*.glb", "-o", "out", cwd=tmp_path)
    assert tree(tmp_path / "out").keys() == {"a.animc", "B.animc"}


def test_several_inputs_merge_into_a_pack_that_exists(animc, tmp_path):
    for name in "abc":
        write_glb(tmp_path / f"{name}.glb")
    animc("convert", "a.glb", "--to", "bedrock", "-o", "pack", cwd=tmp_path)
    animc("convert", "b.glb", "c.glb", "--to", "bedrock", "-o", "pack", cwd=tmp_path)
    assert len(list((tmp_path / "pack/entity").iterdir())) == 3


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--scale", "2"], [2, 2, 0]),
        (["--facing", "+x"], [0, 1, 1]),
        (["--facing", "-x"], [0, 1, -1]),
        (["--facing", "-z"], [-1, 1, 0]),
    ],
)
def test_edits_move_the_hand_as_they_say(animc, tmp_path, flags, expected):
    animc("convert", write_glb(tmp_path / "a.glb"), "-o", tmp_path / "b.glb", *flags)
    assert hand_at_end(tmp_path / "b.glb") == pytest.approx(expected, abs=1e-6)


def test_clips_are_chosen_by_pattern_and_keep_their_order(animc, samples, tmp_path):
    animc("convert", samples / "boxer.dump.json", "-o", tmp_path / "a.animc", "--clip", "w?lk", "--clip", "h*")
    everything = [clip["name"] for clip in animc.json("inspect", samples / "boxer.dump.json")["clips"]]
    chosen = [clip["name"] for clip in animc.json("inspect", tmp_path / "a.animc")["clips"]]
    assert chosen == [name for name in everything if name in ("walk", "hook", "hit")]


def test_awkward_paths_give_the_same_bytes(animc, tmp_path):
    folder = tmp_path / "my 模型 100%20"
    write_gltf(folder / "拳 手.GLTF", folder / "数据 1.bin", "数据%201.bin")
    animc("convert", folder, write_glb(tmp_path / "plain.dat"))
    assert (folder / "拳 手.animc").read_bytes() == (tmp_path / "plain.dat.animc").read_bytes()


def test_bytes_do_not_depend_on_the_thread_count(animc, samples, tmp_path):
    inputs = [samples / "boxer.glb", samples / "boxer.dump.json"]
    for threads in "14":
        animc("convert", *inputs, "-o", tmp_path / threads, env={"RAYON_NUM_THREADS": threads})
    assert len(tree(tmp_path / "1")) == 2
    assert tree(tmp_path / "1") == tree(tmp_path / "4")


def test_json_is_one_document_even_for_a_failure(animc, tmp_path):
    report = json.loads(animc("convert", tmp_path / "none.glb", "--format", "json", status=2).stdout)
    assert report["conversions"] == []
    assert [(error["code"], error["file"]) for error in report["errors"]] == [("io", str(tmp_path / "none.glb"))]


def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(animc, tmp_path):
    inputs = [write_glb(tmp_path / f"{name}.glb") for name in "ab"]
    assert animc("convert", *inputs).stderr == ""
    terminal, its_end = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    subprocess.run([animc.path, "convert", *inputs], stdout=subprocess.DEVNULL, stderr=its_end, env=environment)
    os.close(its_end)
    assert re.search(rb"\] \d/2", os.read(terminal, 4096))
    os.close(terminal)


def test_watch_converts_only_what_was_saved_and_survives_a_bad_save(animc, tmp_path):
    write_glb(tmp_path / "in/a.glb")
    write_gltf(tmp_path / "in/b.gltf", tmp_path / "in/b.bin", "b.bin")
    command = ["timeout", "120", animc.path, "convert", "in", "-o", "in/out", "--to", "glb", "--watch"]
    process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def next_round():
        lines = []
        while not (line := process.stdout.readline()).startswith("watching"):
            assert line, lines
            lines.append(line.split()[0])
        return lines

    try:
        assert next_round() == ["in/a.glb", "in/b.gltf"]
        (tmp_path / "in/a.glb").write_bytes(b"glTF")
        assert next_round()[0] == "error:"
        write_glb(tmp_path / "saving", reach=3).replace(tmp_path / "in/a.glb")
        assert next_round() == ["in/a.glb"]
        write_gltf(tmp_path / "elsewhere.gltf", tmp_path / "in/b.bin", "b.bin", reach=5)
        assert next_round() == ["in/b.gltf"]
    finally:
        process.terminate()
        process.communicate()
    assert [hand_at_end(tmp_path / "in/out" / name)[0] for name in ["a.glb", "b.glb"]] == [3, 5]
