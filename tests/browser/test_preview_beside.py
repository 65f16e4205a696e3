"""What stands beside the model: the source's mesh, or the source of a retarget."""

import numpy as np
from PIL import Image

from pose_error import Glb, key_times


def panes(shot):
    """The colours of the two halves, and where each shows something more colourful than the ground."""
    with Image.open(shot) as image:
        pixels = np.array(image.convert("RGB"), int)[40:-90]
    half = pixels.shape[1] // 2
    halves = pixels[:, :half], pixels[:, -half:]
    return halves, [np.ptp(half, axis=2) > 70 for half in halves]


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def test_the_sources_mesh_is_skinned_and_coloured_beside_its_cubes(page, visit, samples, tmp_path):
    shots = [tmp_path / f"{name}.png" for name in ("standing", "fallen")]
    file = page(samples / "drake.glb", "--clip", "death", "--height", "3m", "--facing", "+x", "--max-cubes", "500")
    steps = ("shot", shots[0]), ("key", "End"), ("shot", shots[1]), ("click", "text=Source mesh")
    *_, alone = visit(file, *steps)
    for shot in shots:
        (cubes, mesh), covered = panes(shot)
        both = covered[0] & covered[1]
        assert both.sum() > 3000 and overlap(*covered) > 0.8
        assert np.median(np.abs(cubes - mesh)[both]) < 8
    assert overlap(*[panes(shot)[1][1] for shot in shots]) < 0.6, "the mesh has moved"
    assert alone["companion"] is None


def test_a_retarget_has_its_source_beside_it(animc, page, visit, samples, tmp_path):
    # Written by animc, its nodes are in the order of the page's.
    source = tmp_path / "source.glb"
    animc("convert", samples / "boxer.glb", "--clip", "hook", "--clip", "jab", "-o", source)
    animc("convert", source, "--rig", "player", "-o", tmp_path / "player.glb")
    (tmp_path / "animc.toml").write_text('[entity.p]\nsource = "source.glb"\nrig = "player"\n')
    glb = Glb(source)
    for arguments in [(source, "--rig", "player"), (tmp_path / "player.glb", "--against", source), (tmp_path,)]:
        _, look = visit(page(*arguments), ("clip", "jab"), ("scrub", 0.4))
        wanted = glb.world(glb.clips["jab"], key_times(glb.clips["jab"])[:1] + look["time"])[:, 0, :3]
        assert np.abs(np.array(look["companion"]["pose"]).reshape(-1, 4, 3).transpose(0, 2, 1) - wanted).max() < 1e-4
        assert "rightArm" in look["bones"] and look["ghost"] is None
        assert ("different rigs" in (look["verdict"] or "")) == ("--against" in arguments)
