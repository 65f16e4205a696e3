"""`animc convert scene.blend`, and the script in the docs."""

import json
import re
import subprocess
import sys

import bpy
import pytest
from in_blender import Export, add, drive, key, new_collection


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True)
    return path


def test_scripts_run_only_when_trusted(animc, tmp_path):
    witness = tmp_path / "ran"
    module = bpy.data.texts.new("tools.py")
    module.write(f"import bpy\nopen({str(witness)!r}, 'w').close()\nbpy.app.driver_namespace['lift'] = lambda f: f * 2")
    module.use_module = True
    drive(add("crane", collection=new_collection("機械 & co")), "location", 2, "lift(frame)")
    add("other")
    blend, glb = save(tmp_path / "場面 1.blend"), tmp_path / "out.glb"
    saved = blend.read_bytes()

    blocked = animc("convert", blend, "-o", glb).stderr
    assert "the driver of location[2] on 'crane' needs Python and was blocked" in blocked
    assert not witness.exists()

    assert animc("convert", blend, "-o", glb, "--trust-scripts", "--collection", "機械 & co").stderr == ""
    assert Export(glb).names == ["crane"]
    assert Export(glb).world("scene", "crane", [0, 9])[:, 2, 3] == pytest.approx([2, 20])
    assert blend.read_bytes() == saved


def test_each_save_is_converted_again(animc, tmp_path):
    ball, glb = add("ball"), tmp_path / "out.glb"
    command = [animc.path, "convert", save(tmp_path / "a.blend"), "-o", glb, "--watch", "--blender", sys.executable]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watcher:
        try:
            watcher.stdout.readline()
            ball.name = "globe"
            save(tmp_path / "a.blend")
            watcher.stdout.readline()
        finally:
            watcher.terminate()
    assert Export(glb).names == ["globe"]


def test_failures_name_their_cause(animc, tmp_path):
    add("still")
    blend, glb = save(tmp_path / "still.blend"), tmp_path / "out.glb"
    (tmp_path / "cut.blend").write_bytes(blend.read_bytes()[:2000])
    nowhere = {"ANIMC_BLENDER": "", "PATH": str(tmp_path), "HOME": str(tmp_path)}
    for args, env, cause in [
        ([blend, "--clips-from", "nla"], {}, "no exported object has an NLA strip"),
        ([tmp_path / "cut.blend"], {}, "cannot open it"),
        ([blend, "--blender", tmp_path / "missing"], {}, "blender.org"),
        ([blend], nowhere, "none was found"),
    ]:
        assert cause in animc("convert", *args, "-o", glb, status=2, env=env).stderr
    assert not glb.exists()


def test_an_executable_on_path_gets_blenders_flags(animc, tmp_path):
    """The bpy module has no executable, so a script stands in that takes Blender's command line."""
    blender = tmp_path / "blender"
    flags = "--background --factory-startup --disable-autoexec --python-exit-code 1 --python"
    blender.write_text(
        f'#!/bin/sh\n[ "$1 $2 $3 $4 $5 $6" = "{flags}" ] || exit 9\nshift 6\nexec "{sys.executable}" "$@"\n'
    )
    blender.chmod(0o755)
    key(add("ball"), "location", {1: (0, 0, 0), 10: (1, 0, 0)})
    env = {"ANIMC_BLENDER": "", "PATH": str(tmp_path)}
    animc("convert", save(tmp_path / "ball.blend"), "-o", tmp_path / "out.glb", env=env)
    assert Export(tmp_path / "out.glb").clips == ["ballAction"]

    blender.write_text("#!/bin/sh\necho 'Segmentation fault' >&2\nexit 139\n")
    crash = animc("convert", tmp_path / "ball.blend", "-o", tmp_path / "out.glb", status=2, env=env).stderr
    assert "ended without an export" in crash
    assert "Segmentation fault" in crash


def test_the_script_in_the_docs_writes_a_dump(animc, root, tmp_path):
    import jsonschema

    moon = add("moon", location=(2, 0, 0))
    moon.parent = add("planet")
    key(moon.parent, "rotation_euler", {1: (0, 0, 0), 10: (0, 0, 2)})
    save(tmp_path / "orbit.blend")
    script = re.search(
        r"```python\n(.*?)```", (root / "docs" / "internals/dump-format.md").read_text("utf-8"), re.DOTALL
    )[1]
    assert len(script.splitlines()) <= 20
    exec(script, {})

    dump, schema = tmp_path / "objects.dump.json", root / "docs" / "dump.schema.json"
    jsonschema.validate(json.loads(dump.read_bytes()), json.loads(schema.read_bytes()))
    animc("convert", dump, "-o", tmp_path / "out.glb")
    result = Export(tmp_path / "out.glb")
    assert result.tracks("scene") == {("planet", "rotation"): 10}
    assert result.error(moon, [1, 4.5, 10]) < 1e-5
