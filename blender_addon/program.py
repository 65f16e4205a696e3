"""Finds and runs the `animc` program."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from .exporter import ExportError
from .exporter.arrays import Json

NAME = "animc.exe" if os.name == "nt" else "animc"
GET_ANIMC = "install it, or give its path under Preferences > Add-ons > animc"


class Preferences(bpy.types.AddonPreferences):  # type: ignore[misc]
    bl_idname = __package__
    __annotations__ = {
        "program": bpy.props.StringProperty(
            name="animc Program",
            description="Leave it empty for the one inside this extension, or else the one on PATH",
            subtype="FILE_PATH",
        ),
        "game": bpy.props.StringProperty(
            name="Game Folder",
            description="The com.mojang folder to deploy to. Leave it empty for that of the game which is installed",
            subtype="DIR_PATH",
        ),
    }

    def draw(self, context: Any) -> None:
        self.layout.prop(self, "program")
        try:
            self.layout.label(text=f"Using {find()}", icon="CHECKMARK")
        except ExportError as error:
            self.layout.label(text=error.message, icon="ERROR")
        self.layout.prop(self, "game")


def _preference(name: str) -> str:
    """A path of the add-on's preferences, or nothing."""
    addon = bpy.context.preferences.addons.get(__package__)
    return str(bpy.path.abspath(getattr(addon.preferences, name))) if addon else ""


def find() -> Path:
    if named := _preference("program"):
        if not (path := Path(named)).is_file():
            raise ExportError(f"there is no animc program at {path}", GET_ANIMC)
        return path
    if (bundled := Path(__file__).with_name("bin") / NAME).is_file():
        with suppress(OSError):  # Blender unpacks extensions without their file modes.
            if not os.access(bundled, os.X_OK):
                bundled.chmod(0o755)
        return bundled
    # A Blender that was started from the desktop may lack the shell's PATH.
    folders = [*os.get_exec_path(), Path.home() / ".cargo" / "bin", Path.home() / ".local" / "bin"]
    if found := shutil.which(NAME, path=os.pathsep.join(map(str, folders))):
        return Path(found)
    raise ExportError("the animc program was not found", GET_ANIMC)


class Run:
    """One run of the program, with a temporary folder that lasts until `close`."""

    def __init__(self) -> None:
        self._program = find()
        self._scratch = tempfile.TemporaryDirectory(prefix="animc-", ignore_cleanup_errors=True)
        self.folder = Path(self._scratch.name)
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, command: str, source: Path, flags: list[str]) -> None:
        game = _preference("game")
        with (self.folder / "stdout").open("wb") as out, (self.folder / "stderr").open("wb") as err:
            self._process = subprocess.Popen(
                [self._program, command, "--json", *flags, "--", source],
                env=os.environ | ({"COM_MOJANG": game} if game else {}),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def finish(self) -> Json:
        """Waits for the program, and gives its report."""
        status = self._process.wait() if self._process else None
        try:
            report: Json = json.loads((self.folder / "stdout").read_bytes())
        except ValueError:
            report = {}
        if status == 0 and report:
            return report
        for error in report.get("errors", ()):
            raise ExportError(error["message"], error.get("help") or "nothing was written")
        printed = (self.folder / "stderr").read_text("utf-8", "replace").strip().removeprefix("error: ")
        raise ExportError(printed.partition("\n")[0] or f"animc ended with status {status}", "nothing was written")

    def close(self) -> None:
        if self._process and self.is_running():
            self._process.terminate()
            self._process.wait()
        self._scratch.cleanup()
