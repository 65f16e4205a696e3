"""animc for Blender: exports any scene to .animc or a Minecraft pack, and imports them."""

from __future__ import annotations

import bpy

from . import exporting, importing, panel, previewing, program, settings

CLASSES = (
    program.Preferences,
    settings.SkippedClip,
    settings.Settings,
    settings.ToggleClip,
    exporting.Export,
    previewing.Preview,
    importing.Import,
    panel.Sidebar,
)


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.animc = bpy.props.PointerProperty(type=settings.Settings)
    bpy.types.WindowManager.animc_on_save = exporting.ON_SAVE
    bpy.types.TOPBAR_MT_file_export.append(exporting.draw_menu)
    bpy.types.TOPBAR_MT_file_import.append(importing.draw_menu)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(importing.draw_menu)
    bpy.types.TOPBAR_MT_file_export.remove(exporting.draw_menu)
    exporting.set_export_on_save(None, False)
    del bpy.types.WindowManager.animc_on_save
    del bpy.types.Scene.animc
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
