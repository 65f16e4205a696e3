"""The Regolith filter: runs `animc build` into the RP and BP folders in which Regolith starts it."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

DEFAULTS = {"project": "animc.toml", "animc": "animc"}


def main(arguments: list[str]) -> int | str:
    # Regolith puts the settings, if there are any, ahead of the profile's arguments.
    given = json.loads(arguments.pop(0)) if arguments and arguments[0].startswith("{") else {}
    if unknown := sorted(given.keys() - DEFAULTS.keys()):
        return f"unknown setting {', '.join(unknown)}: the settings are {' and '.join(DEFAULTS)}"
    settings = {**DEFAULTS, **given}
    root = Path(os.environ["ROOT_DIR"])
    program = shutil.which(str(root / settings["animc"])) or shutil.which(settings["animc"])
    if program is None:
        return f'{settings["animc"]} was not found: put animc on PATH, or give its path as the setting "animc"'

    command = [program, "build", str(root / settings["project"]), "--into", ".", *arguments]
    done = subprocess.run(command, capture_output=True, check=False)
    sys.stdout.buffer.write(done.stdout)
    # Regolith logs each line on standard error as an error, which a warning is not.
    (sys.stderr if done.returncode else sys.stdout).buffer.write(done.stderr)
    return done.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
