"""Small inputs whose motion is known exactly."""

import json
import resource
import struct

from glb_container import save_glb


def _document(reach, start, clip, nodes):
    data = struct.pack("<8f", start, start + 1, 0, 1, 0, reach, 1, 0)
    accessor = {"bufferView": 0, "componentType": 5126, "count": 2}
    channel = {"sampler": 0, "target": {"node": 1, "path": "translation"}}
    return data, {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": nodes[0], "children": [1]}, {"name": nodes[1], "translation": [0, 1, 0]}],
        "buffers": [{"byteLength": len(data)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [
            {**accessor, "type": "SCALAR", "min": [start], "max": [start + 1]},
            {**accessor, "type": "VEC3", "byteOffset": 8},
        ],
        "animations": [{"name": clip, "channels": [channel], "samplers": [{"input": 0, "output": 1}]}],
    }


def write_glb(path, reach=1.0, start=0.0, clip="wave", nodes=("body", "hand"), **animation):
    """A hand that rests at (0, 1, 0) and moves `reach` metres along X in a second."""
    data, document = _document(reach, start, clip, nodes)
    document["animations"][0].update(animation)
    path.parent.mkdir(parents=True, exist_ok=True)
    return save_glb(path, document, data)


def write_gltf(path, buffer, uri, reach=1.0):
    """The same as text, with its data in the file `buffer`, which it calls `uri`."""
    data, document = _document(reach, 0.0, "wave", ("body", "hand"))
    document["buffers"][0]["uri"] = uri
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, ensure_ascii=False), "utf-8")
    buffer.write_bytes(data)
    return path


def limit(kind, amount):
    """A `preexec_fn` that caps one of the process's resources."""
    return lambda: resource.setrlimit(kind, (amount, amount))


def tree(folder):
    """Every file under `folder`, hidden ones too, by relative path."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
