"""Imports on first use, so that a small job never waits for NumPy or for what it does not need."""

import _thread  # `threading` is slow to import, and the contest problem comes this way
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

# A child that is forked while another thread imports inherits that module's lock, and hangs on it.
# So a fork shuts this gate, and waits for the threads that are past it.
_gate = _thread.allocate_lock()
_importing: list[int] = []


def imported(name: str) -> "ModuleType":
    thread = _thread.get_ident()
    if thread in _importing:
        __import__(name)
        return sys.modules[name]
    try:
        with _gate:
            _importing.append(thread)
        __import__(name)
    finally:
        if thread in _importing:
            _importing.remove(thread)
    return sys.modules[name]


def _wait_for_imports() -> None:
    _gate.acquire()
    while set(_importing) - {_thread.get_ident()}:
        time.sleep(0.001)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_wait_for_imports, after_in_parent=_gate.release, after_in_child=_gate.release
    )


class Exports:
    """A package's `__getattr__`. `homes` gives the module that holds each name, or is that name."""

    def __init__(self, package: str, homes: dict[str, str]) -> None:
        self._package, self._homes = package, homes

    def __call__(self, name: str) -> object:
        if name not in self._homes:
            raise AttributeError(f"module {self._package!r} has no attribute {name!r}")
        home = imported(f"{self._package}.{self._homes[name]}")
        found = home if self._homes[name] == name else getattr(home, name)
        setattr(sys.modules[self._package], name, found)
        return found
