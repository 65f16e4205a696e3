"""From Blender to a script that molangjs runs."""

import json

from molang.molang_checks import frames_at_four_yaws, pixels_off, world_poses


def test_the_glove_lands_at_four_yaws(animc, node, reference_data, tmp_path):
    scene = reference_data / "blender/boxer.blend"
    animc("convert", scene, "-o", tmp_path / "boxer.animc", "--target", "glove.R=10,66,10")
    animc("convert", scene, "--to", "bedrock", "-o", tmp_path / "pack", "--clip", "idle", "--effort", "fast")
    [geometry] = json.loads(next((tmp_path / "pack").rglob("*.geo.json")).read_bytes())["minecraft:geometry"]
    script = json.loads((tmp_path / "boxer.molang.json").read_bytes())
    poses = world_poses(node, script, frames_at_four_yaws(), geometry)
    misses = [pixels_off(pose["glove_r"], [10, 66, 10]) for pose in poses]
    print(misses)
    assert max(misses) < 0.05
