"""Motion capture on the player and on other characters, by the referees."""

from __future__ import annotations

from pathlib import Path

import numpy as np

import retarget_error
from common import ROOT, Context, output, table
from glb_container import save_glb
from limb_error import limbs_of, segment_angles
from pose_error import Glb

FIGURES = ("arms", "legs", "trunk", "joints", "ground", "slide")
CHARACTERS = ("kaykit_knight", "cesium_man", "quaternius_cyberpunk")


def without_names(capture: Path, path: Path) -> Path:
    glb = Glb(capture)
    numbers = np.random.default_rng(0).permutation(len(glb.nodes))
    nodes = [{**node, "name": f"Bone.{number:03}"} for node, number in zip(glb.nodes, numbers, strict=True)]
    return save_glb(path, {**glb.doc, "nodes": nodes}, glb.bin)


def on_player(context: Context, capture: Path, source: Path, geometry: Path) -> list[float]:
    pack = context.scratch / source.stem
    output([context.animc, "convert", source, "--rig", geometry, "-o", pack])
    report = retarget_error.compare(Glb(capture), *retarget_error.load(geometry, pack))
    return [report[figure] for figure in FIGURES]


def on_character(context: Context, capture: Path, character: Path) -> list[float]:
    """The worst upper arm, forearm, thigh and shin."""
    result = context.scratch / "result.glb"
    output([context.animc, "convert", capture, "--rig", character, "-o", result])
    angles = segment_angles(Glb(capture), limbs_of("cmu"), Glb(result), limbs_of(character.stem))
    return [*angles[:2].max(axis=0), *angles[2:].max(axis=0)]


def run(context: Context) -> str:
    if not context.corpus:
        return "## Retargeting\n\nThis needs the captures and the vanilla geometry of `ANIMC_CORPUS`."
    captures = sorted((context.corpus / "mocap").glob("*.glb"))
    geometry = context.corpus.parent / "bedrock/vanilla/models/entity/humanoid.custom.geo.json"
    player = {capture.stem: on_player(context, capture, capture, geometry) for capture in captures}
    unnamed = [
        on_player(context, capture, without_names(capture, context.scratch / f"unnamed{index}.glb"), geometry)
        for index, capture in enumerate(captures)
    ]
    player["worst with names like `Bone.017`"] = list(np.max(unnamed, axis=0))
    rigs = [*(context.corpus / "authored" / f"{name}.glb" for name in CHARACTERS), ROOT / "samples" / "boxer.glb"]
    characters = {
        rig.stem: np.max([on_character(context, capture, rig) for capture in captures], axis=0) for rig in rigs
    }
    return "\n\n".join(
        [
            "## Retargeting",
            table(
                ["on the player", "arms, degrees", "legs", "trunk", "joints, px", "ground, px", "slide, px/s"],
                [[name, *(f"{value:.2f}" for value in row)] for name, row in player.items()],
            ),
            table(
                ["worst capture on", "upper arms, degrees", "forearms", "thighs", "shins"],
                [[name, *(f"{value:.1f}" for value in row)] for name, row in characters.items()],
            ),
        ]
    )
