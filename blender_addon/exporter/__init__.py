"""Samples a Blender scene into animc's dump. It draws nothing: the addon and the `animc` binary both hold it."""

from .dump import write_dump
from .options import ExportError, Options

__all__ = ["ExportError", "Options", "write_dump"]
