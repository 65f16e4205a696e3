"""`--deploy`, on made-up game folders."""

import json
import shutil
import subprocess
import zipfile

import pytest
from cli_inputs import tree, write_glb

RESOURCES, BEHAVIOR = "development_resource_packs", "development_behavior_packs"
VARIABLES = ("APPDATA", "LOCALAPPDATA", "HOME", "EXTERNAL_STORAGE")
# In the order in which they are preferred.
LAYOUTS = {
    "windows": "APPDATA/Minecraft Bedrock/Users/Shared",
    "older windows": "LOCALAPPDATA/Packages/Microsoft.MinecraftUWP_8wekyb3d8bbwe/LocalState",
    "preview": "APPDATA/Minecraft Bedrock Preview/Users/Shared",
    "older preview": "LOCALAPPDATA/Packages/Microsoft.MinecraftWindowsBeta_8wekyb3d8bbwe/LocalState",
    "education": "APPDATA/Minecraft Education Edition",
    "flatpak": "HOME/.var/app/io.mrarm.mcpelauncher/data/mcpelauncher",
    "linux": "HOME/.local/share/mcpelauncher",
    "macos": "HOME/Library/Application Support/mcpelauncher",
    "android": "EXTERNAL_STORAGE/Android/data/com.mojang.minecraftpe/files",
}
PROJECT = '[entity.a]\nsource = "a.glb"\nid = "demo:a"\n'


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    """A machine with no game, so that no test can reach a real one."""
    monkeypatch.delenv("COM_MOJANG", raising=False)
    for name in VARIABLES:
        monkeypatch.setenv(name, str(tmp_path / "machine" / name))
    return tmp_path / "machine"


@pytest.fixture
def game(tmp_path, monkeypatch):
    (folder := tmp_path / "com.mojang").mkdir()
    monkeypatch.setenv("COM_MOJANG", str(folder))
    return folder


@pytest.fixture
def model(tmp_path):
    return write_glb(tmp_path / "work/a.glb")


@pytest.fixture
def project(model):
    (file := model.with_name("animc.toml")).write_text(PROJECT)
    return file


def install(machine, layout):
    (folder := machine / LAYOUTS[layout] / "games/com.mojang").mkdir(parents=True)
    return folder


def packs(game):
    return sorted(path.parent.name for path in game.glob("development_*/*/manifest.json"))


def header(pack):
    return json.loads((pack / "manifest.json").read_text())["header"]


def reach(game, pack="a_rp"):
    """How far the hand moves in the game, in metres."""
    (file,) = (game / RESOURCES / pack).rglob("*.animation.json")
    (animation,) = json.loads(file.read_text())["animations"].values()
    return round(abs([*animation["bones"]["hand"]["position"].values()][-1][0]) / 16)


def foreign_pack(folder, uuid="11111111-2222-3333-4444-555555555555"):
    folder.mkdir(parents=True)
    (folder / "manifest.json").write_text(f'// mine\n{{"header": {{"uuid": "{uuid}", "version": [1, 0, 0]}}}}')
    return folder


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_found_and_preferred_to_the_later_ones(animc, machine, model, layout):
    game, *others = [install(machine, name) for name in [*LAYOUTS][[*LAYOUTS].index(layout) :]]
    deployed = animc.json("convert", model, "--deploy")["conversions"][0]["deployed"]
    assert deployed["resource_pack"] == str(game / RESOURCES / "a_rp")
    assert deployed["behavior_pack"] == str(game / BEHAVIOR / "a_bp")
    assert (packs(game), reach(game)) == (["a_bp", "a_rp"], 1)
    assert not any(tree(other) for other in others)
    assert [*tree(model.parent)] == ["a.glb"]


def test_packs_go_to_the_shared_user_though_only_a_player_has_a_folder(animc, machine, model):
    (users := machine / "APPDATA/Minecraft Bedrock/Users").joinpath("1234/games/com.mojang").mkdir(parents=True)
    animc("convert", model, "--deploy")
    assert packs(users / "Shared/games/com.mojang") == ["a_bp", "a_rp"]
    assert not tree(users / "1234")


@pytest.mark.parametrize("spelling", ["{0}/Users/Shared/games/com.mojang", '"{0}/Users/Shared"', "{0}/"])
def test_com_mojang_comes_first(animc, machine, model, spelling):
    release, preview = install(machine, "windows"), install(machine, "preview")
    animc("convert", model, "--deploy", env={"COM_MOJANG": spelling.format(preview.parents[3])})
    assert (packs(release), packs(preview)) == ([], ["a_bp", "a_rp"])


def test_without_a_game_nothing_is_written(animc, model, tmp_path):
    before = tree(tmp_path)
    assert "set COM_MOJANG" in animc("convert", model, "--deploy", "-o", tmp_path / "a.mcaddon", status=2).stderr
    assert "no folder" in animc("convert", model, "--deploy", env={"COM_MOJANG": str(tmp_path / "x")}, status=2).stderr
    assert tree(tmp_path) == before


@pytest.mark.parametrize("flags", [["--to=glb"], ["--to=datapack"], ["--to=bedrock", "--profile=geckolib"]])
def test_only_bedrock_outputs_deploy(animc, game, model, flags):
    assert "Bedrock Edition" in animc("convert", model, "--deploy", *flags, status=2).stderr
    assert not tree(game)


def test_the_game_gets_the_add_on_and_is_told_what_to_do(animc, game, samples, tmp_path):
    command = ["convert", samples / "boxer.glb", "--name=gym:boxer", "--clip=jab", "--deploy"]
    first = animc(*command, "-o", tmp_path / "boxer.mcaddon").stdout
    assert '"boxer behavior"' in first
    assert "/summon gym:boxer" in first
    with zipfile.ZipFile(tmp_path / "boxer.mcaddon") as archive:
        zipped = {name: archive.read(name) for name in archive.namelist() if "/." not in name}
    assert {name.partition("/")[2]: data for name, data in tree(game).items() if "/." not in name} == zipped
    assert not any(str(samples).encode() in data for data in tree(game).values())
    animc("validate", "--strict", game / RESOURCES / "boxer_rp", game / BEHAVIOR / "boxer_bp")

    before = tree(game)
    assert animc(*command, "--to=bedrock", "-o", tmp_path / "rp").stdout.endswith("type /reload all in the game\n")
    assert header(tmp_path / "rp")["uuid"] == header(game / RESOURCES / "boxer_rp")["uuid"]
    assert tree(game) == before


def test_what_worlds_store_carries_on(animc, game, samples):
    def deploy(*flags):
        animc("convert", samples / "boxer.glb", "--deploy", *flags)
        entity = json.loads(next((game / BEHAVIOR).rglob("entities/*")).read_text())["minecraft:entity"]
        return entity["events"]["animc:play_jab"], header(game / BEHAVIOR / "boxer_bp")["version"]

    first = deploy("--clip=jab", "--clip=hook")
    assert first[0] == {"set_property": {"animc:clip": 1}}
    assert deploy("--clip=jab", "--clip=walk") == first
    assert deploy("--clip=jab", "--clip=walk", "--pack-version=2.0.0") == (first[0], [2, 0, 0])


def test_a_foreign_pack_of_the_same_folder_name_is_left_alone(animc, game, model):
    foreign = foreign_pack(game / BEHAVIOR / "A_BP")
    before = tree(foreign)
    for flags in ([], ["--force"]):
        animc("convert", model, "--deploy", *flags)
        assert packs(game) == ["A_BP", "a_2_bp", "a_2_rp"]
    assert tree(foreign) == before


@pytest.mark.parametrize("folder", ["a_rp", "other"])
def test_a_foreign_pack_of_the_same_uuid_stops_it(animc, game, model, tmp_path, folder):
    animc("convert", model, "--to=bedrock", "-o", tmp_path / "rp")
    foreign_pack(game / RESOURCES / folder, header(tmp_path / "rp")["uuid"].upper())
    before = tree(game)
    assert (
        f"UUID of animc:a: {game / RESOURCES / folder}"
        in animc("convert", model, "--deploy", "--force", status=2).stderr
    )
    assert tree(game) == before


def test_a_deployed_pack_that_got_another_uuid_has_become_the_users(animc, game, model):
    animc("convert", model, "--deploy")
    for pack in (game / RESOURCES / "a_rp", game / BEHAVIOR / "a_bp"):
        manifest, uuid = pack / "manifest.json", header(pack)["uuid"]
        manifest.write_text(manifest.read_text().replace(uuid, "00000000" + uuid[8:]))
    before = tree(game)
    animc("convert", write_glb(model, reach=2), "--deploy", "--force")
    assert before.items() <= tree(game).items()
    assert reach(game, "a_2_rp") == 2


def test_an_imported_copy_is_warned_of(animc, game, model):
    animc("convert", model, "--to=bedrock", "-o", game / "resource_packs/imported")
    before = tree(game / "resource_packs")
    assert "imported copy" in animc("convert", model, "--deploy").stderr
    assert tree(game / "resource_packs") == before


def test_two_models_of_one_name_do_not_replace_each_other(animc, game, model, tmp_path):
    animc("convert", model, "--deploy")
    other = write_glb(tmp_path / "other/a.glb", reach=2)
    assert "animc:a from another a.glb" in animc("convert", other, "--deploy", status=2).stderr
    animc("convert", other, "--deploy", "--name=mine:a")
    assert (reach(game), reach(game, "a_2_rp")) == (1, 2)
    animc("convert", other, "--deploy", "--force")
    assert reach(game) == 2
    # A file that has only moved is the same model.
    moved = other.rename(tmp_path / "a.glb")
    animc("convert", moved, "--deploy")
    animc("convert", write_glb(moved, reach=3), "--deploy")
    assert reach(game) == 3


def test_a_folder_of_models_gets_a_pair_of_packs_each(animc, game, model):
    write_glb(model.parent / "more/a.glb", reach=2)
    animc("convert", model.parent, "--deploy")
    assert (reach(game), reach(game, "a_2_rp")) == (1, 2)


def test_runs_at_once_take_turns(animc, game, model):
    runs = [subprocess.Popen([animc.path, "convert", model, "--deploy", f"--name=n{number}:a"]) for number in range(4)]
    assert [run.wait() for run in runs] == [0] * 4
    assert len({header(pack)["uuid"] for pack in game.glob("*/*")}) == 8


def test_hand_edits_stop_it_and_renamed_or_deleted_packs_do_not(animc, game, model):
    animc("convert", model, "--deploy")
    pack = (game / RESOURCES / "a_rp").rename(game / RESOURCES / "renamed")
    shutil.rmtree(game / BEHAVIOR)
    (texture := next(pack.glob("textures/**/*.png"))).write_bytes(b"painted")
    (pack / "notes.txt").write_text("mine")
    before = tree(game)
    assert texture.name in animc("convert", write_glb(model, reach=2), "--deploy", status=2).stderr
    assert tree(game) == before
    animc("convert", model, "--deploy", "--keep-edits")
    assert (reach(game, "renamed"), texture.read_bytes()) == (2, b"painted")
    animc("convert", model, "--deploy", "--force")
    assert texture.read_bytes().startswith(b"\x89PNG")
    assert (packs(game), (pack / "notes.txt").read_text()) == (["a_bp", "renamed"], "mine")


def test_a_project_keeps_its_packs_as_entities_come_and_go(animc, game, project):
    second = '[entity.b]\nsource = "a.glb"\nid = "demo:b"\n'
    project.write_text(PROJECT + second)
    assert animc.json("build", project, "--deploy")["deployed"]["new"]
    uuid = header(game / RESOURCES / "a_rp")["uuid"]
    assert [(it["status"], it["built"]) for it in animc.json("build", project, "--deploy")["outputs"]] == [
        ("unchanged", False)
    ]
    project.write_text(second)
    shutil.rmtree(project.with_name(".animc-cache"))
    animc("build", project, "--deploy", "--check", status=1)
    assert not animc.json("build", project, "--deploy")["deployed"]["new"]
    assert header(game / RESOURCES / "a_rp")["uuid"] == uuid
    assert [path.name.partition(".")[0] for path in game.glob("*/*/entit*/**/*.json")] == ["b", "b"]
    animc("validate", "--strict", game / RESOURCES / "a_rp", game / BEHAVIOR / "a_bp")
    shutil.rmtree(game / RESOURCES)
    shutil.rmtree(game / BEHAVIOR)
    animc("build", project, "--deploy")
    assert reach(game, "b_rp") == 1


def test_the_key_deploys_only_where_there_is_a_game(animc, machine, project):
    project.write_text(PROJECT + '[output]\nmcaddon = "a.mcaddon"\ndeploy = true\n')
    assert "was not found" in animc("build", project).stderr
    game = install(machine, "windows")
    animc("build", project, "--check")
    animc("build", project, "--into", machine / "into")
    assert not tree(game)
    animc("build", project)
    assert reach(game) == 1


@pytest.mark.parametrize("command", ["convert", "build"])
def test_each_save_reaches_the_game(animc, game, model, project, command):
    words = ["timeout", "120", animc.path, command, model if command == "convert" else project, "--deploy", "--watch"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as run:
        try:
            for metres in (1, 2, 3):
                assert any(line.startswith("watching") for line in run.stdout)
                assert (reach(game), header(game / RESOURCES / "a_rp")["version"]) == (metres, [1, 0, 0])
                write_glb(model.with_name("saving"), reach=metres + 1).replace(model)
        finally:
            run.terminate()
