"""How far a data pack's playback is from its source GLB, by the referees' measure.

Names do not matter. Each box's corners are pinned to the node that follows them best, and each visible node's origin
and shell to the display that follows them best. What is hidden on both sides has no position. A box with no thickness
cannot carry a shell, so a source that has one is judged too harshly.
"""

from dataclasses import dataclass

import numpy as np

from bedrock_error import rest_boxes, visible_nodes
from datapack_sim.client import boxes, entity_to_world, fields_to_matrices
from datapack_sim.server import Server
from datapack_sim.world import Source
from pose_error import STEP_EPS, Glb, key_times

SHELL = 0.1
PLACES = [
    Source(position=(100.5, 64.0, -20.25), yaw=30.0, pitch=45.0),
    Source(position=(101.0, 64.0, -20.0), yaw=-100.0),
]


class Instance:
    """One summoned model, as a client sees it."""

    def __init__(self, server, name, place=PLACES[0]):
        self.server, self.name = server, name
        self.run_at(place, "summon")
        self.root = server.calls[-1][2].entity
        self.parts = server.passengers(self.root)
        self.to_model = np.linalg.inv(entity_to_world(place.position, place.yaw, 0))

    def run_at(self, source, function):
        self.server.run(f"function {self.name}/{function}", source)

    def run(self, function):
        self.run_at(Source(self.root), function)

    def drawn(self, partial=0.0):
        """(parts, 4, 4) in the space of a model that stands where this one was summoned."""
        places = np.array([entity_to_world(part.position, part.yaw, part.pitch) for part in self.parts])
        fields = [part.blend.fields(self.server.now + partial) for part in self.parts]
        return self.to_model @ places @ fields_to_matrices(fields)


@dataclass
class Verdict:
    """`error` is in pixels. `dense` is one update for each moving part and tick."""

    error: float
    updates: int
    dense: int


def size(matrices):
    return np.linalg.norm(matrices[..., :3, :3], axis=(-2, -1))


def pinned_gap(leader, followers, points):
    """The worst distance between `points` of `leader` (times, 4, 4) and the follower that keeps them closest.

    They are pinned at time 0, the rest pose; or when the leader is largest, if it has no size at rest.
    """
    pin = 0 if size(leader[0]) > 1e-9 else int(size(leader).argmax())
    path = leader @ np.vstack([points.T, np.ones(len(points))])
    followed = followers @ (np.linalg.pinv(followers[:, pin], rcond=1e-9) @ path[pin])[:, None]
    hidden = (size(leader) < 1e-9) & (size(followers) < 1e-9)
    return np.where(hidden, 0, np.linalg.norm((followed - path)[..., :3, :], axis=-2).max(axis=-1)).max(axis=1).min()


def worst_error(source, worlds, drawn, shapes, shell=SHELL):
    """In metres. `worlds` is (nodes, times, 4, 4) and `drawn` (parts, times, 4, 4); both start with the rest pose."""
    nodes = visible_nodes(source)
    errors = [pinned_gap(part, worlds[nodes], box) for part, shape in zip(drawn, shapes) for box in shape]
    for node in nodes:
        lengths = np.linalg.norm(worlds[node, :, :3, :3], axis=-2).max(axis=0)
        probes = np.vstack([np.zeros(3), np.diag(shell / np.where(lengths > 1e-9, lengths, 1))])
        errors.append(pinned_gap(worlds[node], drawn, probes))
    placed = np.array([box @ part[0, :3, :3].T + part[0, :3, 3] for part, shape in zip(drawn, shapes) for box in shape])
    for corners in rest_boxes(source, worlds).values():
        errors.append(np.linalg.norm(placed[:, :, None] - corners, axis=-1).min(axis=1).max(axis=1).min())
    return np.max(errors)


def tick_times(clip):
    keys = key_times(clip)
    last = max(1, int(np.ceil((keys[-1] - keys[0] - STEP_EPS) * 20)))
    return np.minimum(keys[0] + np.arange(last + 1) / 20, keys[-1])


def judge(glb, pack, report):
    """Plays every clip on two instances at once: one in order, and one backwards and three ticks behind."""
    source, server = Glb(glb), Server(pack)
    clips = [(entry["name"], clip) for entry, clip in zip(report["functions"], source.clips.values(), strict=True)]
    instances = [Instance(server, report["name"], place) for place in PLACES]
    rest = source.world({}, np.zeros(1), hide=True)

    def perform(instance, order, wait, worlds, drawn):
        """Yields whenever a tick should pass."""
        yield from range(wait)
        for name, clip in order:
            instance.run(f"play/{name}")
            yield
            worlds.append(source.world(clip, tick_times(clip), hide=True))
            for _ in tick_times(clip):
                yield
                drawn.append(instance.drawn())

    records = [([rest], [instance.drawn()]) for instance in instances]
    scripts = [perform(instances[0], clips, 0, *records[0]), perform(instances[1], clips[::-1], 3, *records[1])]
    while [script for script in scripts if next(script, "done") != "done"]:
        server.tick()

    shapes = [boxes(part, pack / "resource_pack") for part in instances[0].parts]
    errors = [worst_error(source, np.concatenate(w, axis=1), np.stack(d, axis=1), shapes) for w, d in records]
    ends = np.cumsum([len(world[0]) for world in records[0][0]])
    plays = np.split(np.array(records[0][1]), ends)[1:-1]
    dense = sum(len(play) * int((np.ptp(play, axis=0).max(axis=(1, 2)) > 1e-3).sum()) for play in plays)
    return Verdict(16 * np.max(errors), server.updates // 2, dense)


def convert(animc, source, pack, *flags):
    """The conversion's entry in `--json`, with the messages of its warnings."""
    printed = animc.json("convert", source, "--to", "datapack", "-o", pack, *flags)
    return printed["conversions"][0] | {"warnings": [warning["message"] for warning in printed["warnings"]]}
