"""What controllers cannot do by themselves: fades that are interrupted, restarts, and weights that are parameters."""

import json

from staging import Mixed, Script, Staged

HEAD = """
[output]
animc = "build"
bedrock = "packs"
effort = "fast"

[entity.boxer]
source = "boxer.glb"
"""


def gaps(animc, node, folder, script):
    animc("build", cwd=folder)
    assert animc.json("validate", "--strict", folder / "packs")["findings"] == []
    mixed = Mixed(animc, folder / "build" / "boxer.animc", script, folder)
    staged = Staged(node, folder / "packs" / "RP", "boxer", script)
    return [staged.gap(mixed, tick) for tick in range(len(script.ticks))]


def test_a_state_that_is_entered_while_it_fades_out_does_not_jump(animc, node, project):
    folder = project(f"""{HEAD}
        parameters.go = {{}}
        layers.legs.mask = "legs"
        masks.legs.include = ["thigh.*"]
        layers.legs.fade = 0.4
        layers.legs.states = {{ run = "run", idle = "idle" }}
        layers.legs.transitions = [{{ to = "idle", when = "not go" }}, {{ to = "run", when = "go" }}]
    """)
    # Half a stride in, so resetting the clock would swap the feet, which are 11 px apart.
    script = Script(60, go=1).hold(0.3).hold(0.05, go=0).hold(0.6, go=1)
    played = gaps(animc, node, folder, script)
    assert max(played) < 1 and played[-1] <= 0.1


def test_a_state_restarts_itself_by_a_cut_and_by_a_fade(animc, node, project):
    folder = project(f"""{HEAD}
        parameters.again.choices = ["no", "cut", "fade"]
        layers.all.states.dodge = "dodge"
        layers.all.transitions = [
            {{ from = "dodge", to = "dodge", when = "again == cut", fade = 0 }},
            {{ from = "dodge", to = "dodge", when = "again == fade", fade = 0.2 }},
        ]
    """)
    script = Script(30, again=0).hold(0.3).hold(0, again=1).hold(0.3, again=0).hold(0, again=2).hold(0.5, again=0)
    played = gaps(animc, node, folder, script)
    assert max(played[:21] + played[27:]) <= 0.1 and max(played) < 1.5


def test_nested_masked_blends_follow_their_parameters(animc, node, project):
    folder = project(f"""{HEAD}
        parameters = {{ left = {{}}, right = {{}}, on = {{ default = true }} }}
        masks.left.include = ["upper_arm.L"]
        masks.right = {{ include = ["chest", "glove.L"], exclude = ["upper_arm.L", "towel"] }}
        layers.base.states.walk = "walk"
        layers.arms.weight = "on"
        [entity.boxer.layers.arms.states.both]
        from = {{ to = "jab", mask = "left", weight = "left" }}
        to = "hook"
        mask = "right"
        weight = "right"
    """)
    script = Script(30, left=0, right=0, on=1).hold(0.1).hold(0.1, left=1).hold(0.1, right=1).hold(0.1, left=0)
    assert max(gaps(animc, node, folder, script.hold(0.1, on=0).hold(0.1, on=1))) <= 0.1


def test_an_event_on_the_last_frame_is_heard_before_its_state_is_left(animc, node, project):
    folder = project(f"""{HEAD}
        clips.flinch = {{ trim = [0, 0.3], events = [{{ time = 0.3, sound = "random.pop" }}] }}
        layers.all.states = {{ flinch = "flinch", done = {{}} }}
        layers.all.transitions = [{{ to = "done", when = "end" }}]
    """)
    animc("build", cwd=folder)
    for rate in (20, 24, 60):
        frames = Staged(node, folder / "packs" / "RP", "boxer", Script(rate).hold(0.5)).frames
        assert [sound for frame in frames for sound in frame["sounds"]] == ["random.pop"]


def test_parameters_become_properties_with_events_that_set_them(animc, project):
    folder = project(f"""{HEAD}
        id = "gym:boxer"
        keep = ["ik_foot.L"]
        parameters = {{ pace.range = [0, 2], mood.choices = ["calm", "wild"], wet.molang = "q.is_in_water" }}
        layers.base.states.idle = "flinch"
        behavior.events."minecraft:entity_spawned" = {{ trigger = "gym:set_mood_wild" }}
    """)
    animc("build", cwd=folder)
    text = (folder / "packs" / "BP" / "entities" / "animc" / "boxer.json").read_text()
    behavior = json.loads(text, parse_float=str)["minecraft:entity"]
    assert behavior["description"]["properties"] == {
        # The game drops every property if a float lacks its point.
        "gym:pace": {"type": "float", "range": ["0.0", "2.0"], "default": "0.0", "client_sync": True},
        "gym:mood": {"type": "int", "range": [0, 1], "default": 0, "client_sync": True},
    }
    assert behavior["events"]["gym:set_mood_wild"] == {"set_property": {"gym:mood": 1}}
    assert set(behavior["events"]) == {"gym:set_mood_calm", "gym:set_mood_wild", "minecraft:entity_spawned"}
    assert '"ik_foot_l"' in next(folder.glob("packs/RP/models/**/*.geo.json")).read_text()


def test_an_entity_with_no_layers_plays_its_clips_as_a_converted_one_does(animc, project):
    folder = project(HEAD)
    animc("build", cwd=folder)
    behavior = json.loads(next(folder.glob("packs/BP/entities/**/*.json")).read_text())["minecraft:entity"]
    assert "animc:play_jab" in behavior["events"]
    assert animc.json("validate", "--strict", folder / "packs", folder / "build")["findings"] == []
