"""A progress callback for long operations, which the command line sets."""

from collections.abc import Callable
from contextvars import ContextVar

Listener = Callable[[str, float, float], None]
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(task: str, done: float, total: float) -> None:
    if tell := listener.get():
        tell(task, done, total)
