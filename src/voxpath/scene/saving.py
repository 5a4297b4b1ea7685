"""Saving any result of a scene, in the scene's frame."""

import os
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import numpy as np

from voxpath import formats
from voxpath._messages import brief, option, shape_text
from voxpath.formats.faults import FileError, naming_file
from voxpath.formats.outputs.raster import Raster
from voxpath.formats.volume import FilePath
from voxpath.grid import Field, Route
from voxpath.results import Answers, Line
from voxpath.scene.lines import line_of
from voxpath.scene.seeds import SeededField, nearest_labels

if TYPE_CHECKING:
    from voxpath.scene.base import Scene


def save(
    scene: "Scene", result: Any, path: FilePath, fill: float | None, nearest: FilePath | None
) -> None:
    volume, inputs = scene.volume, scene.files
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"save takes a result and then a path, not {brief(path)}")
    if isinstance(result, Field):
        _save_field(scene, result, path, fill, nearest)
    elif fill is not None or nearest is not None:
        raise FileError(path, f"{option('fill')} and {option('nearest')} apply only to a field")
    elif isinstance(result, Route):
        with naming_file(volume.name):
            formats.save(path, "a route", inputs, _line_in(scene, result), volume.frame)
    elif isinstance(result, Answers):
        formats.save(path, "distances", [*inputs, result.file], result)
    elif isinstance(result, list) and result and all(isinstance(row, dict) for row in result):
        measured = [row["file"] for row in result if isinstance(row.get("file"), str)]
        formats.save(path, "tortuosity", [*inputs, *measured], result)
    elif result is None:
        raise FileError(path, "was not written, since there is no route")
    else:
        kinds = "a line, a field, the rows of tortuosity or a batch"
        raise FileError(path, f"only {kinds} can be saved, not {brief(result)}")


def _line_in(scene: "Scene", route: Route) -> Line:
    cells, shape = route.cells, scene.volume.shape
    if cells.shape[1] == len(shape) and (cells < shape).all():
        line = (
            route if isinstance(route, Line) else line_of(route, scene.frame, scene.metric, False)
        )
        if np.allclose(
            line.points, scene.to_world(cells if line.indices is None else line.indices)
        ):
            return line
    raise ValueError("the route is another grid's; save it with that")


def _save_field(
    scene: "Scene", field: Field, path: FilePath, fill: float | None, nearest: FilePath | None
) -> None:
    volume, inputs = scene.volume, scene.files
    if field.distances.shape != volume.shape:
        sizes = f"{shape_text(field.distances.shape)}, but the grid is {shape_text(volume.shape)}"
        raise FileError(path, f"the field is {sizes}")
    inputs += field.image.files if isinstance(field, SeededField) else ()
    formats.check_field_output(path, inputs, fill, nearest)
    with ExitStack() as stack:  # neither file appears until both are written
        write_field = stack.enter_context(formats.writing(path, "a field", inputs))
        if nearest is not None:
            write_labels = stack.enter_context(formats.writing(nearest, "labels", inputs))
            with naming_file(volume.name):
                write_labels(Raster(nearest_labels(field), volume.frame))
        write_field(Raster(field.distances, volume.frame, fill, field))
