"""The panel against `animc convert`: its fields, what they export, and the words of its messages."""

import json
import re
import shutil
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import pytest
from in_blender import PACKAGE, assert_same_state, cube, key, shelve, state, turn

LEFT_OUT = {
    "blender": "it runs inside Blender",
    "trust-scripts": "Blender asks when it opens the file",
    "json": "the panel shows the report",
    "format": "the panel shows the report",
    "verbose": "the panel shows the report",
    "help": "each field has a tooltip",
}


def module(name):
    return sys.modules[f"{PACKAGE}.{name}"]


def last_report():
    return "\n".join(text for _, text in module("exporting").last_report)


def choose(**values):
    for name, value in values.items():
        setattr(bpy.context.scene.animc, name, value)


def drawn():
    """The calls that draw the sidebar with every sub-panel open."""
    layout = MagicMock()
    context = SimpleNamespace(
        scene=bpy.context.scene, preferences=bpy.context.preferences, region=SimpleNamespace(width=300)
    )
    bpy.types.ANIMC_PT_export.draw(SimpleNamespace(layout=layout), context)
    return layout.mock_calls


def shown():
    return {call.args[1] for call in drawn() if call[0].endswith(("prop", "prop_search"))}


def tree(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def flags_of_convert(animc):
    """Each flag, with the values that its help lists."""
    flags = {}
    for entry in re.split(r"\n  (?:-\w,|   ) --", animc("convert", "--help").stdout)[1:]:
        inline = re.search(r"\[possible\s+values: ([^\]]*)", entry)
        values = re.findall(r"[\w-]+", inline[1]) if inline else re.findall(r"^ +- ([\w-]+)", entry, re.M)
        flags[re.match(r"[\w-]+", entry)[0]] = values
    return flags


@pytest.fixture
def robot(scene):
    """A body with an arm, and the actions `stroll` and `greet`."""
    body = cube("body", location=(0, 0, 1))
    cube("arm", parent=body, location=(1, 0, 0), scale=(1, 0.2, 0.2))
    key(body, "location", {1: (0, 0, 1), 10: (0, -1, 1)})
    shelve(body, "stroll")
    turn(body, {1: (0, 0, 0), 10: (0, 0, 90)})
    body.animation_data.action.name = "greet"
    return body


@pytest.fixture
def game(tmp_path):
    preferences = bpy.context.preferences.addons[PACKAGE].preferences
    (folder := tmp_path / "com.mojang").mkdir()
    preferences.game = str(folder)
    yield folder
    preferences.game = ""


def test_every_flag_of_convert_is_offered_or_knowingly_left_out(animc):
    flags, fields = flags_of_convert(animc), [*module("fields").FIELDS, *module("importing").FIELDS]
    assert flags["look"] == ["surface", "blocky"]
    assert "geckolib" in flags["profile"]
    words = {word for field in fields for item in field.items[1:] for word in field.words_of(item[0])}
    offered = {field.flag for field in fields} | {word[2:].partition("=")[0] for word in words}
    assert offered <= flags.keys()
    assert flags.keys() - offered - module("fields").ELSEWHERE.keys() - LEFT_OUT.keys() == set()
    for field in fields:
        assert set(flags[field.flag]) <= {item[0].lower() for item in field.items}, field.flag


@pytest.mark.parametrize("kind", ["MOB", "ITEM"])
def test_every_role_has_a_field(animc, samples, tmp_path, kind):
    command = [
        "convert",
        samples / "boxer.glb",
        "-o",
        tmp_path / "a.mcaddon",
        f"--kind={kind.lower()}",
        "--role=zz=jab",
    ]
    (error,) = animc.json(*command, status=2)["errors"]
    assert sorted(re.findall(r'"(\w+)"', error["help"])) == sorted(module("fields").ROLES[kind])


def test_only_the_fields_that_apply_are_shown(robot):
    steps = [
        ({}, {"with_model", "open_loop", "tolerance", "scale"}, {"kind", "look", "deploy", "game", "rig_geometry"}),
        ({"format": "MCADDON"}, {"kind", "look", "deploy", "targets"}, {"temper", "role_walk", "profile", "on_edit"}),
        ({"kind": "MOB", "height": "2m"}, {"temper", "role_walk"}, {"role_hold", "targets", "scale"}),
        ({"kind": "ITEM", "deploy": True}, {"role_hold", "on_edit"}, {"temper", "role_walk"}),
        ({"kind": "EMOTE"}, {"bone_map"}, {"role_hold", "look", "height"}),
        (
            {"format": "BEDROCK", "profile": "GECKOLIB", "rig": "a"},
            {"rig_geometry", "look"},
            {"kind", "deploy", "keep"},
        ),
        ({"format": "DATAPACK"}, {"game", "parts", "block"}, {"profile", "pack_version"}),
        ({"parts": "ITEMS"}, {"parts"}, {"block"}),
        ({"format": "DUMP"}, {"clips_from"}, {"tolerance", "rig", "height", "identifier"}),
    ]
    for values, present, absent in steps:
        choose(**values)
        assert (present - shown(), absent & shown()) == (set(), set()), values


SAME = [
    (
        "out.animc",
        {"scale": 0.01, "facing": "Y", "with_model": True, "open_loop": True, "node_tolerances": "arm=0.01mm; b*=2mm"},
        "--scale=0.01 --facing=-z --with-model --open-loop --node-tolerance=arm=0.01mm --node-tolerance=b*=2mm",
    ),
    (
        "out.glb",
        {"height": "3m", "ground": True, "facing": "X", "root_bone": "body"},
        "--height=3m --ground --facing=+x --strip-root-motion=body",
    ),
    (
        "out.mcaddon",
        {"targets": "arm=1,2,3", "keep": "arm", "effort": "FAST", "shell": "1m", "pack_version": "3.0.0"},
        "--target=arm=1,2,3 --keep=arm --effort=fast --shell=1m --pack-version=3.0.0",
    ),
    (
        "out.mcaddon",
        {
            "kind": "MOB",
            "temper": "HOSTILE",
            "role_attack": "greet",
            "role_idle": "stroll",
            "role_walk": "(none)",
            "identifier": "my:bot",
        },
        "--kind=mob --temper=hostile --role=attack=greet --role=idle=stroll --role=walk= --name=my:bot",
    ),
    ("out.mcaddon", {"kind": "ITEM", "role_hold": "greet"}, "--kind=item --role=hold=greet"),
    ("out.mcaddon", {"kind": "EMOTE", "bone_map": "arm=rightArm"}, "--kind=emote --map=arm=rightArm"),
    ("out.bbmodel", {"look": "BLOCKY", "tolerance": "0.5px"}, "--look=blocky --tolerance=0.5px"),
    ("out", {"profile": "GECKOLIB4"}, "--to=bedrock --profile=geckolib4"),
    (
        "out",
        {"format": "DATAPACK", "game": "1.21.4", "parts": "ITEMS", "orbit_distance": "9m"},
        "--to=datapack --game=1.21.4 --parts=items --orbit-distance=9m",
    ),
    ("out", {"format": "DATAPACK", "block": "minecraft:stone"}, "--to=datapack --block=minecraft:stone"),
]


@pytest.mark.parametrize(("name", "options", "flags"), SAME)
def test_the_fields_give_what_the_flags_give(robot, animc, tmp_path, name, options, flags):
    bpy.ops.export_scene.animc(filepath=str(tmp_path / "out.dump.json"))
    animc("convert", tmp_path / "out.dump.json", "-o", tmp_path / "flags" / name, *flags.split())
    bpy.ops.export_scene.animc(filepath=str(tmp_path / "fields" / name), **options)
    assert tree(tmp_path / "fields") == tree(tmp_path / "flags") != {}
    assert "no effect" not in last_report()


def test_a_geometry_of_several_takes_the_clips(robot, tmp_path):
    def geometry(name):
        return {"description": {"identifier": f"geometry.{name}"}, "bones": [{"name": name, "pivot": [0, 16, 0]}]}

    rig = tmp_path / "two.geo.json"
    rig.write_text(json.dumps({"format_version": "1.12.0", "minecraft:geometry": [geometry("a"), geometry("b")]}))
    options = {"filepath": str(tmp_path / "rp"), "format": "BEDROCK", "rig": str(rig)}
    with pytest.raises(RuntimeError, match="Geometry must choose"):
        bpy.ops.export_scene.animc(**options)
    bpy.ops.export_scene.animc(**options, rig_geometry="geometry.b", rig_exact=True, bone_map="body=b; arm=")
    animations = json.loads(next(tmp_path.glob("rp/animations/*")).read_text())["animations"]
    assert {bone for animation in animations.values() for bone in animation["bones"]} == {"b"}


def test_notes_stay_out_of_the_panel(robot, tmp_path, capfd):
    robot.name = "Big Body"
    bpy.ops.export_scene.animc(filepath=str(tmp_path / "a.mcaddon"))
    assert re.search("Info: .*Big Body -> big_body", capfd.readouterr().out)
    assert {call.kwargs.get("icon") for call in drawn()} & {"CHECKMARK", "ERROR"} == {"CHECKMARK"}


def test_hidden_fields_do_not_count_and_a_script_is_told(robot, tmp_path):
    choose(kind="MOB", deploy=True, game="nonsense")
    bpy.ops.export_scene.animc(filepath=str(tmp_path / "a.animc"), parts="ITEMS")
    assert [text for severity, text in module("exporting").last_report if severity == "WARNING"] == [
        "Parts has no effect with these settings"
    ]


def test_deploying_at_each_save_is_the_whole_loop(robot, animc, game, tmp_path):
    choose(format="MCADDON", deploy=True, identifier="my:bot")
    bpy.ops.export_scene.animc()
    assert "/summon my:bot" in last_report()
    first = tree(game)
    bpy.context.window_manager.animc_on_save = True
    key(robot, "scale", {1: (1, 1, 1), 10: (2, 2, 2)})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "bot.blend"))
    assert last_report().endswith("type /reload all in the game")
    assert tree(game) != first
    assert {path.name for path in tmp_path.iterdir()} == {"com.mojang", "bot.blend"}

    shutil.copy(tmp_path / "bot.blend", tmp_path / "other.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "other.blend"))
    assert not bpy.context.window_manager.animc_on_save
    choose(scale=2)
    with pytest.raises(RuntimeError, match=r"from bot\.blend: set Hand Edits to Overwrite.*another Identifier"):
        bpy.ops.export_scene.animc()


@pytest.mark.parametrize("format", ["ANIMC", "MCADDON", "DATAPACK"])
def test_the_preview_opens_and_writes_nothing_else(robot, game, tmp_path, monkeypatch, format):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    choose(format=format, deploy=True, filepath=str(tmp_path / "out"))
    bpy.ops.animc.toggle_clip(clip="stroll")
    before = state()
    assert bpy.ops.animc.preview() == {"FINISHED"}
    assert_same_state(before)
    (page,) = map(type(tmp_path), [url.removeprefix("file://") for url in opened])
    assert "greet" in page.read_text("utf-8")
    assert "stroll" not in page.read_text("utf-8")
    assert tree(tmp_path) == {}


@pytest.mark.parametrize(
    ("said", "reworded"),
    [
        ("give a larger --atlas-size or --max-cubes", "give a larger Atlas Size or Max Cubes"),
        ("use --parts items with --game 1.21.11 or later", "set Parts to Items with Game Version 1.21.11 or later"),
        ("give --with-model to keep it", "turn on With Model to keep it"),
        ("--to mcaddon adds a script", "Format set to Bedrock Add-on (.mcaddon) adds a script"),
        ("give --scale in place of --height", "set Scale in place of Height"),
        ("give --facing -z", "set Front to +Y"),
        ("leave out --rig; give -o a path", "clear Onto Rig; give Output a path"),
        ("invalid value 'x' for '--tolerance <LEN>'", "invalid value 'x' for 'Tolerance'"),
        ('"leg --rig" and a--rig: `animc inspect --rig`', '"leg --rig" and a--rig: `animc inspect --rig`'),
    ],
)
def test_messages_name_fields(said, reworded):
    assert module("messages").describe({"message": said}, module("fields").FIELDS) == reworded


def test_no_flag_of_convert_reaches_a_message(animc):
    fields = [*module("fields").FIELDS, *module("importing").FIELDS]
    for flag in flags_of_convert(animc).keys() - LEFT_OUT.keys():
        assert "--" not in module("messages").describe({"message": "no", "help": f"give --{flag}"}, fields)


def test_a_walk_by_distance_imports_as_one_with_no_warning(tmp_path, capfd):
    unset = " + ".join(f"v.part_{number}" for number in range(30))
    swing = {"leg": {"rotation": ["math.cos(q.modified_distance_moved * 38.17) * 40", unset, 0]}}
    bone = {"name": "leg", "pivot": [0, 12, 0]}
    files = {
        "a.geo.json": {"minecraft:geometry": [{"description": {"identifier": "geometry.a"}, "bones": [bone]}]},
        "a.animation.json": {"animations": {"animation.a.walk": {"loop": True, "bones": swing}}},
    }
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps({"format_version": "1.12.0", **content}))
    bpy.ops.import_scene.animc(filepath=str(tmp_path / "a.geo.json"), molang="v.part_0=0; v.part_1=0")
    printed = capfd.readouterr().out
    assert "Warning" not in printed
    assert printed.count("Info") == 1
    assert "variable.part_2" in printed
    assert "variable.part_0" not in printed
    scene, (action,) = bpy.context.scene, bpy.data.actions
    assert action.use_cyclic
    assert action.frame_end == pytest.approx(scene.render.fps)
    turns = []
    for frame in (0, scene.render.fps // 2):
        scene.frame_set(frame)
        turns.append(bpy.context.object.pose.bones["leg"].matrix.to_quaternion())
    assert turns[0].rotation_difference(turns[1]).angle == pytest.approx(1.3963, abs=1e-3)


def test_the_settings_of_the_first_release_open_whole(root, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(str(root / "tests/frozen/panel.blend"), str(tmp_path)))
    saved = bpy.context.scene.animc
    changed = {field.name: getattr(saved, field.name) for field in module("fields").FIELDS if field.is_changed(saved)}
    assert changed == {
        "filepath": "//out/pack",
        "format": "DATAPACK",
        "clips_from": "MARKERS",
        "scope": "COLLECTION",
        "collection": "Cast",
        "tolerance": "0.5px",
        "identifier": "old:wave",
    }
    for format in ("ANIMC", "BEDROCK", "MCADDON", "DUMP"):
        assert bpy.data.scenes[format].animc.format == format
    assert bpy.data.scenes["BEDROCK"].animc.rig == "//pack/models/entity/wave.geo.json"
    assert bpy.ops.export_scene.animc() == {"FINISHED"}
    assert "px of 0.5 allowed" in last_report()
    assert [path.stem for path in tmp_path.glob("out/pack/data/old/function/wave/play/*")] == ["first"]
