"""Reading grids and queries from files, and writing results to files."""

from voxpath.formats.costs import cost_volume
from voxpath.formats.frame import Frame
from voxpath.formats.loading import Loaded, load, make_grid
from voxpath.formats.openness import OpenRule, open_rule, passable
from voxpath.formats.outputs.fields import field_writer
from voxpath.formats.outputs.whole_file import whole_file
from voxpath.formats.queries.pairs import Queries
from voxpath.formats.reading import read, read_one, read_queries
from voxpath.formats.volume import Volume

__all__ = [
    "Frame",
    "Loaded",
    "OpenRule",
    "Queries",
    "Volume",
    "cost_volume",
    "field_writer",
    "load",
    "make_grid",
    "open_rule",
    "passable",
    "read",
    "read_one",
    "read_queries",
    "whole_file",
]
