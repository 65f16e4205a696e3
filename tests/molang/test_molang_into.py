"""Scripts installed in packs: by `--into`, by `convert --target`, and in the sample."""

import json
import re
import shlex
import shutil

import numpy as np
import pytest
from molang_checks import (
    GEOMETRY,
    HERE,
    POSITION,
    animation_file,
    contents,
    degrees_off,
    frames_at_four_yaws,
    geometry_file,
    pixels_off,
    walk,
    world_poses,
)

from entity_player import Entity, Packs

ENTITY = """\ufeff// My figure
{
\t"format_version": "1.10.0",
\t"minecraft:client_entity": {"description": {
\t\t"identifier": "demo:figure",
\t\t"geometry": {"default": "geometry.figure"}, /* the only one */
\t\t"animations": {"wave": "animation.figure.wave"},
\t\t"scripts": {
\t\t\t"scale": "1.50",
\t\t\t"pre_animation": [
\t\t\t\t"v.mine = 1;" // keep this
\t\t\t]
\t\t}
\t}}
}
""".replace("\n", "\r\n")
CLIENT = "rp/entity/figure.json"
GLOVE = "glove.R"


@pytest.fixture
def addon(tmp_path):
    def manifest(digit, kind):
        header = {"name": "Figure", "uuid": f"{digit * 8}-1111-4111-8111-111111111111", "version": [1, 0, 0]}
        module = {"type": kind, "uuid": f"{digit * 8}-2222-4222-8222-222222222222", "version": [1, 0, 0]}
        return json.dumps({"format_version": 2, "header": header, "modules": [module]})

    for name, text in {
        "rp/manifest.json": manifest("a", "resources"),
        CLIENT: ENTITY,
        "rp/models/entity/figure.geo.json": geometry_file(),
        "rp/animations/figure.animation.json": animation_file(),
        "bp/manifest.json": manifest("b", "data"),
        "bp/entities/figure.json": '{"minecraft:entity": {"description": {"identifier": "demo:figure"}}}',
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    return tmp_path


def load(path):
    return json.loads(re.sub(r"//.*|/\*.*?\*/", "", path.read_text("utf-8-sig")))


def installed_script(resource_pack):
    """The client entity's scripts, with the bones of all that animc has it play."""
    [entity] = (resource_pack / "entity").iterdir()
    description = load(entity)["minecraft:client_entity"]["description"]
    animations = {}
    for path in (resource_pack / "animations").iterdir():
        animations |= load(path)["animations"]
    played = [entry if isinstance(entry, str) else next(iter(entry)) for entry in description["scripts"]["animate"]]
    bones = {}
    for short in filter(lambda short: short.startswith("animc_"), played):
        bones |= animations[description["animations"][short]]["bones"]
    return {**description["scripts"], "bones": bones}


def geometry_of(resource_pack):
    [path] = resource_pack.rglob("*.geo.json")
    return load(path)["minecraft:geometry"][0]


def test_installing_keeps_the_users_text_and_settles(animc, node, addon):
    def install(command, *arguments):
        animc("molang", command, addon / "rp/models/entity/figure.geo.json", "--into", addon, *arguments)

    def install_all():
        install("target", "--bone", "hand", "--at", "9,65,3")
        install("look-at", "--bone", "head", "--at", "property:demo:aim", "--during", "wave")
        install("line", "--bone", "beam", "--from", "9,65,3", "--to", "0,70,0")

    install("target", "--bone", "hand", "--at", "1,2,3", "--weight", "v.mine")
    install_all()
    once = contents(addon)
    install_all()
    assert contents(addon) == once

    text = once[CLIENT].decode()
    for kept in ("\ufeff// My figure", "/* the only one */", "// keep this", '\t\t\t"scale": "1.50",\r\n'):
        assert kept in text
    assert "\n" not in text.replace("\r\n", "")
    assert "weight" not in text
    frames = frames_at_four_yaws(values={"query.life_time": 0}, properties={f"demo:aim_{axis}": 5 for axis in "xyz"})
    for pose in world_poses(node, installed_script(addon / "rp"), frames, geometry_of(addon / "rp"), scale=1.5):
        assert pixels_off(pose["hand"], [9, 65, 3]) < 0.01
        assert pixels_off(pose["beam"], [0, 70, 0], (0, 0, -16)) < 0.01


def test_a_property_point_is_declared_and_set_by_the_server(animc, node, addon):
    arguments = ["--bone", "hand", "--at", "property:demo:step", "--feed", "ground", "--behavior-pack", addon / "bp"]
    animc("molang", "ik", addon / "rp", "--into", addon / "rp", *arguments)
    declared = load(addon / "bp/entities/figure.json")["minecraft:entity"]["description"]["properties"]
    assert list(declared) == ["demo:step_x", "demo:step_y", "demo:step_z"]
    for declaration in declared.values():
        assert declaration["client_sync"] is True
        assert all(isinstance(number, float) for number in [declaration["default"], *declaration["range"]])
    [module] = [module for module in load(addon / "bp/manifest.json")["modules"] if module["type"] == "script"]
    entry = addon / "bp" / module["entry"]
    helper = entry.parent / re.search(r'import "(.*)";', entry.read_text())[1]

    steps = """
        const seen = [], note = () => seen.push(Object.values(entity.properties));
        dimension.hit = { block: { location: { y: 62 } }, faceLocation: { y: 0.5 } };
        ticks.forEach((tick) => tick()); note();
        listeners[0]({ id: "demo:step", message: "1 2.5 -3", sourceEntity: entity }); note();
        dimension.players = [{ getHeadLocation: () => ({ x: 4, y: 5, z: 6 }) }];
        followNearestPlayer(entity); note();
        dimension.hit = undefined;
        ticks.forEach((tick) => tick()); note();
        return seen;
    """
    ground, command, player, nothing = json.loads(node(HERE / "run_module.cjs", helper, input=steps))
    resting = {"initialize": [], "pre_animation": [], "bones": {}}
    [rest] = world_poses(node, resting, [{"position": POSITION, "yaw": 90}], GEOMETRY, scale=1.5)
    assert pixels_off(rest["hand"], np.add(ground, [0, 1.5, 0])) < 0.01
    assert (command, player, nothing) == ([1, 2.5, -3], [4, 5, 6], [0, 0, 0])


def test_scripts_on_one_line_are_unfolded_and_a_clip_is_found_among_the_entitys_own(animc, addon):
    start = ENTITY.index('"scripts"')
    scripts = '"scripts": { "scale": 1.50, /* big */ "initialize": ["v.mine = 1;"] }}}}'
    (addon / CLIENT).write_bytes((ENTITY[:start].replace('"wave":', '"hello":') + scripts).encode())
    (addon / "rp/animations/other.json").write_text(animation_file().replace("figure", "other"))
    script = animc.json(
        "molang", "target", addon, "--into", addon, "--bone", "hand", "--at", "1,2,3", "--during", "wave"
    )
    assert list(script["anim_time_update"]) == ["animation.figure.wave"]
    text = (addon / CLIENT).read_bytes().decode()
    assert '\r\n\t\t\t"scale": 1.50, /* big */\r\n\t\t\t"initialize": [\r\n\t\t\t\t"v.mine = 1;",\r\n' in text
    assert max(line.count(";") for line in text.splitlines()) == 1


def test_a_refusal_changes_no_file(animc, addon):
    properties = {f"demo:p{index}": {"type": "bool", "default": False} for index in range(30)}
    entity = {"minecraft:entity": {"description": {"identifier": "demo:figure", "properties": properties}}}
    (addon / "bp/entities/figure.json").write_text(json.dumps(entity))
    before = contents(addon)
    done = animc("molang", "target", addon, "--into", addon, "--bone", "hand", "--at", "property:demo:a", status=2)
    assert "33 properties" in done.stderr
    assert contents(addon) == before


def test_an_entity_of_the_old_format_keeps_its_controllers(animc, addon):
    old = '"animation_controllers": [{"wave": "controller.animation.figure"}], "scripts"'
    (addon / CLIENT).write_bytes(ENTITY.replace("1.10.0", "1.8.0").replace('"scripts"', old).encode())
    assert "1.10.0" in animc("molang", "target", addon, "--into", addon, "--bone", "hand", "--at", "1,2,3").stderr
    description = load(addon / CLIENT)["minecraft:client_entity"]["description"]
    played = [description["animations"][short].rsplit(".", 1)[1] for short in description["scripts"]["animate"]]
    assert played[:3] == ["animc_hand_target_rest", "figure", "animc_hand_target_read"]
    assert "animation_controllers" not in description


def test_the_axis_marker_is_what_its_page_says(animc, node, samples, tmp_path):
    marker = shutil.copytree(samples / "axis_marker", tmp_path / "marker")
    commands = re.findall(r"^animc (.*)", (marker / "README.md").read_text(), re.MULTILINE)
    assert len(commands) == 4
    for command in commands:
        assert animc.json(*shlex.split(command), cwd=marker)["written"] == []
    animc("validate", marker, "--strict")

    gaze = dict(zip((f"animc:gaze_{axis}" for axis in "xyz"), (3, 66, 1), strict=True))
    frames = frames_at_four_yaws(values={"query.delta_time": 10}, properties=gaze)
    pack = marker / "resource_pack"
    poses = list(world_poses(node, installed_script(pack), frames, geometry_of(pack)))
    for pose in poses:
        assert pixels_off(pose["east"], np.add(POSITION, [2, 0.1, 0]), (0, 0, -8)) < 0.01
        assert pixels_off(pose["south"], np.add(POSITION, [0, 0.1, 2]), (0, 0, -8)) < 0.01
        assert pixels_off(pose["corner"], np.add(POSITION, [2, 1, 2])) < 0.01
        assert degrees_off(pose["eye"], np.array([3, 66, 1])) < 0.01
    for pose, nose, arm in zip(poses, ([0, 0, 1], [-1, 0, 0]), ([1, 0, 0], [0, 0, 1]), strict=False):
        assert pixels_off(pose["body"], np.add(POSITION, nose), (0, 0, -16)) < 0.01
        assert pixels_off(pose["body"], np.add(POSITION, arm), (16, 0, 0)) < 0.01


def boxer_geometry(animc, samples, folder):
    animc("convert", samples / "boxer.glb", "--to", "bedrock", "-o", folder / "plain", "--effort", "fast")
    return geometry_of(folder / "plain")


def test_the_boxers_glove_lands_from_the_dump(animc, node, samples, tmp_path):
    animc("convert", samples / "boxer.dump.json", "-o", tmp_path / "boxer.animc", "--target", f"{GLOVE}=10,66,10")
    script = load(tmp_path / "boxer.molang.json")
    [bone] = script["bones"]
    for pose in world_poses(node, script, frames_at_four_yaws(), boxer_geometry(animc, samples, tmp_path)):
        assert pixels_off(pose[bone], [10, 66, 10]) < 0.05


def test_a_script_for_a_source_follows_the_clip_that_convert_writes(animc, node, samples, tmp_path):
    pack = tmp_path / "pack"
    animc("convert", samples / "boxer.glb", "--to", "bedrock", "-o", pack)
    script = animc.json("molang", "target", samples / "boxer.glb", "--bone", GLOVE, "--at", "9,65,3", "--during", "jab")
    [bone], [clip] = script["bones"], script["anim_time_update"]
    clips = [load(pack / "animations/boxer.animation.json")["animations"][clip]]
    frames = [frame for time in (0.03, 0.11, 0.3) for frame in frames_at_four_yaws(values={"query.life_time": time})]
    for pose in world_poses(node, script, frames, geometry_of(pack), clips):
        assert pixels_off(pose[bone], [9, 65, 3]) < 0.1


def test_an_addon_comes_with_its_target_installed(animc, molang, samples, tmp_path):
    output = tmp_path / "boxer.mcaddon"
    animc("convert", samples / "boxer.glb", "-o", output, "--name", "demo:boxer", "--clip", "jab", "--target", GLOVE)
    animc("validate", output, "--strict")
    shutil.unpack_archive(output, tmp_path, "zip")
    [bone] = json.loads((tmp_path / "boxer.molang.json").read_text())["bones"]
    declared = load(tmp_path / "boxer_bp/entities/boxer.json")["minecraft:entity"]["description"]["properties"]
    names = (f"property({name})" for name in declared if name.startswith(f"demo:{bone}_"))
    properties = dict(zip(names, (10, 66, 10), strict=True))
    boxer = Entity(molang, Packs(tmp_path / "boxer_rp"), "demo:boxer", only=bone)
    poses = [(it.matrix(bone), it.matrix(it.lineage(bone)[1])) for it in walk(boxer, **properties)]
    assert max(pixels_off(glove, [10, 66, 10]) for glove, _ in poses) < 0.05
    assert any(np.abs(totals.channels["rotation"]).max() > 1 for totals in boxer.totals.values()), "the jab plays"
