"""What goes to standard error: progress, remarks and errors."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from voxpath import _progress

if TYPE_CHECKING:
    from rich.progress import Progress


def say(message: str) -> None:
    print(message, file=sys.stderr)


def report_error(cause: str) -> None:
    click.echo(f"voxpath: {' '.join(cause.splitlines())}", err=True)


def lack_of_memory(error: MemoryError, can_use_chunks: bool) -> str:
    advice = "; field and tortuosity work in chunks with --workers N or --scheduler ADDRESS"
    return (str(error) or "out of memory") + advice * can_use_chunks


@contextmanager
def progress_bar() -> Iterator[None]:
    """On a terminal, show a bar from the first report of progress."""
    bar: Progress | None = None

    def update(task: str, done: float, total: float) -> None:
        nonlocal bar
        if bar is None:
            bar = stack.enter_context(_new_bar(task))
        # A bar that is full stops its clock, and more work may follow.
        bar.update(
            bar.task_ids[0], description=task, completed=min(done, 0.99 * total), total=total
        )

    with ExitStack() as stack:
        if sys.stderr.isatty():
            stack.callback(_progress.listener.reset, _progress.listener.set(update))
        yield


def _new_bar(task: str) -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task(task)
    return bar


def terminal() -> tuple[int, bool]:
    """Return the width of standard output, and whether to use colour there."""
    return shutil.get_terminal_size().columns, sys.stdout.isatty() and not os.getenv("NO_COLOR")
