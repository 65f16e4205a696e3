"""The commands that look at files, and `compact` on an .animc."""

import base64
import json
import struct
import zlib

import pytest
from cli_inputs import write_glb


@pytest.fixture(scope="module")
def boxer(animc, samples, tmp_path_factory):
    """A folder with the sample's punches as a fine .animc with its model, and as a pack."""
    folder = tmp_path_factory.mktemp("boxer")
    source = [samples / "boxer.dump.json", "--clip", "jab", "--clip", "hook"]
    animc("convert", *source, "-o", folder / "source.glb")
    animc("convert", *source, "-o", folder / "fine.animc", "--with-model", "--tolerance", "0.02mm")
    animc("convert", *source, "-o", folder / "pack", "--to", "bedrock")
    return folder


def test_inspect_draws_the_tree(animc, tmp_path):
    shown = animc("inspect", write_glb(tmp_path / "a.glb", start=0.5)).stdout
    assert "\nRig\n  body\n  `-hand\n\nClips\n  wave  1.00 s" in shown
    assert "starts at 0.500 s" in shown


@pytest.mark.parametrize("name", ["source.glb", "fine.animc", "pack"])
def test_inspect_accounts_for_every_byte(animc, boxer, name):
    report = animc.json("inspect", boxer / name)
    assert len(report["parts"]) > 3
    assert sum(part["bytes"] for part in report["parts"]) == report["bytes"]
    assert report["model"]["cubes"] > 10
    assert all(clip["events"] for clip in report["clips"])


def test_diff_finds_the_error_its_node_and_its_time(animc, tmp_path):
    a, b = write_glb(tmp_path / "a.glb"), write_glb(tmp_path / "b.glb", reach=1.25)
    worst = animc.json("diff", a, b, status=1)["worst"]
    assert worst == {"error": 0.25, "tolerance": 0.001, "clip": "wave", "node": "hand", "time": 1.0}
    assert animc("diff", a, b, "--tolerance", "4px").stdout.endswith(
        "same: worst 4 px (hand, wave, 1.00 s), within 4 px\n"
    )


def test_diff_aligns_first_keys_only_between_formats(animc, tmp_path):
    early, late = write_glb(tmp_path / "early.glb"), write_glb(tmp_path / "late.glb", start=0.5)
    assert animc.json("diff", early, late, status=1)["worst"]["error"] == 0.5
    animc("convert", late, "--to", "bedrock")
    animc("diff", late, tmp_path / "late")


def test_diff_lists_what_it_cannot_pair(animc, boxer, samples, tmp_path):
    a, b = write_glb(tmp_path / "a.glb"), write_glb(tmp_path / "b.glb", nodes=("body", "paw"))
    report = animc.json("diff", a, b, status=1)
    assert (report["only_in_a"]["nodes"], report["only_in_b"]["nodes"]) == (["hand"], ["paw"])
    assert "walk" in animc.json("diff", boxer / "pack", samples / "boxer.dump.json", status=1)["only_in_b"]["clips"]
    animc("diff", samples / "boxer.dump.json", boxer / "pack", "--clip", "jab")
    strangers = write_glb(tmp_path / "c.glb", nodes=("x", "y"))
    assert "in common" in animc("diff", a, strangers, status=2).stderr


def test_diff_pairs_through_the_writers_names_in_either_order(animc, tmp_path):
    source = write_glb(tmp_path / "a.glb", clip="Big Wave!", nodes=("身体", "Hand.L"))
    animc("convert", source, "-o", tmp_path / "a.mcaddon")
    assert animc.json("diff", tmp_path / "a.mcaddon", source)["clips"][0]["b"] == "Big Wave!"
    write_glb(source, reach=1.25, clip="Big Wave!", nodes=("身体", "Hand.L"))
    worst = animc.json("diff", tmp_path / "a.mcaddon", source, status=1)["worst"]
    assert (worst["node"], worst["error"]) == ("Hand.L", pytest.approx(0.25, abs=0.1 / 16))


@pytest.mark.parametrize(
    ("a", "b"), [("source.glb", "fine.animc"), ("source.glb", "pack"), ("pack", "source.glb"), ("pack", "pack")]
)
def test_every_form_of_the_sample_is_the_same(animc, boxer, a, b):
    assert len(animc.json("diff", boxer / a, boxer / b)["clips"]) == 2


def test_diff_sees_edits_unless_it_is_told_of_them(animc, boxer, tmp_path):
    edits = ["--scale", "1.5", "--facing", "-x"]
    for output in ["edited.animc", "edited.mcaddon"]:
        animc("convert", boxer / "source.glb", "-o", tmp_path / output, *edits)
        animc("diff", boxer / "source.glb", tmp_path / output, status=1)
        animc("diff", boxer / "source.glb", tmp_path / output, *edits)
    animc("diff", boxer / "pack", tmp_path / "edited.mcaddon", status=1)


def test_diff_reports_lost_events(animc, boxer, tmp_path):
    changed = tmp_path / "changed.glb"
    changed.write_bytes((boxer / "source.glb").read_bytes().replace(b"strike_on", b"strike_up"))
    shown = animc("diff", boxer / "source.glb", changed, status=1).stdout
    assert '"strike_on"' in shown
    assert "different: worst 0 mm" in shown


def test_compact_keeps_the_model_and_sections_it_does_not_know(animc, boxer, tmp_path):
    data = bytearray((boxer / "fine.animc").read_bytes())
    section = struct.pack("<4sI", b"mine", 5) + b"hello"
    section += struct.pack("<I", zlib.crc32(section))
    data[9] += 1
    source = tmp_path / "a.animc"
    source.write_bytes(data + section)

    assert "would save" in animc("compact", source, "--check", status=1).stdout
    assert "--in-place" in animc("compact", source, "-o", source, status=2).stderr
    assert "section mine is left out" in animc("convert", source, "-o", tmp_path / "b.animc").stderr
    assert source.read_bytes() == data + section
    assert "errors add up" in animc("compact", source, "--in-place").stderr
    assert section in source.read_bytes()
    assert source.stat().st_size < len(data)
    assert animc.json("inspect", source)["model"] == animc.json("inspect", boxer / "fine.animc")["model"]
    animc("diff", boxer / "fine.animc", source)


def test_compact_never_makes_a_file_larger(animc, boxer, tmp_path):
    animc("convert", boxer / "source.glb", "-o", tmp_path / "in/coarse.animc", "--tolerance", "1cm")
    animc("compact", tmp_path / "in", "-o", tmp_path / "out", "--tolerance", "0.01mm")
    assert (tmp_path / "out/coarse.animc").read_bytes() == (tmp_path / "in/coarse.animc").read_bytes()
    animc("compact", tmp_path / "in", "--check", "--tolerance", "0.01mm")


def test_compact_needs_a_destination_and_one_of_its_formats(animc, boxer):
    animc("compact", boxer / "fine.animc", status=2)
    assert "animc convert" in animc("compact", boxer / "source.glb", "--check", status=2).stderr
    assert "keeps an input's format" in animc("compact", boxer / "fine.animc", "-o", boxer / "a.glb", status=2).stderr


def write_jumps(path, landing):
    """A hand that jumps at 0.5 s, while its body starts a steep curve, and to `landing` at the very end."""
    channels = [
        (1, "STEP", [0, 0.5, 1], [0, 1, 0, 1, 1, 0, landing, 1, 0]),
        (0, "CUBICSPLINE", [0.5, 0.51], [0] * 6 + [0, 0, 600] + [0] * 9),
    ]
    document = {"asset": {"version": "2.0"}, "nodes": [{"name": "body", "children": [1]}, {"name": "hand"}]}
    document |= {"accessors": [], "animations": [{"channels": [], "samplers": []}]}
    data, animation = b"", document["animations"][0]
    for index, (node, interpolation, times, values) in enumerate(channels):
        for numbers, kind, width in [(times, "SCALAR", 1), (values, "VEC3", 3)]:
            accessor = {"bufferView": 0, "byteOffset": len(data), "componentType": 5126, "type": kind}
            document["accessors"].append(accessor | {"count": len(numbers) // width})
            data += struct.pack(f"<{len(numbers)}f", *numbers)
        animation["samplers"].append({"input": 2 * index, "output": 2 * index + 1, "interpolation": interpolation})
        animation["channels"].append({"sampler": index, "target": {"node": node, "path": "translation"}})
    document["buffers"] = [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}]
    path.write_text(json.dumps(document | {"bufferViews": [{"buffer": 0, "byteLength": len(data)}]}))
    return path


def test_diff_agrees_with_convert_around_jumps_and_sees_the_last(animc, tmp_path):
    animc("convert", write_jumps(tmp_path / "a.gltf", 2), "--to", "bedrock")
    animc("diff", tmp_path / "a.gltf", tmp_path / "a")
    worst = animc.json("diff", write_jumps(tmp_path / "b.gltf", 2.5), tmp_path / "a", status=1)["worst"]
    assert worst["error"] == pytest.approx(0.5, abs=0.01)


def test_diff_prints_no_error_where_it_compared_no_clip(animc, samples, boxer, tmp_path):
    animc("convert", samples / "boxer.dump.json", "--clip", "idle", "--clip", "walk", "-o", tmp_path / "others.glb")
    printed = animc("diff", boxer / "source.glb", tmp_path / "others.glb", status=1).stdout
    assert printed.splitlines()[-1] == "different: no clip has a partner, so no motion was compared"
