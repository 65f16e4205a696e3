"""From the chosen settings to an output: dumps the scene, then lets `animc` convert the dump."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Any

import bpy

from . import fields, settings
from .choices import SUFFIXES
from .exporter import ExportError, write_dump
from .exporter.arrays import Json
from .program import Run


def split_suffix(name: str) -> tuple[str, str | None]:
    """The name without the suffix of a format, and that format."""
    for format, suffix in SUFFIXES.items():
        if suffix and name.lower().endswith(suffix):
            return name[: -len(suffix)], format
    return name, None


def with_suffix(filepath: str, format: str) -> str:
    stem, found = split_suffix(filepath.rstrip("/\\"))
    return filepath if found == format else stem + SUFFIXES[format]


def default_name() -> str:
    return Path(bpy.data.filepath).stem or "untitled"


def output_path(filepath: str, format: str) -> Path:
    filepath = filepath or "//" + default_name()
    if filepath.startswith("//") and not bpy.data.filepath:
        raise ExportError("the output lies beside a .blend that was never saved", "save it, or give a full path")
    path = Path(bpy.path.abspath(filepath)).absolute()
    if SUFFIXES[format] and (path.is_dir() or filepath.endswith(("/", "\\"))):
        path /= default_name()
    return Path(with_suffix(str(path), format))


def dump_scene(context: Any, chosen: Any, path: Path) -> Json:
    options, progress = settings.to_options(chosen, context.scene), context.window_manager
    path.parent.mkdir(parents=True, exist_ok=True)
    progress.progress_begin(0, 100)
    try:
        return write_dump(path, options, lambda share: progress.progress_update(round(share * 100)))
    finally:
        progress.progress_end()


def convert(context: Any, chosen: Any, output: Path | None) -> Generator[Run, None, Json]:
    """Yields the program while it runs, and gives its report. With no `output`, the packs go only into the game."""
    with closing(Run()) as run:
        # The default identifier comes from the dump's name.
        dump = run.folder / with_suffix(output.name if output else default_name(), "DUMP")
        document = dump_scene(context, chosen, dump)
        words = fields.words_of(chosen)
        if output:
            words += [f"--output={output}", f"--to={chosen.format.lower()}"]
        if chosen.format in ("BEDROCK", "DATAPACK") and context.scene.animc.skipped_clips and document["clips"]:
            # This says that some clips were left out, so that the pack keeps its own of them.
            words.append("--clip=*")
        if fields.is_deployed(chosen):
            # The game's packs are known by the .blend, and by no file if that was never saved.
            words.append(f"--deploy-source={bpy.data.filepath or run.folder / 'unsaved'}")
        run.start("convert", dump, words)
        yield run
        return run.finish()
