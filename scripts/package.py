"""Makes one system's release files from its wheel: the bare binary in an archive, and the Blender extension with it."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("--name", required=True, help="the system as GitHub's runners call it, like Linux-X64")
    parser.add_argument("--platform", required=True, help="the system as Blender calls it, like linux-x64")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist")
    args = parser.parse_args()

    args.output.mkdir(parents=True, exist_ok=True)
    shutil.copy(args.wheel, args.output)
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(args.wheel) as wheel:
        (entry,) = (name for name in wheel.namelist() if name.endswith(("/scripts/animc", "/scripts/animc.exe")))
        binary = Path(folder, Path(entry).name)
        binary.write_bytes(wheel.read(entry))
        binary.chmod(0o755)
        shutil.copy(ROOT / "LICENSE", folder)
        # The action unpacks the tar on every system; people on Windows expect a zip.
        for kind in ["gztar", "zip"] if binary.suffix else ["gztar"]:
            shutil.make_archive(str(args.output.resolve() / f"animc-{args.name}"), kind, folder)
        builder = [sys.executable, ROOT / "scripts/build_extension.py", "--binary", binary]
        subprocess.run([*map(str, builder), "--platform", args.platform, "-o", args.output], check=True)


if __name__ == "__main__":
    main()
