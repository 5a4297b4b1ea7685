"""With one bit flipped in its compressed values, a file is refused or read unchanged."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import tifffile
import zarr
from PIL import Image
from zarr.codecs import Crc32cCodec, GzipCodec

from voxpath.formats import read_one

pytestmark = pytest.mark.usefixtures("workspace")
VALUES = np.random.default_rng(0).integers(0, 9, (12, 20), np.uint8)


def check_flips(source, file=None, start=0, size=None, **options):
    file, expected = Path(file or source), np.asarray(read_one(source, **options).values)
    whole, refused = file.read_bytes(), 0
    for at in range(start, len(whole) if size is None else start + size):
        file.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        try:
            assert np.array_equal(read_one(source, **options).values[:, :], expected), at
        except ValueError as error:
            assert str(error).startswith(f"{source}: ")
            refused += 1
    assert refused


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(save):
    save("a.npz", VALUES)
    check_flips("a.npz")


def test_an_npz_whose_shape_has_shrunk():
    np.savez("a.npz", np.zeros((300, 300), "u1"))
    Path("a.npz").write_bytes(Path("a.npz").read_bytes().replace(b"(300,", b"(200,"))
    with pytest.raises(ValueError, match="damaged"):
        read_one("a.npz")


@pytest.mark.parametrize("compression", ["zlib", "deflate"])
def test_tiff(compression):
    tifffile.imwrite("a.tif", VALUES, compression=compression)
    with tifffile.TiffFile("a.tif") as tiff:
        span = tiff.pages.first.dataoffsets[0], tiff.pages.first.databytecounts[0]
    check_flips("a.tif", None, *span)


@pytest.mark.parametrize(("mode", "role"), [("L", "grid"), ("P", "grid"), ("P", "seed")])
def test_png(mode, role):
    picture = Image.fromarray(VALUES)
    (picture.quantize(9) if mode == "P" else picture).save("a.png")
    check_flips("a.png", role=role)


@pytest.mark.parametrize("options", [{"compression": "gzip"}, {"fletcher32": True}])
def test_hdf5(options):
    with h5py.File("a.h5", "w") as file:
        chunk = file.create_dataset("a", data=VALUES, **options).id.get_chunk_info(0)
    check_flips("a.h5", None, chunk.byte_offset, chunk.size)


@pytest.mark.parametrize(
    ("zarr_format", "codec"),
    [(2, {"id": "gzip"}), (2, {"id": "zlib"}), (3, GzipCodec()), (3, Crc32cCodec())],
)
def test_zarr(zarr_format, codec):
    zarr.create_array("a.zarr", data=VALUES, zarr_format=zarr_format, compressors=codec)
    check_flips("a.zarr", "a.zarr/0.0" if zarr_format == 2 else "a.zarr/c/0/0")
