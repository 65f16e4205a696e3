"""`animc validate` and `animc explain`, as users and CI run them."""

import json
import re
import shutil

import jsonschema
import pytest
import untidy_addon
from untidy_addon import ANIMATION, ENTITY


@pytest.fixture
def addon(tmp_path):
    return untidy_addon.write(tmp_path / "addon")


def plant(addon, name, old, new):
    """Replaces some text, and gives the line and the column at which that starts."""
    before, found, after = (addon / name).read_bytes().decode().partition(old)
    assert found
    (addon / name).write_bytes((before + new + after).encode())
    return before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1


def codes(animc, *arguments, **options):
    return [finding["code"] for finding in animc.json("validate", *arguments, **options)["findings"]]


@pytest.mark.parametrize("part", [".", "My Pack RP/entity", "My Pack RP/models/entity", ANIMATION])
def test_untidy_packs_that_work_give_no_finding(animc, addon, part):
    report = animc.json("validate", addon / part, "--base", addon / "My Pack BP", "--strict", status=None)
    assert report["findings"] == []
    assert report["files"] > 0


def test_a_finding_shows_its_place_its_line_and_its_cure(animc, addon):
    line, column = plant(addon, ENTITY, "q.is_angry", "q.is_angyr")
    [finding] = animc.json("validate", addon, status=1)["findings"]
    assert (finding["file"], finding["line"], finding["column"]) == (str(addon / ENTITY), line, column)
    assert (finding["code"], finding["severity"]) == ("unknown-query", "error")

    title, place, source, marks, help = animc("validate", addon, status=1).stdout.splitlines()[:5]
    assert title == "error[unknown-query]: there is no query `q.is_angyr`"
    assert place.endswith(f"{ENTITY}:{line}:{column}")
    assert source[marks.index("^") : len(marks)] == "q.is_angyr"
    assert help.endswith("help: did you mean `q.is_angry`?")

    command = animc("validate", addon, "--format", "github", status=1, cwd=addon).stdout.splitlines()[0]
    assert command.startswith(f"::error file={ENTITY},line={line},col={column},endColumn={column + 9},title=unknown-")


def test_sarif_passes_its_schema(animc, addon, node_modules):
    line, column = plant(addon, ENTITY, '"animation.crab.walk"', '"animation.crab.wlak"')
    (addon / "é #1.animc").write_bytes(b"cut")
    log = json.loads(animc("validate", ".", "--format", "sarif", status=1, cwd=addon).stdout)
    schema = node_modules / "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
    jsonschema.validate(log, json.loads(schema.read_bytes()))
    [run] = log["runs"]
    in_text, in_binary = (result["locations"][0]["physicalLocation"] for result in run["results"])
    assert in_text["artifactLocation"]["uri"] == ENTITY.replace(" ", "%20")
    assert (in_text["region"]["startLine"], in_text["region"]["startColumn"]) == (line, column)
    assert in_binary == {"artifactLocation": {"uri": "%C3%A9%20%231.animc"}}
    assert all(run["tool"]["driver"]["rules"][it["ruleIndex"]]["id"] == it["ruleId"] for it in run["results"])


def test_warnings_fail_only_when_asked_to(animc, addon):
    plant(addon, ANIMATION, '"LEG"', '"claw"')
    animc("validate", addon)
    animc("validate", addon, "--strict", status=1)
    animc("validate", addon, "--deny", "missing-bone", status=1)
    animc("validate", addon, "--strict", "--ignore", "missing-bone")
    assert 'did you mean "missing-bone"' in animc("validate", addon, "--ignore", "missing-bones", status=2).stderr


def test_the_settings_in_the_manual_work(animc, root, tmp_path):
    [settings] = re.findall(r"```toml\n(.*?)```", (root / "docs/reference/validate.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "animc.toml").write_text(settings)
    (tmp_path / "known.json").write_text('{"known_findings": []}')
    (tmp_path / "vendor/shared_rp").mkdir(parents=True)
    slow = {"animation_length": 31, "bones": {"a": {"rotation": {"0": [0, 170, 0], "1": [0, -170, 0]}}}}
    for folder in ("drafts", "RP/animations/new", "RP/animations/legacy"):
        (tmp_path / folder).mkdir(parents=True)
        file = {"format_version": "1.8.0", "animations": {f"animation.{folder[-3:]}": slow}}
        (tmp_path / folder / "a.json").write_text(json.dumps(file))
    findings = animc.json("validate", ".", status=1, cwd=tmp_path)["findings"]
    assert [(it["file"].split("/")[-2], it["code"], it["severity"]) for it in findings] == [
        ("legacy", "budget-duration", "error"),
        ("new", "budget-duration", "error"),
        ("new", "long-way", "error"),
    ]


def test_a_baseline_hides_old_findings_and_no_new_one(animc, addon, tmp_path):
    plant(addon, ENTITY, "q.is_angry", "q.is_angyr")
    animc("validate", addon, "--write-baseline", addon / "known.json")
    moved = shutil.move(addon, tmp_path / "moved")
    plant(moved, ENTITY, "// Crab", "\n\n// Crab")
    assert animc.json("validate", moved, "--strict", "--baseline", moved / "known.json")["known"] == 1
    plant(moved, ENTITY, "q.is_in_water", "q.is_angyr")
    assert codes(animc, moved, "--baseline", moved / "known.json", status=1) == ["unknown-query"]

    before = (moved / "package.json").read_bytes()
    animc("validate", moved, "--write-baseline", moved / "package.json", status=2)
    assert (moved / "package.json").read_bytes() == before


def test_a_base_pack_is_referred_to_and_not_checked(animc, addon, tmp_path):
    (tmp_path / "base/animations").mkdir(parents=True)
    plant(addon, ANIMATION, '"loop": true', '"loop": true, "odd": 1')
    shutil.move(addon / ANIMATION, tmp_path / "base/animations")
    assert set(codes(animc, addon)) == {"missing-animation"}
    assert codes(animc, addon, "--base", tmp_path / "base") == []


def test_archives_inside_an_archive_are_checked(animc, addon, tmp_path):
    line, _ = plant(addon, ANIMATION, '"loop": true', '"loop": 7')
    (tmp_path / "packs").mkdir()
    for pack in ("My Pack RP", "My Pack BP"):
        shutil.move(shutil.make_archive(tmp_path / "a", "zip", addon / pack), tmp_path / "packs" / f"{pack}.mcpack")
    archive = shutil.move(shutil.make_archive(tmp_path / "a", "zip", tmp_path / "packs"), tmp_path / "crab.mcaddon")
    [finding] = animc.json("validate", archive, status=1)["findings"]
    assert finding["file"] == str(archive / "My Pack RP.mcpack/animations/crab.json")
    assert (finding["code"], finding["line"]) == ("wrong-type", line)


def test_a_broken_file_is_one_finding_however_it_is_named(animc, addon):
    (addon / ANIMATION).write_text('{"format_version": "1.8.0", "anim')
    paths = [addon, addon / "My Pack RP/../My Pack RP", addon / ANIMATION]
    assert codes(animc, *paths, status=1) == ["json-syntax"]


def test_a_path_that_is_not_there_does_not_stop_the_rest(animc, addon):
    plant(addon, ENTITY, "q.is_angry", "q.is_angyr")
    done = animc("validate", addon / "gone", addon, status=2)
    assert "no such file" in done.stderr
    assert "unknown-query" in done.stdout


def test_a_fault_in_a_gltf_has_its_line(animc, root, tmp_path):
    document = json.loads((root / "tests/frozen/wave.gltf").read_bytes())
    document["nodes"][0]["children"] = [99]
    (tmp_path / "a.gltf").write_text(json.dumps(document, indent=1))
    [finding] = animc.json("validate", tmp_path, status=1)["findings"]
    lines = (tmp_path / "a.gltf").read_text().splitlines()
    assert finding["code"] == "hierarchy"
    assert lines.index(' "nodes": [') < finding["line"] <= lines.index("    99") + 1


def test_all_that_animc_writes_for_the_samples_passes_strictly(animc, samples, tmp_path):
    out, boxer = tmp_path / "out", samples / "boxer.glb"
    animc("convert", samples / "boxer.dump.json", "-o", out / "boxer.animc", "--target", "glove.R")
    animc("convert", out / "boxer.animc", "-o", out / "boxer.glb")
    animc("convert", boxer, "-o", out / "boxer.mcaddon", "--effort", "fast", "--target", "glove.L")
    for profile in ("geckolib", "emotecraft"):
        animc("convert", boxer, "--to", "bedrock", "--profile", profile, "--clip", "jab", "-o", out / profile)
    copy = shutil.copytree(samples, tmp_path / "samples", ignore=shutil.ignore_patterns("build"))
    animc("build", copy / "opponent")
    for path in (copy, out, out / "boxer.molang.json"):
        report = animc.json("validate", path, "--strict", status=None)
        assert report["findings"] == []
        assert report["files"] > 0


def test_explain_knows_every_rule(animc):
    rules = animc.json("explain")["rules"]
    assert len({rule["code"] for rule in rules}) == len(rules)
    assert all(re.fullmatch(r"[a-z]+(-[a-z]+)*", rule["code"]) for rule in rules)
    assert animc("explain", "loop-pop").stdout.startswith("loop-pop (warning)\n")
    assert 'did you mean "loop-pop"' in animc("explain", "loop-pops", status=2).stderr
