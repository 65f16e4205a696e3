"""animc replaces or deletes only what it wrote and nobody has changed, or the one file that `-o` names."""

import os
import re
import shutil
import subprocess
import zipfile

import pytest

from cli.cli_inputs import tree
from packs.pack_scenes import RECORD, load, project, put, repaint, replace, robot, with_crlf

TEXTURE, GEOMETRY = "textures/entity/animc/robot.png", "models/entity/robot.geo.json"
ANIMATIONS, FUNCTIONS = "animations/robot.animation.json", "data/animc/function/robot"
EDITS = {
    "texture": ("bedrock", lambda pack: repaint(pack / TEXTURE)),
    "binding": ("bedrock", lambda pack: replace(pack / GEOMETRY, '"pivot"', '"binding": "\'head\'", "pivot"')),
    "key": ("bedrock", lambda pack: replace(pack / ANIMATIONS, "64", "65")),
    "comment": ("bedrock", lambda pack: replace(pack / ANIMATIONS, '"bones"', '/* mine */ "bones"')),
    "function": ("datapack", lambda pack: replace(pack / FUNCTIONS / "play/a.mcfunction", "tag @s", "say hi\ntag @s")),
}


def refused(animc, folder, *command):
    """The message of a run that must stop and change nothing."""
    before = tree(folder)
    message = animc(*command, status=2).stderr
    assert tree(folder) == before
    return message


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_stops_the_export_until_it_is_kept_or_forced(animc, tmp_path, edit):
    kind, change = EDITS[edit]
    command = ["convert", robot(tmp_path), "--to", kind, "-o", tmp_path / "pack"]
    animc(*command)
    path = change(tmp_path / "pack")
    edited = path.read_bytes()
    message = refused(animc, tmp_path, *command)
    assert path.name in message and "--force" in message
    assert path.name in animc(*command, "--keep-edits").stderr and path.read_bytes() == edited
    refused(animc, tmp_path, *command)
    animc(*command, "--force")
    assert path.read_bytes() != edited
    animc(*command)


def test_kept_edits_do_not_hold_back_the_rest(animc, tmp_path):
    pack = tmp_path / "pack"
    animc("convert", robot(tmp_path), "--to", "bedrock", "-o", pack)
    painted = repaint(pack / TEXTURE).read_bytes()
    animc("convert", robot(tmp_path, reach=2), "--to", "bedrock", "-o", pack, "--keep-edits")
    assert (pack / TEXTURE).read_bytes() == painted and "128" in (pack / ANIMATIONS).read_text()


@pytest.mark.parametrize("kind", ["bedrock", "datapack"])
@pytest.mark.parametrize("record", [None, "", "<<<<<<< HEAD\n"], ids=["kept", "deleted", "damaged"])
def test_a_pack_that_was_moved_and_checked_out_with_crlf_is_still_animcs(animc, tmp_path, kind, record):
    animc("convert", robot(tmp_path), "--to", kind, "-o", tmp_path / "first")
    pack = (tmp_path / "first").rename(tmp_path / "moved")
    with_crlf(pack)
    before = tree(pack)
    animc("convert", robot(tmp_path), "--to", kind, "-o", pack)
    assert tree(pack) == before
    if record is not None:
        put(pack / RECORD, record) if record else (pack / RECORD).unlink()
    animc("convert", robot(tmp_path, reach=2, paint=1), "--to", kind, "-o", pack)
    after = tree(pack)
    assert after != before and load(pack / RECORD)["written"]
    texts = [data for name, data in after.items() if name in before and name != RECORD and not name.endswith(".png")]
    assert all(data.count(b"\n") == data.count(b"\r\n") for data in texts)


def test_a_first_data_pack_export_keeps_the_users_functions(animc, tmp_path):
    pack, outside = tmp_path / "pack", tmp_path / "outside"
    mine = [put(pack / FUNCTIONS / f"{folder}/mine.mcfunction", "say mine\n") for folder in ("play", "loop", "camera")]
    mine[0].chmod(0o444)
    mine.append(put(outside / "far.mcfunction", "say mine\n"))
    (pack / FUNCTIONS / "internal").mkdir()
    (pack / FUNCTIONS / "internal/linked").symlink_to(outside)
    for _ in range(2):
        animc("convert", robot(tmp_path), "--to", "datapack", "-o", pack)
        assert [path.read_text() for path in mine] == ["say mine\n"] * 4 and (
            pack / FUNCTIONS / "internal/linked"
        ).exists()
    put(tmp_path / "other" / FUNCTIONS / "play/a.mcfunction", "say mine\n")
    command = ["convert", robot(tmp_path), "--to", "datapack", "-o", tmp_path / "other"]
    assert "play/a.mcfunction" in refused(animc, tmp_path / "other", *command)


def test_nothing_is_written_through_a_link_that_leaves_the_pack(animc, tmp_path):
    put(tmp_path / "outside/mine.mcfunction", "say mine\n")
    (tmp_path / "pack" / FUNCTIONS).mkdir(parents=True)
    (tmp_path / "pack" / FUNCTIONS / "play").symlink_to(tmp_path / "outside")
    command = ["convert", robot(tmp_path), "--to", "datapack", "-o", tmp_path / "pack"]
    assert "--allow-outside" in refused(animc, tmp_path, *command)
    animc(*command, "--allow-outside")
    assert {"mine.mcfunction", "a.mcfunction"} <= set(tree(tmp_path / "outside"))


@pytest.mark.parametrize("link", [TEXTURE, "models", "notes.txt"])
def test_nothing_is_read_through_a_link_that_leaves_the_pack(animc, tmp_path, link):
    pack = tmp_path / "pack"
    animc("convert", robot(tmp_path), "--to", "bedrock", "-o", pack)
    put(pack / "notes.txt", "private")
    (pack / link).symlink_to((pack / link).rename(tmp_path / "outside"))
    commands = [["compact", pack, "-o", tmp_path / "copy"], ["convert", pack, "-o", tmp_path / "back.glb"]]
    for command in commands[: 1 if link == "notes.txt" else 2]:
        assert "--allow-outside" in refused(animc, tmp_path, *command)
        animc(*command, "--allow-outside")
    assert {TEXTURE, GEOMETRY, "notes.txt"} <= set(tree(tmp_path / "copy"))
    if link != "notes.txt":
        assert "outside the pack" in animc("validate", pack, status=1).stdout
    animc("validate", pack, "--allow-outside")


def test_compact_makes_the_archive_that_is_named_and_spares_another_pack(animc, tmp_path):
    pack, source = tmp_path / "pack", robot(tmp_path)
    animc("convert", source, "--to", "bedrock", "-o", pack)
    animc("compact", pack, "-o", tmp_path / "x.mcpack")
    with zipfile.ZipFile(tmp_path / "x.mcpack") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == tree(pack)
    put(tmp_path / "other/manifest.json", '{"mine": true}')
    assert "manifest.json" in refused(animc, tmp_path, "compact", pack, "-o", tmp_path / "other")


def test_what_compact_changed_is_still_animcs(animc, samples, tmp_path):
    command = ["convert", samples / "boxer.glb", "--clip", "jab", "--to", "bedrock", "-o", tmp_path / "pack"]
    animc(*command, "--tolerance", "0.01px", "--effort", "fast")
    for tolerance in ("0.5px", "1px"):
        animc("compact", tmp_path / "pack", "-o", tmp_path / "copy", "--tolerance", tolerance)
    assert animc.json("compact", tmp_path / "pack", "--in-place", "--tolerance", "1px")["conversions"][0]["saved"] > 0
    in_place, copy = tree(tmp_path / "pack"), tree(tmp_path / "copy")
    assert copy.pop(".animc-copy")
    assert in_place == copy | {"manifest.json": copy["manifest.json"].replace(b"[1, 0, 0]", b"[1, 0, 1]")}
    animc(*command, "--effort", "fast")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["convert"], "robot.animc"),
        (["convert", "--to", "mcaddon"], "robot.mcaddon"),
        (["convert", "--target", "head"], "robot.molang.json"),
        (["preview"], "robot.html"),
    ],
)
def test_a_file_beside_the_input_is_replaced_only_if_it_is_animcs(animc, tmp_path, command, name):
    command, output = [*command, robot(tmp_path)], put(tmp_path / name, "mine")
    message = refused(animc, tmp_path, *command)
    assert name in message and "--force" in message
    animc(*command, "--force")
    robot(tmp_path, reach=2)
    animc(*command)
    if name.endswith(".mcaddon"):
        with zipfile.ZipFile(output, "a") as archive:
            archive.writestr("robot_rp/mine.txt", "mine")
    else:
        put(
            output, output.read_bytes().replace(b"e", b"E", 1) if name.endswith("html") else output.read_bytes() + b"//"
        )
    refused(animc, tmp_path, *command)
    if not name.endswith(".json"):
        animc(*command, "-o", output)


def test_a_build_spares_another_programs_file_in_its_folder(animc, tmp_path):
    put(tmp_path / "build/one.animc", "mine")
    assert "one.animc" in refused(animc, tmp_path, "build", project(tmp_path, more='animc = "build"'))


def test_a_build_keeps_the_script_that_molang_installed(animc, tmp_path):
    packs = tmp_path / "packs"
    animc("build", project(tmp_path / "a"), "--into", packs)
    animc("molang", "target", packs, "--into", packs, "--bone", "leg", "--at", "property:demo:aim")
    (module,) = packs.glob("BP/scripts/animc/*/*.js")
    for reach in (1, 2):
        animc("build", project(tmp_path / "a", reach=reach), "--into", packs)
        assert module.exists() and "demo:aim_x" in (packs / "RP/entity/animc/one.entity.json").read_text()
        assert (
            "demo:aim_x" in load(packs / "BP/entities/animc/one.json")["minecraft:entity"]["description"]["properties"]
        )
        animc("validate", packs, "--strict")
    replace(module, "const SCALE", "// mine\nconst SCALE")
    command = ["molang", "target", packs, "--into", packs, "--bone", "leg", "--at", "property:demo:aim"]
    assert module.name in refused(animc, packs, *command)


def test_two_projects_share_the_packs_and_each_removes_only_its_own(animc, tmp_path):
    packs = tmp_path / "packs"
    first, second = project(tmp_path / "a", ("one", "two")), project(tmp_path / "b", ("three",))
    for path in (first, second):
        animc("build", path, "--into", packs)
    animc("build", first, "--into", packs, "--check")
    animc("build", project(tmp_path / "a"), "--into", packs)
    animc("build", second, "--into", packs, "--check")
    assert sorted(path.name for path in packs.rglob("*.entity.json")) == ["one.entity.json", "three.entity.json"]
    modules = [path.read_text() for path in packs.rglob("animc_characters.js")]
    assert sorted(("demo:one" in text, "demo:three" in text) for text in modules) == [(False, True), (True, False)]
    assert (packs / "BP/scripts/animc/main.js").read_text().count("/animc.js") == 2
    animc("validate", packs, "--strict")

    (packs / "RP" / RECORD).unlink()
    animc("build", first, "--into", shutil.copytree(packs, tmp_path / "deep/copy"))
    assert len(list((tmp_path / "deep/copy").rglob("*.entity.json"))) == 2


def test_an_edit_to_a_built_entity_stops_the_build(animc, tmp_path):
    path = project(tmp_path, more='bedrock = "packs"')
    animc("build", path)
    entity = replace(tmp_path / "packs/BP/entities/animc/one.json", '"minecraft:physics"', '"minecraft:health"')
    assert entity.name in refused(animc, tmp_path / "packs", "build", path)
    animc("build", project(tmp_path, more='bedrock = "packs"\nkeep_edits = true'))
    assert "health" in entity.read_text()
    animc("build", path, "--force")
    assert "health" not in entity.read_text()


@pytest.mark.parametrize("attempt", range(3))
def test_exports_at_once_into_one_data_pack_lose_nothing(animc, tmp_path, attempt):
    command = [animc.path, "convert", robot(tmp_path), "--to", "datapack", "-o", tmp_path / "pack", "--name"]
    (scratch := tmp_path / "tmp").mkdir()
    options = {
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
        "env": {**os.environ, "TMPDIR": str(scratch)},
    }
    runs = [subprocess.Popen([*command, f"demo:m{index}"], **options) for index in range(5)]
    assert [run.wait(60) for run in runs] == [0] * 5
    assert len(load(tmp_path / "pack/data/minecraft/tags/function/tick.json")["values"]) == 5
    assert len(load(tmp_path / "pack" / RECORD)["clips"]) == 5 and not tree(scratch)


def test_a_damaged_record_does_not_cost_a_component(animc, tmp_path):
    path = project(tmp_path, more='bedrock = "packs"')
    animc("build", path)
    put(tmp_path / "packs/BP" / RECORD, "<<<<<<< HEAD\n")
    physics = '"minecraft:physics": {},'
    entity = replace(
        tmp_path / "packs/BP/entities/animc/one.json", physics, f'{physics}\n      "minecraft:loot": {{}},'
    )
    assert entity.name in refused(animc, tmp_path / "packs", "build", path)


def test_the_archive_of_a_folder_is_not_taken_for_an_export(animc, tmp_path):
    command = ["convert", robot(tmp_path), "--to", "mcaddon"]
    animc(*command)
    shutil.unpack_archive(tmp_path / "robot.mcaddon", tmp_path / "packs", "zip")
    replace(tmp_path / "packs/robot_rp/texts/en_US.lang", "Robot", "Mine")
    animc("compact", tmp_path / "packs", "-o", tmp_path / "robot.mcaddon")
    assert "robot.mcaddon" in refused(animc, tmp_path, *command)


def test_a_change_to_installed_statements_stops_the_next_install(animc, tmp_path):
    pack = tmp_path / "pack"
    animc("convert", robot(tmp_path), "--to", "bedrock", "-o", pack)
    command = ["molang", "look-at", pack, "--into", pack, "--bone", "head", "--at"]
    for point in ("1,2,3", "3,2,1"):
        animc(*command, point)
    entity = pack / "entity/robot.entity.json"
    line = load(entity)["minecraft:client_entity"]["description"]["scripts"]["pre_animation"][-1]
    replace(entity, line, line.removesuffix(";") + " + 12345;")
    assert entity.name in refused(animc, tmp_path, *command, "3,2,1")
    animc(*command, "3,2,1", "--force")
    assert "12345" not in entity.read_text()


def test_a_glb_beside_the_input_is_replaced_only_while_it_is_unchanged(animc, tmp_path):
    animc("convert", robot(tmp_path), "-o", tmp_path / "x.animc")
    command, glb = ["convert", tmp_path / "x.animc", "--to", "glb"], tmp_path / "x.glb"
    animc(*command)
    animc(*command, "--clip", "a")
    written = glb.read_bytes()
    put(glb, written.replace(b'"head"', b'"neck"'))
    assert glb.name in refused(animc, tmp_path, *command)
    # As version 0.1 wrote it, with no checksum.
    put(glb, re.sub(rb'"animc \w{16}"},', b'"animc"},' + b" " * 17, written))
    animc(*command)


def test_a_compacted_copy_follows_its_source_until_it_is_edited(animc, tmp_path):
    pack, small = tmp_path / "pack", tmp_path / "small"
    for reach in (1, 2):
        animc("convert", robot(tmp_path, reach=reach), "--to", "bedrock", "-o", pack)
        notes = put(pack / f"notes{reach}.txt", "notes")
        animc("compact", pack, "-o", small)
        put(small / "mine.txt", "mine")
        notes.unlink()
    assert sorted(path.name for path in small.glob("*.txt")) == ["mine.txt", "notes2.txt"]
    assert "128" in (small / ANIMATIONS).read_text()
    put(small / "notes2.txt", "mine")
    assert "notes2.txt" in refused(animc, tmp_path, "compact", pack, "-o", small)
