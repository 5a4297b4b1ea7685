"""MagicaVoxel's .vox file.

After "VOX " and a version comes the chunk MAIN. Among its children, each model is a SIZE chunk
(three sides) and an XYZI chunk (a count, then x, y, z and a colour, a byte each). Other chunks
may place the models in a scene.
"""

import struct
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from voxpath._limits import check_size
from voxpath._messages import option, shape_text
from voxpath.formats.faults import ChoiceNeeded, Fault
from voxpath.formats.picking import pick_example, view_of
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.listed import FRAME, listed_values
from voxpath.formats.volumes.vox_graph import SceneGraph
from voxpath.formats.volumes.vox_scene import Model, scene_volume

_CHUNK_HEADER = struct.Struct("<4sII")  # name, bytes of content, bytes of children


def read(
    path: Path, array: str | int | None = None, pick: Mapping[str, int] | None = None
) -> Volume:
    chunks = _chunks_in_main(memoryview(path.read_bytes()))
    models = _models(chunks)
    choices = f"{option('array', 'N')}, from 1 to {len(models)}"
    if array is None:
        try:
            graph = SceneGraph(chunks)
            if graph.count_placements() > 1:
                return _whole_scene(path, graph, models, pick or {})
        except Fault as fault:
            raise type(fault)(f"{fault}; to read one model, give {choices}") from None
        if len(models) > 1:
            raise ChoiceNeeded(f"holds {len(models)} models; pick one with {choices}")
    elif str(array) not in map(str, range(1, len(models) + 1)):
        raise Fault(f"there is no model {array}; pick one with {choices}")
    _picked_frame(1, pick or {})
    shape, voxels = _read_model(*models[int(array or 1) - 1])
    return Volume(listed_values(path, shape, voxels, are_open=False), FRAME)


def _picked_frame(count: int, pick: Mapping[str, int]) -> int:
    if count > 1 and "t" not in pick:
        example = pick_example(["t"])
        raise ChoiceNeeded(f"is an animation of {count} frames; pick one, as in {example}")
    view_of((count, 1, 1, 1), np.dtype(bool), "txyz", pick)  # refuses what is not there
    return pick.get("t", 0)


def _whole_scene(
    path: Path,
    graph: SceneGraph,
    models: list[tuple[memoryview, memoryview]],
    pick: Mapping[str, int],
) -> Volume:
    placements = list(graph.visible_placements(_picked_frame(graph.count_frames(), pick)))
    if not placements:
        raise Fault("everything in the scene is hidden")
    used = {placement.model for placement in placements}
    if not all(0 <= number < len(models) for number in used):
        raise Fault("damaged: the scene places a model that the file lacks")
    return scene_volume(path, {at: _read_model(*models[at]) for at in used}, placements)


def _read_model(size: memoryview, voxels: memoryview) -> Model:
    shape = view_of(struct.unpack("<3i", size), np.dtype(bool)).shape
    check_size(shape, 0)
    if len(voxels) != 4 + 4 * int.from_bytes(voxels[:4], "little"):
        raise Fault("damaged: a model's count of voxels does not match its list")
    filled = np.frombuffer(voxels, np.uint8)[4:].reshape(-1, 4)[:, :3]
    if len(outside := filled[(filled >= shape).any(axis=1)]):
        voxel = ",".join(map(str, outside[0]))
        raise Fault(f"the voxel {voxel} is outside its model of {shape_text(shape)}")
    return Model(shape, filled)


def _models(chunks: list[tuple[bytes, memoryview]]) -> list[tuple[memoryview, memoryview]]:
    """Return the contents of each model's two chunks."""
    sizes = [content for name, content in chunks if name == b"SIZE"]
    voxels = [content for name, content in chunks if name == b"XYZI"]
    if len(sizes) != len(voxels):
        raise Fault("damaged: a model lacks its size or its voxels")
    if not sizes:
        raise Fault("holds no model")
    return list(zip(sizes, voxels, strict=True))


def _chunks_in_main(data: memoryview) -> list[tuple[bytes, memoryview]]:
    if bytes(data[:4]) != b"VOX " or bytes(data[8:12]) != b"MAIN":
        raise Fault("not a MagicaVoxel file, or cut short in its header")
    _, _, children = next(_chunks(data[8:]))
    return [(name, content) for name, content, _ in _chunks(children)]


def _chunks(data: memoryview) -> Iterator[tuple[bytes, memoryview, memoryview]]:
    """Yield the name, content and children of each chunk in a row of them."""
    while data:
        if len(data) < _CHUNK_HEADER.size:
            raise Fault("cut short in a chunk's header")
        name, content, children = _CHUNK_HEADER.unpack_from(data)
        data = data[_CHUNK_HEADER.size :]
        if len(data) < content + children:
            raise Fault("cut short: a chunk claims more bytes than there are")
        yield name, data[:content], data[content : content + children]
        data = data[content + children :]
