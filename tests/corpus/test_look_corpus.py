"""The look of real characters. The benchmark has the referee's figures for all ten."""

import pytest

import look_error
from pose_error import Glb


@pytest.mark.parametrize(
    ("name", "look", "outline", "colour"),
    [
        ("quaternius_spider", "surface", 0.90, 0.80),
        ("cesium_man", "surface", 0.95, 0.85),
        ("fox", "blocky", 0.78, 0.70),
    ],
)
def test_a_character_looks_like_itself(animc, corpus, tmp_path, name, look, outline, colour):
    source = corpus / "authored" / f"{name}.glb"
    animc("convert", source, "--look", look, "--effort", "fast", "--to", "bedrock", "-o", tmp_path)
    judged = look_error.compare(Glb(source), tmp_path)
    assert judged["outline"] >= outline
    assert judged["colour"] >= colour
    assert judged["holes"] <= 0.002
    assert judged["faces"] <= 1500
