"""What the operators that run the program share: waiting for it without freezing Blender, and the report."""

from __future__ import annotations

import time
from collections.abc import Generator
from typing import Any

import bpy

from .exporter import ExportError
from .fields import FIELDS
from .messages import describe
from .program import Run

Steps = Generator[Run, None, None]
"""It yields each run of the program that it has started, and goes on when that may be waited for."""

last_report: list[tuple[str, str]] = []
"""The severity and the text of each message of the last export, for the panel."""


class RunsSteps:
    """A base of operators. From a script it waits; from the interface it is modal, and Esc stops it."""

    def run(self: Any, context: Any, steps: Steps) -> set[str]:
        last_report.clear()
        self._steps = steps
        is_modal = self.options.is_invoke and not bpy.app.background
        while (result := self._advance()) is None:
            if is_modal:
                self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
                self._started = time.time()
                context.window_manager.modal_handler_add(self)
                return {"RUNNING_MODAL"}
        return set(result)

    def modal(self: Any, context: Any, event: Any) -> set[str]:
        result = None
        if not self._run.is_running():
            result = self._advance()
        elif event.type == "ESC":
            result = self._end("the export was stopped")
        if result is None:
            context.workspace.status_text_set(
                f"animc: fitting keys, {time.time() - self._started:.0f} s (Esc stops it)"
            )
            return {"PASS_THROUGH"}
        self.cancel(context)
        return set(result)

    def cancel(self: Any, context: Any) -> None:
        self._steps.close()
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace and context.screen:
            context.workspace.status_text_set(None)
            for area in context.screen.areas:
                area.tag_redraw()

    def _advance(self: Any) -> set[str] | None:
        """Gives the operator's result, once there is one."""
        try:
            self._run = next(self._steps)
        except StopIteration:
            return set(self._end())
        except ExportError as error:
            return set(self._end(describe({"message": error.message, "help": error.help}, FIELDS)))
        except OSError as error:
            return set(self._end(str(error)))
        return None

    def _end(self: Any, failure: str = "") -> set[str]:
        if failure:
            last_report.append(("ERROR", failure))
        for severity, text in last_report:
            if severity != "INFO":
                self.report({"INFO" if severity == "NOTE" else severity}, text)
        if not failure:
            self.report({"INFO"}, ". ".join(text for severity, text in last_report if severity == "INFO"))
        return {"CANCELLED"} if failure else {"FINISHED"}
