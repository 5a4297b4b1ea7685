"""What goes to standard error while work is under way."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from voxpath import _progress


def say(message: str) -> None:
    print(message, file=sys.stderr)


@cache
def say_compiling() -> None:
    say("Compiling this kind of search. That takes a few seconds, the first time only.")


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


@contextmanager
def searching() -> Iterator[None]:
    """Show the progress of searches in this process, and say so if they must be compiled."""
    from voxpath._kernels.jit import on_compiling

    with on_compiling(say_compiling), progress_bar():
        yield


def terminal() -> tuple[int, bool]:
    """Return the width of standard output, and whether to use colour there."""
    from rich.console import Console

    console = Console()
    return console.width, sys.stdout.isatty() and not console.no_color
