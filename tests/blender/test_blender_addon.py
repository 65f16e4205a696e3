"""Runs the checks that need Blender in the same process."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def test_the_installed_addon_passes_its_checks(animc):
    done = subprocess.run([sys.executable, HERE / "run_checks.py"], capture_output=True, encoding="utf-8", timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
