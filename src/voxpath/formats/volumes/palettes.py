"""Making a PNG or BMP decode to the places in its palette, which are a label image's labels.

The decoders always apply the palette, so it is replaced by one in which place n has the shade n.
"""

import struct
import zlib

_PNG_SIGNATURE_BYTES, _PNG_COLOUR_TYPE_AT, _PNG_WITH_PALETTE = 8, 25, 3
_BMP_FILE_HEADER_BYTES = 14
_MOST_COLOURS = 256


def png_of_places(content: bytes) -> bytes:
    if content[_PNG_COLOUR_TYPE_AT] != _PNG_WITH_PALETTE:
        return content
    at = _PNG_SIGNATURE_BYTES
    parts = [content[:at]]
    while True:  # each chunk has a length, a kind, a body and a checksum
        length, kind = struct.unpack_from(">I4s", content, at)
        if kind == b"IDAT":  # the pixels, which come after all that concerns the palette
            return b"".join([*parts, content[at:]])
        end = at + length + 12
        if kind == b"PLTE":
            chunk = kind + _greys(length // 3, bytes_each=3)
            parts.append(struct.pack(">I", len(chunk) - 4) + chunk)
            parts.append(struct.pack(">I", zlib.crc32(chunk)))
        elif kind == b"IHDR":  # the rest, such as transparency, is only about how it looks
            parts.append(content[at:end])
        at = end


def bmp_of_places(content: bytes) -> bytes:
    pixels_at, header_bytes, bits = struct.unpack_from("<II10xH", content, 10)
    if not 1 <= bits <= 8:
        return content
    start = _BMP_FILE_HEADER_BYTES + header_bytes
    palette = _greys(min((pixels_at - start) // 4, 2**bits), bytes_each=4)
    return content[:start] + palette + content[start + len(palette) :]


def _greys(count: int, bytes_each: int) -> bytes:
    shades = range(min(count, _MOST_COLOURS))
    return b"".join(bytes([shade] * 3).ljust(bytes_each, b"\0") for shade in shades)
