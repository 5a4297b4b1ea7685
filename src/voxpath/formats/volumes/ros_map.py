"""A ROS map: a YAML file that places a picture, and says which of its shades are free.

The values are those that nav2's map server publishes (nav2_map_server/src/map_io.cpp): 0 where
free, 100 where occupied, and masked where unknown. Cells are the picture's rows and columns.
"""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import yaml
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from voxpath._limits import check_size
from voxpath._messages import printable
from voxpath.formats import text
from voxpath.formats.faults import DAMAGED, Fault, FileError, naming_file
from voxpath.formats.volume import Volume
from voxpath.formats.volumes import pgm, picture
from voxpath.formats.volumes.shades import COLOURS, picture_frame
from voxpath.frame import Frame

_FREE, _OCCUPIED, _UNKNOWN = 0, 100, -1
_KEYS = ("image", "resolution", "origin", "negate", "occupied_thresh", "free_thresh")
_MODES = ("trinary", "scale", "raw")
_BOOLEANS = {"true": "1", "false": "0"}
_BYTES_A_CELL = 16  # at most: four channels of 16 bits, their sum, and the result with its mask


def read(path: Path) -> Volume:
    settings = _Settings.read(path)
    image = path.parent / settings.image
    try:
        with naming_file(printable(str(image)), DAMAGED):
            pixels, white = _pixels_in(image)
    except FileError as error:
        raise Fault(f"its image {error}") from None
    occupancy = _occupancy(np.atleast_3d(pixels), white, settings)
    return Volume(
        np.ma.MaskedArray(occupancy, occupancy == _UNKNOWN),
        _frame_of(settings, rows=len(pixels)),
        files=(str(image),),
        default_open=_FREE,
    )


@dataclass(frozen=True)
class _Settings:
    image: str
    resolution: float
    origin: tuple[float, ...]  # x and y of the picture's lower left corner, and the yaw about it
    negate: bool
    occupied_thresh: float
    free_thresh: float
    mode: str

    @classmethod
    def read(cls, path: Path) -> "_Settings":
        given = _keys_in(path)
        if not isinstance(given["origin"], list) or len(given["origin"]) != 3:
            raise Fault("origin must be three numbers in brackets: [x, y, yaw]")
        if (resolution := _number(given["resolution"], "resolution")) <= 0:
            raise Fault(f"resolution must be above 0, not {resolution:g}")
        negate = _text_of(given["negate"]).lower()
        if not (negate := _BOOLEANS.get(negate, negate)).isdecimal():
            raise Fault(f"negate must be 0 or 1, not {text.quoted(negate)}")
        if (mode := _text_of(given.get("mode", _MODES[0])).lower()) not in _MODES:
            raise Fault(f"mode must be trinary, scale or raw, not {text.quoted(mode)}")
        return cls(
            _text_of(given["image"]),
            resolution,
            tuple(_number(part, "each part of origin") for part in given["origin"]),
            bool(int(negate)),
            _number(given["occupied_thresh"], "occupied_thresh"),
            _number(given["free_thresh"], "free_thresh"),
            mode,
        )


def _keys_in(path: Path) -> dict[str, Any]:
    try:  # the map server takes tabs for spaces, and PyYAML does not
        given = yaml.safe_load("".join(text.lines_of(path)).expandtabs())
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        where = f"line {mark.line + 1}: " if mark else ""
        raise Fault(f"{where}not valid YAML ({problem or 'it is not text'})") from None
    keys = given if isinstance(given, dict) else {}
    if missing := [key for key in _KEYS if keys.get(key) in (None, "")]:
        subject = "not a ROS map, since it" if len(missing) > len(_KEYS) / 2 else "the map"
        raise Fault(f"{subject} has no {', '.join(missing)}")
    return keys


def _text_of(value: object) -> str:
    return "[...]" if isinstance(value, list | dict) else str(value)


def _number(value: object, name: str) -> float:
    """Go by the text, since PyYAML takes 5e-2 for no number, and the map server for 0.05."""
    written = _text_of(value)
    if not text.NUMBER.fullmatch(written) or math.isinf(float(written)):
        raise Fault(f"{name} must be a number, not {text.quoted(written)}")
    return float(written)


def _pixels_in(image: Path) -> tuple[NDArray[Any], int]:
    """Return the grey or the colours, with any opacity last, and the value of white."""
    with image.open("rb") as file:
        signature = file.read(4)
    if signature[:1] == b"P":
        return pgm.decoded(image)
    if signature == b"\x89PNG":  # Pillow would cut colours of 16 bits down to 8
        check_size(picture.read_header(image)[0], _BYTES_A_CELL)
        pixels = imagecodecs.png_decode(image.read_bytes())
    else:
        pixels = _decoded_by_pillow(image)
    return pixels, np.iinfo(pixels.dtype).max


def _decoded_by_pillow(image: Path) -> NDArray[Any]:
    try:
        opened = Image.open(image, formats=("BMP", "JPEG", "TIFF"))
    except UnidentifiedImageError:
        raise Fault("not a PGM, PNG, BMP, JPEG or TIFF image") from None
    with opened:
        check_size(opened.size[::-1], _BYTES_A_CELL)
        if opened.mode in ("I", "F"):
            raise Fault("its values are not shades of 8 or 16 bits")
        if opened.mode.startswith("I;16"):
            return np.asarray(opened)
        return np.asarray(opened.convert("RGBA" if opened.has_transparency_data else "RGB"))


def _occupancy(pixels: NDArray[Any], white: int, settings: _Settings) -> NDArray[np.int8]:
    """A pixel's shade is the mean of its colours. In trinary mode its opacity counts as one."""
    opacity = pixels[..., -1] if pixels.shape[2] in (2, 4) else None
    colours = pixels if opacity is None else pixels[..., :-1]
    sums, count = colours.sum(axis=2, dtype=np.uint32), COLOURS
    sums *= COLOURS // colours.shape[2]  # grey stands for all three
    if opacity is not None and settings.mode == "trinary":
        sums, count = sums + opacity, count + 1
    each_shade = np.arange(count * white + 1) / (count * white)
    occupancy: NDArray[np.int8] = _occupancy_of_shades(each_shade, settings).astype(np.int8)[sums]
    if opacity is not None and settings.mode == "scale":
        occupancy[opacity != white] = _UNKNOWN
    return occupancy


def _occupancy_of_shades(shades: NDArray[Any], settings: _Settings) -> NDArray[Any]:
    """Shades run from 0 for black to 1 for white."""
    if settings.mode == "raw":  # which heeds neither `negate` nor the thresholds
        levels = np.floor(shades * 255 + 0.5)
        return np.where(levels <= _OCCUPIED, levels, _UNKNOWN)
    chance = shades if settings.negate else 1 - shades
    low, high = settings.free_thresh, settings.occupied_thresh
    is_scaled = settings.mode == "scale" and low < high
    between = np.rint((chance - low) / (high - low) * _OCCUPIED) if is_scaled else _UNKNOWN
    return np.select([chance > high, chance < low], [_OCCUPIED, _FREE], between)


def _frame_of(settings: _Settings, rows: int) -> Frame:
    (x, y, yaw), side = settings.origin, settings.resolution
    cos, sin = math.cos(yaw), math.sin(yaw)
    to_world = np.array([[cos, -sin, x], [sin, cos, y], [0, 0, 1]])
    # From a row and column to the cell's centre, right of and above the lower left corner.
    from_corner = np.array([[0, side, side / 2], [-side, 0, (rows - 0.5) * side], [0, 0, 1]])
    placement = to_world @ from_corner
    return replace(
        picture_frame(2), spacing=(side, side), unit="m", placement=placement, is_z_up=True
    )
