"""The message for a heavy part that is not installed."""

from importlib.util import find_spec

_MODULES = {
    "pictures": ("matplotlib", "plotly"),
    "cluster": ("zarr", "distributed"),
    "scans": ("h5py", "nrrd", "pydicom", "zarr"),
    "maps": ("rasterio",),
}


def require(module: str) -> None:
    """Raise ImportError, naming each extra that brings it, unless `module` is there."""
    if find_spec(module) is None:
        extras = [extra for extra, modules in _MODULES.items() if module in modules]
        names = " or ".join(f"the '{extra}' extra" for extra in extras)
        commands = " or ".join(f"pip install '.[{extra}]'" for extra in extras)
        raise ImportError(f"this needs {names}; in a clone of voxpath, run: {commands}")
