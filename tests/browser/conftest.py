"""One headless Chromium for all tests of the page."""

import json
import os
import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def visit(root, node_modules):
    """`visit(file, *steps)` gives what a page drew after each step. No error or request may come of them."""
    command = [
        "node",
        root / "tests/browser/drive_page.cjs",
        shutil.which(os.environ.get("ANIMC_CHROMIUM", "chromium")),
    ]
    environment = os.environ | {"NODE_PATH": str(node_modules)}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", env=environment
    ) as driver:

        def run(file, *steps, **options):
            print(
                json.dumps({"file": str(file), "steps": steps, **options}, default=str), file=driver.stdin, flush=True
            )
            seen = json.loads(driver.stdout.readline())
            assert seen["errors"] == []
            assert [url for url in seen["requests"] if not url.startswith((file.as_uri(), "data:"))] == []
            return seen["looks"]

        yield run


@pytest.fixture
def page(animc, tmp_path):
    """`page(*arguments)` writes a preview and gives its file."""

    def write(*arguments):
        animc("preview", *arguments, "-o", tmp_path / "page.html")
        return tmp_path / "page.html"

    return write
