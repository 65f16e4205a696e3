"""What to export, and the error that says why it cannot be done."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    clips_from: str = "auto"
    """`auto`, `actions`, `scene`, `nla` or `markers`."""
    selection: bool = False
    collection: str = ""
    skipped_clips: frozenset[str] = frozenset()
    meshes: bool = True


class ExportError(Exception):
    def __init__(self, message: str, help: str) -> None:
        super().__init__(f"{message}: {help}")
        self.message, self.help = message, help


class Warnings(list[dict[str, str]]):
    """What was dropped or changed, as the dump holds it."""

    def add(self, message: str, help: str) -> None:
        if (warning := {"message": message, "cure": help}) not in self:
            self.append(warning)
