"""What version 0.1 wrote has no record, and is recognised all the same. tests/frozen/outputs.zip holds some of it."""

import shutil

import pytest

from cli.cli_inputs import tree
from packs.pack_scenes import RECORD, load, played_by_events, project, put, repaint, replace, robot, with_crlf

FUNCTIONS = "datapack/data/animc/function/robot"
PHYSICS = '"minecraft:physics": {},'


@pytest.fixture
def old(root, tmp_path):
    shutil.unpack_archive(root / "tests/frozen/outputs.zip", tmp_path)
    return tmp_path


def export(animc, old, name, **options):
    """Writes one of the outputs again, from a source that has changed."""
    source = {"clips": "bc", "reach": 2, "paint": 1}
    if name == "built":
        return animc("build", project(old / "project", reach=2, paint=1), "--into", old / name, **options)
    flags = ["--parts", "items"] if name == "datapack" else []
    return animc("convert", robot(old / "new", **source), "--to", name, "-o", old / name, *flags, **options)


@pytest.mark.parametrize("has_crlf", [False, True])
def test_packs_are_updated_and_lose_only_what_is_stale(animc, old, has_crlf):
    mine = put(old / FUNCTIONS / "play/mine.mcfunction", (old / FUNCTIONS / "play/a.mcfunction").read_bytes())
    for name in ("bedrock", "datapack", "built"):
        if has_crlf:
            with_crlf(old / name)
        export(animc, old, name)
        assert list((old / name).rglob(RECORD))
    assert load(old / "bedrock/manifest.json")["header"]["version"] == [1, 0, 1]
    assert sorted(path.stem for path in mine.parent.iterdir()) == ["b", "c", "mine"]
    assert "animc.clip 2" in mine.with_stem("c").read_text() and not (old / FUNCTIONS / "internal/clip/a").exists()
    assert [path.name for path in (old / "built").rglob("*.entity.json")] == ["one.entity.json"]
    # Nothing shows that it was a copy of the project's script, and not the only one.
    assert (old / "built/BP/scripts/animc/own.js").exists()
    animc("validate", old / "bedrock", old / "built", "--strict")


@pytest.mark.parametrize(
    ("name", "old_text", "new_text"),
    [
        ("bedrock/textures/entity/animc/robot.png", None, None),
        (
            "bedrock/models/entity/robot.geo.json",
            '"name": "head",',
            '"name": "head",\n          "binding": "\'head\'",',
        ),
        ("bedrock/animations/robot.animation.json", "[0, 64, 0]", '[0, "q.life_time", 0]'),
        (f"{FUNCTIONS}/summon.mcfunction", "\n", "\nsay hi\n"),
        (
            f"{FUNCTIONS}/internal/clip/b/ticks.mcfunction",
            "\n",
            "\nexecute if score #tick animc.tick matches 3 run say hi\n",
        ),
        (f"{FUNCTIONS}/play/b.mcfunction", "animc_looping\n", "animc_looping\ntp @s ^ ^ ^1\n"),
        (f"{FUNCTIONS}/play/b.mcfunction", "animc_looping\n", "animc_looping\nkill @s\n"),
        ("built/BP/entities/animc/one.json", PHYSICS, f'{PHYSICS}\n      "minecraft:loot": {{}},'),
        ("built/BP/entities/animc/two.json", PHYSICS, f'{PHYSICS}\n      "minecraft:loot": {{}},'),
        ("built/RP/entity/animc/one.entity.json", "entity_alphatest", "entity_emissive"),
        ("built/RP/entity/animc/one.entity.json", '"v.base_step = 0;"', '"v.base_step = 0;",\n          "v.mine = 1;"'),
        ("built/BP/scripts/animc/animc_characters.js", "const CLIPS = [\n", "const CLIPS = [\n// mine\n"),
        ("built/BP/scripts/animc/animc.js", "system.runInterval", "mine();\nsystem.runInterval"),
    ],
)
def test_an_edit_is_seen_without_a_record(animc, old, name, old_text, new_text):
    path = old / name
    put(path, path.read_text().replace(old_text, new_text)) if old_text else repaint(path)
    before = tree(old / name.split("/")[0])
    assert path.name in export(animc, old, name.split("/")[0], status=2).stderr
    assert tree(old / name.split("/")[0]) == before


def test_files_beside_the_input_are_replaced_and_the_addon_carries_on(animc, old):
    shutil.unpack_archive(old / "robot.mcaddon", old / "before", "zip")
    source = robot(old, "cba", reach=2)
    for command in (["convert"], ["convert", "--to", "mcaddon", "--target", "leg"], ["preview"]):
        animc(*command, source)
    shutil.unpack_archive(old / "robot.mcaddon", old / "after", "zip")
    before, after = (load(old / name / "robot_bp/manifest.json") for name in ("before", "after"))
    assert [[part["uuid"] for part in (own["header"], *own["modules"])] for own in (before, after)].count(
        [part["uuid"] for part in (before["header"], *before["modules"])]
    ) == 2
    assert after["header"]["version"] == [1, 0, 1]
    assert played_by_events(old / "after/robot_rp", old / "after/robot_bp") == {clip: clip for clip in "abc"}
    assert load(old / "after/robot_bp/entities/robot.json")["minecraft:entity"]["events"]["animc:play_c"] == {
        "set_property": {"animc:clip": 2}
    }


def test_a_module_that_molang_installed_is_replaced(animc, old):
    shutil.unpack_archive(old / "robot.mcaddon", packs := old / "packs", "zip")
    (module,) = packs.glob("robot_bp/scripts/animc/*/*.js")
    command = ["molang", "target", packs, "--into", packs, "--bone", "leg", "--at", "property:animc:leg"]
    replace(module, "import {", "// mine\nimport {")
    animc(*command, status=2)
    replace(module, "// mine\n", "")
    animc(*command, "--feed", "ground")
    assert '"ground"' in module.read_text() and (packs / "robot_bp" / RECORD).exists()


def test_a_clip_keeps_what_ties_it_to_an_installed_script(animc, old):
    animations = old / "bedrock/animations/robot.animation.json"
    start = '"animation.animc.robot.b": {\n'
    replace(
        animations, start, f'{start}      "anim_time_update": "v.animc_b = 1; return q.anim_time + q.delta_time;",\n'
    )
    for _ in range(2):
        export(animc, old, "bedrock")
        assert "v.animc_b" in load(animations)["animations"]["animation.animc.robot.b"]["anim_time_update"]


def test_an_entity_with_targets_and_components_is_rebuilt_without_its_record(animc, tmp_path):
    path = project(tmp_path, more='bedrock = "packs"')
    source = path.read_text() + 'behavior.components."minecraft:persistent" = {}\n'
    source += 'targets.head = { at = "property:demo:aim" }\n'
    animc("build", put(path, source))
    (tmp_path / "packs/BP" / RECORD).unlink()
    animc("build", put(path, source + 'behavior.components."minecraft:health" = { value = 4 }\n'))
    server = load(tmp_path / "packs/BP/entities/animc/one.json")["minecraft:entity"]
    assert "minecraft:health" in server["components"] and "demo:aim_x" in server["description"]["properties"]
