"""The shortest way out of a 3D grid, exactly."""

from voxpath._lazy import Exports

__version__ = "0.2.0"
__all__ = [
    "Field",
    "Grid",
    "Line",
    "Loaded",
    "Route",
    "Tortuosity",
    "Walk",
    "load",
    "load_all",
    "solve",
]

TYPE_CHECKING = False  # the contest problem comes this way, and `typing` is slow to import
if TYPE_CHECKING:
    from voxpath import chunked as chunked
    from voxpath import formats as formats
    from voxpath import pictures as pictures
    from voxpath._solve import solve
    from voxpath.grid import Field, Grid, Route, Tortuosity, Walk
    from voxpath.results import Line
    from voxpath.scene import Loaded, load, load_all
else:
    __getattr__ = Exports(
        __name__,
        dict.fromkeys(["Field", "Grid", "Route", "Tortuosity", "Walk"], "grid")
        | dict.fromkeys(["Loaded", "load", "load_all"], "scene")
        | {"Line": "results", "solve": "_solve"}
        | {package: package for package in ("chunked", "formats", "pictures")},
    )


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
