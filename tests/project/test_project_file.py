"""animc.toml: its errors point at their place, and its schema and its page say what the program reads."""

import json
import re
import tomllib

import jsonschema
import pytest

HEAD = '[output]\nbedrock = "packs"\n[entity.boxer]\nsource = "boxer.glb"\nparameters.pace.range = [0, 1]\n'
IDLE = 'layers.a.states.idle = "idle"\n'
WHEN = IDLE + 'layers.a.transitions = [{{ to = "idle", when = "{}" }}]'

# The ^ stands before the place of the fault.
FAULTS = [
    ('^sorce = "x"', 'did you mean "source"'),
    ("scale = ^0", "above 0"),
    ("scale = ^nan", "not a finite number"),
    ("tint = ^“#88aaff”", "curly quote"),
    ("scale^\u00a0= 2", "U+00A0"),
    ("zones.z = ^3", "expected a table"),
    ('scale = ^"2"', "expected a number"),
    ('id = ^"No Good"', "No Good"),
    ('tint = ^"blue"', "#88aaff"),
    ('timeline = ^"lost.txt"', "there is no file"),
    ('keep = [^"tail"]', "tail"),
    ("parameters.pace.^range = [0, 2]", "duplicate"),
    ("parameters.^Fast = {}", "lower-case"),
    ("parameters.^end = {}", "meaning of its own"),
    ("parameters.^x.range = [1, 0]", "rising range"),
    ('parameters.x.choices = ["a", ^"a"]', "twice"),
    ("parameters.pace.default = ^7", "default"),
    ('parameters.pace.molang = ^"q.ground_speed +"', "help"),
    ('clips.x.from = ^"jap"', 'did you mean "jab"'),
    ("clips.jab.trim = ^[0, 9]", "no part of a clip"),
    ("clips.jab.speed = ^-1", "reverse"),
    ('clips.jab.loop = ^"always"', "choose from"),
    ('clips.jab.events = [^{ time = 5, marker = "x" }]', "outside its clip"),
    ('clips.jab.source = ^{ facing = "-z" }', "names no file"),
    ('masks.m.exclude = ["towel", ^"towl"]', "towel"),
    ("masks.m.weights.^head = 2", "from 0 to 1"),
    ("layers.^a = {}", "has no state"),
    ('layers.a.states.idle = ^"idel"', 'did you mean "idle"'),
    ('layers.a.states.idle = { by = ^"speed", clips = { idle = 0 } }', '"pace"'),
    ('layers.a.states.idle = ^{ to = "idle", add = "jab" }', "no one kind of mix"),
    ('layers.a.states.idle = { to = "idle", ^wieght = 1 }', 'did you mean "weight"'),
    ('layers.a = { mode = "add", states.idle = ^{ to = "jab", weight = 0.5 } }', "layers below"),
    (IDLE + 'layers.a.mask = ^"upper"', "none yet"),
    (IDLE + 'layers.a.transitions = [{ to = ^"run", when = "end" }]', '"idle"'),
    (IDLE + 'layers.a.transitions = [^{ to = "idle" }]', "when"),
    (WHEN.format("end and ^pase > 0"), 'did you mean "pace"'),
    (WHEN.format("pace > 0 ^&& end"), "not Molang"),
    ('zones.z = { bone = "head", radius = ^0.2 }', "unit"),
    ('zones.^z = { bone = "head" }', "radius"),
    (IDLE + 'zones.z = { bone = "head", radius = "1px", states = [^"idle"] }', '"a.idle"'),
    ('targets.^head = { goal = "ik", yaw = 30 }', "does not fit its goal"),
    ("targets.head.smoothing = ^-1", "seconds"),
    ('[entity.twin]\nextends = ^"twin"', "extends itself"),
    ('[entity.twin]\nextends = "boxer"\nwithout = [^"parameters.pase"]', '"pace"'),
    ('[entity.^"gym:twin"]', "id = "),
]


@pytest.mark.parametrize(("fault", "said"), FAULTS, ids=[fault.splitlines()[-1] for fault, _ in FAULTS])
def test_an_error_points_at_its_place(animc, project, fault, said):
    text = HEAD + fault
    before = text[: text.index("^")].split("\n")
    folder = project(text.replace("^", ""))
    error = animc("build", cwd=folder, status=2).stderr
    assert f"error: animc.toml:{len(before)}:{len(before[-1]) + 1}: " in re.sub(r"error\[\w+]", "error", error)
    assert said in error
    assert not (folder / "packs").exists()


def test_likely_slips_are_warnings(animc, project):
    folder = project("""output = { animc = ".", effort = "fast" }
[entity.a]
source = "boxer.glb"
clips.idle.loop = true
layers.a.states = { a = "idle", b = "walk" }""")
    assert [line for line in animc("build", cwd=folder).stderr.splitlines() if line.startswith("warning")] == [
        'warning: animc.toml:5:33: no transition leads to the state "b" of the layer "a"',
        'warning: animc.toml:5:37: "walk" plays once, and the state "b" then stands still',
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_builds_the_same(animc, project, encoding):
    text = "[output]\nanimc = 'out\\sub'\neffort = 'fast'\n[entity.a]\nsource = '.\\boxer.glb'\n"
    folder = project(text)
    animc("build", cwd=folder)
    assert (folder / "out" / "sub" / "a.animc").exists()
    (folder / "animc.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    animc("build", "--check", cwd=folder)


@pytest.fixture(scope="module")
def schema(root):
    return json.loads((root / "docs" / "animc.schema.json").read_text("utf-8"))


def test_the_published_schema_is_the_programs(animc, schema):
    assert json.loads(animc("build", "--schema").stdout) == schema, "run: animc build --schema > docs/animc.schema.json"


def test_the_schema_takes_the_sample_and_refuses_slips(schema, samples):
    jsonschema.Draft7Validator.check_schema(schema)
    checker = jsonschema.Draft7Validator(schema)
    checker.validate(tomllib.loads((samples / "opponent" / "animc.toml").read_text("utf-8")))
    for slip in ["sorce = 'x'", "scale = '2'", "layers.a.mode = 'mix'", "layers.a.states.b = { too = 'x' }"]:
        assert not checker.is_valid(tomllib.loads(HEAD + slip)), slip


def test_the_page_names_every_key(schema, root):
    page = (root / "docs" / "reference/animc-toml.md").read_text("utf-8")
    tables = [table for name, table in schema["definitions"].items() if name not in ("Validate", "Override", "Budget")]
    keys = {key for table in [schema, *tables] for key in table.get("properties", {})}
    assert {key for key in keys if not re.search(rf"`\[*{key}\b", page)} == set()


@pytest.mark.parametrize("page", ["reference/animc-toml.md", "reference/layers.md"])
def test_the_examples_of_a_page_build_together(animc, project, root, page):
    blocks = re.findall(r"```toml\n(.*?)```", (root / "docs" / page).read_text("utf-8"), re.DOTALL)
    folder = project("\n".join(blocks))
    animc("build", cwd=folder)
    assert animc.json("validate", "--strict", folder / "build")["findings"] == []
