"""Writes the validator's tables of what a Bedrock server knows.

python3 scripts/server_names.py components NODE_MODULES > crates/animc-validator/src/pack/components.txt
python3 scripts/server_names.py api FOLDER > crates/animc-validator/src/pack/script_api.txt

NODE_MODULES holds the tests' npm tools. FOLDER holds the `index.d.ts` of each stable @minecraft/server as `X.Y.Z.d.ts`.
"""

import json
import re
import sys
import textwrap
from pathlib import Path

# The classes whose instances scripts reach under one name.
PATHS = {
    "World": "world.",
    "System": "system.",
    "WorldAfterEvents": "world.afterEvents.",
    "WorldBeforeEvents": "world.beforeEvents.",
    "SystemAfterEvents": "system.afterEvents.",
    "SystemBeforeEvents": "system.beforeEvents.",
    "Camera": "camera.",
}
COMMON_CLASSES = ("Entity", "Player", "Dimension", "Block")


def components(modules: Path) -> None:
    names = {"minecraft:lookat"}  # Mojang's samples use it, and no schema lists it.
    for form in (modules / "@minecraft/bedrock-schemas/forms/entity").glob("*.json"):
        names.add(json.loads(form.read_text("utf-8")).get("id", ""))

    def note(members: dict[str, object]) -> dict[str, object]:
        names.update(members if "minecraft:physics" in members else ())
        return members

    schema = modules / "@minecraft/creator-tools/res/latest/schemas/behavior/entities/entities.json"
    json.loads(schema.read_text("utf-8"), object_hook=note)
    print("# The components of behavior entities. Written by scripts/server_names.py.")
    print(textwrap.fill(" ".join(sorted(name[10:] for name in names if name.startswith("minecraft:"))), 120))


def api(folder: Path) -> None:
    print("# What each stable @minecraft/server added: exports, members by path, and methods of any object.")
    print("# Written by scripts/server_names.py.")
    files = sorted(folder.glob("*.d.ts"), key=lambda file: [int(part) for part in file.name.split(".")[:3]])
    known: set[str] = set()
    older_members: set[str] = set()
    for file in files:
        text = re.sub(r"/\*.*?\*/", "", file.read_text("utf-8"), flags=re.DOTALL)
        exports = re.findall(r"^export (?:declare )?(?:class|enum|const) (\w+)", text, re.MULTILINE)
        names = {name for name in exports if not re.search("Event|Signal|Error$|Component$", name)}
        members = set()
        for owner, body in re.findall(r"^export class (\w+)[^\n]*\{\n(.*?)^\}", text, re.MULTILINE | re.DOTALL):
            for name, mark in re.findall(r"^    (?:static )?(?:readonly )?'?(\w+)'?\??([(:<])", body, re.MULTILINE):
                members.add(name)
                if owner in PATHS and name != "constructor":
                    names.add(PATHS[owner] + name)
                # One word, or a name that some class had before, could be another object's method.
                if owner in COMMON_CLASSES and mark != ":" and not name.islower() and name not in older_members:
                    names.add(f".{name}")
        if known and names - known:
            print(f"[{file.name.removesuffix('.d.ts')}]\n{textwrap.fill(' '.join(sorted(names - known)), 120)}")
        known |= names
        older_members |= members


if __name__ == "__main__":
    {"components": components, "api": api}[sys.argv[1]](Path(sys.argv[2]))
