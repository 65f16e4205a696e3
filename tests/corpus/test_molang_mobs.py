"""`look-at` on every mob of Mojang's pack that has a head, judged by the independent entity player."""

import shutil

import numpy as np

from entity_player import Entity, Packs, entries, load_json
from molang.molang_checks import degrees_off, walk

POINT = np.array([10.0, 66.0, 10.0])


def definitions(vanilla, entity, packs, folder):
    """A pack with one entity's file and the files that it refers to, which is quicker to read than all of vanilla."""
    files = [path for path in vanilla.glob("entity/*") if entity["identifier"] + '"' in path.read_text("utf-8-sig")]
    geometries = [name.lower() for name in entity["geometry"].values()]
    for name in geometries:
        geometries += filter(None, [packs.geometries.get(name, {}).get("inherits")])
    controllers = [name for name, _ in entries(entity.get("render_controllers", []))]
    controllers += [name for _, name in entries(entity.get("animation_controllers", []))]
    for name in [*geometries, *controllers, *entity.get("animations", {}).values(), "manifest"]:
        files += packs.files.get(name.lower(), [])
    for path in set(files):
        (folder / path.relative_to(vanilla)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / path.relative_to(vanilla))
    return folder


def test_every_mob_with_a_head_looks_at_the_point(animc, molang, reference_data, tmp_path):
    vanilla = reference_data / "bedrock/vanilla"
    packs = Packs(vanilla)
    packs.files = {"manifest": [vanilla / "manifest.json"]}
    for path in vanilla.glob("*/**/*.json"):
        file = load_json(path)
        ids = [
            name for key in ("animations", "animation_controllers", "render_controllers") for name in file.get(key, {})
        ]
        ids += [it["description"]["identifier"] for it in file.get("minecraft:geometry", [])]
        for name in ids + [key.split(":")[0] for key in file if key.startswith("geometry.")]:
            packs.files.setdefault(name.lower(), []).append(path)
    mobs = [
        it for it in packs.entities.values() if any("head" in packs.bones(id) for id in it.get("geometry", {}).values())
    ]
    assert len(mobs) == 82

    worst = {}
    for mob in mobs:
        identifier = mob["identifier"]
        pack = definitions(vanilla, mob, packs, tmp_path / identifier.split(":")[1])
        at = ["--bone", "head", "--at", "10,66,10", "--into", pack]
        report = animc.json("molang", "look-at", pack, "--entity", identifier, *at)
        installed = Packs(pack)
        for is_baby in range(1 + ("baby" in mob["geometry"])):
            frames = walk(Entity(molang, installed, identifier, only="head"), 4 if is_baby else 6, is_baby=is_baby)
            misses = [degrees_off(it.matrix("head"), POINT) for it in frames if "head" in it.bones]
            worst[identifier, is_baby] = max(misses, default=0.0), len(misses), *report["miss"].values()
    print(*sorted(worst.items(), key=lambda item: -item[1][0]), sep="\n")
    assert {mob: result for mob, result in worst.items() if not result[0] < 0.25} == {}
    assert all(result[1] for (_, is_baby), result in worst.items() if not is_baby)
