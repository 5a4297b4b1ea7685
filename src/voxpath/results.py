"""Pickles from before version 2 of the format look for their classes here."""

from voxpath.grid import Field, Route, Tortuosity

__all__ = ["Field", "Route", "Tortuosity"]
