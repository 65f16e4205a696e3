"""Fixtures that run the binary and the outside checkers."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from entity_player import Molang
from java_library.jvm import Java

ROOT = Path(__file__).resolve().parent.parent
TIMEOUT = 600

# These need data that is not in the repository.
collect_ignore = [] if os.environ.get("ANIMC_CORPUS") else ["corpus"]


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out what needs Blender, a browser, Java or the corpus")


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[item for item in items if not _is_quick(item)])
        items[:] = filter(_is_quick, items)


def _is_quick(item):
    is_apart = item.path.parent.name in ("blender", "browser", "corpus")
    return not (is_apart or item.get_closest_marker("blender") or {"java", "corpus"} & set(item.fixturenames))


class Animc:
    """Runs the binary. Any argument may be a path; `env` adds to the environment."""

    def __init__(self, path):
        self.path = path

    def __call__(self, *args, status=0, env=None, **popen):
        """The finished process, after checking its exit status (any of 0, 1 and 2, if `status` is None)."""
        # Blender is this interpreter, which has bpy.
        environment = {**os.environ, "ANIMC_BLENDER": sys.executable, **(env or {})}
        command = [str(self.path), *map(str, args)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, timeout=TIMEOUT, **popen)
        expected = (0, 1, 2) if status is None else (status,)
        assert done.returncode in expected, f"{command} exited {done.returncode}\n{done.stdout}{done.stderr}"
        assert "panicked at" not in done.stderr, f"{command}\n{done.stderr}"
        return done

    def json(self, *args, **options):
        """The document that `--json` prints."""
        return json.loads(self(*args, "--json", **options).stdout)


@pytest.fixture(scope="session")
def animc():
    built = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug" / "animc"
    path = shutil.which(os.environ.get("ANIMC_BIN", str(built)))
    assert path, "there is no binary: run `cargo build`, or set ANIMC_BIN"
    return Animc(Path(path).resolve())


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def samples():
    return ROOT / "samples"


@pytest.fixture(scope="session")
def corpus():
    """The folder that holds authored/, mocap/, conformance/ and edge/."""
    return Path(os.environ["ANIMC_CORPUS"]).resolve()


@pytest.fixture(scope="session")
def reference_data(corpus):
    """The folder that holds the corpus, and beside it bedrock/, blender/ and java/."""
    return corpus.parent


@pytest.fixture(scope="session")
def node_modules():
    path = Path(os.environ.get("ANIMC_NODE_MODULES", ROOT / ".tools" / "node" / "node_modules"))
    assert path.is_dir(), "the npm tools are missing: run scripts/test, or set ANIMC_NODE_MODULES"
    return path.resolve()


@pytest.fixture(scope="session")
def node(node_modules, tmp_path_factory):
    """`node(script, *args, input=None)` runs a script file that may import the npm tools, and gives what it prints."""
    # ES modules are looked up from the script's folder, so the script runs from beside a link to them.
    folder = tmp_path_factory.mktemp("node")
    (folder / "node_modules").symlink_to(node_modules, target_is_directory=True)

    def run(script, *args, status=0, **popen):
        command = ["node", shutil.copy(script, folder), *map(str, args)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=TIMEOUT, **popen)
        assert done.returncode == status, f"{command} exited {done.returncode}\n{done.stdout}{done.stderr}"
        return done.stdout

    return run


@pytest.fixture(scope="session")
def molang(node_modules):
    """molangjs, for `entity_player.Entity`."""
    server = Molang(node_modules)
    yield server
    server.close()


@pytest.fixture(scope="session")
def gltf_errors(node):
    """`gltf_errors(*paths)` lists the errors that Khronos' validator finds."""
    return lambda *paths: json.loads(node(ROOT / "tests" / "referee" / "gltf_errors.cjs", *paths))


@pytest.fixture
def creator_tools(node_modules, tmp_path):
    """`creator_tools(folder)` lists the errors that Mojang's checker finds in an add-on."""

    def run(folder):
        node = ["node", "--require", ROOT / "tests" / "bedrock" / "no_network.cjs"]
        checker = [node_modules / "@minecraft" / "creator-tools" / "cli" / "index.mjs", "validate", "all", "--offline"]
        command = [*node, *checker, "--threads", "1", "-i", folder, "-o", tmp_path / "report"]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, cwd=tmp_path)
        with (tmp_path / "report" / f"{folder.name}.csv").open(encoding="utf-8") as report:
            errors = [row for row in csv.reader(report) if row[2] == "Error"]
        assert (done.returncode == 0) == (not errors), done.stdout + done.stderr
        return errors

    return run


@pytest.fixture(scope="session")
def java(tmp_path_factory):
    """The Java library and its test programs, built with every warning as an error."""
    return Java(tmp_path_factory.mktemp("java"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _never_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _never_skipped((yield))


def _never_skipped(report):
    """A check that did not run must not look like one that passed."""
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"no test may be skipped: {report.longrepr}"
    return report
