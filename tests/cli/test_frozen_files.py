"""Files that must be read the same by every later version. Add to tests/frozen, and never change what is there."""

import numpy as np
import pytest

from pose_error import Glb

HALF = 0.5**0.5


@pytest.mark.parametrize(
    ("name", "halfway"),
    [
        ("wave.gltf", [0.5 * HALF, 2, -0.5 * HALF]),
        ("wave.dump.json", [1, 2, 0]),
        ("pack", [1, 2.5, 0]),
    ],
)
def test_the_hand_is_where_it_always_was(animc, root, tmp_path, name, halfway):
    animc("convert", root / "tests/frozen" / name, "-o", tmp_path / "out.glb")
    glb = Glb(tmp_path / "out.glb")
    places = glb.world(glb.clips["wave"], np.array([0, 0.5, 1]))[glb.names.index("hand"), :, :3, 3]
    assert places == pytest.approx(np.array([[0, 1, 0], halfway, [0, 3, -1]]), abs=1e-4)
