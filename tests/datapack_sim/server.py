"""An interpreter for the commands that animc's data packs use. It shares no code with the writer.

It follows the game where that is known, and raises on whatever it does not know.
"""

import copy
import json
import re
from dataclasses import replace
from functools import cache

import numpy as np

from datapack_sim.client import entity_to_world
from datapack_sim.syntax import find, in_range, macro_text, parse_snbt, words
from datapack_sim.world import Source, World

COMMAND_LIMIT = 65_536
LOCATION = re.compile(r"[a-z0-9_.-]+:[a-z0-9_./-]+")
DECIMAL = re.compile(r"-?(\d+\.?\d*|\.\d+)")
split = cache(words)


class Return(Exception):
    """Ends the running function."""


def number(text):
    assert not text or DECIMAL.fullmatch(text), f"{text} is no number in a command"
    return float(text or 0)


def position(coordinates, source):
    if all(text.startswith("^") for text in coordinates):
        local = [*(number(text[1:]) for text in coordinates), 1]
        return tuple((entity_to_world(source.position, source.yaw, source.pitch) @ local)[:3])
    # A whole X or Z means the middle of the block.
    return tuple(
        base + number(text[1:]) if text.startswith("~") else number(text) + 0.5 * (axis != 1 and "." not in text)
        for axis, (text, base) in enumerate(zip(coordinates, source.position))
    )


def angles(texts, source):
    bases = (source.yaw, source.pitch)
    return [base + number(text[1:]) if text.startswith("~") else number(text) for text, base in zip(texts, bases)]


class Server(World):
    def __init__(self, *packs):
        super().__init__()
        self.functions, self.function_tags, self.calls, self.budget = {}, {}, [], 0
        for pack in packs:
            for path in pack.glob("data/*/function/**/*.mcfunction"):
                _, namespace, _, *rest = path.relative_to(pack).with_suffix("").parts
                self.functions[f"{namespace}:{'/'.join(rest)}"] = path.read_text().splitlines()
            for path in pack.glob("data/*/tags/function/**/*.json"):
                _, namespace, _, _, *rest = path.relative_to(pack).with_suffix("").parts
                values = json.loads(path.read_text())["values"]
                self.function_tags.setdefault(f"#{namespace}:{'/'.join(rest)}", []).extend(values)
        assert all(LOCATION.fullmatch(name.lstrip("#")) for name in [*self.functions, *self.function_tags])
        self.run("function #minecraft:load")

    def run(self, line, source=None):
        """Runs a command as a player or the console would, between ticks."""
        self.budget = COMMAND_LIMIT
        self.command(split(line), source or Source())

    def tick(self, count=1):
        for _ in range(count):
            self.run("function #minecraft:tick")
            self.flush()

    def handle(self, tag, *lines):
        """Adds a user's function to a tag that the pack declares."""
        name = f"user:handler_{len(self.functions)}"
        self.functions[name] = lines
        self.function_tags[tag].append(name)

    def call(self, name, source, arguments=None):
        if name.startswith("#"):
            self.calls.append((self.now + 1, name, source))
            for member in self.function_tags[name]:
                self.call(member, source)
            return
        try:
            for line in self.functions[name]:
                if line.startswith("$"):
                    line = re.sub(r"\$\((\w+)\)", lambda found: macro_text(arguments[found[1]]), line[1:])
                self.command(split(line), source)
        except Return:
            pass

    def holders(self, name, objective, source):
        assert objective in self.criteria, f"no objective {objective}"
        return [(holder, objective) for holder in (self.select(name, source) if name[0] == "@" else [name])]

    def score(self, name, objective, source):
        keys = self.holders(name, objective, source)
        assert len(keys) <= 1
        return self.scores.get(keys[0]) if keys else None

    def values(self, kind, target, path, source):
        root = self.storage.get(target, {}) if kind == "storage" else self.select(target, source)[0].saved()
        return [copy.deepcopy(container[key]) for container, key in find(root, path)]

    def command(self, command, source):
        self.budget -= 1
        assert self.budget > 0, "the game would stop at its command limit"
        match command:
            case ["execute", *rest]:
                self.execute(rest, [source])
            case ["function", name]:
                self.call(name, source)
            case ["function", name, "with", "storage", storage, path]:
                (arguments,) = self.values("storage", storage, path, source)
                self.call(name, source, arguments)
            case ["return", "run", *rest]:
                self.command(rest, source)
                raise Return
            case ["return", "0" | "fail"]:
                raise Return
            case ["scoreboard", *rest]:
                return self.scoreboard(rest, source)
            case ["data", *rest]:
                self.data(rest, source)
            case ["summon", kind, x, y, z, nbt]:
                self.summon(kind, source, position((x, y, z), source), parse_snbt(nbt))
            case ["spectate"]:
                source.entity.spectating = None
            case ["spectate", camera, selector]:
                (player,) = self.select(selector, source)
                assert player.mode == "spectator"
                (player.spectating,) = self.select(camera, source)
            case ["gamemode", "survival" | "creative" | "adventure" | "spectator" as mode, "@s"]:
                source.entity.mode = mode
            case [verb, selector, *rest]:
                for entity in self.select(selector, source):
                    self.act(entity, [verb, *rest], source)
            case _:
                raise NotImplementedError(command)

    def act(self, entity, command, source):
        match command:
            case ["tag", "add", tag]:
                entity.tags.add(tag)
            case ["tag", "remove", tag]:
                entity.tags.discard(tag)
            case ["kill"]:
                self.kill(entity)
            case ["rotate", yaw, pitch]:
                entity.yaw, entity.pitch = angles((yaw, pitch), source)
            case ["tp", x, y, z, *turn] if len(turn) in (0, 2):
                self.teleport(entity, source.dimension, position((x, y, z), source))
                entity.yaw, entity.pitch = angles(turn, source) or (entity.yaw, entity.pitch)
            case ["ride", "dismount"]:
                entity.vehicle = None
            case ["ride", "mount", selector]:
                (vehicle,) = self.select(selector, source)
                if not entity.vehicle and entity.dimension == vehicle.dimension:
                    entity.vehicle, entity.position = vehicle, vehicle.position
            case _:
                raise NotImplementedError(command)

    def scoreboard(self, command, source):
        match command:
            case ["objectives", "add", objective, criterion]:
                self.criteria.setdefault(objective, criterion)
            case ["players", "set" | "add" as verb, name, objective, amount]:
                (key,) = self.holders(name, objective, source)
                self.scores[key] = int(amount) + (self.scores.get(key, 0) if verb == "add" else 0)
                return self.scores[key]
            case ["players", "operation", name, objective, "=", other, other_objective]:
                value = self.score(other, other_objective, source)
                assert value is not None, command
                self.scores |= dict.fromkeys(self.holders(name, objective, source), value)
            case ["players", "enable", "@s", objective]:
                assert self.criteria[objective] == "trigger"
            case ["players", "reset", "@s", objective]:
                self.scores.pop((source.entity, objective), None)
            case _:
                raise NotImplementedError(command)

    def data(self, command, source):
        match command:
            case ["merge", "entity", "@s", nbt]:
                source.entity.write(parse_snbt(nbt))
            case ["modify", "storage", storage, path, "set" | "append" as verb, *origin]:
                (value,) = [parse_snbt(origin[1])] if origin[0] == "value" else self.values(*origin[1:], source)
                ((container, key),) = find(self.storage.setdefault(storage, {}), path, create=True)
                container[key] = value if verb == "set" else [*container.get(key, []), value]
            case ["remove", "storage", storage, path]:
                for container, key in reversed(find(self.storage[storage], path)):
                    del container[key]
            case _:
                raise NotImplementedError(command)

    def execute(self, command, sources):
        """Each subcommand maps all sources before the next runs."""
        stores = []
        while sources and command[0] != "run":
            self.budget -= 1
            if command[:3] == ["store", "result", "score"]:
                stores, command = self.holders(*command[3:5], *sources), command[5:]
                continue
            steps = [self.subcommand(command, source) for source in sources]
            sources, command = [source for found, _ in steps for source in found], steps[0][1]
        for source in sources:
            result = self.command(command[1:], source)
            self.scores |= dict.fromkeys(stores, result)

    def subcommand(self, command, source):
        """The sources that it leaves, and the rest of the command."""
        match command:
            case ["as", selector, *rest]:
                return [replace(source, entity=entity) for entity in self.select(selector, source)], rest
            case ["at", selector, *rest]:
                return [Source.at(entity, source.entity) for entity in self.select(selector, source)], rest
            case ["on", "passengers", *rest]:
                return [replace(source, entity=entity) for entity in self.passengers(source.entity)], rest
            case ["in", dimension, *rest]:
                scale = {"minecraft:the_nether": 8}
                factor = scale.get(source.dimension, 1) / scale.get(dimension, 1)
                moved = tuple(np.multiply(source.position, (factor, 1, factor)))
                return [replace(source, dimension=dimension, position=moved)], rest
            case ["positioned", x, y, z, *rest]:
                return [replace(source, position=position((x, y, z), source))], rest
            case ["rotated", "as", selector, *rest]:
                return [replace(source, yaw=one.yaw, pitch=one.pitch) for one in self.select(selector, source)], rest
            case ["if" | "unless", "entity", selector, *rest]:
                holds = bool(self.select(selector, source))
            case ["if" | "unless", "score", name, objective, "matches", span, *rest]:
                value = self.score(name, objective, source)
                holds = value is not None and in_range(value, span)
            case ["if" | "unless", "score", name, objective, "=", other, other_objective, *rest]:
                value = self.score(name, objective, source)
                holds = value is not None and value == self.score(other, other_objective, source)
            case _:
                raise NotImplementedError(command)
        return [source] if holds == (command[0] == "if") else [], rest
