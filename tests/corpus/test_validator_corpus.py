"""The validator on planted faults, on Mojang's pack, and on what animc makes of real files."""

import collections

import pytest

ANIMATION, CONTROLLER = "arm.animation.json", "arm.animation_controllers.json"
ENTITY, GEOMETRY = "arm.entity.json", "arm.geo.json"
FAULTS = {
    "bad_initial_state": ("missing-state", "error", CONTROLLER, [5]),
    "bad_molang": ("molang-syntax", "error", ANIMATION, [27]),
    "bad_molang_script": ("molang-syntax", "error", ENTITY, [24]),
    "bad_transition": ("missing-state", "error", CONTROLLER, [10]),
    "broken_json": ("json-syntax", "error", ANIMATION, [1]),
    "missing_animation": ("missing-animation", "warning", ENTITY, [16]),
    "missing_bone": ("missing-bone", "warning", ANIMATION, [8]),
    "missing_geometry": ("missing-geometry", "warning", ENTITY, [13]),
    "missing_parent": ("missing-parent", "error", GEOMETRY, [28]),
    "missing_short_name": ("missing-short-name", "warning", ENTITY, [28]),
    "non_monotonic": ("unsorted-keys", "warning", ANIMATION, [15]),
    "unknown_query": ("unknown-query", "error", ANIMATION, [27]),
    "unset_variable": ("unset-variable", "warning", ANIMATION, [27]),
    "wrong_type": ("wrong-type", "error", ANIMATION, [5, 6]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found_on_its_line_and_nothing_else_is(animc, reference_data, fault):
    (code, severity, file, lines), addon = FAULTS[fault], reference_data / "bedrock/faults" / fault
    findings = animc.json("validate", addon, "--strict", status=1)["findings"]
    found = [(it["code"], it["severity"], it["file"].rpartition("/")[2], it["line"]) for it in findings]
    assert found == [(code, severity, file, line) for line in lines]
    animc("validate", addon, status=int(severity == "error"))


def test_the_good_addon_gives_nothing(animc, reference_data):
    assert {path.name for path in (reference_data / "bedrock/faults").iterdir()} == {"good", *FAULTS}
    assert animc.json("validate", reference_data / "bedrock/faults/good", "--strict")["findings"] == []


def test_vanilla_has_no_error_and_its_known_oddities(animc, reference_data):
    report = animc.json("validate", reference_data / "bedrock/vanilla")
    counts = collections.Counter(finding["code"] for finding in report["findings"])
    # As its SOURCES.md counts them.
    expected = {"missing-animation": 21, "missing-geometry": 2, "missing-render-controller": 1}
    expected |= {"duplicate-key": 1, "duplicate-bone": 1, "unsorted-keys": 0, "missing-texture": 0, "unset-variable": 0}
    assert {code: counts[code] for code in expected} == expected
    assert report["files"] >= 816


def test_each_bad_gltf_is_a_finding_and_no_other_is(animc, corpus):
    findings = animc.json("validate", corpus / "edge", corpus / "conformance", status=1)["findings"]
    assert {it["file"] for it in findings} == {str(path) for path in (corpus / "edge").glob("bad_*")}


def test_what_animc_writes_for_the_corpus_has_no_error(animc, corpus, tmp_path):
    """The smallest file of each kind; `scripts/bench validator` takes them all."""
    kinds = ("authored", "mocap", "conformance")
    inputs = [min((corpus / kind).glob("*.glb"), key=lambda path: path.stat().st_size) for kind in kinds]
    for target in ("animc", "glb", "mcaddon"):
        animc("convert", *inputs, "--to", target, "--effort", "fast", "-o", f"{tmp_path / target}/")
    assert animc.json("validate", tmp_path)["files"] > 9
