"""A server's state: entities, players and scores, and the packets that leave at the end of a tick."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from datapack_sim.client import FIELDS, Blend
from datapack_sim.syntax import Float, in_range

OVERWORLD = "minecraft:overworld"
UUIDS = itertools.count(1)


@dataclass(eq=False)
class Entity:
    type: str
    position: np.ndarray
    dimension: str = OVERWORLD
    yaw: float = 0.0
    pitch: float = 0.0
    nbt: dict = field(default_factory=dict)
    tags: set = field(default_factory=set)
    vehicle: "Entity | None" = None
    uuid: tuple = field(default_factory=lambda: (-7, 0, 1, next(UUIDS)))
    # Displays: the client's copy, and the delay of a write that has not been sent yet.
    blend: Blend | None = None
    unsent_delay: int | None = None
    # Players.
    mode: str = "survival"
    spectating: "Entity | None" = None

    def write(self, nbt):
        """Loads NBT, which restarts the client's interpolation whatever it holds."""
        nbt = dict(nbt)
        self.tags |= set(nbt.pop("Tags", []))
        self.unsent_delay = nbt.pop("start_interpolation", 0)
        for key, values in nbt.get("transformation", {}).items():
            assert len(values) == FIELDS[key] and all(isinstance(value, Float) for value in values), nbt
        if "transformation" in nbt:
            nbt["transformation"] = self.nbt.get("transformation", {}) | nbt["transformation"]
            assert nbt["transformation"].keys() == FIELDS.keys(), "the game needs all four fields"
        self.nbt |= nbt

    def saved(self):
        rotation = [Float(self.yaw), Float(self.pitch)]
        return {"UUID": self.uuid, "Dimension": self.dimension, "Pos": self.position.tolist(), "Rotation": rotation}


@dataclass(frozen=True)
class Source:
    """Who runs a command, and where."""

    entity: Entity | None = None
    position: tuple = (0.0, 0.0, 0.0)
    yaw: float = 0.0
    pitch: float = 0.0
    dimension: str = OVERWORLD

    @classmethod
    def at(cls, place, entity):
        return cls(entity, tuple(place.position), place.yaw, place.pitch, place.dimension)


class World:
    def __init__(self):
        self.now = 0
        self.entities = []
        self.criteria = {}
        self.scores = {}
        self.storage = {}
        self.updates = 0

    def passengers(self, vehicle):
        return [entity for entity in self.entities if entity.vehicle is vehicle]

    def select(self, selector, source):
        kind, _, rest = selector.partition("[")
        players = [entity for entity in self.entities if entity.type == "player"] if kind == "@a" else None
        found = {"@s": [source.entity] if source.entity else [], "@e": self.entities, "@a": players}[kind]

        def distance(entity):
            return np.linalg.norm(entity.position - source.position)

        options = [option.split("=") for option in rest[:-1].split(",") if option]
        for key, value in sorted(options, key=lambda option: option[0] == "limit"):
            match key, value:
                case "tag", _:
                    found = [one for one in found if (value.lstrip("!") in one.tags) != value.startswith("!")]
                case "type", _:
                    found = [one for one in found if one.type == value]
                case "gamemode", _:
                    found = [one for one in found if one.mode == value]
                case "distance", _:
                    found = [e for e in found if e.dimension == source.dimension and in_range(distance(e), value)]
                case "sort", "nearest":
                    found = sorted(found, key=distance)
                case "limit", _:
                    found = found[: int(value)]
                case _:
                    raise NotImplementedError(selector)
        return list(found)

    def summon(self, kind, source, position, nbt):
        assert kind in ("minecraft:item_display", "minecraft:block_display"), kind
        entity = Entity(kind.removeprefix("minecraft:"), np.array(position), source.dimension)
        entity.write({key: value for key, value in nbt.items() if key != "Passengers"})
        if "transformation" in nbt:
            entity.blend, entity.unsent_delay = Blend(entity.nbt["transformation"]), None
        self.entities.append(entity)
        for passenger in nbt.get("Passengers", []):
            self.summon(passenger["id"], source, position, passenger).vehicle = entity
        return entity

    def teleport(self, entity, dimension, position):
        entity.vehicle = entity.spectating = None
        for moved in [entity, *self.passengers(entity)]:
            moved.dimension, moved.position = dimension, np.array(position)

    def kill(self, entity):
        assert entity.type != "player", "a player was killed"
        self.entities.remove(entity)
        self.scores = {key: value for key, value in self.scores.items() if key[0] is not entity}
        for other in self.entities:
            other.vehicle = None if other.vehicle is entity else other.vehicle
            other.spectating = None if other.spectating is entity else other.spectating

    def join(self, position, **state):
        self.entities.append(Entity("player", np.array(position, float), **state))
        return self.entities[-1]

    def leave(self, player):
        """A player logs out, taking their vehicle along. Gives the function that logs them in again."""
        gone = [player, player.vehicle] if player.vehicle else [player]
        player.spectating = None
        self.entities = [entity for entity in self.entities if entity not in gone]
        return lambda: self.entities.extend(gone)

    def flush(self):
        """Sends each display's data once, however often it was written."""
        self.now += 1
        for entity in self.entities:
            if entity.blend and entity.unsent_delay is not None:
                duration = entity.nbt.get("interpolation_duration", 0)
                entity.blend.receive(self.now, entity.nbt["transformation"], entity.unsent_delay, duration)
                entity.unsent_delay = None
                self.updates += 1
            if camera := entity.spectating:
                entity.position, entity.yaw, entity.pitch = camera.position, camera.yaw, camera.pitch
