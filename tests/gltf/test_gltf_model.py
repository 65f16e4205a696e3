"""Meshes and textures through the reader and the writer."""

import numpy as np
import pytest
from gltf_builder import Builder, colour_at, data_uri, image_bytes, texture_of, triangles_of
from PIL import Image

from pose_error import Glb

RED, GREEN, BLUE, GREY = [255, 0, 0], [0, 255, 0], [0, 0, 255], [99, 99, 99]
QUARTERS = Image.fromarray(np.array([[RED, GREEN], [BLUE, GREY]], "u1")).resize((32, 32), Image.Resampling.NEAREST)


def poster(image, mode=5, **texture):
    """A square that faces +Z from (0, 0) to (1, 1), with the image upright on it."""
    source = Builder({"name": "poster", "mesh": 0})
    corners = np.array([[0, 1], [0, 0], [1, 1], [1, 0]])[[0, 1, 2, 3] if mode == 5 else [0, 1, 3, 2]]
    attributes = {
        "POSITION": source.accessor(np.pad(corners, [(0, 0), (0, 1)])),
        "TEXCOORD_0": source.accessor(np.abs(corners - [0, 1]) * 255, "u1", padding=2, normalized=True),
    }
    source.add("meshes", {"primitives": [{"attributes": attributes, "material": 0, "mode": mode}]})
    source.add("materials", {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, **texture}}})
    source.add("textures", {"source": source.add("images", {"uri": data_uri(image)})})
    return source


@pytest.fixture
def quarters(animc, tmp_path):
    """The colours of the poster's top left, top right, bottom left and bottom right, after a conversion."""

    def run(source):
        animc("convert", source.save(tmp_path / "in.gltf"), "-o", tmp_path / "out.glb")
        glb = Glb(tmp_path / "out.glb")
        points = np.array([[0.2, 0.7, 0], [0.7, 0.8, 0], [0.3, 0.2, 0], [0.8, 0.3, 0]])
        return np.array([colour_at(triangles_of(glb, 0), texture_of(glb), point)[:3] for point in points])

    return run


@pytest.mark.parametrize("kind, colours", [("PNG", "RGB"), ("PNG", "P"), ("PNG", "L"), ("JPEG", "RGB"), ("JPEG", "L")])
def test_every_kind_of_image(quarters, kind, colours):
    image = QUARTERS.quantize() if colours == "P" else QUARTERS.convert(colours)
    wanted = np.array(image.convert("RGB"))[8::16, 8::16].reshape(4, 3)
    assert np.abs(quarters(poster(image_bytes(image, kind), mode=6)) - wanted).max() <= (6 if kind == "JPEG" else 0)


def test_a_texture_transform_turns_as_the_specification_says(quarters):
    # The extension's own example: the lower left quarter, turned a quarter clockwise. Here it is not scaled.
    transform = {"KHR_texture_transform": {"offset": [0, 1], "rotation": np.pi / 2}}
    assert quarters(poster(image_bytes(QUARTERS), extensions=transform)).tolist() == [BLUE, RED, GREY, GREEN]


def test_a_missing_image_or_a_draco_mesh_is_only_a_warning(animc, tmp_path):
    source = poster(b"")
    source.doc["images"][0]["uri"] = "gone.png"
    empty = source.add("accessors", {"componentType": 5126, "count": 3, "type": "VEC3"})
    packed = {"attributes": {"POSITION": empty}, "extensions": {"KHR_draco_mesh_compression": {}}}
    source.add("nodes", {"name": "packed", "mesh": source.add("meshes", {"primitives": [packed]})})
    said = animc("convert", source.save(tmp_path / "in.gltf"), "-o", tmp_path / "out.glb").stderr
    assert '"gone.png" is missing' in said and 'node "packed": its Draco mesh is left out' in said
    kept, unseen = Glb(tmp_path / "out.glb").nodes
    assert "mesh" in kept and unseen["extras"]["animc"]["deforms"]
    assert "gone.png" not in animc("convert", tmp_path / "in.gltf").stderr


def test_the_boxer_shows_the_same_colour_all_over(animc, gltf_errors, samples, tmp_path):
    animc("convert", samples / "boxer.glb", "-o", tmp_path / "out.glb")
    source, written = Glb(samples / "boxer.glb"), Glb(tmp_path / "out.glb")
    texture = texture_of(source)
    assert np.array_equal(texture_of(written), texture) and gltf_errors(tmp_path / "out.glb") == []
    boxes = [index for index, node in enumerate(source.nodes) if "mesh" in node]
    assert len(boxes) > 10
    for node in boxes:
        ours, theirs = triangles_of(source, node), triangles_of(written, written.names.index(source.names[node]))
        for point in np.array([0.6137, 0.1171, 0.2692]) @ ours[:, :, :3]:
            assert colour_at(theirs, texture, point) == colour_at(ours, texture, point)
