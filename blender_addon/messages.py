"""What the program reports, in the words of the panel: a field's label in place of each flag."""

from __future__ import annotations

import re
from pathlib import Path

from .exporter.arrays import Json
from .field import Field
from .fields import ELSEWHERE

PIXELS_PER_METRE = 16
PHRASES = {
    "give --force": "set Hand Edits to Overwrite",
    "Overwrite to overwrite it": "Overwrite",
    "--keep-edits": "to Keep",
    "pass --trust-scripts, or ": "",
    "--help lists the flags": "nothing was written",
    "COM_MOJANG": "Game Folder in the add-on's preferences",
    "--keep NAME": "--keep",
    "another name;": "another Identifier;",
}
FLAG = re.compile(
    r"""`[^`]*`|(?<![\w\\])"[^"]*"  # A command or a user's name, which stays as it is.
    | (?:\b(?P<verb>give|pass|use|leave[ ]out)[ ])? (?<![\w/.-]) (?:--(?P<flag>[a-z][a-z-]*)|-o\b)
      (?:[ ]<[^>]*>|(?P<value>[ ][+-]?\w+(?:\.\w+)*))?""",
    re.VERBOSE,
)


def describe(diagnostic: Json, fields: list[Field]) -> str:
    """One line for a warning or an error of the program or the exporter."""
    help = diagnostic.get("help") or diagnostic.get("cure")
    line = f"{diagnostic['message']}: {help}" if help else str(diagnostic["message"])
    for phrase, ours in PHRASES.items():
        line = line.replace(phrase, ours)
    return FLAG.sub(lambda found: _reword(found, fields), line)


def warning_lines(warnings: list[Json], fields: list[Field]) -> list[tuple[str, str]]:
    """The severity and the text of each. A note asks for no change, so only the Info editor shows it."""
    return [("NOTE" if it.get("level") == "note" else "WARNING", describe(it, fields)) for it in warnings]


def _reword(found: re.Match[str], fields: list[Field]) -> str:
    if found[0][0] in '`"':
        return found[0]
    flag, verb, rest = found["flag"] or "output", found["verb"], found["value"] or ""
    field = next((field for field in fields if field.flag == flag), None)
    if not field:
        return found[0].replace(f"--{flag}", ELSEWHERE.get(flag, f"--{flag}"))
    label = "Roles" if flag == "role" else field.label
    choice = _choice(field, rest.strip())
    if verb == "leave out":
        return f"{'turn off' if field.is_switch else 'clear'} {label}{rest}"
    if choice:
        return f"set {label} to {choice}" if verb else f"{label} set to {choice}"
    if verb and field.is_switch:
        return f"turn on {label}{rest}"
    if verb and rest not in (" a", " an", " the", " another"):
        return f"set {label}{' to' if rest[1:2].isdigit() else ''}{rest}"
    return f"{verb} {label}{rest}" if verb else label + rest


def _choice(field: Field, value: str) -> str | None:
    """The label of the item that gives the flag this value."""
    for number, (name, label, _) in enumerate(field.items):
        if name.lower() == value or (number > 0 and field.words_of(name) == [f"--{field.flag}={value}"]):
            return label
    return None


def summary(conversion: Json, format: str, is_written: bool) -> list[str]:
    """What an export measured and chose."""
    lines = (
        [f"Wrote {Path(conversion['output']).name}, {conversion['output_bytes'] / 1000:.1f} kB"] if is_written else []
    )
    if worst := conversion["worst"]:
        unit, factor = ("mm", 1000) if format in ("ANIMC", "GLB") else ("px", PIXELS_PER_METRE)
        lines.append(f"Worst error {worst['error'] * factor:.3f} {unit} of {worst['tolerance'] * factor:.3g} allowed")
        lines.append(f"At {worst['node']} in {worst['clip']}, {worst['time']:.2f} s")
    if clips := conversion.get("retarget", {}).get("clips"):
        degrees = max(max(clip["arms_degrees"], clip["legs_degrees"]) for clip in clips)
        slide = max(clip["slide_px_per_second"] for clip in clips)
        lines.append(f"Limbs {degrees:.1f} degrees off, feet slide {slide:.2f} px/s")
    if (look := conversion.get("look")) and look["colour"] is not None:
        lines.append(f"The cubes match {look['outline']:.0%} of the outline and {look['colour']:.0%} of the colour")
    if roles := conversion.get("roles"):
        lines.append(
            "Roles: " + ", ".join(role if clip == role else f"{role} ({clip})" for role, clip in roles.items())
        )
    if deployed := conversion.get("deployed"):
        lines.append(f"Deployed. Next, {deployed['next']}")
    return lines
