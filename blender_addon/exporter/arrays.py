"""Numbers in bulk: out of Blender, and into the dump."""

from __future__ import annotations

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Json = dict[str, Any]


def fetch(collection: Any, attribute: str, width: int = 1, kind: Any = np.float32) -> Array:
    """One attribute of every item, a row each."""
    flat = np.empty(len(collection) * width, kind)
    collection.foreach_get(attribute, flat)
    return flat if width == 1 else flat.reshape(-1, width)


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode("ascii")


def floats(values: Any) -> str:
    return encode(np.asarray(values, "<f4").tobytes())


def integers(values: Any) -> str:
    return encode(np.asarray(values, "<u4").tobytes())
