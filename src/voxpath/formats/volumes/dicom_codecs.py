"""A decoding plugin for pydicom, which by itself reads few kinds of compressed pixels.

`is_available` and `decode_frame` are what pydicom asks of a plugin.
"""

import itertools
import struct
from functools import cache
from typing import Any

import imagecodecs
import numpy as np
from pydicom import uid
from pydicom.pixels.decoders.base import Decoder, DecodeRunner, get_decoder

from voxpath.formats.faults import Fault

_JPEG_KINDS = (
    *uid.JPEGTransferSyntaxes,
    *uid.JPEGLSTransferSyntaxes,
    *uid.JPEG2000TransferSyntaxes,
)


@cache
def decoder_for(syntax: uid.UID) -> Decoder:
    """Make decoders of our own, so that a program's other uses of pydicom are not changed."""
    if syntax in uid.UncompressedTransferSyntaxes:
        return get_decoder(syntax)
    if not is_available(syntax):
        raise Fault(f"its pixels are stored as {syntax.name}, which we cannot decode")
    decoder = Decoder(syntax)
    decoder.add_plugin("imagecodecs", (__name__, "decode_frame"))
    return decoder


def is_available(syntax: str) -> bool:
    return syntax == uid.RLELossless or syntax in _JPEG_KINDS


def decode_frame(encoded: bytes, runner: DecodeRunner) -> bytes:
    syntax, is_colour = runner.transfer_syntax, runner.samples_per_pixel > 1
    runner.set_option("planar_configuration", 0)  # each pixel's colours come together
    if syntax == uid.RLELossless:
        return _decode_runs(encoded, runner)
    pixels: Any
    if syntax in uid.JPEG2000TransferSyntaxes:
        pixels = imagecodecs.jpeg2k_decode(encoded)
    elif syntax in uid.JPEGLSTransferSyntaxes:
        pixels = imagecodecs.jpegls_decode(encoded)
    else:
        # With the same colour space in and out, it is left to pydicom to turn YCbCr into RGB.
        space = "RGB" if is_colour else None
        pixels = imagecodecs.jpeg_decode(encoded, colorspace=space, outcolorspace=space)
    if pixels.shape[:2] != (runner.rows, runner.columns):
        raise ValueError("the compressed image has another size")
    return bytes(pixels.astype(runner.pixel_dtype).tobytes())


def _decode_runs(encoded: bytes, runner: DecodeRunner) -> bytes:
    """RLE has 16 numbers, which count and locate its parts: one for each byte of each colour.

    `imagecodecs.dicomrle_decode` ends the process if one of those numbers is damaged.
    """
    count, *starts = struct.unpack_from("<16I", encoded)
    spans = itertools.pairwise([*starts[:count], len(encoded)])
    parts = [np.frombuffer(imagecodecs.packbits_decode(encoded[a:b]), np.uint8) for a, b in spans]
    cells = runner.rows * runner.columns
    if runner.bits_allocated == 1 and parts[0].size < cells:
        parts = [np.unpackbits(parts[0], bitorder="little")]
    by_byte = np.stack([part[:cells] for part in parts], axis=-1)
    by_colour = by_byte.reshape(cells, runner.samples_per_pixel, runner.pixel_dtype.itemsize)
    return by_colour[..., ::-1].tobytes()  # the highest byte came first
