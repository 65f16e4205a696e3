"""Runs the check_*.py files inside this Python's bpy: run_checks.py [PYTEST ARGUMENT]...

They get a process of their own, because bpy can hang or crash while Python shuts down.
"""

import os
import sys
import tempfile
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["BLENDER_USER_RESOURCES"] = home
        options = ["-q", "-p", "in_blender", "-p", "no:cacheprovider", "-o", "python_files=check_*.py"]
        status = pytest.main([*options, *(sys.argv[1:] or [str(HERE)])])
    sys.stdout.flush()
    os._exit(status)
