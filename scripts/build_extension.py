"""Builds the Blender extension's zip. It needs only Python: python scripts/build_extension.py"""

from __future__ import annotations

import argparse
import platform
import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ADDON = ROOT / "blender_addon"
MANIFEST = "blender_manifest.toml"
PLATFORMS = [f"{system}-{machine}" for system in ("windows", "macos", "linux") for machine in ("x64", "arm64")]


def this_platform() -> str:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")
    return f"{system}-{'arm64' if platform.machine().lower() in ('arm64', 'aarch64') else 'x64'}"


def build(folder: Path, binary: Path | None, target: str) -> Path:
    """The same sources give the same bytes."""
    files = {path.relative_to(ADDON).as_posix(): path.read_bytes() for path in ADDON.rglob("*.py")}
    del files["headless.py"]  # Only the animc program runs it.
    files |= {MANIFEST: (ADDON / MANIFEST).read_bytes(), "LICENSE": (ROOT / "LICENSE").read_bytes()}
    name = f"animc-{tomllib.loads(files[MANIFEST].decode())['version']}"
    if binary:
        files["bin/animc.exe" if target.startswith("windows") else "bin/animc"] = binary.read_bytes()
        files[MANIFEST] = f'platforms = ["{target}"]\n'.encode() + files[MANIFEST]
        name += f"-{target}"
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"{name}.zip", "w") as archive:
        for path, data in sorted(files.items()):
            entry = zipfile.ZipInfo(path)
            entry.create_system, entry.external_attr = 3, (0o100755 if path.startswith("bin/") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return folder / f"{name}.zip"


def main() -> None:
    parser = argparse.ArgumentParser(description="Builds the Blender extension's zip, and prints its path.")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="DIR", help="default: dist")
    parser.add_argument("--binary", type=Path, metavar="PATH", help="an animc program to put inside")
    parser.add_argument("--platform", choices=PLATFORMS, default=this_platform(), help="the program's (default: this)")
    args = parser.parse_args()
    if args.binary and not args.binary.is_file():
        parser.error(f"{args.binary} is no file; `cargo build --profile dist` makes target/dist/animc")
    print(build(args.output, args.binary, args.platform))


if __name__ == "__main__":
    main()
