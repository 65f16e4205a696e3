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
    def __init__(self, message: str, cure: str) -> None:
        super().__init__(f"{message}: {cure}")
        self.message, self.cure = message, cure


class Warnings(list[dict[str, str]]):
    """What was dropped or changed, as the dump holds it."""

    def add(self, message: str, cure: str) -> None:
        if (warning := {"message": message, "cure": cure}) not in self:
            self.append(warning)
