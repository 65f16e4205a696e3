"""Packs on the page: a Bedrock pack against its source, and a data pack."""

import base64
import json

import numpy as np
import pytest
from PIL import Image

from blockbench.blockbench_projects import key, one_bone
from browser.page_data import page_data
from datapack_sim.client import boxes, item_model, textured_corners
from datapack_sim.judge import Instance, convert
from datapack_sim.scene import Scene, awkward_scene
from datapack_sim.server import Server


@pytest.fixture(scope="module")
def pack(animc, samples, tmp_path_factory):
    """Three of the boxer's clips, whose bones have other names than in the source."""
    folder = tmp_path_factory.mktemp("pack") / "pack"
    clips = [f"--clip={name}" for name in ("jab", "hook", "flinch")]
    animc("convert", samples / "boxer.glb", *clips, "--effort", "fast", "--to", "bedrock", "-o", folder)
    return folder


def test_go_to_worst_picks_the_packs_own_bone_and_missing_clips_show(animc, page, visit, samples, pack):
    source = samples / "boxer.glb"
    found = {clip["a"]: clip["worst"] for clip in animc.json("diff", source, pack, status=1)["clips"]}
    steps = [step for name in found for step in [("clip", name), ("key", "W")]]
    *looks, missing = visit(page(pack, "--against", source), *steps, ("clip", "walk"))
    # A box of the source is part of the bone that it hangs from.
    nodes = page_data(page(source))["main"]["nodes"]
    bones = {node["name"]: nodes[node["parent"]]["name"] if "_box" in node["name"] else node["name"] for node in nodes}
    for worst, look in zip(found.values(), looks[1::2], strict=True):
        assert look["picked"] == [bones[worst["node"]].lower().replace(".", "_")]
    assert any(look["picked"][0] not in bones for look in looks[1::2]), "a bone was renamed"
    assert (
        missing["verdict"].startswith("Only 3 of 11 clips were compared") and "pack lacks block" in missing["verdict"]
    )
    assert [remark for _, remark in missing["clips"]].count("missing") == 8 and missing["ghost"]


def test_no_figure_is_shown_where_nothing_was_compared(page, visit, samples, pack):
    (look,) = visit(page(samples / "boxer.glb", "--clip", "walk", "--against", pack), ("key", "w"))
    assert look["verdict"] == "Nothing was compared with pack. pack lacks walk."
    assert (look["clips"], look["picked"]) == ([["walk", "only here"]], [])


def test_a_pack_steps_by_its_frames_and_by_the_keys_in_its_file(page, visit, pack):
    animations = json.loads(next(pack.glob("animations/*")).read_text())["animations"]
    (jab,) = (animation for name, animation in animations.items() if name.endswith(".jab"))

    def times(*bones):
        channels = [keys for bone in bones for keys in jab["bones"][bone].values() if isinstance(keys, dict)]
        return sorted({float(time) for keys in channels for time in keys})

    steps = [("clip", "jab"), ("key", ["ArrowRight"] * 12), ("key", "ArrowRight"), ("bone", "forearm_l")]
    steps += [("key", ["Home", *["Shift+ArrowRight"] * 3])]
    start, twelfth, last, picked, third = visit(page(pack), *steps)
    assert start["keys"] == pytest.approx(sorted({0, *times(*jab["bones"])}))
    assert (twelfth["time"], last["time"]) == pytest.approx((12 / 24, 13 / 24), abs=1e-3)
    assert picked["keys"] == pytest.approx(times("forearm_l")) and third["time"] == pytest.approx(times("forearm_l")[3])
    assert {bone for bone in jab["bones"] if times(bone)} == set(start["bones"]) - set(start["still"])


def test_a_blockbench_project_shows_its_own_keys(page, visit, tmp_path):
    spline = {"channel": "rotation", "interpolation": "catmullrom"}
    keys = [key(time, (angle, angle, 0), **spline) for time, angle in [(0, 0), (0.25, 80), (1, -30)]]
    (tmp_path / "arm.bbmodel").write_text(json.dumps(one_bone(keys)))
    (look,) = visit(page(tmp_path / "arm.bbmodel"), ("key", "ArrowRight"))
    assert (look["keys"], look["time"]) == ([0, 0.25, 1], pytest.approx(1 / 20))


@pytest.mark.parametrize("to", ["bedrock", "datapack"])
def test_a_model_of_another_size_is_not_passed_on_its_motion_alone(animc, tmp_path, to):
    scene = Scene()
    scene.clip("stand", (scene.node("box", mesh=0), "translation", {0: (0, 0, 0), 1: (0, 0, 0)}))
    source, pack = scene.save(tmp_path / "a.glb"), tmp_path / "pack"
    animc("convert", source, "--scale", "2", "--to", to, "-o", pack)
    assert "apart in size or place" in animc("preview", source, "--against", pack).stderr
    assert page_data(tmp_path / "a.html")["comparison"]["differsAtRest"]
    assert animc("preview", source, "--scale", "2", "--against", pack).stderr == ""


def test_the_error_between_ticks_is_found_at_the_sources_keys(animc, tmp_path):
    scene = Scene()
    spike = {0: (0, 0, 0), 0.502: (0, 0, 0), 0.506: (1, 0, 0), 0.51: (0, 0, 0), 1: (0, 0, 0)}
    scene.clip("twitch", (scene.node("box", mesh=0), "translation", spike))
    source = scene.save(tmp_path / "a.glb")
    animc("convert", source, "--to", "datapack", "-o", tmp_path / "pack")
    assert "between ticks 16 px" in animc("preview", tmp_path / "pack", "--against", source).stdout


@pytest.mark.parametrize("parts", ["blocks", "items"])
def test_a_data_pack_plays_as_on_the_client(animc, page, visit, tmp_path, parts):
    pack = tmp_path / "pack"
    name = convert(animc, awkward_scene().save(tmp_path / "a.glb"), pack, "--parts", parts)["name"]
    file = page(pack)
    looks = visit(file, *[("scrub", share) for share in (0.013, 0.25, 0.39, 0.41, 0.63, 0.97)])
    data = page_data(file)
    start, length = data["main"]["quads"]
    quads = np.frombuffer(base64.b64decode(data["pool"]), "<f4")[start : start + length].reshape(-1, 21)
    nodes, corners = quads[:, 0].astype(int), quads[:, 1:].reshape(-1, 4, 5)

    server = Server(pack)
    instance = Instance(server, name)
    instance.run("play/awkward")
    server.tick(2)
    tick = 0
    for look in looks:
        whole, partial = divmod(look["time"] * 20, 1)
        server.tick(int(whole) - tick)
        tick = int(whole)
        pose = np.array(look["pose"]).reshape(-1, 4, 3)[nodes]
        shown = np.concatenate([corners[..., :3] @ pose[:, :3] + pose[:, 3:], corners[..., 3:] / 16], -1).reshape(-1, 5)
        wanted = []
        for part, matrix in zip(instance.parts, instance.drawn(partial), strict=True):
            if parts == "blocks":
                wanted += [box @ matrix[:3, :3].T + matrix[:3, 3] for box in boxes(part, None)]
                continue
            for element in item_model(part.nbt, pack / "resource_pack")["elements"]:
                for points, uvs in textured_corners(element):
                    wanted.append(np.hstack([points @ matrix[:3, :3].T + matrix[:3, 3], uvs * texels(pack) / 16]))
        wanted = np.vstack(wanted)
        gaps = np.linalg.norm(shown[:, None, : wanted.shape[1]] - wanted, axis=-1)
        assert max(gaps.min(0).max(), gaps.min(1).max()) < 1e-3


def texels(pack):
    with Image.open(next(pack.glob("resource_pack/assets/*/textures/item/*.png"))) as image:
        return image.size
