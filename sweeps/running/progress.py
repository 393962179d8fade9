"""One progress bar on standard error: redrawn in a terminal or a notebook, and a line now and then in a log."""

import sys
import time
from contextlib import ExitStack
from datetime import timedelta
from typing import Any, Self

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

REDRAW_SECONDS = 0.2
LOG_SECONDS = 10


class Progress(ExitStack):
    """Its `total` grows with each round of a sweep."""

    def __init__(self, visible: bool) -> None:
        super().__init__()
        self.visible = visible
        self.total = self.done = 0
        self.seconds_left: float | None = None
        self.started = self.shown = time.monotonic()
        self.console = Console(stderr=True)
        self.pause = REDRAW_SECONDS if self.console.is_terminal or self.console.is_jupyter else LOG_SECONDS
        self.draw: Any = self.console.print

    def __enter__(self) -> Self:
        self.started = self.shown = time.monotonic()
        if self.visible and self.console.is_jupyter:
            self.draw = sys.modules["IPython.display"].display(self._bar(), display_id=True).update
        elif self.visible and self.console.is_terminal:
            live = self.enter_context(Live(self._bar(), console=self.console, auto_refresh=False))
            self.draw = lambda bar: live.update(bar, refresh=True)
        self.callback(self._finish)
        return self

    def show(self) -> None:
        if self.visible and time.monotonic() - self.shown >= self.pause:
            self.shown = time.monotonic()
            self.draw(self._bar())

    def _finish(self) -> None:
        if self.visible:
            self.draw(self._bar(finished=True))

    def _bar(self, finished: bool = False) -> Table:
        elapsed = time.monotonic() - self.started
        rate = self.done / max(elapsed, 1e-6)
        left = "-:--:--" if self.seconds_left is None else timedelta(seconds=round(self.seconds_left))
        bar = Table.grid(padding=(0, 2))
        bar.add_row(
            ProgressBar(self.total, self.done, width=18),
            f"{self.done:,}/{self.total:,} runs",
            f"{rate:,.0f} runs/s" if rate >= 10 else f"{rate:.2g} runs/s",
            f"in {elapsed:,.1f} s" if finished else f"{left} left",
        )
        return bar
