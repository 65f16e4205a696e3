"""The language against every piece of Molang in Mojang's pack, and against Mojang's list of names."""

import json
import re
import subprocess

STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
SCRIPTS = {"initialize", "pre_animation", "on_entry", "on_exit"}
NOT_MOLANG = {"format_version", "loop", "lerp_mode", "relative_to", "effect", "locator", "initial_state"}


def strings(value, key=""):
    """The Molang under a value that holds nothing else, but for short names in lists of animations."""
    if key in NOT_MOLANG or value == "public":
        return
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from strings(inner, inner_key)
    elif isinstance(value, list) and key in SCRIPTS:
        yield " ".join(value)
    elif isinstance(value, list):
        for item in value:
            if key not in ("animate", "animations") or isinstance(item, dict):
                yield from strings(item)


def molang_of(document):
    for key in ("animations", "animation_controllers", "render_controllers"):
        yield from strings(document.get(key))
    for key in ("minecraft:client_entity", "minecraft:attachable"):
        description = document.get(key, {}).get("description", {})
        yield from strings(description.get("scripts"))
        yield from strings(description.get("render_controllers"), "animate")
    for geometry in document.get("minecraft:geometry", []):
        yield from (bone["binding"] for bone in geometry.get("bones", []) if "binding" in bone)


def verdicts(animc, sources):
    lines = "".join(re.sub(r"\s", " ", source) + "\n" for source in sources)
    example = animc.path.parent / "examples" / "reprint"
    done = subprocess.run([example], input=lines, capture_output=True, text=True, check=True)
    return dict(zip(sources, done.stdout.splitlines(), strict=True))


def test_every_vanilla_string_parses_and_survives_printing(animc, reference_data):
    sources = []
    for path in (reference_data / "bedrock/vanilla").rglob("*.json"):
        sources += molang_of(json.loads(STRING_OR_COMMENT.sub(lambda found: found[1] or "", path.read_text("utf-8"))))
    assert len(sources) > 4500
    faults = {
        source: verdict
        for source, verdict in verdicts(animc, sources).items()
        if not re.fullmatch(r"same( Precedence| Deprecated)*", verdict)
    }
    assert faults == {}


def test_every_listed_name_is_known(animc, reference_data):
    listed = json.loads((reference_data / "bedrock/vanilla/mojang-molang-queries.json").read_text("utf-8"))
    current = [query for query in listed["queries"] if "last_version" not in query["version_ranges"][-1]]
    calls = [
        entry["name"] + (f"({', '.join('1' * entry['min_args'])})" if entry["min_args"] else "")
        for entry in current + listed["math_functions"]
    ]
    for call, verdict in verdicts(animc, calls).items():
        assert verdict in ("same", "same Misplaced", "same Deprecated"), call
