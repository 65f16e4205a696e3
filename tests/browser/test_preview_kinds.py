"""Mobs, held items and emotes on the page, from their add-ons and from `--kind`."""

import numpy as np
import pytest
from PIL import Image

from browser.page_data import page_data
from kinds.on_player import EYE, HALF_VIEW


def node(page_file, name):
    """Its index in a pose."""
    return [it["name"] for it in page_data(page_file)["main"]["nodes"]].index(name)


def place(look, index):
    return np.array(look["pose"][index][9:])


@pytest.fixture(scope="module")
def sword(animc, samples, tmp_path_factory):
    addon = tmp_path_factory.mktemp("item") / "sword.mcaddon"
    animc("convert", samples / "sword.glb", "--kind", "item", "-o", addon)
    return addon


def test_an_item_is_in_the_hand_in_both_views(page, visit, samples, sword):
    for arguments in [(sword,), (samples / "sword.glb", "--kind", "item")]:
        file = page(*arguments)
        steps = [("clip", "swing, third person"), ("scrub", 0.3), ("clip", "off hand, third person")]
        steps += [("clip", "hold, first person"), ("orbit", 90)]
        before, swung, off_hand, first, dragged = visit(file, *steps, width=1400)
        grip, tip = node(file, "sword"), node(file, "shards")
        for look, hand in [(before, "rightItem"), (swung, "rightItem"), (off_hand, "leftItem")]:
            assert np.linalg.norm(place(look, grip) - place(look, node(file, hand))) < 2 / 16
        assert np.linalg.norm(place(swung, grip) - place(before, grip)) > 0.2

        # The game's screen is as high as the view, whose middle is the crosshair. The eye's right is -X.
        x, y, z = place(first, tip) - EYE / 16
        on_screen = first["places"][tip]
        assert z > 0 and 0.2 < -x / z / HALF_VIEW[0] < 1
        assert on_screen["y"] == pytest.approx(first["viewHeight"] / 2 * (1 - y / z / HALF_VIEW[1]), abs=1)
        assert dragged["places"][tip] == on_screen and not any(first["pose"][node(file, "head")][:9])


def test_a_picture_has_the_item_on_its_hands_side_of_the_screen(animc, sword, tmp_path):
    for clip, side in [("hold, first person", 1), ("off hand, first person", -1)]:
        flags = "--clip", clip, "--frames", "1", "--size", "320x180"
        assert animc("preview", sword, *flags, "-o", tmp_path / "a.png").stderr == ""
        with Image.open(tmp_path / "a.png") as image:
            columns = np.nonzero(np.ptp(np.array(image.convert("RGB"), int), axis=2) > 100)[1]
        assert len(columns) > 50 and (side * (columns - image.width / 2) > 40).all()


def test_an_item_plays_beside_its_source_with_no_figure(page, visit, samples, sword):
    (look,) = visit(page(sword, "--against", samples / "sword.glb"), ("clip", "use, third person"))
    assert look["verdict"].startswith("Nothing was compared") and "px" not in look["verdict"]
    assert look["companion"] and look["ghost"] is None


def test_an_emote_is_on_the_player(animc, page, visit, samples, tmp_path):
    source, addon = (samples / "boxer.glb", "--clip", "jab", "--kind", "emote"), tmp_path / "boxer.mcaddon"
    animc("convert", *source, "-o", addon)
    assert animc("preview", addon).stderr == ""
    looks = {}
    for name, arguments in {"built": (addon,), "source": source}.items():
        file = page(*arguments)
        (look,) = visit(file, ("scrub", 0.4))
        assert [clip for clip, _ in look["clips"]] == ["jab"] and page_data(file)["main"]["boxes"] == 6
        looks[name] = place(look, node(file, "leftItem"))
    assert np.linalg.norm(looks["built"] - looks["source"]) < 0.2 / 16
    source = page_data(file)["beside"]
    drawn = {source["nodes"][to]["name"] for _, to, _ in source["links"]}
    assert {"glove.L", "foot.R"} <= drawn and not [name for name in drawn if "ik" in name.lower()]


def test_a_mob_walks_and_is_compared_with_its_kind(animc, page, visit, samples, tmp_path):
    source, addon = samples / "drake.glb", tmp_path / "drake.mcaddon"
    flags = "--kind", "mob", "--max-cubes", "60", "--clip", "walk", "--clip", "death"
    animc("convert", source, *flags, "--name", "my:wyrm", "--effort", "fast", "-o", addon)
    assert "warning" not in animc("preview", addon).stderr
    (look,) = visit(tmp_path / "drake.html", ("clip", "body.walk"))
    assert [name for name, _ in look["clips"]] == ["(entity)", "body.walk", "action.death"]
    assert dict(look["clips"])["body.walk"] == "loop · 0.80 s" and "fore_upper_l" not in look["still"]

    compared = animc.json("preview", addon, "--against", source, *flags)
    assert compared["compared"] == 2 and 0 < compared["worst"]["error"] * 16 <= 0.1
    unpaired = animc("preview", addon, "--against", source, "--max-cubes", "60")
    assert "nothing compared" in unpaired.stdout and "give the --kind" in unpaired.stderr
