"""Our one stored format: a field as a Zarr array, with the way back from each cell beside it.

docs/large-volumes.md defines it. Stores of every format must keep opening.
"""

import itertools
import json
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import counted
from voxpath.formats.faults import Fault
from voxpath.formats.outputs.flushing import flush, flush_all
from voxpath.formats.zarr_frame import attributes_of, dimension_names, ome_attribute
from voxpath.frame import Frame
from voxpath.grid.boxes import Box, Cell, Shape
from voxpath.grid.moves import Moves

if TYPE_CHECKING:
    import zarr

FORMAT = 3  # what we write; all earlier ones are read too
# Among parent moves, 0 is a cell that was not reached, and 1 to 27 are moves.
SOURCE, ROCK, LONG_STEP, NEAR_ROCK, LINK = 14, 28, 29, 30, 31
_LEVEL = "0"
_LABELS = {"holds": "labels"}  # the attribute `voxpath` of an array of ours that is no field


def is_usable_cell(parent_moves: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray((parent_moves != ROCK) & (parent_moves != NEAR_ROCK))


def is_reached(parent_moves: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(is_usable_cell(parent_moves) & (parent_moves != 0))


@dataclass(frozen=True)
class FieldStore:
    path: Path  # of the array

    @classmethod
    def at(cls, root: Path) -> "FieldStore":
        """Viewers open only a group as OME-Zarr, so under such a name the array lies in one."""
        is_new_image = root.name.lower().endswith(".ome.zarr") and not root.exists()
        return cls(root / _LEVEL if is_new_image or cls(root / _LEVEL).record() else root)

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

    @property
    def has_older_format(self) -> bool:
        return self.is_ours and self.record()["format"] in range(1, FORMAT)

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
            raise Fault(
                "the run that makes this field is under way, or did not finish; "
                "if it was stopped, run it again to resume"
            )
        if lost := self._count_lost_chunks():
            raise Fault(f"is damaged: it has lost {counted(lost, 'chunk')}; make the field again")

    def _count_lost_chunks(self) -> int:
        """Zarr reads a lost chunk as unreached. Formats 1 and 2 have no file for such chunks."""
        found = self._chunks_by_array()
        stored = self.distances()
        if self.record()["format"] >= 3:
            return sum(math.prod(stored.cdata_shape) - len(keys) for keys in found)
        with_distances, with_moves, *with_parents = found
        lost = with_distances.union(*with_parents) - with_moves
        for chunk in with_moves - with_distances.intersection(*with_parents):
            moves = np.asarray(self.parent_moves().blocks[chunk])
            is_fill = (moves == SOURCE) & (stored.fill_value == 0)
            if (is_reached(moves) & ~is_fill).any():
                lost.add(chunk)
        return len(
            lost | self._entered_chunks_without_files(with_distances & with_moves, with_moves)
        )

    def _entered_chunks_without_files(self, reached: set[Cell], with_moves: set[Cell]) -> set[Cell]:
        """A chunk with no file is open throughout, so a flood that comes to it must go in."""
        stored, record, lost = self.distances(), self.record(), set()
        has_no_limit = record.get("run", {}).get("limit", 0) is None
        if record["costs"] and not has_no_limit:  # then the next step may be past the limit
            return set()
        for chunk, axis, end in itertools.product(reached, range(stored.ndim), (0, -1)):
            other = (*chunk[:axis], chunk[axis] + (1 if end else -1), *chunk[axis + 1 :])
            if 0 <= other[axis] < stored.cdata_shape[axis] and other not in with_moves:
                is_known = is_reached(np.asarray(self.parent_moves().blocks[chunk]))
                distances = np.where(is_known, stored.blocks[chunk], np.inf)
                within = math.inf if has_no_limit else distances.max(where=is_known, initial=0)
                if distances.take(end, axis).min() + self.moves().spacing[axis] < within * (
                    1 - 1e-6
                ):
                    lost.add(other)
        return lost

    def _array_folders(self) -> list[Path]:
        return [
            self.path,
            self.own_folder / "moves",
            *[self.own_folder / "anchors"] * self.has_parents,
        ]

    def _chunks_by_array(self) -> list[set[Cell]]:
        axes = self.distances().ndim  # the parents have one more, for their indices
        return [{key[:axes] for key in _chunk_keys(folder)} for folder in self._array_folders()]

    def whole_chunks(self) -> set[Cell]:
        """Return the chunks that every array has a file for."""
        return set.intersection(*self._chunks_by_array())

    @property
    def is_any_angle(self) -> bool:
        return self.record().get("neighbours") == "any"

    @property
    def has_parents(self) -> bool:
        """Whether a step may be longer than any move, so that each cell's parent is stored."""
        return self.is_any_angle or bool(self.record().get("long_steps"))

    @property
    def wrap(self) -> tuple[int, ...]:
        return tuple(self.record().get("wrap", ()))

    @property
    def radius(self) -> float:
        return float(self.record().get("radius", 0))

    def has_frame(self, frame: Frame) -> bool:
        """Tell whether the store lies in this frame. Early stores record too little to differ."""
        stored, wanted = self._attributes(), attributes_of(frame)
        return "frame" not in stored or all(
            stored.get(key) == wanted.get(key) for key in ("frame", "unit")
        )

    def moves(self) -> Moves:
        """Return rules that measure a step as the search did."""
        spacing = self._attributes()["spacing"]
        return Moves.checked(None, True, spacing, len(spacing), self.record().get("shear"))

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

        `record` has `costs`, and any other rules that routes need. A `run` lets it resume.
        """
        import zarr

        record = {key: value for key, value in record.items() if value}
        record = {"format": FORMAT, "finished": False, "costs": False} | record
        self._create_image(shape, side, frame, record, dtype="f4", fill_value=fill)
        layout = _layout(shape, side)
        zarr.create_array(self.own_folder / "moves", dtype="u1", fill_value=0, **layout)
        if self.has_parents:
            layout |= {"shape": (*shape, len(shape)), "chunks": (*layout["chunks"], len(shape))}
            zarr.create_array(self.own_folder / "anchors", dtype="i4", fill_value=-1, **layout)

    def create_labels(
        self, shape: Shape, side: int, frame: Frame, dtype: np.dtype[Any]
    ) -> "zarr.Array[Any]":
        return self._create_image(shape, side, frame, _LABELS, dtype=dtype)

    def _create_image(
        self, shape: Shape, side: int, frame: Frame, record: dict[str, Any], **values: Any
    ) -> "zarr.Array[Any]":
        import zarr

        attributes = {**attributes_of(frame), "voxpath": record}
        if self.path.name == _LEVEL:
            zarr.create_group(self.path.parent, attributes={"ome": ome_attribute(frame, _LEVEL)})
        else:
            attributes["ome"] = ome_attribute(frame, "")
        layout: dict[str, Any] = _layout(shape, side) | {"dimension_names": dimension_names(frame)}
        return zarr.create_array(self.path, attributes=attributes, **layout, **values)

    def write(
        self,
        box: Box,
        distances: NDArray[Any],
        parent_moves: NDArray[Any],
        is_open: NDArray[np.bool_],
        is_usable: NDArray[np.bool_],
        parents: NDArray[np.int32] | None = None,
    ) -> None:
        """Write one whole chunk."""
        stored = self.distances()
        if stored.fill_value != np.inf:  # then only the parent moves tell which cells were reached
            is_finite = distances < np.inf
            distances = np.where(is_finite, distances, stored.fill_value)
            parent_moves = parent_moves * is_finite
        _write_chunk(stored, box, distances)
        parent_moves = parent_moves | ~is_open * np.uint8(ROCK)
        if is_usable is not is_open:
            parent_moves |= (is_open & ~is_usable) * np.uint8(NEAR_ROCK)
        _write_chunk(self.parent_moves(), box, parent_moves)
        if parents is not None:
            _write_chunk(self.parents(), box, parents)

    def flush_chunk(self, chunk: Cell) -> None:
        for folder in self._array_folders():
            flush(folder.joinpath("c", *map(str, chunk)))

    def finish(self) -> None:
        for torn in list(self.path.rglob("*.partial")):  # Zarr's drafts, left by a killed writer
            torn.unlink(missing_ok=True)
        for folder in self._array_folders():
            flush_all(folder / "c")
        metadata = json.loads((file := self.path / "zarr.json").read_bytes())
        metadata["attributes"]["voxpath"]["finished"] = True
        (draft := file.with_suffix(".partial")).write_text(json.dumps(metadata, indent=2))
        flush(draft)
        draft.replace(file)
        flush(self.path)

    def _attributes(self) -> Any:
        return json.loads((self.path / "zarr.json").read_bytes())["attributes"]


def is_stored_field(path: str) -> bool:
    return FieldStore.at(Path(path)).is_ours


def _chunk_keys(array: Path) -> set[Cell]:
    """The file of chunk (0, 3, 1) is c/0/3/1."""
    found = set()
    for folder, _, files in os.walk(array / "c"):
        for parts in ((*Path(folder).relative_to(array / "c").parts, file) for file in files):
            if all(map(str.isdecimal, parts)):
                found.add(tuple(map(int, parts)))
    return found


def _layout(shape: Shape, side: int) -> dict[str, Any]:
    from zarr.codecs import ZstdCodec

    chunks, codec = tuple(min(length, side) for length in shape), ZstdCodec(level=1, checksum=True)
    return {"shape": shape, "chunks": chunks, "compressors": codec, "zarr_format": 3}


def _write_chunk(array: "zarr.Array[Any]", box: Box, values: NDArray[Any]) -> None:
    """Even an empty chunk gets a file, so that a lost one can be told from it."""
    import zarr

    config: Any = {"write_empty_chunks": True}
    writer: Any = zarr.AsyncArray(array.metadata, array.store_path, config)
    zarr.Array(writer)[box] = values


def _open(path: Path) -> "zarr.Array[Any]":
    import zarr  # telling whether a folder is ours must work without the extra

    return zarr.open_array(path, mode="r+", zarr_format=3)
