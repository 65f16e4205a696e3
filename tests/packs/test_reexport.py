"""Exporting again: clips stay and keep their numbers, and versions go up."""

import json
import shutil
import zipfile

import pytest

from cli.cli_inputs import tree
from datapack_sim.judge import Instance, convert
from datapack_sim.server import Server
from packs.pack_scenes import CLIPS, RECORD, load, played_by_events, project, put, replace, robot


def unzip(archive):
    shutil.rmtree(folder := archive.with_suffix(""), ignore_errors=True)
    shutil.unpack_archive(archive, folder, "zip")
    return folder / "robot_rp", folder / "robot_bp"


def versions(resources, behavior):
    """The one version that both packs, their modules and the dependency have."""
    manifests = [load(pack / "manifest.json") for pack in (resources, behavior)]
    parts = [part for own in manifests for part in (own["header"], *own["modules"], *own.get("dependencies", ()))]
    (version,) = {tuple(part["version"]) for part in parts if "uuid" in part}
    return version


def test_exporting_one_clip_leaves_the_others_and_their_bones(animc, tmp_path):
    command = ["convert", robot(tmp_path), "--to", "bedrock", "-o", tmp_path / "pack"]
    animc(*command)
    before = tree(tmp_path / "pack")
    animc(*command, "--clip", "b")
    assert tree(tmp_path / "pack") == before


@pytest.mark.parametrize("has_record", [True, False])
def test_a_new_clip_takes_a_new_number_in_both_packs(animc, tmp_path, has_record):
    animc("convert", robot(tmp_path), "--clip", "a", "--clip", "c", "-o", tmp_path / "x.mcaddon")
    resources, behavior = unzip(tmp_path / "x.mcaddon")
    if not has_record:
        (resources / RECORD).unlink()
    entity = replace(behavior / "entities/robot.json", '"minecraft:physics"', '/* mine */ "minecraft:physics"')
    animc("convert", robot(tmp_path), "--to", "bedrock", "-o", resources)
    assert played_by_events(resources, behavior) == {"a": "a", "c": "c", "b": "b"}
    server = load(entity)["minecraft:entity"]
    assert server["events"]["animc:play_c"]["set_property"] == {"animc:clip": 1} and "/* mine */" in entity.read_text()
    assert server["description"]["properties"]["animc:clip"]["range"] == [0, 2]
    assert versions(resources, behavior) == (1, 0, 1)
    animc("validate", resources.parent, "--strict")


def test_a_clip_keeps_its_number_in_an_addon_even_while_it_is_left_out(animc, tmp_path):
    def export(clips):
        animc("convert", robot(tmp_path, clips), "-o", tmp_path / "x.mcaddon")
        resources, behavior = unzip(tmp_path / "x.mcaddon")
        assert played_by_events(resources, behavior) == {clip: clip for clip in clips}
        events = load(behavior / "entities/robot.json")["minecraft:entity"]["events"]
        return {name.split("_")[1]: event["set_property"]["animc:clip"] for name, event in events.items()}

    export("ac")
    assert export("abc") | {"clip": 0} == {"a": 0, "c": 1, "b": 2, "clip": 0}
    for clips, cycle in (("ab", [2, 2, 0]), ("bc", [1, 2, 1])):
        following = export(clips)["clip"].replace("q.property('animc:clip')", "v.clip")
        assert [float(animc("molang", "eval", following, "--set", f"v.clip={at}").stdout) for at in range(3)] == cycle
    assert export("cba")["c"] == 1


@pytest.mark.parametrize("parts", ["blocks", "items"])
def test_a_data_pack_keeps_its_other_clips_and_each_starts_from_rest(animc, tmp_path, parts):
    pack = tmp_path / "pack"
    convert(animc, robot(tmp_path), pack, "--parts", parts)
    convert(animc, robot(tmp_path, reach=2), pack, "--parts", parts, "--clip", "b")
    server = Server(pack)
    instance = Instance(server, "animc:robot")
    rest = instance.drawn()
    for clip, height in (("a", 4), ("b", 8), ("c", 4), ("b", 8)):
        instance.run(f"play/{clip}")
        server.tick(15)
        lifted = [height if index == CLIPS[clip] else 0 for index in range(3)]
        assert (instance.drawn() - rest)[:, 1, 3] == pytest.approx(lifted, abs=0.02)
    assert "animc.clip 1\n" in (pack / "data/animc/function/robot/play/b.mcfunction").read_text()


def test_a_data_pack_drops_only_the_clips_that_the_source_has_lost(animc, tmp_path):
    pack = tmp_path / "pack"
    play = pack / "data/animc/function/robot/play"
    convert(animc, robot(tmp_path), pack)
    convert(animc, robot(tmp_path, "ac"), pack)
    assert not (play / "b.mcfunction").exists() and "animc.clip 2\n" in (play / "c.mcfunction").read_text()
    command = ["convert", robot(tmp_path), "--to", "datapack", "-o", pack, "--clip", "b", "--scale", "2"]
    assert '"a", "c"' in animc(*command, status=2).stderr
    animc(*command, "--force")
    assert [path.stem for path in play.iterdir()] == ["b"] and "animc.clip 1\n" in (play / "b.mcfunction").read_text()


@pytest.mark.parametrize(
    ("formats", "game"),
    [
        ({"pack_format": 61}, "1.21.4"),
        ({"pack_format": 48, "supported_formats": [48, 81]}, "1.21.4"),
        ({"min_format": [94, 1], "max_format": 121}, "1.21.11"),
        ({"pack_format": 75}, "1.21.5"),
        ({"min_format": 121, "max_format": 121}, "26.3"),
    ],
)
def test_the_version_of_a_data_pack_that_exists_rules(animc, tmp_path, formats, game):
    meta = put(tmp_path / "pack/pack.mcmeta", text := json.dumps({"pack": {"description": "mine", **formats}}))
    report = convert(animc, robot(tmp_path), meta.parent)
    assert (report["game"], meta.read_text(), report["warnings"]) == (game, text, [])


def test_animcs_own_data_pack_keeps_its_version_and_one_too_old_is_refused(animc, tmp_path):
    pack = tmp_path / "pack"
    convert(animc, robot(tmp_path), pack, "--game", "1.21.4")
    assert convert(animc, robot(tmp_path), pack)["game"] == "1.21.4"
    convert(animc, robot(tmp_path), pack, "--game", "26.3")
    assert load(pack / "pack.mcmeta")["pack"]["max_format"] == 121
    put(pack / "pack.mcmeta", '{"pack": {"pack_format": 48}}')
    assert "1.21.4" in animc("convert", robot(tmp_path), "--to", "datapack", "-o", pack, status=2).stderr


def test_the_version_of_an_addon_goes_up_when_its_content_changes(animc, tmp_path):
    def export(*flags, **source):
        done = animc("convert", robot(tmp_path, **source), "-o", tmp_path / "x.mcaddon", *flags)
        return versions(*unzip(tmp_path / "x.mcaddon")), "will not import" in done.stderr

    assert [export()[0], export()[0], export(reach=2)[0], export(reach=2)[0]] == [(1, 0, 0)] * 2 + [(1, 0, 1)] * 2
    assert export("--pack-version", "2.5.0") == ((2, 5, 0), False)
    assert export(paint=1) == ((2, 5, 1), False)
    assert export("--pack-version", "2.5.0") == ((2, 5, 0), True)
    assert "1.2.0" in animc("convert", robot(tmp_path), "--to", "mcaddon", "--pack-version", "2", status=2).stderr


def test_a_build_raises_its_own_versions_and_takes_the_projects(animc, tmp_path):
    def build(more="", **source):
        animc("build", project(tmp_path, more=f'bedrock = "out"\nmcaddon = "x.mcaddon"\n{more}', **source))
        with zipfile.ZipFile(tmp_path / "x.mcaddon") as archive:
            zipped = json.loads(archive.read("one_bp/manifest.json"))["dependencies"][0]["version"]
        assert versions(tmp_path / "out/RP", tmp_path / "out/BP") == tuple(zipped)
        return zipped

    assert [build(), build(), build(reach=2), build('pack_version = "3.0.0"')] == [[1, 0, 0]] * 2 + [
        [1, 0, 1],
        [3, 0, 0],
    ]


def test_the_users_own_manifest_keeps_its_version_and_is_what_a_new_behavior_pack_needs(animc, tmp_path):
    header = {"name": "Mine", "uuid": "aaaaaaaa-1111-4111-8111-111111111111", "version": [4, 2, 0]}
    manifest = put(tmp_path / "out/RP/manifest.json", text := json.dumps({"header": header, "modules": []}))
    for reach in (1, 2):
        animc("build", project(tmp_path, reach=reach), "--into", tmp_path / "out")
        assert manifest.read_text() == text
        assert load(tmp_path / "out/BP/manifest.json")["dependencies"][0] == {
            "uuid": header["uuid"],
            "version": [4, 2, 0],
        }


def test_a_script_or_a_compaction_in_place_raises_the_versions(animc, samples, tmp_path):
    flags = ["--clip", "jab", "--name", "animc:robot", "--tolerance", "0.01px", "--effort", "fast"]
    animc("convert", samples / "boxer.glb", *flags, "-o", tmp_path / "x.mcaddon")
    resources, behavior = unzip(tmp_path / "x.mcaddon")
    animc("compact", resources, "--in-place", "--tolerance", "1px")
    assert versions(resources, behavior) == (1, 0, 1)

    animc("convert", robot(tmp_path), "-o", tmp_path / "y.mcaddon")
    resources, behavior = unzip(tmp_path / "y.mcaddon")
    for into, point, patch in ((resources.parent, "1,2,3", 1), (resources, "1,2,3", 1), (resources, "3,2,1", 2)):
        animc("molang", "look-at", into, "--into", into, "--bone", "head", "--at", point)
        assert versions(resources, behavior) == (1, 0, patch)


@pytest.mark.parametrize("name", ["Robot BP v2", "logic"])
def test_the_behavior_pack_is_found_by_its_dependency(animc, tmp_path, name):
    animc("convert", robot(tmp_path), "-o", tmp_path / "x.mcaddon")
    resources, behavior = unzip(tmp_path / "x.mcaddon")
    resources, behavior = resources.rename(tmp_path / "x/Robot RP v2"), behavior.rename(tmp_path / "x" / name)
    animc("convert", robot(tmp_path, reach=2), "--to", "bedrock", "-o", resources)
    assert versions(resources, behavior) == (1, 0, 1)
    animc("convert", robot(tmp_path), "--to", "bedrock", "-o", shutil.copytree(resources, tmp_path / "x/trial"))
    assert versions(resources, behavior) == (1, 0, 1)


@pytest.mark.parametrize("left", ["bc", "c"])
def test_a_clip_that_is_dropped_loses_its_event(animc, tmp_path, left):
    animc("convert", robot(tmp_path), "-o", tmp_path / "x.mcaddon")
    resources, behavior = unzip(tmp_path / "x.mcaddon")
    animations, entity = resources / "animations/robot.animation.json", resources / "entity/robot.entity.json"
    file, client = load(animations), load(entity)
    for clip in set("abc") - set(left):
        del file["animations"][client["minecraft:client_entity"]["description"]["animations"].pop(clip)]
    put(animations, json.dumps(file))
    put(entity, json.dumps(client))
    animc("convert", robot(tmp_path, left), "--to", "bedrock", "-o", resources)
    assert set(played_by_events(resources, behavior)) == set(left)
    animc("validate", resources.parent, "--strict")


def test_an_addon_keeps_its_uuids_when_its_first_entity_goes(animc, tmp_path):
    def build(*entities):
        animc("build", project(tmp_path, entities, more='mcaddon = "x.mcaddon"'))
        folder = unzip(tmp_path / "x.mcaddon")[0].parent
        packs = [folder / f"{entities[0]}_{side}" for side in ("rp", "bp")]
        manifests = [load(pack / "manifest.json") for pack in packs]
        parts = [part for own in manifests for part in (own["header"], *own["modules"], *own.get("dependencies", ()))]
        return [part.get("uuid") for part in parts], versions(*packs)

    uuids, _ = build("one", "two")
    assert [build("two"), build("two")] == [(uuids, (1, 0, 1))] * 2


def test_an_addon_names_the_clips_that_it_loses(animc, tmp_path):
    command = ["convert", robot(tmp_path), "--to", "mcaddon"]
    animc(*command)
    assert "lacks" not in animc(*command).stderr
    assert '"a", "c"' in animc(*command, "--clip", "b").stderr
