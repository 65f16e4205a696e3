"""A setting that is both a property of Blender's and a flag of `animc convert`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

Rule = Callable[[Any], bool]
"""It takes the chosen settings: an object with an attribute for each field."""
Items = list[tuple[str, str, str]]

# From 4.5 on, a path that may start with // has to say so.
RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()


@dataclass(frozen=True)
class Field:
    name: str
    """Of the property. Saved files and scripts use it, so it never changes."""
    label: str
    flag: str
    make: Callable[..., Any]
    arguments: dict[str, Any]
    applies: Rule = lambda chosen: True
    words: Callable[[Any], list[str]] | None = None
    """The command line for a value that is not the default, where that is not `--flag=value`."""
    placeholder: str = ""

    def when(self, rule: Rule) -> Field:
        return replace(self, applies=rule)

    def like(self, placeholder: str) -> Field:
        return replace(self, placeholder=placeholder)

    def without_words(self) -> Field:
        return replace(self, words=lambda value: [])

    @property
    def items(self) -> Items:
        return list(self.arguments.get("items", ()))

    @property
    def is_switch(self) -> bool:
        return self.make is BoolProperty

    @property
    def default(self) -> Any:
        if self.items:
            return self.items[0][0]
        return self.arguments.get("default", "" if self.make is StringProperty else 0)

    def to_property(self, options: set[str], **more: Any) -> Any:
        is_path = self.arguments.get("subtype") == "FILE_PATH"
        return self.make(name=self.label, options=options | RELATIVE if is_path else options, **self.arguments, **more)

    def is_changed(self, chosen: Any) -> bool:
        return bool(getattr(chosen, self.name) != self.default)

    def words_for(self, chosen: Any) -> list[str]:
        return self.words_of(getattr(chosen, self.name)) if self.applies(chosen) and self.is_changed(chosen) else []

    def words_of(self, value: Any) -> list[str]:
        """Each flag is one word with its value, so that no value can pass for another flag."""
        if self.words:
            return self.words(value)
        if value is True:
            return [f"--{self.flag}"]
        if isinstance(value, float):
            # Blender's floats have 32 bits, so further digits are noise.
            return [f"--{self.flag}={value:.6g}"]
        return [f"--{self.flag}={value.lower() if self.items else value}"]


def text(name: str, label: str, flag: str, description: str) -> Field:
    return Field(name, label, flag, StringProperty, {"description": description})


def switch(name: str, label: str, flag: str, description: str) -> Field:
    return Field(name, label, flag, BoolProperty, {"description": description})


def enum(name: str, label: str, flag: str, items: Items) -> Field:
    """The first item is the default, which gives no flag."""
    return Field(name, label, flag, EnumProperty, {"items": items})


def text_or_path(name: str, label: str, flag: str, description: str) -> Field:
    """It has no button for a file browser, which could not open from within another."""
    return replace(text(name, label, flag, description), words=lambda value: [f"--{flag}={bpy.path.abspath(value)}"])


def path(name: str, label: str, flag: str, description: str) -> Field:
    field = text_or_path(name, label, flag, description)
    return replace(field, arguments=field.arguments | {"subtype": "FILE_PATH"})


def listing(name: str, label: str, flag: str, description: str) -> Field:
    """For a flag that may repeat. Names hold spaces and points hold commas, so semicolons part the values."""

    def words(values: str) -> list[str]:
        return [f"--{flag}={bpy.path.abspath(value.strip())}" for value in values.split(";") if value.strip()]

    return replace(text(name, label, flag, f"{description}. Put ; between several"), words=words)
