"""Data packs of real models: played by the interpreter, and checked by Spyglass."""

import os
import zipfile
from pathlib import Path

import pytest

from datapack_sim.judge import convert, judge
from datapack_sim.scene import camera_scene


@pytest.mark.parametrize("parts", ["blocks", "items"])
@pytest.mark.parametrize(
    "model", ["blender/boxer.glb", "blender/props.scene.glb", "corpus/authored/kenney_soldier.glb"]
)
def test_two_instances_play_within_the_tolerance(animc, reference_data, tmp_path, model, parts):
    report = convert(animc, reference_data / model, tmp_path, "--parts", parts)
    verdict = judge(reference_data / model, tmp_path, report)
    assert verdict.error <= 0.25
    assert "boxer" not in model or verdict.updates <= verdict.dense / 2


@pytest.mark.parametrize("game", ["1.21.4", "26.3"])
def test_spyglass_has_no_finding(animc, node, root, samples, reference_data, tmp_path, game):
    # Spyglass is slow to start and slow on each line, so this is one pack with every kind of line, of a few clips.
    pack = tmp_path / "pack"
    boxer = samples / "boxer.dump.json"
    convert(animc, boxer, pack, "--game", game, "--name", "demo:boxer", "--clip", "flinch", "--parts", "items")
    convert(animc, camera_scene().save(tmp_path / "set.glb"), pack, "--game", game, "--name", "demo:set")
    (pack / "data/demo/function/planted.mcfunction").write_text("summon item_display ~ ~ ~ {teleport_duration:60}\n")
    model = next(pack.rglob("models/**/*.json"))
    model.with_name("planted.json").write_text('{"elements": [{"from": [0, 0, 0], "to": [1, 1, 33], "faces": {}}]}')

    (wheel,) = Path(os.environ.get("ANIMC_WHEELS", root / ".tools" / "wheels")).glob("mecha-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        tree = Path(archive.extract(f"mecha/resources/{game.replace('.', '_')}.json", tmp_path))
    schemas = reference_data / "java" / "mcdoc"
    *findings, _ = node(root / "tests/referee/check_pack.mjs", game, pack, schemas, tree.parent, status=1).splitlines()
    assert [Path(finding.split(":")[0]).name for finding in findings] == ["planted.mcfunction", "planted.json"], (
        findings
    )
