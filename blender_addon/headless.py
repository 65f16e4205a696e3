"""What `animc convert scene.blend` runs, inside Blender or a Python that has `bpy`.

The last argument is a JSON file that says what to open and export. The dump, or else `failure.json`, appears beside it.
"""

from __future__ import annotations

import importlib
import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any

OLDEST = (4, 2, 0)
GET_BLENDER = "install Blender 4.2 or later from blender.org, and name it with --blender or ANIMC_BLENDER"


def export(request: dict[str, Any], folder: Path) -> tuple[str, str] | None:
    """Gives the message and the help of a failure."""
    try:
        import bpy
    except ImportError as error:
        return f"{sys.executable} cannot import bpy: {error}", f"run `pip install bpy` there, or {GET_BLENDER}"
    if bpy.app.version < OLDEST:
        return f"Blender {bpy.app.version_string} is too old", GET_BLENDER
    sys.path.insert(0, str(Path(__file__).parent))
    exporter = importlib.import_module("exporter")
    try:
        bpy.ops.wm.open_mainfile(filepath=request["file"], load_ui=False, use_scripts=request["trust_scripts"])
    except RuntimeError as error:
        reason = str(error).strip().removeprefix("Error: ")
        return f"Blender {bpy.app.version_string} cannot open it: {reason}", "open it in Blender and save it again"
    try:
        exporter.write_dump(folder / "scene.dump.json", exporter.Options(**request["options"]))
    except exporter.ExportError as error:
        return error.message, error.help
    return None


def main() -> None:
    request_file, status = Path(sys.argv[-1]), 0
    try:
        failure = export(json.loads(request_file.read_bytes()), request_file.parent)
        if failure:
            request_file.with_name("failure.json").write_text(json.dumps(failure), encoding="ascii")
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stderr.flush()
    os._exit(status)  # The bpy module can hang or crash while Python shuts down.


if __name__ == "__main__":
    main()
