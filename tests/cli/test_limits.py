"""Past each limit in docs/reference/limits.md, the refusal names it and takes little memory."""

import json
import resource
import zipfile

import pytest
from cli_inputs import limit, tree


def gltf(**document):
    return json.dumps({"asset": {"version": "2.0"}, **document})


def keys_of_zeros(count, channels):
    """An accessor without a buffer view takes no room in the file."""
    accessor = {"componentType": 5126, "count": count}
    target = {"path": "translation"}
    animation = {
        "samplers": [{"input": 0, "output": 1}],
        "channels": [{"sampler": 0, "target": {**target, "node": node}} for node in range(channels)],
    }
    accessors = [{**accessor, "type": "SCALAR"}, {**accessor, "type": "VEC3"}]
    return gltf(nodes=[{}] * channels, accessors=accessors, animations=[animation])


def dump(clips):
    nodes = [{"name": "a", "parent": None}]
    return json.dumps(
        {"format": "animc-dump", "version": 1, "up": "z", "frame_rate": 1, "nodes": nodes, "clips": clips}
    )


def animation(value):
    body = {"bones": {"a": {"position": [value, 0, 0]}}}
    return json.dumps({"format_version": "1.8.0", "animations": {"animation.a.b": body}})


def bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("manifest.json", "{}")
        with archive.open("animations/a.json", "w") as entry:
            for _ in range(129):
                entry.write(b" " * (1 << 20))


CASES = {
    "nodes": (lambda: gltf(nodes=[{}] * 65_537), "65536"),
    "millions of nodes": (lambda: gltf(nodes=[{}] * 4_200_000), "65536"),
    "depth": (lambda: gltf(nodes=[{"children": [n + 1]} for n in range(1024)] + [{}]), "1024"),
    "keys": (lambda: keys_of_zeros(4_000_000_000, 1), "16000000"),
    "clips": (lambda: dump([{"name": "", "length": 0, "tracks": []}] * 16_385), "16384"),
    "frames": (lambda: dump([{"name": "", "length": 1e12, "tracks": [{"node": 0}]}]), "21600"),
    "molang": (lambda: animation("(" * 100_000 + "1" + ")" * 100_000), "256"),
    "json": (lambda: '{"format_version": "1.8.0", "animations": ' + "[" * 1_000_000, "nest"),
    "gltf json": (lambda: '{"asset": {"version": "2.0"}, "nodes": [{"extras": ' + "[" * 1_000_000, "cut short"),
    "archive": (None, "128"),
}


@pytest.mark.parametrize("case", CASES)
def test_an_input_past_a_limit_is_refused(animc, tmp_path, case):
    make, words = CASES[case]
    source = tmp_path / "input.json"
    source.write_text(make()) if make else bomb(source)
    cap = limit(resource.RLIMIT_AS, 1 << 30)
    report = animc.json("convert", source, status=2, preexec_fn=cap, env={"RAYON_NUM_THREADS": "2"})
    assert words in report["errors"][0]["message"].replace(",", ""), report


def test_an_archive_entry_cannot_name_a_place_outside(animc, root, tmp_path):
    (tmp_path / "in").mkdir()
    with zipfile.ZipFile(tmp_path / "in/a.mcpack", "w") as archive:
        for file in (root / "tests/frozen/pack").rglob("*.json"):
            archive.write(file, file.relative_to(root / "tests/frozen/pack"))
        archive.writestr("../../escaped.json", "{}")
    for command in (["convert", "--to", "bedrock"], ["compact"]):
        assert "outside the archive" in animc(*command, "a.mcpack", "-o", "out", cwd=tmp_path / "in", status=2).stderr
    assert tree(tmp_path).keys() == {"in/a.mcpack"}


@pytest.mark.parametrize(
    "command",
    [
        ["molang", "eval", "(" * 250 + "1" + ")" * 250],
        ["molang", "eval", "math.abs(" * 120 + "1" + ")" * 120],
        ["convert", "deep.gltf", "-o", "a.animc"],
        ["convert", "deep.gltf", "-o", "a.glb"],
    ],
    ids=["brackets", "calls", "animc", "glb"],
)
def test_the_deepest_input_fits_the_stack_that_windows_gives(animc, tmp_path, command):
    (tmp_path / "deep.gltf").write_text(gltf(nodes=[{"children": [n + 1]} for n in range(1023)] + [{}]))
    animc(*command, cwd=tmp_path, preexec_fn=limit(resource.RLIMIT_STACK, 1 << 20))
