"""Which files in a folder, or beside a TIFF, make up the volume."""

from pathlib import Path

import numpy as np
import pytest
import SimpleITK
import tifffile
from PIL import Image

from voxpath.formats import read_one

pytestmark = pytest.mark.usefixtures("workspace")
PAGE = np.arange(12, dtype=np.uint8).reshape(3, 4)


def folder_of(names):
    """Save slices that hold `PAGE` plus their place in the list."""
    Path("s").mkdir()
    for number, name in enumerate(names):
        if name.endswith(".dcm"):
            SimpleITK.WriteImage(SimpleITK.GetImageFromArray(PAGE), f"s/{name}")
        else:
            Image.fromarray(PAGE + number).save(f"s/{name}")
    return "s"


def places(**options):
    return np.asarray(read_one("s", **options).values)[..., 0, 0].tolist()


@pytest.mark.parametrize(
    ("suffix", "stray"),
    [
        ("png", "preview.tif"),
        ("dcm", "preview.tif"),
        ("jpg", "preview.tif"),
        ("png", "preview.png"),
        ("png", "scout.dcm"),
        ("tif", "scout.dcm"),
        ("tif", "z3.png"),
    ],
)
def test_a_stray_slice_is_named(suffix, stray):
    with pytest.raises(ValueError, match=f"^s: (holds )?{stray} "):
        read_one(folder_of([*(f"z{at}.{suffix}" for at in range(3)), stray]))


def test_a_scanners_previews_are_no_slices():
    folder_of(["rec0.tif", "rec1.tif", "rec_spr.bmp", "view.png"])
    assert places() == [0, 1]


@pytest.mark.parametrize("suffix", ["tif", "png"])
def test_a_long_gap(suffix):
    with pytest.raises(ValueError, match=f"missing between z009.{suffix} and z030.{suffix}"):
        read_one(folder_of([f"z{at:03}.{suffix}" for at in [*range(10), *range(30, 40)]]))


@pytest.mark.parametrize("suffix", ["tif", "png"])
@pytest.mark.parametrize(("word", "letter"), [("t", "t"), ("ch", "c"), ("Time_", "t")])
def test_names_that_count_time_or_channels(suffix, word, letter):
    folder_of([f"s_{word}{at}.{suffix}" for at in (9, 10, 11)])
    with pytest.raises(ValueError, match=f"holds 3 .*no depth.*pick='{letter}=:'"):
        read_one("s")
    assert (places(pick={letter: 1}), places(pick={letter: ":"})) == (1, [0, 1, 2])
    with pytest.raises(ValueError, match="goes from 0 to 2"):
        places(pick={letter: 9})


@pytest.mark.parametrize("suffix", ["tif", "png"])
def test_channels_and_time_beside_the_depth(suffix):
    folder_of([f"t{t}_z{z}_c{c}.{suffix}" for t in (1, 2) for z in (1, 2, 3) for c in (1, 2)])
    with pytest.raises(ValueError, match=r"pick={'c': 0, 't': 0}"):
        read_one("s")
    assert places(pick="c=1,t=1") == [7, 9, 11]


def test_tiff_slices_in_colour():
    Path("s").mkdir()
    for at in range(2):
        tifffile.imwrite(f"s/z{at}.tif", np.dstack([PAGE, PAGE + 5, PAGE]) + at)
    assert places(pick="c=1") == [5, 6]


def test_slices_that_show_their_values_differently():
    Path("s").mkdir()
    for at, photometric in enumerate(["minisblack", "miniswhite"]):
        tifffile.imwrite(f"s/z{at}.tif", PAGE > 3, photometric=photometric)
    with pytest.raises(ValueError, match=r"z1\.tif stand for other shades"):
        read_one("s")


def test_every_file_of_an_ome_image_is_an_input():
    parts = "".join(
        f'<TiffData FirstT="{at}" IFD="0" PlaneCount="1">'
        f'<UUID FileName="{at}.ome.tif">urn:uuid:{at}</UUID></TiffData>'
        for at in range(2)
    )
    sizes = 'SizeX="4" SizeY="3" SizeZ="1" SizeC="1" SizeT="2"'
    pixels = f'<Pixels DimensionOrder="XYZCT" Type="uint8" {sizes}>{parts}</Pixels>'
    Path("s").mkdir()
    for at in range(2):
        text = f'<?xml version="1.0"?><OME UUID="urn:uuid:{at}"><Image>{pixels}</Image></OME>'
        tifffile.imwrite(f"s/{at}.ome.tif", PAGE + at, description=text, metadata=None)
    volume = read_one("s/0.ome.tif", pick="t=1")
    assert np.array_equal(volume.values, PAGE + 1)
    assert {Path(file).name for file in volume.files} == {"0.ome.tif", "1.ome.tif"}
    with pytest.raises(ValueError, match="part of an OME image with time points"):
        read_one("s")


@pytest.mark.parametrize("sign", ["scale", "no data", "a.tfw", "a.TIFW", "a.wld", "a.tif.aux.xml"])
def test_a_map_is_never_read_as_a_plain_tiff(sign, monkeypatch):
    monkeypatch.setattr("voxpath._extras.find_spec", lambda name: None)
    tags = {"scale": [(33550, "d", 3, (30, 30, 0))], "no data": [(42113, "s", 0, "9")]}
    Path("s").mkdir()
    tifffile.imwrite("s/a.tif", PAGE, extratags=tags.get(sign))
    if sign not in tags:
        Path("s", sign).write_text("<GeoTransform>" if "xml" in sign else "30\n0\n0\n-30\n0\n0\n")
    with pytest.raises(ImportError, match=r"a\.tif: this needs the 'maps' extra"):
        read_one("s/a.tif")
    with pytest.raises(ValueError, match=r"a\.tif: is a GeoTIFF"):
        read_one("s")
