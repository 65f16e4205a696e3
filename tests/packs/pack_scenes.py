"""Small sources and projects, and edits as users make them."""

import json
import re

from PIL import Image

from bedrock.bedrock_scenes import Scene

RECORD = ".animc-record"
CLIPS = {"a": 0, "b": 1, "c": 2}


def robot(folder, clips="abc", reach=1.0, paint=0, name="robot"):
    """A body with three parts. Each clip slides one of them, so no clip alone needs a bone for all."""
    scene = Scene(paint)
    scene.node("body", size=None)
    scene.doc["skins"] = [{"joints": [0]}]
    for index, part in enumerate(("head", "arm", "leg")):
        scene.node(part, 0, translation=[index, 0, 0])
    for clip in clips:
        scene.key(
            1 + CLIPS[clip], "translation", [0, 0.5], [[CLIPS[clip], 0, 0], [CLIPS[clip], reach * 4, 0]], clip=clip
        )
    folder.mkdir(parents=True, exist_ok=True)
    return scene.save(folder / f"{name}.glb")


def project(folder, entities=("one",), more="", layers=True, **source):
    """A project of robots, with a module for their layers."""
    robot(folder, **source)
    tables = [f'[entity.{name}]\nid = "demo:{name}"\nsource = "robot.glb"\n' for name in entities]
    states = 'layers.base.states = { a = "a" }\n' if layers else ""
    (folder / "animc.toml").write_text(f'[output]\neffort = "fast"\n{more}\n' + "".join(it + states for it in tables))
    return folder / "animc.toml"


def load(path):
    return json.loads(re.sub(r"/\*.*?\*/", "", path.read_text("utf-8-sig")))


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def replace(path, old, new):
    text = path.read_bytes().decode()
    assert old in text
    return put(path, text.replace(old, new, 1))


def repaint(path):
    picture = Image.open(path).convert("RGBA")
    picture.putpixel((0, 0), tuple(255 - value for value in picture.getpixel((0, 0))))
    picture.save(path)
    return path


def with_crlf(folder):
    """As git checks it out on Windows."""
    for path in folder.rglob("*"):
        if path.is_file() and path.suffix != ".png":
            path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))


def played_by_events(resources, behavior):
    """For each event `play_CLIP`, the clip that the controller then plays."""
    (server,), (client,) = (
        (behavior / "entities").rglob("*.json"),
        (resources / "animation_controllers").rglob("*.json"),
    )
    (controller,) = load(client)["animation_controllers"].values()
    states = controller["states"]
    ways = [way for state in states.values() for entry in state.get("transitions", ()) for way in entry.items()]
    played = {test.split("== ")[1]: states[target]["animations"][0] for target, test in ways if "== " in test}
    events = load(server)["minecraft:entity"]["events"]
    chosen = {name.split(":play_")[1]: event for name, event in events.items() if ":play_" in name}
    return {clip: played.get(str(*event["set_property"].values())) for clip, event in chosen.items()}
