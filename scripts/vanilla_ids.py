"""Prints the table of vanilla ids that `animc validate` has built in.

    python3 scripts/vanilla_ids.py RESOURCE_PACK > crates/animc-validator/src/vanilla.txt

RESOURCE_PACK is the folder of that name in Mojang's bedrock-samples. Only identifiers are taken from it.
"""

from __future__ import annotations

import json
import re
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import Any

STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
VARIABLE = re.compile(r"\b(?:v|variable)\.(\w+)(?:\.\w+)*(\s*=(?!=))?")
FOLDERS = ("animations", "animation_controllers", "attachables", "entity", "models", "render_controllers")
PARTS = ("animations", "animation_controllers", "render_controllers")
TEXTURES = ("textures/*", "textures/entity/**/*", "textures/models/**/*")
# A variable that the game sets for this many mobs is taken to be set for any.
MANY_MOBS = 3


def load(path: Path) -> Any:
    return json.loads(STRING_OR_COMMENT.sub(lambda match: match[1] or "", path.read_text("utf-8-sig")))


def unset_variables(files: list[Any]) -> dict[str, set[str]]:
    """For each variable, the entities that read it and do not set it."""
    parts = {name: part for file in files for kind in PARTS for name, part in file.get(kind, {}).items()}
    readers: dict[str, set[str]] = defaultdict(set)
    for entity in (file["minecraft:client_entity"] for file in files if "minecraft:client_entity" in file):
        own = [parts[name] for name in re.findall(r'"([^"]+)"', json.dumps(entity)) if name in parts]
        found = VARIABLE.findall(json.dumps([entity, own]).lower())
        written = {name for name, assignment in found if assignment}
        written.update(
            name for part in own for state in part.get("states", {}).values() for name in state.get("variables", {})
        )
        for name in {name for name, _ in found} - written:
            readers[name].add(entity["description"]["identifier"])
    return readers


def collect(pack: Path) -> dict[str, set[str]]:
    ids: dict[str, set[str]] = defaultdict(set)
    written: set[str] = set()
    files = [load(path) for folder in FOLDERS for path in sorted((pack / folder).rglob("*.json"))]
    for file in files:
        ids["geometry"].update(key.split(":")[0] for key in file if key.startswith("geometry."))
        ids["geometry"].update(entry["description"]["identifier"] for entry in file.get("minecraft:geometry", []))
        ids["animation"].update(file.get("animations", {}), file.get("animation_controllers", {}))
        ids["render_controller"].update(file.get("render_controllers", {}))
        entity = file.get("minecraft:client_entity") or file.get("minecraft:attachable") or {}
        ids["texture"].update(entity.get("description", {}).get("textures", {}).values())
        for name, assignment in VARIABLE.findall(json.dumps(file).lower()):
            (written if assignment else ids["variable"]).add(name)
        for controller in file.get("animation_controllers", {}).values():
            written.update(name for state in controller["states"].values() for name in state.get("variables", {}))
    # What the pack reads and never sets is set by the game.
    ids["variable"] -= written
    for name, mobs in unset_variables(files).items():
        ids["variable" if len(mobs) >= MANY_MOBS else "mob_variable"].add(name)
    ids["mob_variable"] -= ids["variable"]
    for path in (path for folder in TEXTURES for path in pack.glob(folder) if path.suffix in (".png", ".tga")):
        if not path.stem.endswith(("_mer", "_mers", "_normal", "_heightmap")):
            ids["texture"].add(path.relative_to(pack).with_suffix("").as_posix())
    return ids


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    pack = Path(sys.argv[1])
    version = ".".join(map(str, load(pack / "manifest.json")["header"]["min_engine_version"]))
    print(f"# The ids of the vanilla resource pack {version}. Written by scripts/vanilla_ids.py.")
    for kind, names in sorted(collect(pack).items()):
        line = " ".join(sorted({name.lower() for name in names}))
        print(f"\n[{kind}]", *textwrap.wrap(line, 120, break_long_words=False, break_on_hyphens=False), sep="\n")


if __name__ == "__main__":
    main()
