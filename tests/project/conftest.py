"""The sample, built once, and small projects over the boxer."""

import shutil
import zipfile

import pytest


@pytest.fixture(scope="session")
def opponent(animc, samples, tmp_path_factory):
    """A copy of the sample's folder after `animc build`. `packs/` holds the add-on unzipped, and `report.json` what
    the build printed."""
    copy = tmp_path_factory.mktemp("samples")
    shutil.copy(samples / "boxer.dump.json", copy)
    folder = shutil.copytree(samples / "opponent", copy / "opponent", ignore=shutil.ignore_patterns("build", ".*"))
    (folder / "report.json").write_text(animc("build", "--json", cwd=folder).stdout)
    zipfile.ZipFile(folder / "build" / "opponent.mcaddon").extractall(folder / "packs")
    return folder


@pytest.fixture
def project(samples, tmp_path):
    """`project(text)` writes an animc.toml beside a copy of boxer.glb, and gives their folder."""
    shutil.copy(samples / "boxer.glb", tmp_path)

    def write(text):
        (tmp_path / "animc.toml").write_text(text, encoding="utf-8")
        return tmp_path

    return write
