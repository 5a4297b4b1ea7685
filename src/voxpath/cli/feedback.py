"""What goes to standard error while work is under way."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from voxpath import _progress


def say(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[None]:
    """On a terminal, show a bar from the first report of progress."""
    bars: list[Any] = []

    def update(task: str, done: float, total: float) -> None:
        if not bars:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TimeElapsedColumn

            columns = ("{task.description}", BarColumn(), TimeElapsedColumn())
            console = Console(stderr=True)
            bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
            bars.extend([stack.enter_context(bar), bar.add_task(task)])
        # A bar that is full stops its clock, and more work may follow.
        bars[0].update(bars[1], description=task, completed=min(done, 0.99 * total), total=total)

    with ExitStack() as stack:
        if sys.stderr.isatty():
            stack.callback(_progress.listener.reset, _progress.listener.set(update))
        yield


def terminal() -> tuple[int, bool]:
    """Return the width of standard output, and whether to use colour there."""
    return shutil.get_terminal_size().columns, sys.stdout.isatty() and not os.getenv("NO_COLOR")
