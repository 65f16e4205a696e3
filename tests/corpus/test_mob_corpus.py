"""Other people's animals and characters become mobs with `--kind mob` alone."""

import json
import re

import numpy as np
import pytest

from kinds.mobs import TICK, Mob

ROLES = {
    "fox": "idle=Survey walk=Walk run=Run",
    "quaternius_horse": "idle=Idle walk=Walk run=Gallop attack=Attack_Headbutt hurt=Idle_HitReact_Left death=Death",
    "quaternius_spider": "idle=Spider_Idle walk=Spider_Walk attack=Spider_Attack death=Spider_Death",
    "kaykit_knight": "idle=Idle walk=Walking_A run=Running_A attack=1H_Melee_Attack_Chop hurt=Hit_A death=Death_A",
    "quaternius_trex": "idle=TRex_Idle walk=TRex_Walk run=TRex_Run attack=TRex_Attack death=TRex_Death",
}


@pytest.mark.parametrize("name", ROLES)
def test_it_idles_walks_attacks_and_dies(animc, molang, corpus, reference_data, node_modules, tmp_path, name):
    mob = Mob(animc, molang, corpus / "authored" / f"{name}.glb", tmp_path)
    roles = {role: clip.split("|")[-1] for role, clip in mob.report["roles"].items()}
    assert roles == dict(pair.split("=") for pair in ROLES[name].split())
    standing = mob.play(0.2).cloud()
    assert mob.state("body") == "idle"
    for speed, gait in ((0.5, "walk"), (6, "run" if "run" in roles else "walk")):
        assert mob.slide(speed) < 0.1 and mob.state("body") == gait
    if "attack" in roles:
        struck = mob.spawn().play(mob.report["strike"] + TICK, step=TICK, is_delayed_attacking=1).cloud()
        assert (struck - standing)[:, 2].max() > 0.1 * mob.height, "something has come forward"
    if name == "quaternius_spider":
        dead, feet = mob.dying(1)[:, 1], standing[:, 1] < 0.05 * mob.height
        assert np.median(dead[feet]) > 2 * np.median(dead), "it lies on its back"
    elif "death" in roles:
        assert np.median(mob.dying(1)[:, 1]) < 0.7 * np.median(standing[:, 1]), "it lies"

    animc("validate", "--strict", mob.folder)
    assert mob.schema_errors(node_modules) == []
    known = json.loads((reference_data / "bedrock/vanilla/mojang-molang-queries.json").read_text("utf-8"))["queries"]
    used = {query for path in mob.folder.rglob("*.json") for query in re.findall(r"\bq\.(\w+)", path.read_text())}
    assert {f"query.{query}" for query in used} <= {query["name"] for query in known}
