"""Meshes that are not boxes, and boxes as people really make them."""

import json

import numpy as np
import pytest
from gltf_builder import hop
from PIL import Image

import look_error
from pose_error import Glb

QUAD = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
QUAD_UVS = [[0.25, 0.5], [0.75, 0.5], [0.75, 0], [0.25, 0]]


@pytest.fixture(scope="module")
def drake(samples):
    return samples / "drake.glb"


def read(pack, pattern):
    (path,) = pack.rglob(pattern)
    return json.loads(path.read_text())


def geometry(pack):
    return read(pack, "*.geo.json")["minecraft:geometry"][0]


def cubes(pack):
    return [cube for bone in geometry(pack)["bones"] for cube in bone.get("cubes", [])]


def texture(pack):
    (path,) = (pack / "textures").rglob("*.png")
    return np.array(Image.open(path).convert("RGBA"))


def planes(path, *alphas, size=1):
    """Unwrapped, double-sided squares with no image, one behind another."""
    scene, primitives = hop("pane"), []
    for index, alpha in enumerate(alphas):
        colour = {"baseColorFactor": [1, 0, 0, alpha]}
        material = scene.add("materials", {"doubleSided": True, "alphaMode": "BLEND", "pbrMetallicRoughness": colour})
        attributes = {"POSITION": scene.accessor((QUAD + np.array([0, 0, index])) * size)}
        attributes["TEXCOORD_0"] = scene.accessor(QUAD_UVS)
        indices = scene.accessor([0, 1, 2, 0, 2, 3], "u2")
        primitives.append({"attributes": attributes, "indices": indices, "material": material})
    scene.doc["nodes"][0]["mesh"] = scene.add("meshes", {"primitives": primitives})
    return scene.save(path)


@pytest.mark.parametrize(
    ("flags", "most", "outline", "colour"), [([], 1500, 0.97, 0.94), (["--look", "blocky"], 200, 0.82, 0.70)]
)
def test_the_sample_looks_like_itself_and_the_report_says_how_much(
    animc, drake, tmp_path, flags, most, outline, colour
):
    report = animc.json("convert", drake, "--to", "bedrock", "-o", tmp_path, *flags)["conversions"][0]["look"]
    judged = look_error.compare(Glb(drake), tmp_path)
    assert judged["outline"] >= outline
    assert judged["colour"] >= colour
    assert judged["holes"] <= 0.002
    assert judged["cubes" if flags else "faces"] <= most
    assert max(judged["texture"]) <= 1024
    assert [report["outline"], report["colour"]] == pytest.approx([judged["outline"], judged["colour"]], abs=0.03)
    animc("validate", tmp_path, "--strict")


def test_the_model_depends_neither_on_the_threads_nor_on_the_clips_that_are_kept(animc, drake, tmp_path):
    flags = ["--max-cubes", 300, "--atlas-size", 256, "--to", "bedrock", "--clip"]
    done = animc("convert", drake, *flags, "walk", "-o", tmp_path / "a", env={"RAYON_NUM_THREADS": "1"})
    animc("convert", drake, *flags, "death", "-o", tmp_path / "b", env={"RAYON_NUM_THREADS": "5"})
    assert "% of the outline and " in done.stdout
    assert cubes(tmp_path / "a") == cubes(tmp_path / "b")
    assert len(cubes(tmp_path / "a")) <= 300
    assert np.array_equal(texture(tmp_path / "a"), texture(tmp_path / "b"))
    assert max(texture(tmp_path / "a").shape) == 256


@pytest.mark.parametrize(
    ("flags", "look"),
    [([], "blocky"), (["--parts", "items"], "surface"), (["--parts", "items", "--game", "1.21.4"], "blocky")],
)
def test_a_data_pack_gets_a_look_that_it_can_draw(animc, drake, tmp_path, flags, look):
    command = ["convert", drake, "--to", "datapack", "--clip", "walk", "--max-cubes", 60, "-o", tmp_path, *flags]
    (report,) = animc.json(*command)["conversions"]
    assert report["look"]["look"] == look
    if flags:
        nodes = [part["node"] for part in report["parts"]]
        assert len(nodes) == len(set(nodes)), "one display carries a whole bone"
    if look == "blocky":
        assert "--look blocky" in animc(*command, "--look", "surface", status=2).stderr


@pytest.mark.parametrize("name", ["a.animc", "a.glb", "a.mcaddon"])
def test_fitted_cubes_stay_as_they_are_and_are_never_drawn_as_blocks(animc, drake, tmp_path, name):
    flags = ["--clip", "walk", "--max-cubes", 60, "--atlas-size", 256, "--with-model", "-o", tmp_path / name]
    animc("convert", drake, *flags)
    assert animc.json("inspect", tmp_path / name)["model"]["cubes"] == 60
    assert "cubes already" in animc("convert", tmp_path / name, "--look", "blocky", "-o", tmp_path / "b.glb").stderr
    assert "--parts items" in animc("convert", tmp_path / name, "--to", "datapack", status=2).stderr


def test_a_project_takes_the_same_options(animc, drake, tmp_path):
    keys = 'look = "blocky"\nmax_cubes = 30\nheight = "3m"\nground = true'
    (tmp_path / "animc.toml").write_text(
        f'[output]\nbedrock = "out"\n[entity.drake]\nsource = {json.dumps(str(drake))}\n{keys}\n'
    )
    (entity,) = animc.json("build", tmp_path)["outputs"][0]["entities"]
    assert entity["look"]["look"] == "blocky"
    flags = ["--look", "blocky", "--max-cubes", 30, "--height", "3m", "--ground"]
    animc("convert", drake, *flags, "--to", "bedrock", "-o", tmp_path / "converted")
    assert cubes(tmp_path / "out") == cubes(tmp_path / "converted")


def test_height_and_ground_place_the_model_and_an_absurd_size_is_a_warning(animc, tmp_path):
    source = planes(tmp_path / "a.gltf", 1, size=180)
    assert "180 blocks" in animc("convert", source, "--to", "bedrock", "-o", tmp_path / "huge").stderr
    done = animc("convert", source, "--height", "2m", "--ground", "--to", "bedrock", "-o", tmp_path / "pack")
    assert "blocks across" not in done.stderr
    (cube,) = cubes(tmp_path / "pack")
    assert (cube["origin"], cube["size"]) == ([-16, 0, 0], [32, 32, 0])
    animc("diff", source, tmp_path / "pack", "--height", "2m", "--ground")


def test_uvs_survive_without_an_image_and_take_one(animc, tmp_path):
    source, skin = planes(tmp_path / "a.gltf", 1), np.random.default_rng(1).integers(256, size=(32, 32, 4), dtype="u1")
    skin[..., 3] = 255
    Image.fromarray(skin).save(tmp_path / "skin.png")
    animc("convert", source, "--with-model", "-o", tmp_path / "a.animc")
    with_skin = ["--texture", tmp_path / "skin.png"]
    for index, (given, flags) in enumerate([(source, []), (source, with_skin), (tmp_path / "a.animc", with_skin)]):
        pack = tmp_path / f"pack{index}"
        animc("convert", given, "--to", "bedrock", "-o", pack, *flags)
        # A double-sided plane has one face: a twin would z-fight with it.
        ((face,),) = (cube["uv"].values() for cube in cubes(pack))
        assert np.divide([face["uv"], face["uv_size"]], len(texture(pack))).tolist() == [[0.25, 0], [0.5, 0.5]]
        assert np.array_equal(texture(pack), skin) if flags else (texture(pack) == [255, 0, 0, 255]).all()
    assert (
        "no such file" in animc("convert", source, "--texture", "none.png", "-o", tmp_path / "a.glb", status=2).stderr
    )


def test_a_translucent_model_gets_a_material_that_blends_and_both_faces(animc, tmp_path):
    animc("convert", planes(tmp_path / "a.gltf", 0.4), "--to", "bedrock", "-o", tmp_path / "pack")
    description = read(tmp_path / "pack", "*.entity.json")["minecraft:client_entity"]["description"]
    assert description["materials"] == {"default": "entity_alphablend"}
    assert [len(cube["uv"]) for cube in cubes(tmp_path / "pack")] == [2]


def test_the_translucent_part_of_a_model_blends_also_when_it_is_new(animc, tmp_path):
    for alpha in (1, 0.4):
        animc("convert", planes(tmp_path / "a.gltf", 1, alpha), "--to", "bedrock", "-o", tmp_path / "pack")
    description = read(tmp_path / "pack", "*.entity.json")["minecraft:client_entity"]["description"]
    ((name, controller),) = read(tmp_path / "pack", "*.render_controllers.json")["render_controllers"].items()
    assert description["render_controllers"] == [name]
    assert description["materials"] == {"default": "entity_alphatest", "translucent": "entity_alphablend"}
    assert controller["materials"] == [{"*": "Material.default"}, {"pane_translucent": "Material.translucent"}]
    bones = geometry(tmp_path / "pack")["bones"]
    assert [(bone["name"], len(bone["cubes"])) for bone in bones] == [("pane", 1), ("pane_translucent", 1)]
    animc("validate", tmp_path / "pack", "--strict")
    animc("diff", tmp_path / "a.gltf", tmp_path / "pack")


def test_an_old_data_pack_gets_the_look_that_its_version_draws(animc, drake, tmp_path):
    (tmp_path / "pack.mcmeta").write_text('{"pack": {"pack_format": 61, "description": "mine"}}')
    flags = ["--to", "datapack", "--parts", "items", "--clip", "walk", "--max-cubes", 30, "-o", tmp_path]
    assert animc.json("convert", drake, *flags)["conversions"][0]["look"]["look"] == "blocky"
