"""What all commands do alike."""

import re

import pytest
from cli_inputs import tree, write_glb

# Each command with its input left as {}.
COMMANDS = [
    "convert {}",
    "compact {} --check",
    "validate {}",
    "inspect {}",
    "diff {} {}",
    "molang target {} --bone hand --at 0,0,0",
    "blend {} -o out.glb",
    "build {}",
    "preview {}",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_missing_input_is_reported_in_one_way(animc, tmp_path, command):
    words = command.replace("{}", "none.glb").split()
    assert animc(*words, cwd=tmp_path, status=2).stderr.startswith("error: none.glb: there is no such file\n  help: ")
    report = animc.json(*words, cwd=tmp_path, status=2)
    assert [(error["code"], error["file"]) for error in report["errors"]] == [("io", "none.glb")]


def test_every_command_has_examples_whose_flags_exist(animc):
    commands = re.findall(r"^  ([a-z]+)  ", animc("--help").stdout, re.M)
    assert len(commands) > 10
    for command in set(commands) - {"help", "completions"}:
        examples = re.findall(r"^  animc (.*?)(?:  .*)?$", animc(command, "--help").stdout, re.M)
        assert examples, command
        for example in examples:
            shown = animc(*example.split()[: 2 if command == "molang" else 1], "--help").stdout.split("Examples:")[0]
            assert all(flag in shown for flag in re.findall(r"--[a-z-]+", example)), example


@pytest.mark.parametrize("flags", [["--scale", "0,5"], ["--tolerance", "0,5mm"], ["--bake-length", "1,5"]])
def test_a_decimal_comma_is_named_in_text_and_in_json(animc, flags):
    assert "comma" in animc("convert", "a.glb", *flags, status=2).stderr
    (error,) = animc.json("convert", "a.glb", *flags, status=2)["errors"]
    assert (error["code"], "comma" in error["message"]) == ("usage", True)


def test_blend_places_and_describes_its_output_as_convert_does(animc, tmp_path):
    write_glb(tmp_path / "a.glb")
    (converted,) = animc.json("convert", "a.glb", "-o", "one", cwd=tmp_path)["conversions"]
    (blended,) = animc.json("blend", "a.glb", "--reverse", "-o", "two", cwd=tmp_path)["conversions"]
    assert tree(tmp_path).keys() == {"a.glb", "one/a.animc", "two/a.animc"}
    assert blended.keys() == converted.keys()


def test_validate_expands_wildcards_too(animc, tmp_path):
    for name in ["a.glb", "B.GLB"]:
        write_glb(tmp_path / name)
    assert animc.json("validate", "*.glb", cwd=tmp_path)["files"] == 2
