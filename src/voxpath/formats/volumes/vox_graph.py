"""The scene graph of a .vox file: where its models are placed, and which placements are hidden.

MagicaVoxel-file-format-vox-extension.txt, in ephtracy/voxel-model, defines the chunks. A transform
(nTRN) turns and moves its one child, a group (nGRP) has any number of children, and a shape (nSHP)
names a model. A node may have several parents, and is then placed once for each.
"""

import graphlib
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.faults import Fault

Attributes: TypeAlias = dict[bytes, bytes]

_ROOT = 0
# A placement takes two nodes. A few shared groups could otherwise multiply them without bound.
_MOST_NODES = 500_000


class Placement(NamedTuple):
    model: int  # from 0
    matrix: NDArray[np.int64]  # 4 x 4, from a point about the model's pivot to the world


@dataclass
class _Node:
    attributes: Attributes
    children: list[int] = field(default_factory=list)
    layer: int | None = None
    frames: list[Attributes] = field(default_factory=list)  # of an animation; most have one
    models: list[int] = field(default_factory=list)  # a shape has one for each frame


class SceneGraph:
    def __init__(self, chunks: Iterable[tuple[bytes, memoryview]]) -> None:
        self._nodes: dict[int, _Node] = {}
        self._layers: list[memoryview] = []
        for name, content in chunks:
            if name == b"LAYR":
                self._layers.append(content)
            elif name in (b"nTRN", b"nGRP", b"nSHP"):
                fields = _Fields(content)
                number = fields.integer()
                if number in self._nodes:
                    raise Fault(f"damaged: the scene has two nodes numbered {number}")
                self._nodes[number] = _read_node(name, fields)

    def count_frames(self) -> int:
        moving = [node for node in self._nodes.values() if len(node.frames) > 1]
        return 1 + max([0, *(time for node in moving for time in _times(node))])

    def count_placements(self) -> int:
        """Count the placements, hidden ones too, without visiting each. Check the links as well."""
        if not self._nodes:
            return 0
        links = {number: node.children for number, node in self._nodes.items()}
        if missing := {_ROOT}.union(*links.values()) - links.keys():
            raise Fault(f"damaged: the scene lacks its node {min(missing)}")
        try:
            children_first = list(graphlib.TopologicalSorter(links).static_order())
        except graphlib.CycleError:
            raise Fault("damaged: a group in the scene contains itself") from None
        nodes: dict[int, int] = {}
        shapes: dict[int, int] = {}
        for number in children_first:
            node = self._nodes[number]
            nodes[number] = 1 + sum(nodes[child] for child in node.children)
            shapes[number] = bool(node.models) + sum(shapes[child] for child in node.children)
            if nodes[number] > _MOST_NODES:
                raise Fault(
                    f"the scene is past the limit of {_MOST_NODES:,} nodes, counting each copy"
                )
        return shapes[_ROOT]

    def visible_placements(self, time: int) -> Iterator[Placement]:
        """Yield the placements in one frame. `count_placements` must have passed."""
        layers = [(fields.integer(), fields.attributes()) for fields in map(_Fields, self._layers)]
        hidden_layers = {number for number, attributes in layers if _is_hidden(attributes)}
        # Each node is read once, however many times it is placed.
        matrices, models = {}, {}
        for number, node in self._nodes.items():
            if not _is_hidden(node.attributes) and node.layer not in hidden_layers:
                key = _key_frame(node, time)
                matrices[number] = _matrix(node.frames[key] if node.frames else {})
                if node.models:
                    models[number] = node.models[key]

        waiting = [(_ROOT, _matrix({}))]
        while waiting:
            number, outer = waiting.pop()
            if number in matrices:  # a hidden node hides all that it holds
                matrix = outer @ matrices[number]
                waiting.extend((child, matrix) for child in self._nodes[number].children)
                if number in models:
                    yield Placement(models[number], matrix)


class _Fields:
    """The content of a chunk, read from the front."""

    def __init__(self, content: memoryview) -> None:
        self._rest = content

    def integer(self) -> int:
        return int(struct.unpack("<i", self._take(4))[0])

    def attributes(self) -> Attributes:
        return {self._string(): self._string() for _ in range(self.integer())}

    def _string(self) -> bytes:
        return bytes(self._take(self.integer()))

    def _take(self, count: int) -> memoryview:
        if not 0 <= count <= len(self._rest):
            raise Fault("damaged: a chunk of the scene is cut short")
        taken, self._rest = self._rest[:count], self._rest[count:]
        return taken


def _read_node(kind: bytes, fields: _Fields) -> _Node:
    node = _Node(fields.attributes())
    if kind == b"nTRN":
        child, _reserved, node.layer = fields.integer(), fields.integer(), fields.integer()
        node.children = [child]
        node.frames = [fields.attributes() for _ in range(fields.integer())]
    elif kind == b"nGRP":
        node.children = [fields.integer() for _ in range(fields.integer())]
    else:
        for _ in range(fields.integer()):
            node.models.append(fields.integer())
            node.frames.append(fields.attributes())
    return node


def _is_hidden(attributes: Attributes) -> bool:
    return attributes.get(b"_hidden") == b"1"


def _times(node: _Node) -> list[int]:
    return [_integers(frame, b"_f", default=[0])[0] for frame in node.frames]


def _key_frame(node: _Node, time: int) -> int:
    """Return where the key frame that holds at this time is in the list, which has no order."""
    if not (times := _times(node)):
        return 0
    before = max((key for key in times if key <= time), default=min(times))
    after = min((key for key in times if key >= time), default=before)
    first, second = (_matrix(node.frames[times.index(key)]) for key in (before, after))
    if (first != second).any():  # the format does not say how a model moves between the two
        raise Fault(f"frame {time} lies between the key frames {before} and {after}; pick either")
    return times.index(before)


def _matrix(frame: Attributes) -> NDArray[np.int64]:
    """Return a frame's rotation and translation as one matrix.

    Each row of a rotation has one entry of 1 or -1. Bits 0-1 of its byte give that entry's column
    in the first row, bits 2-3 in the second, and bits 4 to 6 say which rows are negative.
    """
    (byte,) = _integers(frame, b"_r", default=[0b0100])
    first, second = byte & 3, byte >> 2 & 3
    columns = [first, second, 3 - first - second]
    if sorted(columns) != [0, 1, 2]:
        raise Fault(f"damaged: {byte} in the scene is not a rotation")
    matrix = np.zeros((4, 4), np.int64)
    for row, column in enumerate(columns):
        matrix[row, column] = -1 if byte >> (4 + row) & 1 else 1
    matrix[:, 3] = [*_integers(frame, b"_t", default=[0, 0, 0]), 1]
    return matrix


def _integers(attributes: Attributes, key: bytes, default: list[int]) -> list[int]:
    """Read an attribute that holds as many 32-bit numbers as its default does, written out."""
    if key not in attributes:
        return default
    try:
        numbers = [int(word) for word in attributes[key].split()]
    except ValueError:
        numbers = []
    if len(numbers) != len(default) or max(map(abs, numbers)) > 2**31:
        text = attributes[key][:40].decode(errors="replace")
        raise Fault(f"damaged: the scene's attribute {key.decode()} cannot be {text!r}")
    return numbers
