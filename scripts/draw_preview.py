"""Takes docs/images/preview.png: the sample opponent's page in Chromium, in the middle of a hook.

Usage: python scripts/draw_preview.py PATH_TO_ANIMC

It needs the npm tools that `scripts/test` installs.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
PICTURE = ROOT / "docs" / "images" / "preview.png"


def main() -> None:
    modules = os.environ.get("ANIMC_NODE_MODULES", str(ROOT / ".tools" / "node" / "node_modules"))
    browser = shutil.which(os.environ.get("ANIMC_CHROMIUM", "chromium")) or sys.exit("Chromium is not installed")
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "opponent.html")
        subprocess.run([sys.argv[1], "preview", ROOT / "samples" / "opponent", "-o", page], check=True)
        steps = [("click", "text=Locators"), ("scrub", 0.128), ("key", ["+", "+"]), ("hover", [0.99, "Events"])]
        visit = {"file": str(page), "width": 1280, "height": 760, "steps": [*steps, ("wholeShot", str(PICTURE))]}
        command = ["node", str(ROOT / "tests" / "browser" / "drive_page.cjs"), browser]
        seen = subprocess.check_output(
            command, input=json.dumps(visit), text=True, env=os.environ | {"NODE_PATH": modules}
        )
    if errors := json.loads(seen)["errors"]:
        sys.exit("\n".join(errors))
    with Image.open(PICTURE) as picture:
        picture.convert("RGB").save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
