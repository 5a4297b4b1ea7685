"""Our one stored format: a field as a Zarr array, with the way back from each cell beside it.

docs/large-volumes.md defines it. Stores of every format must keep opening.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.faults import Fault
from voxpath.frame import Frame, is_usable, usable_spacing
from voxpath.grid.boxes import Box, Shape
from voxpath.grid.moves import Spacing

if TYPE_CHECKING:
    import zarr

FORMAT = 2  # what we write; all earlier ones are read too
# Among parent moves, 0 is a cell that was not reached, 1 to 27 are moves, and 29 is a long step.
ROCK, NEAR_ROCK = 28, 30
_LABELS = {"holds": "labels"}  # the attribute `voxpath` of an array of ours that is no field


def is_usable_cell(parent_moves: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray((parent_moves != ROCK) & (parent_moves != NEAR_ROCK))


def is_reached(parent_moves: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(is_usable_cell(parent_moves) & (parent_moves != 0))


@dataclass(frozen=True)
class FieldStore:
    path: Path

    @property
    def own_folder(self) -> Path:
        return self.path / "voxpath"

    def record(self) -> dict[str, Any]:
        """Return the attribute `voxpath`, which is empty if we did not make this."""
        try:
            return dict(self._attributes()["voxpath"])
        except (OSError, ValueError, LookupError, TypeError):
            return {}

    @property
    def is_ours(self) -> bool:
        return {"format", "finished"} <= self.record().keys()

    @property
    def is_finished(self) -> bool:
        """Whether this is a whole field, or image of labels, that we wrote and so may replace."""
        return self.record() == _LABELS or (self.is_ours and self.record()["finished"] is True)

    def check_format(self) -> None:
        if (found := self.record()["format"]) not in range(1, FORMAT + 1):
            raise Fault(
                f"has format {found}, and this release of voxpath knows them up to {FORMAT}"
            )

    def check_finished(self) -> None:
        self.path.stat()
        if not self.is_ours:
            raise Fault("is not a field that voxpath wrote")
        self.check_format()
        if not self.is_finished:
            raise Fault("the run that makes this field did not finish; run it again to resume")

    @property
    def is_any_angle(self) -> bool:
        return self.record().get("neighbours") == "any"

    @property
    def radius(self) -> float:
        return float(self.record().get("radius", 0))

    def has_frame(self, frame: Frame) -> bool:
        """Tell whether the store lies in this frame. Early stores record too little to differ."""
        stored, wanted = self._attributes(), _attributes_of(frame)
        return "frame" not in stored or all(
            stored.get(key) == wanted.get(key) for key in ("frame", "unit")
        )

    def spacing(self) -> Spacing:
        return tuple(self._attributes()["spacing"])

    def distances(self) -> "zarr.Array[Any]":
        return _open(self.path)

    def parent_moves(self) -> "zarr.Array[Any]":
        return _open(self.own_folder / "moves")

    def parents(self) -> "zarr.Array[Any]":
        return _open(self.own_folder / "anchors")

    def create(
        self, shape: Shape, side: int, frame: Frame, fill: float, record: dict[str, Any]
    ) -> None:
        """Begin an unfinished store.

        `record` has `costs`, and any `neighbours` and `radius`. A `run` there lets it resume.
        """
        import zarr

        record = {key: value for key, value in record.items() if value}
        record = {"format": FORMAT, "finished": False, "costs": False} | record
        attributes: dict[str, Any] = {**_attributes_of(frame), "voxpath": record}
        layout = _layout(shape, side)
        zarr.create_array(self.path, dtype="f4", fill_value=fill, attributes=attributes, **layout)
        zarr.create_array(self.own_folder / "moves", dtype="u1", fill_value=0, **layout)
        if self.is_any_angle:
            layout |= {"shape": (*shape, len(shape)), "chunks": (*layout["chunks"], len(shape))}
            zarr.create_array(self.own_folder / "anchors", dtype="i4", fill_value=-1, **layout)

    def write(
        self,
        box: Box,
        distances: NDArray[Any],
        parent_moves: NDArray[Any],
        is_open: NDArray[np.bool_],
        is_usable: NDArray[np.bool_],
    ) -> None:
        """Write one whole chunk."""
        stored = self.distances()
        if stored.fill_value != np.inf:  # then only the parent moves tell which cells were reached
            is_finite = distances < np.inf
            distances = np.where(is_finite, distances, stored.fill_value)
            parent_moves = parent_moves * is_finite
        if parent_moves.any():  # a chunk that nothing reached needs no file
            _write_chunk(stored, box, distances)
        parent_moves = parent_moves | ~is_open * np.uint8(ROCK)
        if is_usable is not is_open:
            parent_moves |= (is_open & ~is_usable) * np.uint8(NEAR_ROCK)
        if parent_moves.any():
            _write_chunk(self.parent_moves(), box, parent_moves)

    def finish(self) -> None:
        for torn in list(self.path.rglob("*.partial")):  # Zarr's drafts, left by a killed writer
            torn.unlink(missing_ok=True)
        self.distances().update_attributes({"voxpath": self.record() | {"finished": True}})

    def _attributes(self) -> Any:
        return json.loads((self.path / "zarr.json").read_bytes())["attributes"]


def is_stored_field(path: str) -> bool:
    return FieldStore(Path(path)).is_ours


def create_labels(
    path: Path, shape: Shape, side: int, dtype: np.dtype[Any], frame: Frame
) -> "zarr.Array[Any]":
    """Make an array for labels, which records its frame as a field does."""
    import zarr

    attributes = {**_attributes_of(frame), "voxpath": _LABELS}
    return zarr.create_array(path, dtype=dtype, attributes=attributes, **_layout(shape, side))


def _layout(shape: Shape, side: int) -> dict[str, Any]:
    from zarr.codecs import ZstdCodec

    chunks = tuple(min(length, side) for length in shape)
    return {"shape": shape, "chunks": chunks, "compressors": ZstdCodec(level=1), "zarr_format": 3}


def _attributes_of(frame: Frame) -> dict[str, Any]:
    attributes: dict[str, Any] = {"spacing": list(frame.sides)}
    if frame.unit:
        attributes["unit"] = frame.unit
    if frame.axes != Frame().axes or frame.is_xyz_stated:
        attributes["frame"] = {
            "axes": list(frame.axes),
            "runs_along": frame.runs_along,
            "xyz_stated": frame.is_xyz_stated,
            "affine": frame.affine.tolist(),
            "anatomical": frame.is_anatomical,
        }
        if frame.is_z_up and not frame.is_anatomical:
            attributes["frame"]["z_up"] = True
        if frame.crs is not None:
            attributes["frame"]["crs"] = frame.crs
    return attributes


def frame_in(attributes: Mapping[str, Any], frame: Frame) -> Frame:
    """Add what an array's attributes say. Any Zarr array may have `spacing` and `unit`."""
    unit, spacing = attributes.get("unit"), usable_spacing(attributes.get("spacing"))
    frame = replace(frame, spacing=spacing, unit=unit if isinstance(unit, str) else None)
    if "voxpath" not in attributes or not (stored := attributes.get("frame")):
        return frame
    affine = np.array(stored["affine"], float)
    count = len(frame.axes)
    if (
        (len(stored["axes"]), len(affine)) != (count, count + 1)
        or sorted(stored["runs_along"]) != [*"xyz"[:count]]
        or not is_usable(affine)
    ):
        raise Fault("its attribute `frame` is damaged")
    return replace(
        frame,
        axes=tuple(map(str, stored["axes"])),
        runs_along="".join(stored["runs_along"]),
        is_xyz_stated=bool(stored["xyz_stated"]),
        placement=affine,
        is_anatomical=bool(stored["anatomical"]),
        is_z_up=bool(stored.get("z_up")),
        crs=str(stored["crs"]) if "crs" in stored and count == 2 else None,
    )


def _write_chunk(array: "zarr.Array[Any]", box: Box, values: NDArray[Any]) -> None:
    """Skip Zarr's test for an empty chunk, which takes as long as compressing it."""
    import zarr

    config: Any = {"write_empty_chunks": True}
    writer: Any = zarr.AsyncArray(array.metadata, array.store_path, config)
    zarr.Array(writer)[box] = values


def _open(path: Path) -> "zarr.Array[Any]":
    import zarr  # telling whether a folder is ours must work without the extra

    return zarr.open_array(path, mode="r+", zarr_format=3)
