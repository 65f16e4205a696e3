"""Layers over other people's rigs, where a mix has to keep the tolerance as a clip does."""

import pytest

# The file, its upper body, a branch to leave out, and its clips: standing, walking, attacking and flinching.
CASES = [
    ("kaykit_knight", "spine", "*Cape", "Idle", "Walking_A", "1H_Melee_Attack_Chop", "Hit_A"),
    ("fox", "b_Spine02*", "*Arm*", "Walk", "Run", "Survey", "Survey"),
    ("robot_expressive", "Abdomen", "Neck", "Idle", "Walking", "Punch", "Yes"),
]


@pytest.mark.parametrize("case", CASES, ids=[case[0] for case in CASES])
def test_a_layered_character_builds_inside_its_tolerances(animc, corpus, tmp_path, case):
    name, upper, left_out, stand, walk, attack, flinch = case
    (tmp_path / "animc.toml").write_text(f"""
        output = {{ mcaddon = "build/all.mcaddon", effort = "fast" }}
        [entity.hero]
        source = {{ file = '{corpus / "authored" / name}.glb', scale = {0.01 if name == "fox" else 1} }}
        clips = {{ {stand}.loop = true, {walk}.loop = true }}
        parameters = {{ speed.range = [0, 1], attack = {{}}, hurt = {{}} }}
        masks.upper = {{ include = ["{upper}"], exclude = ["{left_out}"] }}
        layers.legs.states.move = {{ by = "speed", clips = {{ {stand} = 0, {walk} = 1 }} }}
        layers.arms.mask = "upper"
        layers.arms.states = {{ ready = {{}}, attack = "{attack}" }}
        layers.arms.transitions = [{{ to = "attack", when = "attack" }}, {{ to = "ready", when = "end" }}]
        layers.hurt.mode = "add"
        layers.hurt.states = {{ calm = {{}}, flinch = "{flinch}" }}
        layers.hurt.transitions = [{{ to = "flinch", when = "hurt" }}, {{ to = "calm", when = "end" }}]
    """)
    (report,) = animc.json("build", cwd=tmp_path)["outputs"][0]["entities"]
    steady, *others = report["gaps"]
    assert (steady["mixture"], steady["combinations"]) == ("steady", 2) and steady["error"] <= report["tolerance"]
    # A limb that took the long way round would be off by its length.
    assert max(gap["error"] for gap in others) < 0.3
    assert animc.json("validate", "--strict", tmp_path / "build")["findings"] == []


def test_a_spin_through_the_poles_keeps_the_tolerance_between_frames(animc, corpus, tmp_path):
    (tmp_path / "animc.toml").write_text(f"""
        output.bedrock = "packs"
        entity.knight.source = '{corpus / "authored" / "kaykit_knight.glb"}'
        entity.knight.layers.all.states.spin = "2H_Melee_Attack_Spinning"
    """)
    (report,) = animc.json("build", cwd=tmp_path)["outputs"][0]["entities"]
    assert report["gaps"][0]["error"] <= report["tolerance"]
