"""Public names that are imported on first use, so that a small job never waits for NumPy."""

import sys


class Exports:
    """A package's `__getattr__`. `homes` gives the module that holds each name, or is that name."""

    def __init__(self, package: str, homes: dict[str, str]) -> None:
        self._package, self._homes = package, homes

    def __call__(self, name: str) -> object:
        if name not in self._homes:
            raise AttributeError(f"module {self._package!r} has no attribute {name!r}")
        __import__(home := f"{self._package}.{self._homes[name]}")
        found = sys.modules[home] if self._homes[name] == name else getattr(sys.modules[home], name)
        setattr(sys.modules[self._package], name, found)
        return found
