"""The orbit camera and authored camera paths, on both editions."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from datapack_sim.client import entity_to_world
from datapack_sim.judge import PLACES, Instance, convert
from datapack_sim.scene import camera_scene
from datapack_sim.server import Server
from datapack_sim.world import Source
from pose_error import Glb

HOME = {"position": (98.0, 63.9375, -0.5), "yaw": -170.5, "pitch": 12.25, "mode": "adventure"}
PLACE = PLACES[0]
CUT, LAST = 12, 20


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return camera_scene().save(tmp_path_factory.mktemp("source") / "set.glb")


@pytest.fixture(scope="module")
def pack(animc, source):
    for name in ("demo:set", "demo:other"):
        convert(animc, source, source.parent / "pack", "--name", name, "--orbit-distance", "5m")
    return source.parent / "pack"


@pytest.fixture
def stage(pack):
    """A server, an instance on it, and a player near that."""
    server = Server(pack)
    return server, Instance(server, "demo:set", PLACE), server.join(**HOME)


def call(server, player, function):
    server.run(f"function demo:{function}", Source.at(player, player))


def assert_put_back(server, player):
    assert {key: getattr(player, key) for key in HOME} | {"position": tuple(player.position)} == HOME
    assert not (player.tags or player.vehicle or player.spectating or server.storage["animc:camera"]["saved"])
    assert not [entity for entity in server.entities if any("seat" in tag for tag in entity.tags)]


def assert_sees_as_the_source(source, tick, position, yaw, pitch):
    glb = Glb(source)
    camera = glb.world(glb.clips["scene"], np.array([tick / 20]))[glb.names.index("wide" if tick < CUT else "close"), 0]
    wanted = entity_to_world(PLACE.position, PLACE.yaw, 0) @ camera
    seen = entity_to_world(position, yaw, pitch)
    np.testing.assert_allclose([seen[:, 3], seen[:, 2]], [wanted[:, 3], -wanted[:, 2]], atol=1e-3)


def test_each_player_orbits_their_own_instance_with_their_own_mouse(stage):
    server, _, player = stage
    Instance(server, "demo:set", Source(position=(300, 70, 0)))
    other = server.join((303, 70, 0))
    for one in (player, other):
        call(server, one, "set/camera/orbit")
    for yaw in (0, 135, -60):
        player.yaw, player.pitch, other.yaw, other.vehicle = yaw, yaw / 3, -yaw, None
        server.tick()
        for one, feet in ((player, PLACE.position), (other, (300, 70, 0))):
            eye = one.vehicle.position + np.array([0, 1.02, 0])
            looked_at = entity_to_world(eye, one.yaw, one.pitch) @ (0, 0, 5, 1)
            assert looked_at[:3] == pytest.approx(np.add(feet, (0, 1, 0)))


def test_a_path_follows_the_cameras_and_cuts_without_a_glide(stage, source):
    server, instance, player = stage
    call(server, player, "set/camera/play/scene")
    server.tick()
    smoothing = []
    for tick in range(LAST):
        server.tick()
        smoothing.append(player.spectating.nbt["teleport_duration"])
        # The client takes a tick to get where the server is.
        assert_sees_as_the_source(
            source, tick if tick + 1 == CUT else tick + 1, player.position, player.yaw, player.pitch
        )
    assert [tick for tick, ticks in enumerate(smoothing) if ticks != 1] == [0, CUT - 1, CUT]
    server.tick()
    assert instance.drawn()[0, 1, 3] == pytest.approx(1.75, abs=1e-3)
    assert_put_back(server, player)


@pytest.mark.parametrize("camera", ["orbit", "play/scene"])
@pytest.mark.parametrize("ending", ["stop", "trigger", "remove", "relog", "restart", "another camera"])
def test_every_way_out_puts_the_player_back(stage, camera, ending):
    server, instance, player = stage
    call(server, player, f"set/camera/{camera}")
    server.tick(3)
    assert player.mode == "spectator" and (player.vehicle or player.spectating)
    if ending == "stop":
        call(server, player, "set/camera/stop")
    elif ending == "trigger":
        server.run("scoreboard players add @s animc.leave 1", Source(player))
    elif ending == "remove":
        instance.run("remove")
    elif ending == "relog":
        log_in = server.leave(player)
        server.tick(2)
        log_in()
    elif ending == "restart":
        server.run("function #minecraft:load")
    else:
        Instance(server, "demo:other", PLACE)
        call(server, player, "other/camera/orbit")
        server.tick(2)
        assert player.vehicle.tags == {"demo.other.seat"}
        server.run("function #animc:leave_camera", Source(player))
    server.tick()
    assert_put_back(server, player)


def test_a_player_is_put_back_in_their_own_dimension(stage):
    server, _, player = stage
    player.dimension = "minecraft:the_nether"
    server.run("function demo:set/camera/orbit", Source(player, PLACE.position))
    server.tick(2)
    assert player.dimension == player.vehicle.dimension == "minecraft:overworld"
    call(server, player, "set/camera/stop")
    server.tick()
    assert player.dimension == "minecraft:the_nether"
    assert_put_back(server, player)


def test_a_camera_with_no_instance_near_changes_nothing(stage):
    server, _, player = stage
    call(server, player, "other/camera/orbit")
    assert player.mode == HOME["mode"] and not player.tags


def test_on_bedrock_the_path_becomes_a_script(animc, node, source, tmp_path):
    animc("convert", source, "--name", "demo:set", "-o", tmp_path / "set.mcaddon")
    shutil.unpack_archive(tmp_path / "set.mcaddon", tmp_path, "zip")
    (script,) = tmp_path.rglob("*camera.js")
    place = json.dumps({"position": PLACE.position, "yaw": PLACE.yaw})
    seen = json.loads(node(Path(__file__).with_name("bedrock_camera.mjs"), script, place))
    # In any other controller than the switcher, the clip would add to the one that the entity plays.
    (controllers,) = (json.loads(path.read_text()) for path in tmp_path.rglob("*.animation_controllers.json"))
    ((switcher, controller),) = controllers["animation_controllers"].items()
    assert seen["animations"][0] == ["animation.demo.set.scene", {"controller": switcher, "nextState": "scene"}]
    assert controller["states"]["scene"]["animations"] == ["scene"]
    assert len(seen["views"]) == LAST
    for tick, view in enumerate(seen["views"]):
        assert ("easeOptions" not in view) == (tick in (0, CUT))
        shown = tick if tick in (0, CUT - 1, CUT) else tick + 1
        assert_sees_as_the_source(
            source, shown, list(view["location"].values()), view["rotation"]["y"], view["rotation"]["x"]
        )
    assert seen["fieldsOfView"][0] == pytest.approx(np.degrees(1.0), abs=1e-3)
    assert seen["freeAtTheEnd"] and seen["freeAfterRelog"]
