"""The GLB container, for the tests and the benchmarks that make their own inputs."""

import json
import struct
from collections.abc import Mapping
from pathlib import Path


def save_glb(path: Path, document: Mapping[str, object], data: bytes) -> Path:
    """Writes a glTF document whose first buffer is `data`, unless it lists buffers of its own."""
    text = json.dumps({"buffers": [{"byteLength": len(data)}], **document}).encode()
    chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN", data + bytes(-len(data) % 4))]
    body = b"".join(struct.pack("<I4s", len(chunk), kind) + chunk for kind, chunk in chunks)
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
    return path
