"""How long work tells the command line that it is getting on, with no public argument for it."""

from collections.abc import Callable
from contextvars import ContextVar

Listener = Callable[[str, float, float], None]
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(task: str, done: float, total: float) -> None:
    if tell := listener.get():
        tell(task, done, total)
