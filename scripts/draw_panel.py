"""Draws docs/images/panel.png: the sidebar after a real export. It needs Blender, Xvfb, ImageMagick and animc.

xvfb-run -s "-screen 0 1280x1200x24" blender --factory-startup -p 0 0 1280 1200 --python scripts/draw_panel.py
"""

from __future__ import annotations

import importlib
import os
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

ROOT = Path(__file__).resolve().parent.parent
PAUSE = 0.5
SETTINGS = {"format": "MCADDON", "kind": "MOB", "identifier": "gym:boxer", "deploy": True}


def save_region(screenshot: Path, region: Any, path: Path) -> None:
    """Cuts the region out of a picture of the window, down to the end of its last panel."""
    window = bpy.data.images.load(str(screenshot))
    pixels = np.array(window.pixels[:], np.float32).reshape(window.size[1], window.size[0], 4)
    pixels = pixels[region.y : region.y + region.height, region.x : region.x + region.width]
    # Rows count from the bottom, where all is background.
    is_drawn = np.abs(pixels[:, : region.width // 2] - pixels[8, : region.width // 2]).max(axis=(1, 2)) > 0.02
    pixels = pixels[8 + int(is_drawn[8:].argmax()) :]
    picture = bpy.data.images.new("panel", pixels.shape[1], pixels.shape[0])
    picture.pixels.foreach_set(pixels.ravel())
    picture.file_format = "PNG"
    picture.save(filepath=str(path))


def steps(scratch: Path) -> Iterator[None]:
    """Blender draws its window at each `yield`."""
    os.environ["COM_MOJANG"] = str(scratch)
    bpy.context.preferences.view.show_splash = False
    bpy.context.preferences.system.use_region_overlap = False
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "samples" / "boxer.blend"), load_ui=False)
    sys.path.insert(0, str(ROOT))
    addon = importlib.import_module("blender_addon")
    addon.register()
    yield
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    area.spaces.active.show_region_ui = True
    for name, value in SETTINGS.items():
        setattr(window.scene.animc, name, value)
    yield
    sidebar = next(region for region in area.regions if region.type == "UI")
    sidebar.active_panel_category = "animc"
    addon.exporting.export_now()
    while not addon.running.last_report:
        yield
    yield
    # Blender's own screenshot is black with a software renderer.
    subprocess.run(["import", "-window", "root", scratch / "window.png"], check=True)
    save_region(scratch / "window.png", sidebar, ROOT / "docs" / "images" / "panel.png")


def main() -> None:
    scratch = tempfile.TemporaryDirectory()
    remaining = steps(Path(scratch.name))

    def advance() -> float:
        try:
            next(remaining)
            return PAUSE
        except StopIteration:
            status = 0
        except Exception:
            traceback.print_exc()
            status = 1
        scratch.cleanup()
        os._exit(status)

    bpy.app.timers.register(advance, first_interval=PAUSE, persistent=True)


if __name__ == "__main__":
    main()
