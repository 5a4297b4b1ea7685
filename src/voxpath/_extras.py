"""The message for a heavy part that is not installed."""

from importlib.util import find_spec

_MODULES = {"pictures": ("matplotlib", "plotly"), "cluster": ("zarr", "distributed")}


def require(module: str) -> None:
    """Raise ImportError, naming the extra to install, unless `module` is there."""
    if find_spec(module) is None:
        extra = next(extra for extra, modules in _MODULES.items() if module in modules)
        raise ImportError(
            f"this needs the '{extra}' extra; in a clone of voxpath, run: pip install '.[{extra}]'"
        )
