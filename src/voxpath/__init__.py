"""The shortest way out of a 3D grid, exactly."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from voxpath._solve import solve
    from voxpath.formats.loading import Loaded, load
    from voxpath.grid import Field, Grid, Route, Tortuosity

__version__ = "0.1.0"
__all__ = ["Field", "Grid", "Loaded", "Route", "Tortuosity", "load", "solve"]

# Imported on first use, so that the contest problem never pays for NumPy.
_HOMES = {
    "Field": "grid",
    "Grid": "grid",
    "Loaded": "formats.loading",
    "Route": "grid",
    "Tortuosity": "grid",
    "load": "formats.loading",
    "solve": "_solve",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'voxpath' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"voxpath.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
