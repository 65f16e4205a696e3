"""`--kind mob`, judged in the independent entity player."""

import json

import numpy as np
import pytest

from kinds.mobs import TICK, Mob, walker

FULL = {"Idle": "idle", "Walk": "walk", "Run": "walk", "Attack": "punch", "Hit": "fall", "Death": "fall"}


@pytest.fixture
def make(animc, molang, tmp_path):
    return lambda clips, *flags, **how: Mob(animc, molang, walker(tmp_path / "m.gltf", clips, **how), tmp_path, *flags)


@pytest.fixture(scope="module")
def biped(animc, molang, tmp_path_factory):
    folder = tmp_path_factory.mktemp("biped")
    return Mob(animc, molang, walker(folder / "iron man.gltf", FULL), folder, "--temper", "hostile")


@pytest.fixture(scope="module")
def drake(animc, molang, samples, tmp_path_factory):
    return Mob(animc, molang, samples / "drake.glb", tmp_path_factory.mktemp("drake"))


@pytest.mark.parametrize(
    ("names", "roles"),
    [
        (
            "Rig|Idle_HitReact_Left Rig|Idle_2 Rig|Gallop_Jump Rig|Gallop Rig|Idle Rig|Walk Rig|Attack_Kick",
            {"idle": 4, "walk": 5, "run": 3, "attack": 6, "hurt": 0},
        ),
        (
            "Block_Attack Block_Hit Death_A_Pose Death_A 1H_Melee_Attack_Chop Hit_A "
            "Walking_Backwards Walking_A Lie_Idle",
            {"walk": 7, "attack": 4, "hurt": 5, "death": 3},
        ),
        ("Survey walkcycle RunningFast Dying", {"idle": 0, "walk": 1, "run": 2, "death": 3}),
        ("Fly_Idle Fly_Walk", {"idle": 0, "walk": 1}),
        ("animation.crab.swim animation.crab.move Runway", {"swim": 0, "walk": 1}),
    ],
)
def test_clips_find_their_roles_by_name(animc, tmp_path, names, roles):
    source = walker(tmp_path / "m.gltf", dict.fromkeys(names.split(), "idle"))
    found = animc.json("init", source, "--kind", "mob", cwd=tmp_path)["roles"]
    assert found == {role: names.split()[index] for role, index in roles.items()}


def test_a_role_can_be_given_shared_or_left_empty(animc, tmp_path):
    source = walker(tmp_path / "m.gltf", {"Rig|Walk": "walk", "Rig|Sneak": "walk", "Rig|Bite": "punch"})
    roles = ["--role", "walk=sneak", "--role", "run=*Sneak", "--role", "attack="]
    printed = animc("convert", source, "--kind", "mob", *roles).stdout
    rows = {line.split()[0]: line.split()[1].rstrip(",") for line in printed.splitlines()[1:]}
    assert (rows["walk"], rows["run"], rows["mob"]) == ("Rig|Sneak", "Rig|Sneak", "passive") and "attack" not in rows


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--kind mob --role wlak=Walk", 'did you mean "walk"'),
        ("--kind mob --role walk=Trot", 'no clip matches "Trot"'),
        ("--kind mob --role walk=*", "could mean 6 clips"),
        ("--kind mob --to glb", "Bedrock add-on"),
        ("--temper hostile", "--kind"),
    ],
)
def test_a_wrong_flag_is_refused(animc, tmp_path, flags, said):
    assert said in animc("convert", walker(tmp_path / "m.gltf", FULL), *flags.split(), status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["m.gltf"]


def test_it_idles_walks_and_runs_by_its_speed(biped):
    biped.spawn()
    seen = [biped.play(0.5, speed).state("body") for speed in (0, 1, 5, 1, 0)]
    assert seen == ["idle", "walk", "run", "walk", "idle"]
    assert biped.entity.unset() == []


@pytest.mark.parametrize("speed", [0.3, 1.5, 6])
def test_planted_feet_stay_at_any_speed(biped, speed):
    assert biped.slide(speed) < 0.1


def test_feet_that_are_left_alone_do_slide(animc, molang, tmp_path):
    walker(tmp_path / "m.gltf", {"Walk": "walk"})
    project = 'output.mcaddon = "m.mcaddon"\n[entity.m]\nsource = "m.gltf"\nkind = "mob"\nclips.Walk.plant_feet = false'
    (tmp_path / "animc.toml").write_text(project)
    (entity,) = animc.json("build", tmp_path)["outputs"][0]["entities"]
    assert entity["gaits"]["walk"]["shift"] == 0 and entity["gaits"]["walk"]["slide"] > 0.2


def test_the_drake_walks_at_the_stride_that_it_was_made_with(animc, drake):
    assert drake.report["roles"] == {role: role for role in ("idle", "walk", "attack", "death")}
    # Each foot goes back 0.3 m in half a cycle.
    assert drake.report["gaits"]["walk"]["stride"] == pytest.approx(0.6, rel=0.05)
    assert drake.slide(0.75) < 0.1
    animc("validate", "--strict", drake.folder)


def test_the_damage_lands_as_the_arm_strikes(biped):
    attack = biped.components["behavior.delayed_attack"]
    biped.spawn()
    reaches = [biped.step(TICK, is_delayed_attacking=1).points()["arm"][:, 2].max() for _ in range(20)]
    assert attack["attack_duration"] == 1
    assert attack["hit_delay_pct"] == pytest.approx(np.argmax(reaches) * TICK, abs=1.5 * TICK)
    assert attack["hit_delay_pct"] == pytest.approx(0.6, abs=1.5 * TICK)
    # A query that stays on a little longer starts no second blow, and one that turns on again does.
    assert biped.play(0.3, is_delayed_attacking=1).state("action") == "ready"
    assert biped.step(TICK).step(TICK, is_delayed_attacking=1).state("action") == "attack"


def test_a_flinch_plays_out_and_does_not_break_off_a_blow(biped):
    assert biped.spawn().step(TICK, hurt_time=10).play(0.7).state("action") == "hurt"
    assert biped.play(0.5).state("action") == "ready"
    assert biped.step(TICK, is_delayed_attacking=1).step(TICK, hurt_time=10).state("action") == "attack"


def test_it_has_fallen_as_its_clip_does_when_the_game_removes_it(biped):
    standing = biped.spawn().cloud()
    for seconds in (0.2, 0.5, 1):
        assert biped.dying(seconds)[:, 0] == pytest.approx(standing[:, 0], abs=0.01), "it rolled"
    back = np.array([0, np.cos(np.radians(80)), -np.sin(np.radians(80))])
    assert biped.points()["head"].mean(axis=0) == pytest.approx((0, 0.9, 0) + 0.7 * back, abs=0.01)


def test_its_head_follows_its_gaze(drake):
    def front(**queries):
        ahead = drake.spawn().step(TICK, **queries).entity.matrix("head")[:3, 2] * -16
        return np.degrees([-np.arcsin(ahead[1]), np.arctan2(-ahead[0], ahead[2])])

    assert front(target_y_rotation=40) - front() == pytest.approx((0, 40), abs=3)
    assert front(target_x_rotation=-20) - front() == pytest.approx((-20, 0), abs=3)


@pytest.mark.parametrize("idle", ["idle", "bowed"])
@pytest.mark.parametrize("turn", [0, 180])
def test_the_gaze_turns_the_right_way_however_the_clips_pose_the_head(animc, molang, tmp_path, idle, turn):
    source = walker(tmp_path / "m.gltf", {"Idle": idle, "Walk": "walk"})
    if turn:
        # At rest the head looks back, and only the clips bring it to the front.
        file = json.loads(source.read_text())
        head = next(index for index, node in enumerate(file["nodes"]) if node["name"] == "head")
        file["nodes"][head]["rotation"] = [0, 1, 0, 0]
        source = walker(source, {"Idle": f"{idle} and level", "Walk": "walk"})
        source.write_text(json.dumps(json.loads(source.read_text()) | {"nodes": file["nodes"]}))
    mob = Mob(animc, molang, source, tmp_path, "--facing", "+z")

    def head(**queries):
        return mob.spawn().step(TICK, **queries).entity.matrix("head")[:3, :3]

    for queries, wanted in (({"target_y_rotation": 30}, (-0.5, 0)), ({"target_x_rotation": -30}, (0, 0.5))):
        ahead = head(**queries) @ np.linalg.inv(head()) @ (0, 0, 1)
        assert ahead[:2] == pytest.approx(wanted, abs=0.02)


def test_it_has_a_box_a_name_and_an_egg(biped):
    box = biped.components["collision_box"]
    assert box["height"] == pytest.approx(1.8, abs=0.02) and 0.35 < box["width"] < 0.7
    texts = next(biped.folder.glob("*_rp/texts/en_US.lang")).read_text("utf-8").splitlines()
    assert "entity.animc:iron_man.name=Iron Man" in texts
    assert "item.spawn_egg.entity.animc:iron_man.name=Spawn Iron Man" in texts
    assert biped.behavior["description"]["is_spawnable"] and "base_color" in biped.entity.description["spawn_egg"]
    assert not list(biped.folder.rglob("*.js"))
    assert "persistent" in biped.components
    assert biped.components["hurt_on_condition"]["damage_conditions"][0]["cause"] == "lava"


def test_mojangs_checker_finds_nothing(animc, biped, creator_tools):
    animc("validate", "--strict", biped.folder)
    assert creator_tools(biped.folder) == []


@pytest.mark.parametrize(
    ("clips", "temper", "goals"),
    [
        ("Walk", None, "float panic random_stroll"),
        ("Walk Bite", None, "float hurt_by_target delayed_attack random_stroll"),
        ("Walk Bite", "passive", "float panic random_stroll"),
        ("Walk", "hostile", "float hurt_by_target nearest_attackable_target melee_box_attack random_stroll"),
        ("Swim", None, "panic random_swim"),
        ("Flying", None, "float panic random_hover"),
        ("Walk Flying", None, "float panic random_fly"),
    ],
)
def test_its_goals_fit_its_temper_and_its_clips(animc, make, node_modules, clips, temper, goals):
    mob = make(dict.fromkeys(clips.split(), "walk"), *(["--temper", temper] if temper else []))
    found = {name.removeprefix("behavior.") for name in mob.components if name.startswith("behavior.")}
    assert found == {*goals.split(), "look_at_player", "random_look_around"}
    assert mob.schema_errors(node_modules) == []
    animc("validate", "--strict", mob.folder)


def test_it_swims_in_water_and_flies_off_the_ground(make):
    mob = make({"Idle": "idle", "Walk": "walk", "Swim": "punch", "Fly": "punch"})
    places = [{"is_in_water": 1, "is_on_ground": 0}, {"is_on_ground": 0}, {}, {"is_in_water": 1}]
    assert [mob.play(0.4, 1, **place).state("body") for place in places] == ["swim", "fly", "walk", "swim"]


@pytest.mark.parametrize(
    "how", [{"scale": 100}, {"scale": 0.01}, {"yaw": 180}, {"yaw": 90}, {"yaw": -90}, {"at": (3, -0.9, 2)}], ids=str
)
def test_a_model_of_another_size_facing_or_place_gives_the_same_mob(make, how):
    clips = {"Idle": "idle", "Walk": "walk"}
    plain = make(clips)
    wanted = {bone: points.mean(axis=0) for bone, points in plain.play(0.7, 1).points().items()}
    for bone, points in make(clips, **how).play(0.7, 1).points().items():
        assert points.mean(axis=0) == pytest.approx(wanted[bone], abs=0.08), bone


def test_a_size_and_a_facing_that_are_given_stay(make):
    mob = make({"Idle": "idle", "Walk": "walk"}, "--scale", "1", "--facing", "+z", scale=10, yaw=180)
    assert mob.height == pytest.approx(18, abs=0.1) and mob.points()["arm"][:, 2].mean() < 0
    assert any("do not walk towards the front" in warning for warning in mob.warnings)


@pytest.mark.parametrize(("name", "motion"), [("mixamo.com", "travel"), ("", "walk"), ("Caminar", "walk")])
def test_a_lone_clip_that_walks_is_the_walk_and_plays_in_place(make, name, motion):
    mob = make({name: motion})
    assert list(mob.report["roles"]) == ["walk"]
    assert mob.slide(1.2) < 0.1
    for _ in range(6):
        assert mob.play(0.2, 1.2).points()["hips"][:, 2].mean() == pytest.approx(mob.z, abs=0.05)
    # With no idle it stands on both feet, with the arm down as in the walk, and not out as at rest.
    standing = mob.spawn().points()
    assert [standing[shin][:, 1].min() for shin in ("shin1", "shin2")] == pytest.approx([0, 0], abs=0.04)
    assert standing["arm"][:, 2].max() < 0.25
    assert np.ptp(standing["shin1"][:, 2]) < 0.14, "its knees are bent"


def test_a_clip_that_it_never_plays_does_not_move_it_off_the_ground(make):
    assert make({"Roll": "dive", "Attack": "punch"}).spawn().cloud()[:, 1].min() == pytest.approx(0, abs=0.01)


def test_with_only_actions_it_stands_as_they_start(make):
    assert make({"Attack": "punch"}).spawn().points()["arm"][:, 2].max() < 0.25


def test_one_part_on_the_floor_is_no_foot_to_plant(make):
    assert "gaits" not in make({"Walk": "limp"}).report


def test_a_walk_in_which_nothing_moves_is_reported(make):
    assert any('nothing moves in "Walk"' in warning for warning in make({"Walk": "frozen"}).warnings)


def test_a_passive_mob_says_that_it_does_not_attack(animc, tmp_path):
    source = walker(tmp_path / "m.gltf", {"Bite": "punch"})
    assert "never plays" in animc("init", source, "--kind", "mob", "--temper", "passive", cwd=tmp_path).stdout


def test_a_skeleton_is_not_sized_by_the_lights_of_its_scene(animc, tmp_path):
    source = walker(tmp_path / "m.gltf", {"Walk": "walk"})
    file = json.loads(source.read_text())
    del file["meshes"]
    file["nodes"] = [{key: value for key, value in node.items() if key != "mesh"} for node in file["nodes"]]
    file["skins"] = [{"joints": list(range(1, len(file["nodes"])))}]
    file["nodes"][0]["children"].append(len(file["nodes"]))
    file["nodes"].append({"name": "sun", "translation": [0, 14, 0]})
    source.write_text(json.dumps(file))
    box = animc.json("init", source, "--kind", "mob", cwd=tmp_path)["collision_box"]
    assert 0.9 < box["height"] < 1.5


@pytest.mark.parametrize("several", [False, True])
def test_a_rig_that_faces_away_is_turned(animc, molang, tmp_path, several):
    hero = walker(tmp_path / "hero.gltf", {}, yaw=180)
    (tmp_path / "motions").mkdir()
    source = walker(tmp_path / "motions" / "a.gltf", {"Idle": "idle", "Walk": "walk"}, yaw=180)
    walker(tmp_path / "motions" / "b.gltf", {"Bite": "punch"}, yaw=180)
    mob = Mob(animc, molang, source.parent if several else source, tmp_path, "--rig", hero)
    assert mob.spawn().points()["arm"][:, 2].mean() > 0 and mob.slide(1) < 0.1


def test_a_lone_clip_that_stands_is_the_idle(make):
    mob = make({"Take 001": "idle"})
    assert mob.report["roles"] == {"idle": "Take 001"} and any("no walk" in warning for warning in mob.warnings)


def test_a_model_without_clips_is_still_a_mob(animc, make):
    mob = make({})
    assert mob.report["roles"] == {} and "behavior.random_stroll" in mob.components
    animc("validate", "--strict", mob.folder)


def test_a_projects_own_keys_lie_over_those_of_its_kind(animc, tmp_path):
    walker(tmp_path / "m.gltf", FULL)
    (tmp_path / "animc.toml").write_text("""
        output.bedrock = "."
        [entity.guard]
        source = "m.gltf"
        kind = "mob"
        without = ["behavior.components.minecraft:behavior.random_stroll"]
        behavior.components."minecraft:health" = { value = 99 }
        [entity.bandit]
        extends = "guard"
        temper = "hostile"
        without = ["gaze"]
    """)
    animc("build", tmp_path)
    for name in ("guard", "bandit"):
        parts = json.loads(next(tmp_path.glob(f"BP/**/{name}.json")).read_text())["minecraft:entity"]["components"]
        assert parts["minecraft:health"] == {"value": 99} and "minecraft:behavior.random_stroll" not in parts
        assert ("minecraft:behavior.nearest_attackable_target" in parts) == (name == "bandit")
        assert ("gaze" in next(tmp_path.glob(f"RP/**/{name}.entity.json")).read_text()) == (name == "guard")
