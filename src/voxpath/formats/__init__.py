"""From files to values and a frame, and from results back to files. Nothing here searches."""

from voxpath.formats.faults import FileError
from voxpath.formats.field_store import is_stored_field
from voxpath.formats.outputs.distance_table import write_to as write_answers
from voxpath.formats.outputs.writing import check_field_output, check_output, save, writing
from voxpath.formats.reading import read, read_one, read_queries
from voxpath.formats.table import FIGURES
from voxpath.formats.volume import Volume

__all__ = [
    "FIGURES",
    "FileError",
    "Volume",
    "check_field_output",
    "check_output",
    "is_stored_field",
    "read",
    "read_one",
    "read_queries",
    "save",
    "write_answers",
    "writing",
]
