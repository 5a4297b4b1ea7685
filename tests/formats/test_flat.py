"""2D grids in each format that can hold one, and 2D fields."""

import io
import pickle
import zlib

import h5py
import nibabel
import numpy as np
import pytest
import SimpleITK
import tifffile
import zarr
from helpers import call_voxpath
from PIL import Image

import voxpath
from voxpath.formats import read_one, save
from voxpath.formats.outputs.raster import Raster
from voxpath.frame import Frame
from voxpath.scene.overlay import overlaid_volume

SHEET = np.arange(3 * 11, dtype=np.uint8).reshape(3, 11)
IS_WHITE = SHEET % 3 > 0
SHADES = IS_WHITE * np.uint8(255)

pytestmark = pytest.mark.usefixtures("workspace")


def in_hdf5(path, values, **attributes):
    with h5py.File(path, "w") as file:
        file["table"] = [1, 2]
        file.create_dataset("image", data=values).attrs.update(attributes)


def in_itk(path, values):
    image = SimpleITK.GetImageFromArray(np.ascontiguousarray(values.T))
    image.SetSpacing((2, 0.5))
    image.SetOrigin((10, 20))
    SimpleITK.WriteImage(image, path)


WRITERS = {
    "a.npy": np.save,
    "fortran.npy": lambda path, values: np.save(path, np.asfortranarray(values)),
    "a.npz": np.savez,
    "a.zarr": lambda path, values: zarr.create_array(path, data=values, chunks=(2,) * values.ndim),
    "a.h5": in_hdf5,
    "a.tif": tifffile.imwrite,
    "lzw.TIFF": lambda path, values: tifffile.imwrite(path, values, compression="lzw"),
    "a.nii": lambda path, values: nibabel.save(nibabel.Nifti1Image(values, np.eye(4)), path),
    "a.nrrd": in_itk,
    "a.mha": in_itk,
}


@pytest.mark.parametrize("name", WRITERS)
def test_an_array_keeps_its_two_axes(name):
    WRITERS[name](name, SHEET)
    values = pickle.loads(pickle.dumps(read_one(name).values))
    np.testing.assert_array_equal(np.asarray(values), SHEET, strict=True)
    assert np.array_equal(values[1:, 3:9], SHEET[1:, 3:9])
    loaded = voxpath.load(name, open="<20", spacing=2, neighbours=4)
    assert (len(loaded.axes), loaded.affine.shape) == (2, (3, 3))
    assert loaded.grid.distance((0, 0), (1, 8)) == 18
    assert loaded.to_index(loaded.to_world([(1, 8)])).tolist() == [[1, 8]]


@pytest.mark.parametrize("name", ["a.npy", "a.zarr", "a.tif", "a.nii"])
def test_a_volume_of_one_level_stays_3d(name):
    WRITERS[name](name, SHEET[None])
    assert read_one(name).shape == (1, 3, 11)


def test_a_file_with_no_header():
    SHEET.tofile("a.raw")
    assert np.array_equal(read_one("a.raw", raw="3,11:uint8").values, SHEET)


@pytest.mark.parametrize("name", ["a.nrrd", "a.mha", "a.nii"])
def test_a_medical_image_keeps_its_place(name):
    in_itk(name, SHEET)
    loaded = voxpath.load(name, open=">=0")
    assert (loaded.grid.spacing, loaded.to_world((1, 2)).tolist()) == ((2, 0.5), [-12, -21])
    assert call_voxpath("field", name, "--open", ">=0", "--from", "0,0", "-o", "f.nii")[0] == 0
    assert SimpleITK.ReadImage("f.nii").TransformIndexToPhysicalPoint((1, 2)) == (12, 21)


def test_channels_beside_a_plane_are_not_its_depth():
    tags = '{"axes": [{"key": "y"}, {"key": "x"}, {"key": "c"}]}'
    in_hdf5("a.h5", np.dstack([SHADES, SHEET]), axistags=tags, element_size_um=[9, 2, 0.5])
    with pytest.raises(ValueError, match="pick one image"):
        read_one("a.h5")
    volume = read_one("a.h5", pick="c=1")
    assert np.array_equal(volume.values, SHEET)
    assert (volume.frame.axes, volume.frame.spacing) == (("y", "x"), (2, 0.5))


def test_an_ome_zarr_plane():
    axes = [{"name": "c", "type": "channel"}, *({"name": name, "type": "space"} for name in "yx")]
    steps = [
        {"type": "scale", "scale": [1, 2, 3]},
        {"type": "translation", "translation": [0, 5, 7]},
    ]
    image = {"axes": axes, "datasets": [{"path": "0", "coordinateTransformations": steps}]}
    group = zarr.create_group("a.zarr", attributes={"multiscales": [image]})
    group.create_array("0", data=SHEET[None])
    assert voxpath.load("a.zarr", open=0).to_world((1, 1)).tolist() == [10, 7]


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [
        *(("png", mode) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")),
        *(("BMP", mode) for mode in ("L", "P", "RGB", "RGBA")),
        *(("tif", mode) for mode in ("L", "LA", "RGB", "RGBA")),
        *(("PGM", mode) for mode in ("1", "L", "RGB")),
    ],
)
def test_black_and_white_as_pillow_saves_it(suffix, mode):
    Image.fromarray(SHADES).convert("RGB").convert(mode).save(f"a.{suffix}")
    volume = read_one(f"a.{suffix}")
    assert np.array_equal(volume.values, SHADES)
    assert (volume.frame.axes, volume.frame.spacing) == (("row", "column"), None)
    assert volume.frame.to_world((1, 5)).tolist() == [5, 1]


@pytest.mark.parametrize("suffix", ["png", "tif", "pgm"])
def test_sixteen_bits(suffix):
    Image.fromarray(SHEET * np.uint16(1001)).save(f"a.{suffix}")
    assert np.array_equal(read_one(f"a.{suffix}").values, SHEET * np.uint16(1001))


@pytest.mark.parametrize("suffix", ["png", "bmp", "tif", "pgm"])
def test_colour_needs_a_channel(suffix):
    Image.fromarray(np.dstack([SHADES, SHEET, SHADES])).save(f"a.{suffix}")
    with pytest.raises(ValueError, match=r"in colour.* pick a channel"):
        read_one(f"a.{suffix}")
    assert np.array_equal(read_one(f"a.{suffix}", pick="c=1").values, SHEET)


def test_a_painted_tiff_gives_its_shades_as_a_png_does():
    picture = Image.fromarray(SHADES).convert("RGB").quantize(2)
    picture.save("palette.tif")
    assert np.array_equal(read_one("palette.tif").values, SHADES)
    assert np.array_equal(read_one("palette.tif", role="seed").values, np.asarray(picture))
    Image.fromarray(IS_WHITE).save("bit.tif")
    assert np.array_equal(voxpath.load("bit.tif").grid.passable, IS_WHITE)


@pytest.mark.parametrize("imagej", [False, True])
def test_a_lookup_table_only_shows_the_values(imagej):
    colours = np.arange(3 * 256, dtype="u2").reshape(3, 256) * 80
    tifffile.imwrite("a.tif", SHEET, colormap=colours, imagej=imagej)
    assert np.array_equal(read_one("a.tif").values, SHEET)


@pytest.mark.parametrize(
    ("options", "spacing"),
    [
        ({"imagej": True, "resolution": (4, 2), "metadata": {"unit": "um"}}, (0.5, 0.25)),
        ({"ome": True, "metadata": {"PhysicalSizeX": 3, "PhysicalSizeY": 2}}, (2, 3)),
        ({"resolution": (300, 300), "resolutionunit": "inch"}, None),
    ],
)
def test_a_tiff_needs_no_depth_for_its_spacing(options, spacing):
    tifffile.imwrite("a.tif", SHEET, **options)
    assert read_one("a.tif").frame.spacing == spacing


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"P2\n# a map\n3 2 # its size\n9\n0 1 2 # a row\n3\n4 9", [[0, 1, 2], [3, 4, 9]]),
        (b"\xef\xbb\xbfP2\r\n2 1\r\n1000\r\n7\t1000\r\n\r\n", [[7, 1000]]),
        (b"P5 2 1 255\n\n ", [[10, 32]]),  # values that look like spaces
        (b"P5\r\n2 1\r\n255\r\nab", [[97, 98]]),
        (b"P5\n2 1\n255\nab\n", [[97, 98]]),
        (b"P1 3 1 101", [[0, 255, 0]]),
    ],
)
def test_a_pgm_gives_its_own_numbers(workspace, content, expected):
    (workspace / "a.pgm").write_bytes(content)
    assert read_one("a.pgm").values.tolist() == expected


def png_that_claims(side):
    Image.fromarray(SHEET).save(content := io.BytesIO(), "png")
    header = b"IHDR" + side.to_bytes(4) * 2 + content.getvalue()[24:29]
    return (
        content.getvalue()[:12] + header + zlib.crc32(header).to_bytes(4) + content.getvalue()[33:]
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pgm", b"hello", "not a PGM"),
        ("a.pgm", b"P2 2 2 0 0 0 0 0", "greatest value"),
        ("a.pgm", b"P2 2 2 9", "holds 0 values"),
        ("a.pgm", b"P2 2 2 9 1 2 3", "holds 3 values, but 2 x 2 cells take 4"),
        ("a.pgm", b"P2 2 1 9 1 -2", "holds '-2'"),
        ("a.pgm", b"P2 2 1 9 1 300", "the value 300"),
        ("a.pgm", b"P5 2 2 255\nabc", "holds 3 bytes"),
        ("a.pgm", b"P5 2 1 255\nabc", "holds 3 bytes"),
        ("a.pgm", b"P5 0 2 255\n", "no cells"),
        ("a.pgm", b"P5 999999 999999 255\n", "past the limit"),
        ("a.png", b"hello", "not a PNG"),
        ("a.png", png_that_claims(11)[:20], "damaged"),
        ("a.png", png_that_claims(10**6), "past the limit"),
    ],
)
def test_a_bad_picture(workspace, name, content, cause):
    (workspace / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"^{name}: .*{cause}"):
        read_one(name)


@pytest.mark.parametrize("name", ["f.npy", "f.tif", "f.nii.gz"])
def test_a_field_of_a_picture_comes_back_in_place(name):
    Image.fromarray(SHEET).save("a.png")
    flags = ["--open", ">=0", "--spacing", "2,0.5", "--from", "0,0"]
    assert call_voxpath("field", "a.png", *flags, "-o", name)[0] == 0
    field = overlaid_volume(name, read_one("a.png", spacing=(2, 0.5)), "cost")
    assert np.array_equal(
        field.values, np.hypot.outer(np.arange(3) * 2, np.arange(11) / 2).astype("f4")
    )
    assert set(read_one(name).frame.sides) == ({1} if name == "f.npy" else {2, 0.5})


@pytest.mark.parametrize("name", ["a.npy", "a.tif", "a.nii"])
@pytest.mark.parametrize("shape", [(4, 3), (3, 2, 2)])
@pytest.mark.parametrize(("dtype", "first"), [("i4", 0), ("i4", -5), ("i8", 2**40), ("u1", 9)])
def test_labels_are_written_exactly(name, shape, dtype, first):
    labels = np.arange(first, first + 12, dtype=dtype).reshape(shape)
    frame = Frame.unnamed(len(shape)).with_spacing((2.0, 3.0, 4.0)[: len(shape)])
    save(name, "labels", [], Raster(labels, frame))
    volume = read_one(name)
    assert volume.values.dtype.kind in "iu"
    assert np.array_equal(volume.values, labels)
    assert volume.frame.spacing == (None if name == "a.npy" else frame.spacing)


def test_what_does_not_fit_a_2d_grid():
    np.save("a.npy", IS_WHITE)
    np.save("cost.npy", SHEET[None] + 1)
    for options, cause in [
        ({"cost": "cost.npy"}, "the costs are 3D, but the grid is 2D"),
        ({"spacing": (1, 2, 3)}, "a.npy: spacing must be"),
        ({"neighbours": 26}, "a.npy: neighbours must be"),
        ({"radius": -1}, "a.npy: radius must be"),
    ]:
        with pytest.raises(ValueError, match=cause):
            voxpath.load("a.npy", **options)
    with pytest.raises(ValueError, match="cells must be two numbers"):
        voxpath.load("a.npy").to_world((0, 0, 0))


@pytest.mark.parametrize(
    ("command", "meant"),
    [
        ("route --from 0,0 --to 10,1", "(1, 10)"),
        ("route --from 0,0 --to 10,1 --snap 1", "(1, 10)"),
        ("field --from 10,1 -o f.zarr --workers 1", "(1, 10)"),
        ("route --from 0,0 --to 10,5", None),
    ],
)
def test_an_end_that_would_fit_if_swapped_gets_a_hint(command, meant):
    Image.fromarray(SHEET).save("a.png")
    status, _, err = call_voxpath(*command.split(), "a.png", "--open", ">=0")
    assert (status, "is outside the grid" in err) == (2, True)
    assert f"cells are row, column, so {meant} may" in err if meant else "cells are" not in err


def test_what_a_stored_field_does_not_take_is_named():
    np.save("a.npy", SHEET >= 0)
    assert call_voxpath("field", "a.npy", "--from", "0,0", "-o", "f.zarr")[0] == 0
    assert "show does not take a stored field" in call_voxpath("show", "f.zarr")[2]
    flags = ["--to", "1,1", "--cut-corners", "--centreline"]
    assert "takes no --cut-corners or --centreline;" in call_voxpath("route", "f.zarr", *flags)[2]
