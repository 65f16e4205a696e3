"""Files as people save them give the clean file's result, or a message that names the cause."""

import shutil

import pytest

ENCODINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian with no mark": lambda text: text.lstrip().encode("utf-16-be"),
}
# Each file that is saved otherwise, and the input that it is part of.
FILES = {
    "wave.dump.json": "wave.dump.json",
    "wave.gltf": "wave.gltf",
    "pack/animations/wave.animation.json": "pack",
    "pack/models/entity/wave.geo.json": "pack",
    "project/animc.toml": "project",
}


def with_comment(text):
    return text.replace("{", "{ // 说明\n", 1)


def with_trailing_comma(text):
    return text.rstrip()[:-1] + ",}"


@pytest.fixture
def folder(root, tmp_path):
    return shutil.copytree(root / "tests/frozen", tmp_path / "my 模型 100%20")


def result(animc, source):
    if source.name == "project":
        shutil.rmtree(source / "build", ignore_errors=True)
        animc("build", source)
        return (source / "build/waver.animc").read_bytes()
    animc("convert", source, "-o", source.parent / "result.glb")
    return (source.parent / "result.glb").read_bytes()


@pytest.mark.parametrize("name", FILES)
def test_the_encoding_and_the_line_ends_change_nothing(animc, folder, name):
    text, clean = (folder / name).read_text("utf-8"), result(animc, folder / FILES[name])
    for encoding, encode in ENCODINGS.items():
        (folder / name).write_bytes(encode(text))
        assert result(animc, folder / FILES[name]) == clean, encoding


@pytest.mark.parametrize("name", FILES)
def test_a_legacy_code_page_is_named(animc, folder, name):
    (folder / name).write_bytes((folder / name).read_text("utf-8").replace("body", "körper").encode("cp1252"))
    command = "build" if name.endswith("toml") else "convert"
    assert "not UTF-8" in animc(command, folder / FILES[name], status=2).stderr


@pytest.mark.parametrize(("edit", "cause"), [(with_comment, "comment"), (with_trailing_comma, "trailing comma")])
@pytest.mark.parametrize("name", [name for name in FILES if not name.endswith("toml")])
def test_comments_and_trailing_commas_are_read_in_packs_and_named_elsewhere(animc, folder, name, edit, cause):
    clean = result(animc, folder / FILES[name])
    (folder / name).write_text(edit((folder / name).read_text("utf-8")), "utf-8")
    if FILES[name] == "pack":
        assert result(animc, folder / "pack") == clean
    else:
        (error,) = animc.json("convert", folder / name, status=2)["errors"]
        assert cause in error["message"] + error["help"]
        assert error["line"] > 0


def test_upper_case_extensions_change_nothing(animc, folder):
    clean = [result(animc, folder / name) for name in ["wave.dump.json", "wave.gltf", "pack"]]
    for file in [*folder.rglob("*.json"), folder / "wave.gltf"]:
        file.rename(file.with_name("wave" + file.name.removeprefix("wave").upper()))
    assert [result(animc, folder / name) for name in ["wave.DUMP.JSON", "wave.GLTF", "pack"]] == clean


def test_a_decimal_comma_in_a_project_is_named_with_its_line(animc, folder):
    project = folder / "project/animc.toml"
    text = project.read_text().replace('"0.5mm"', '"0,5mm"')
    project.write_text(text)
    (error,) = animc.json("build", project, status=2)["errors"]
    assert "comma" in error["message"]
    assert "0,5mm" in text.splitlines()[error["line"] - 1]
