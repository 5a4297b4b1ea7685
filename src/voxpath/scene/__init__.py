"""`load` and `Loaded`: a grid with its frame, and all that can be asked of it."""

from voxpath.scene.loaded import Loaded
from voxpath.scene.loading import load, load_all

__all__ = ["Loaded", "load", "load_all"]
