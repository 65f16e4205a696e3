"""Plays a Bedrock client entity by Mojang's documentation, with molangjs for its Molang. It shares no code with animc.

Each frame runs `pre_animation` and then `animate` in order. An animation adds its channels, times its weight, to what
came before, which `this` reads. A controller takes at most one transition a frame, and fades out the state it left.
Matrices are in the model frame of bedrock_pose.py, or in the world.
"""

from __future__ import annotations

import json
import re
import subprocess
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from bedrock_pose import ZERO, Array, Json, Key, sample, transform, vec3

CHANNELS = ("position", "rotation", "scale")
STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
ASSIGNMENT = re.compile(r"[^=!<>]=[^=]")
# What `this` holds before any animation, on which sources differ: the pivot from the parent's, from the origin, or 0.
THIS_RULES = ("from parent", "absolute", "zero")


def load_json(path: Path) -> Any:
    return json.loads(STRING_OR_COMMENT.sub(lambda found: found[1] or "", path.read_text("utf-8-sig")), strict=False)


class Molang:
    """One molangjs process, which serves one entity at a time."""

    def __init__(self, node_modules: Path) -> None:
        command = ["node", str(Path(__file__).with_name("molang_server.cjs")), str(node_modules)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self, command: str, argument: Any = None) -> Any:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(json.dumps([command, argument]) + "\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def numbers(self, programs: Sequence[tuple[Any, Json]]) -> list[float]:
        if all(not isinstance(code, str) for code, _ in programs):
            return [float(code) for code, _ in programs]
        plain = [(code if isinstance(code, str) else float(code), scope) for code, scope in programs]
        return [float(value) if isinstance(value, int | float) else 0.0 for value in self.ask("run", plain)]

    def close(self) -> None:
        self.process.communicate()


class Packs:
    """The definitions of some resource packs, by id in lower case. A later pack overrides an earlier one."""

    def __init__(self, *folders: Path) -> None:
        self.entities: dict[str, Json] = {}
        self.playable: dict[str, Json] = {}
        self.render_controllers: dict[str, Json] = {}
        self.geometries: dict[str, Json] = {}
        for folder in folders:
            self.add(folder)

    def add(self, folder: Path) -> None:
        entities = []
        for file in (it for it in map(load_json, sorted(folder.rglob("*.json"))) if isinstance(it, dict)):
            tables = [file.get("animations", {}), file.get("animation_controllers", {})]
            self.playable |= {name.lower(): item for table in tables for name, item in table.items()}
            self.render_controllers |= {name.lower(): it for name, it in file.get("render_controllers", {}).items()}
            for geometry in file.get("minecraft:geometry", []):
                self.geometries[geometry["description"]["identifier"].lower()] = geometry
            for key in (key for key in file if key.startswith("geometry.")):
                own, _, parent = key.lower().partition(":")
                self.geometries[own] = {**file[key], "inherits": parent}
            if "minecraft:client_entity" in file:
                entities.append(file["minecraft:client_entity"]["description"])
        entities.sort(key=lambda it: [int(part) for part in it.get("min_engine_version", "0").split(".")])
        self.entities |= {entity["identifier"]: entity for entity in entities}

    def bones(self, geometry_id: str) -> dict[str, Json]:
        geometry = self.geometries.get(geometry_id.lower(), {})
        bones = self.bones(geometry["inherits"]) if geometry.get("inherits") else {}
        for bone in geometry.get("bones", []):
            bones[bone["name"].lower()] = bones.get(bone["name"].lower(), {}) | bone
        return bones


@dataclass
class Playback:
    """How far one entry of `animate` or of a state has got."""

    time: float | None = None
    delay: float = 0.0
    finished: bool = False
    state: Visit | None = None
    left: Visit | None = None


@dataclass
class Visit:
    name: str
    time: float = 0.0
    playbacks: dict[int, Playback] = field(default_factory=dict)


@dataclass
class Totals:
    channels: dict[str, Array] = field(
        default_factory=lambda: {"position": np.zeros(3), "rotation": np.zeros(3), "scale": np.ones(3)}
    )
    is_relative: bool = False


def entries(items: Iterable[Any]) -> list[tuple[str, Any]]:
    """A list of names and `{name: weight}` objects as pairs."""
    return [pair for item in items for pair in ([(item, 1.0)] if isinstance(item, str) else item.items())]


def curve(points: Json, at: float) -> float:
    pairs = sorted((float(key), value) for key, value in points.items())
    return float(np.interp(at, [x for x, _ in pairs], [y for _, y in pairs])) if pairs else at


class Entity:
    """`only` names the bones that are wanted, with their parents; the channels of others are not evaluated."""

    def __init__(
        self, molang: Molang, packs: Packs, identifier: str, only: str = "", this_rule: str = THIS_RULES[0]
    ) -> None:
        self.molang, self.packs, self.only, self.this_rule = molang, packs, only, this_rule
        self.description = packs.entities[identifier]
        self.short_names = {name.lower(): it for name, it in self.description.get("animations", {}).items()}
        self.playbacks: dict[int, Playback] = {}
        self.life_time: float | None = None
        self.step = 0.0
        self.totals: dict[str, Totals] = {}
        self.bones: dict[str, Json] = {}
        self.to_world = np.eye(4)
        # The state that each controller is in, by its id.
        self.states: dict[str, str] = {}
        molang.ask("reset")

    def number(self, code: Any, scope: Json | None = None) -> float:
        return self.molang.numbers([(code, scope or {})])[0]

    def run(self, script: str | list[str]) -> None:
        lines = [script] if isinstance(script, str) else script
        splits_a_block = any(line.count("{") != line.count("}") for line in lines)
        self.molang.numbers([(line, {}) for line in ([" ".join(lines)] if splits_a_block else lines)])

    def advance(self, step: float, position: Sequence[float], yaw: float, queries: Json | None = None) -> None:
        """Plays the next frame. `queries` are spelled like `is_baby` and `property(demo:aim_x)`."""
        scripts, is_first = self.description.get("scripts", {}), self.life_time is None
        self.step = 0.0 if is_first else step
        self.life_time = (self.life_time or 0.0) + self.step
        world = {"life_time": self.life_time, "delta_time": self.step, "body_y_rotation": yaw, "is_alive": 1}
        world |= {f"position({axis})": position[axis] for axis in range(3)} | (queries or {})
        self.molang.ask("world", {f"query.{name}": value for name, value in world.items()})
        self.run(scripts.get("initialize", []) if is_first else [])
        self.run(scripts.get("pre_animation", []))
        self.bones, self.totals = self.packs.bones(self.drawn_geometry()), {}
        legacy = [(target, 1.0) for _, target in entries(self.description.get("animation_controllers", []))]
        self.play_all(legacy + self.resolve(scripts.get("animate", [])), self.playbacks, 1.0, {})
        own = {key.lower(): value for key, value in scripts.items()}
        scale = np.array([self.number(own.get(f"scale{axis}", 1)) for axis in "xyz"]) * self.number(own.get("scale", 1))
        self.to_world = transform(np.array(position) * (-1, 1, 1), (0, yaw - 180, 0), scale / 16)

    def drawn_geometry(self) -> str:
        """That of the first render controller which is on, and which draws the bone `only` if one is named."""
        table = {name.lower(): it for name, it in self.description["geometry"].items()}
        ids = list(table.values())
        for name, condition in entries(self.description.get("render_controllers", [])):
            controller = self.packs.render_controllers.get(name.lower(), {"geometry": "geometry.default"})
            code = controller.get("geometry", "").lower()
            for array, items in controller.get("arrays", {}).get("geometries", {}).items():
                for index in re.findall(rf"{re.escape(array.lower())}\[(.*?)\]", code):
                    item = items[max(int(self.number(index)), 0) % len(items)]
                    code = code.replace(f"{array.lower()}[{index}]", item.lower())
            for short in sorted(table, key=len, reverse=True):
                code = code.replace(f"geometry.{short}", str(list(table).index(short)))
            drawn = str(ids[int(self.number(code))])
            if self.number(condition) and (not self.only or self.only in self.packs.bones(drawn)):
                return drawn
        return str(table.get("default", ids[0]))

    def resolve(self, items: Iterable[Any]) -> list[tuple[str, Any]]:
        return [(self.short_names.get(name.lower(), ""), weight) for name, weight in entries(items)]

    def play_all(self, items: list[tuple[str, Any]], playbacks: dict[int, Playback], share: float, scope: Json) -> None:
        for index, (target, weight) in enumerate(items):
            playback, definition = playbacks.setdefault(index, Playback()), self.packs.playable.get(target.lower())
            weight = self.number(weight, scope | {"query.anim_time": playback.time or 0.0})
            if weight == 0 or definition is None:
                continue
            if "states" in definition:
                self.states[target] = self.play_controller(definition, playback, share * weight)
            else:
                self.play_animation(definition, playback, share * weight, scope)

    def play_controller(self, controller: Json, playback: Playback, weight: float) -> str:
        states = {name.lower(): state for name, state in controller["states"].items()}

        def enter(name: str) -> Visit:
            self.run(states[name.lower()].get("on_entry", []))
            return Visit(name.lower())

        def scope_of(visit: Visit) -> Json:
            count = len(entries(states[visit.name].get("animations", [])))
            done = [visit.playbacks.get(index, Playback()).finished for index in range(count)]
            finished = {"query.all_animations_finished": int(all(done)), "query.any_animation_finished": int(any(done))}
            return finished | {"query.state_time": visit.time, "query.anim_time": visit.time}

        def play(visit: Visit, share: float) -> None:
            for name, variable in states[visit.name].get("variables", {}).items():
                value = curve(variable.get("remap_curve", {}), self.number(variable["input"]))
                self.run(f"v.{name} = {value:.9f};")
            played = self.resolve(states[visit.name].get("animations", []))
            self.play_all(played, visit.playbacks, share, scope_of(visit))

        for visit in filter(None, (playback.state, playback.left)):
            visit.time += self.step
        initial = controller.get("initial_state", "default").lower()
        current = playback.state or enter(initial if initial in states else next(iter(states)))
        for target, condition in entries(states[current.name].get("transitions", [])):
            if target.lower() in states and self.number(condition, scope_of(current)):
                self.run(states[current.name].get("on_exit", []))
                playback.left, current = current, enter(target)
                break
        playback.state, left = current, playback.left
        fade = states[left.name].get("blend_transition", 0) if left else 0
        fade = fade if isinstance(fade, dict) else {0: 1, fade: 0}
        share = curve(fade, current.time) if current.time < max(map(float, fade)) else 0.0
        if left and share and states[left.name].get("blend_via_shortest_path"):
            self.blend_the_short_way(lambda: play(left, weight), lambda: play(current, weight), share)
        else:
            if left and share:
                play(left, weight * share)
            play(current, weight * (1 - share))
        playback.finished = bool(scope_of(current)["query.all_animations_finished"])
        return current.name

    def blend_the_short_way(self, play_old: Any, play_new: Any, share: float) -> None:
        start = {name: Totals(dict(it.channels), it.is_relative) for name, it in self.totals.items()}
        play_old()
        old, self.totals = self.totals, start
        for name, totals in old.items():
            start.setdefault(name, Totals()).is_relative = totals.is_relative
        play_new()
        for name in set(old) | set(self.totals):
            new = self.totals.setdefault(name, Totals()).channels
            for channel, value in old.get(name, Totals()).channels.items():
                gap = value - new[channel]
                new[channel] = new[channel] + share * ((gap + 180) % 360 - 180 if channel == "rotation" else gap)

    def play_animation(self, animation: Json, playback: Playback, weight: float, scope: Json) -> None:
        bones = {name.lower(): bone for name, bone in animation.get("bones", {}).items()}
        if "length" not in animation:
            keyed = [it for bone in bones.values() for it in map(bone.get, CHANNELS) if isinstance(it, dict)]
            times = [float(time) for keys in keyed for time in keys if time not in ("pre", "post", "lerp_mode")]
            animation["length"] = animation.get("animation_length", max(times, default=0.0))
        length, loop = animation["length"], animation.get("loop", False)
        step, before = (0.0, 0.0) if playback.time is None else (self.step, playback.time)
        if playback.time is None:
            playback.time, playback.delay = 0.0, self.number(animation.get("start_delay", 0))
        playback.delay -= step
        if playback.delay > 0:
            return
        clock = {"query.anim_time": before, "query.delta_time": step, "this": before}
        time = self.number(animation.get("anim_time_update", before + step), scope | clock)
        playback.finished |= time >= length
        if length > 0 and loop:
            time = time % length if loop is True else min(time, length)
        playback.time, scope = time, scope | {"query.anim_time": time}
        if weight == 0 or 0 < length < time:
            return
        weight *= max(self.number(animation.get("blend_weight", 1), scope), 0)
        wanted = self.lineage(self.only) if self.only else self.bones
        for name, bone in bones.items():
            if weight == 0 or name not in self.bones or not (name in wanted or ASSIGNMENT.search(str(bone))):
                continue
            if animation.get("override_previous_animation") or name not in self.totals:
                self.totals[name] = Totals()
            self.totals[name].is_relative |= "relative_to" in bone
            totals = self.totals[name].channels
            for channel in filter(bone.__contains__, CHANNELS):
                value = self.value(bone[channel], self.rest(name, channel) + totals[channel], scope, loop is True)
                if channel == "scale":
                    totals[channel] = totals[channel] * (1 + (value - 1) * weight)
                else:
                    totals[channel] = totals[channel] + value * weight

    def value(self, channel: Any, this: Array, scope: Json, looping: bool) -> Array:
        """A channel at `q.anim_time`. Only the keys that bear on that time are evaluated."""

        def vector(value: Any) -> Array:
            parts = value if isinstance(value, list) else [value]
            if isinstance(parts[0], dict):
                return vec3([sum(self.number(part.get(axis, 0), scope) for part in parts) for axis in "xyz"])
            return np.array(self.molang.numbers([(parts[i % len(parts)], scope | {"this": this[i]}) for i in range(3)]))

        if not isinstance(channel, dict):
            return vector(channel)
        written = {"0": channel} if "pre" in channel or "post" in channel else channel
        ordered, time = sorted(written, key=float), scope["query.anim_time"]
        following, keys = bisect_right([float(at) for at in ordered], time), []
        for index, at in enumerate(ordered):
            key = written[at] if isinstance(written[at], dict) else {"post": written[at]}
            pre = post = np.zeros(3)
            if -2 <= index - following <= 1 or index in (1, len(ordered) - 2):
                post = vector(key.get("post", key.get("pre")))
                pre = vector(key["pre"]) if "pre" in key else post
            keys.append(Key(float(at), pre, post, key.get("lerp_mode") == "catmullrom"))
        return sample(keys, time, looping)

    def rest(self, name: str, channel: str) -> Array:
        bone, above = self.bones[name], self.lineage(name)[1:2]
        if channel == "scale" or self.this_rule == "zero":
            return np.zeros(3)
        if channel == "rotation":
            return vec3(bone.get("rotation", ZERO))
        origin = self.bones[above[0]].get("pivot", ZERO) if above and self.this_rule == "from parent" else (0, 24, 0)
        return vec3(bone.get("pivot", ZERO)) - vec3(origin)

    def lineage(self, name: str) -> list[str]:
        names: list[str] = []
        while name in self.bones and name not in names:
            names.append(name)
            name = self.bones[name].get("parent", "").lower()
        return names

    def matrix(self, name: str) -> Array:
        """From a bone's frame, with its origin at the pivot, to the world."""
        matrix, turn, pivot = self.to_world, np.eye(4), np.zeros(3)
        for link in reversed(self.lineage(name.lower())):
            bone, totals = self.bones[link], self.totals.get(link, Totals())
            offset = vec3(bone.get("pivot", ZERO)) - pivot + totals.channels["position"]
            own = transform(ZERO, vec3(bone.get("rotation", ZERO)) + totals.channels["rotation"])
            local = turn.T @ own if totals.is_relative else own
            matrix = matrix @ transform(offset) @ local @ transform(ZERO, ZERO, totals.channels["scale"])
            turn, pivot = turn @ local, vec3(bone.get("pivot", ZERO))
        return matrix

    def unset(self) -> list[str]:
        """The names that have been read while they had no value."""
        return list(self.molang.ask("unset"))
