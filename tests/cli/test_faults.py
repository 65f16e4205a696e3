"""Whatever goes wrong around a run, outputs stay whole and the message names the cause."""

import os
import resource
import shutil
import signal
import subprocess

import pytest
from cli_inputs import limit, tree, write_glb, write_gltf


@pytest.mark.parametrize("output", [["-o", "out.animc"], ["-o", "pack", "--to", "bedrock"]])
def test_a_disk_that_fills_up_changes_nothing(animc, samples, tmp_path, output):
    convert = ["convert", samples / "boxer.dump.json", *output]
    full = {"cwd": tmp_path, "status": 2, "preexec_fn": limit(resource.RLIMIT_FSIZE, 1500)}
    assert "cannot write" in animc(*convert, **full).stderr
    assert list(tmp_path.iterdir()) == []
    animc(*convert, "--clip", "jab", "--scale", "2", cwd=tmp_path)
    before = tree(tmp_path)
    assert "no output was changed" in animc(*convert, **full).stderr
    assert tree(tmp_path) == before


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_while_files_are_being_written_leaves_the_pack_whole(animc, samples, tmp_path, blow):
    """One of the pack's files is made a pipe, at which the run stops with some of its other files written."""
    convert = [animc.path, "convert", samples / "boxer.dump.json", "--clip", "jab", "--target", "head"]
    convert += ["--to", "bedrock", "-o"]
    subprocess.run([*convert, tmp_path / "old/pack"], check=True, capture_output=True)
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    subprocess.run([*convert, tmp_path / "new/pack", "--scale", "2"], check=True, capture_output=True)
    old, new = tree(tmp_path / "old/pack"), tree(tmp_path / "new/pack")
    pipe = tmp_path / "old/pack.molang.json"
    pipe.unlink()
    os.mkfifo(pipe)

    process = subprocess.Popen([*convert, tmp_path / "old/pack", "--scale", "2"], stdout=subprocess.DEVNULL)
    while not any((tmp_path / "old").rglob("*.animc-tmp")):
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.01)
    process.send_signal(blow)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    assert process.wait(60) == -blow
    os.close(reader)
    left = tree(tmp_path / "old/pack")
    if blow == signal.SIGKILL:
        assert {name: data for name, data in left.items() if not name.endswith(".animc-tmp")} == old
    else:
        assert left == new != old


def test_a_closed_pipe_is_no_fault_but_a_full_one_is(animc, tmp_path):
    source = write_glb(tmp_path / "a.glb")
    reader, writer = os.pipe()
    os.close(reader)
    for command in (["inspect", source], ["inspect", source, "--json"], ["convert", source], ["completions", "zsh"]):
        assert subprocess.run([animc.path, *command], stdout=writer, stderr=writer).returncode == 0
    os.close(writer)
    animc("diff", source, tmp_path / "a.animc")
    with (tmp_path / "report").open("wb") as report:
        full = limit(resource.RLIMIT_FSIZE, 10)

        def without_the_signal():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            full()

        done = subprocess.run(
            [animc.path, "inspect", source], stdout=report, stderr=subprocess.PIPE, preexec_fn=without_the_signal
        )
    assert (done.returncode, b"cannot print" in done.stderr) == (2, True)


def test_a_huge_file_is_refused_without_reading_it(animc, tmp_path):
    huge = write_glb(tmp_path / "huge.glb")
    os.truncate(huge, 3 << 30)
    done = animc("convert", huge, status=2, preexec_fn=limit(resource.RLIMIT_AS, 256 << 20))
    assert "limit of 512 MiB" in done.stderr


def test_a_buffer_outside_the_folder_needs_a_flag_and_is_never_overwritten(animc, tmp_path):
    source = write_gltf(tmp_path / "model/a.gltf", tmp_path / "data.bin", "../data.bin")
    assert "--allow-outside" in animc("convert", source, status=2).stderr
    animc("convert", source, "--allow-outside")
    onto_buffer = ["--to", "glb", "-o", tmp_path / "data.bin"]
    assert "is an input" in animc("convert", source, "--allow-outside", *onto_buffer, status=2).stderr


def test_every_cut_and_every_flipped_byte_of_an_animc_is_refused(animc, tmp_path):
    animc("convert", write_glb(tmp_path / "a.glb"))
    good = (tmp_path / "a.animc").read_bytes()
    damaged = [good[:size] for size in range(len(good))] + [good + b"\0"]
    damaged += [good[:at] + bytes([good[at] ^ mask]) + good[at + 1 :] for at in range(len(good)) for mask in (1, 255)]
    (tmp_path / "in").mkdir()
    for number, data in enumerate(damaged):
        (tmp_path / f"in/{number}.animc").write_bytes(data)
    report = animc.json("convert", tmp_path / "in", "--to", "glb", status=2)
    assert (report["conversions"], len(report["errors"])) == ([], len(damaged))


def test_a_failed_run_leaves_the_output_as_it_was(animc, tmp_path):
    source = write_glb(tmp_path / "a.glb")
    animc("convert", source)
    before = (tmp_path / "a.animc").read_bytes()
    # The first fails after its .animc was made, the second before.
    animc("convert", write_glb(source, reach=2), "--target", "no_such_bone", status=2)
    source.write_bytes(source.read_bytes()[:-8])
    animc("convert", source, status=2)
    assert tree(tmp_path) == {"a.glb": source.read_bytes(), "a.animc": before}


def test_names_cannot_steer_the_terminal(animc, tmp_path):
    source = write_glb(tmp_path / "a.glb", nodes=("\x1b[2Jbody", "two\nlines"))
    shown = animc("inspect", source, env={"CLICOLOR_FORCE": "1"}).stdout
    assert "\x1b" not in shown
    assert "two\\nlines" in shown


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.FBX", b"Kaydara FBX Binary  \0\x1a\0", ["FBX", "cut short", "again"]),
        ("a.usdc", b"PXR-USDC\0\x08", ["USD", "Blender"]),
        ("a.bbmodel", b"<lz>packed", ["compressed Blockbench", "save it again"]),
        ("a.blend", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", ["LFS", "git lfs pull"]),
        ("a.animc", b"interpolate\r\nlength 20\r\nframe 0\r\n", ["armor stand", "convert"]),
    ],
)
def test_other_files_are_named_with_the_way_forward(animc, tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    message = animc("convert", name, "-o", "out", cwd=tmp_path, status=2).stderr
    assert all(word in message for word in [name, *words]), message


def test_a_hangup_that_nohup_ignores_does_not_end_a_watch(animc, tmp_path):
    command = ["nohup", animc.path, "convert", write_glb(tmp_path / "a.glb"), "--watch"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:
        assert any(b"watching" in line for line in run.stdout)
        run.send_signal(signal.SIGHUP)
        run.terminate()
    assert run.returncode == -signal.SIGTERM
