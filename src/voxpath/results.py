"""Pickles from before version 2 of the format look for these two classes here."""

from voxpath.grid import Route, Tortuosity

__all__ = ["Route", "Tortuosity"]
