"""GeoTIFFs that rasterio wrote."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import rasterio
import rasterio.warp
from geotiffs import NORTH_UP, ONES, SITE, TURNED, WALL, saved, with_wall
from helpers import call_voxpath, run_voxpath
from rasterio import Affine
from rasterio.control import GroundControlPoint
from rasterio.enums import ColorInterp

import voxpath
from voxpath import chunked, pictures
from voxpath.formats import read_one
from voxpath.pictures._stage import upright

pytestmark = pytest.mark.usefixtures("workspace")


def test_ten_cells_of_30_m():
    ends = ("--world", "--from", "500015,4649985", "--to", "500315,4649985")
    status, out, err = run_voxpath("route", saved("a.tif"), "--open", 1, *ends)
    assert (status, err) == (0, "")
    assert out.startswith("length 300, 1 step, from 0,0 to 0,10")


@pytest.mark.parametrize("kind", ["Area", "Point"])
@pytest.mark.parametrize("transform", [NORTH_UP, TURNED, Affine(0.05, 0, 512.1, 0, 30, -7.25)])
def test_cells_and_a_saved_field_lie_where_rasterio_puts_them(transform, kind):
    scan = voxpath.load(saved("a.tif", transform=transform, tags={"AREA_OR_POINT": kind}), open=1)
    scan.save(scan.field((0, 0)), "field.tif", nearest="labels.tif")
    with rasterio.open("a.tif") as source:
        assert scan.to_world((2, 7)) == pytest.approx(source.xy(2, 7), abs=1e-7)
        assert scan.grid.spacing == pytest.approx(source.res[::-1])
        for name in ("field.tif", "labels.tif"):
            with rasterio.open(name) as result:
                assert (result.crs, result.transform) == (source.crs, source.transform)


def test_north_is_up_in_pictures():
    south_up = Affine(30, 0, 0, 0, 30, 0)
    assert upright(read_one(saved("a.tif")).frame) == ((0, 1), (False, False))
    assert upright(read_one(saved("b.tif", transform=south_up)).frame) == ((0, 1), (True, False))


def test_no_data_is_left_out_of_a_pictures_greys():
    heights = np.where(WALL, np.arange(11), -9999).astype("i2")
    scan = voxpath.load(saved("a.tif", heights, nodata=-9999), open=">=0")
    assert pictures.figure(scan, (0, 0), (0, 10)).axes[-1].get_ylim() == (0, 10)


@pytest.mark.parametrize(
    ("crs", "unit"),
    [
        ("EPSG:2222", "foot"),
        ("EPSG:2263", "US survey foot"),
        ("EPSG:32633+5773", "m"),
        ("EPSG:8857", "m"),
        ("ESRI:54009", "m"),
        ("+proj=laea +lat_0=47 +lon_0=11 +ellps=GRS80 +units=km", "km"),
        (SITE, "m"),
        (None, None),
    ],
)
def test_the_unit_and_the_crs_are_kept(crs, unit):
    scan = voxpath.load(saved("a.tif", crs=crs), open=1)
    assert (scan.unit, scan.route((0, 0), (0, 10)).length) == (unit, 300)
    for name in ("field.zarr", "field.tif"):
        scan.save(scan.field((0, 0)), name)
    assert read_one("field.zarr").frame.crs == scan.frame.crs
    with rasterio.open("a.tif") as source, rasterio.open("field.tif") as result:
        assert (result.crs, result.transform) == (source.crs, source.transform)


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_no_data_with_no_place():
    saved("a.tif", with_wall(9, "u1"), crs=None, transform=None, nodata=9)
    command = ("field", "a.tif", "--open", ">0", "--from", "0,0", "-o", "field.tif")
    status, _, err = run_voxpath(*command)
    assert status == 0 and "arning" not in err
    with rasterio.open("field.tif") as result:
        assert result.transform.is_identity
        assert np.array_equal(result.read_masks(1) > 0, WALL)


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_a_crs_with_no_transform():
    with pytest.raises(ValueError, match="no transform, so its cells have no size; give spacing="):
        read_one(saved("a.tif", transform=None))


@pytest.mark.parametrize("transform", [None, Affine(1, 0, 0, 0, -1, 0)])
def test_rasterio_warns_of_nothing(transform, recwarn):
    saved("a.tif", crs=None, transform=transform, nodata=0)
    recwarn.clear()
    scan = voxpath.load("a.tif", open=1)
    scan.save(scan.field((0, 0)), "field.tif")
    assert not recwarn


RGBA = [ColorInterp.red, ColorInterp.green, ColorInterp.blue, ColorInterp.alpha]
LOWEST = float(np.finfo("f4").min)
MISSING = {
    "integer": {"values": with_wall(-9999, "i2"), "nodata": -9999},
    "high": {"values": with_wall(255, "u1"), "nodata": 255, "compress": "lzw"},
    "lowest": {"values": with_wall(LOWEST, "f4"), "nodata": LOWEST},
    "nan": {"values": with_wall(np.nan, "f4"), "nodata": np.nan},
    "unstated nan": {"values": with_wall(np.nan, "f8")},
    "scaled": {"values": with_wall(7, "u2") * 2, "nodata": 14, "scales": [0.5]},
    "mask": {"mask": WALL},
    "mask and value": {"values": with_wall(9, "u1"), "nodata": 9, "mask": ONES > 0},
    "alpha": {"values": np.stack([ONES, WALL * np.uint8(255)]), "alpha": "yes"},
    "float alpha": {"values": np.stack([ONES, WALL]).astype("f4"), "alpha": "yes"},
}


@pytest.mark.parametrize("kind", MISSING)
def test_missing_cells_are_rock_in_a_grid_and_in_costs(kind, pool):
    saved("holed.tif", **MISSING[kind])
    for path, options in (("holed.tif", {}), (saved("plain.tif"), {"cost": "holed.tif"})):
        options["open"] = "<1e6"
        field = voxpath.load(path, neighbours=4, **options).field((0, 0)).distances
        assert np.array_equal(field < np.inf, WALL)
        assert field[0, 10] == 20 * 30
        chunked.field(path, (0, 0), f"{path}.zarr", client=pool, chunk=4, neighbours=4, **options)
        assert np.array_equal(read_one(f"{path}.zarr").values, field)
        assert read_one(f"{path}.zarr").frame.crs == read_one(path).frame.crs


def test_no_data_is_no_seed_and_no_value():
    seeds = np.full(ONES.shape, -1, "i2")
    seeds[0, 0] = 7
    scan = voxpath.load(saved("a.tif"), open=1)
    assert scan.field(seeds=saved("seeds.tif", seeds, nodata=-1)).distances[0, 10] == 300
    with pytest.raises(ValueError, match=r"the values are 7 \(100%\)$"):
        voxpath.load("seeds.tif")
    with pytest.raises(ValueError, match="all masked, or have no data"):
        voxpath.load(saved("void.tif", nodata=1), open=1)


def test_bands_each_with_its_scale():
    saved("a.tif", np.stack([ONES, 3 * ONES]), scales=[1, 0.1], offsets=[5, 0])
    with pytest.raises(ValueError, match="has 2 bands; pick one"):
        read_one("a.tif")
    with pytest.raises(ValueError, match="c goes from 0 to 1"):
        read_one("a.tif", pick="c=2")
    assert [np.asarray(read_one("a.tif", pick={"c": c}).values)[0, 0] for c in (0, 1)] == [6, 0.3]


def test_alpha_counts_beside_no_data(recwarn):
    bands = np.stack([ONES, ONES, ONES, WALL * np.uint8(255)])
    saved("a.tif", bands, nodata=0, photometric="rgb", colorinterp=RGBA)
    assert np.array_equal(voxpath.load("a.tif", open=1, pick="c=1").grid.passable, WALL)
    assert not recwarn


@pytest.mark.parametrize("name", ["a.tif", "zip:a b!c?d#é.TIFF"])
def test_windows_are_read_by_a_pickled_copy_from_any_folder(name, monkeypatch):
    values = np.arange(40 * 50, dtype="i4").reshape(40, 50)
    saved("new.tif", values, tiled=True, blockxsize=16, blockysize=16, compress="zstd")
    Path("new.tif").rename(name)
    lazy = pickle.loads(pickle.dumps(read_one(name).values))
    monkeypatch.chdir("examples")
    assert lazy.chunks == (16, 16)
    assert np.array_equal(lazy[7:35, 15:50], values[7:35, 15:50])


def test_side_files_are_read_and_are_inputs():
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False):
        saved("a.tif", mask=WALL)
    Path("a.tif.aux.xml").write_text(
        "<PAMDataset><GeoTransform>0, 2, 0, 0, 0, -2</GeoTransform></PAMDataset>"
    )
    scan = voxpath.load("a.tif", open=1)
    assert np.array_equal(scan.grid.passable, WALL) and scan.grid.spacing == (2, 2)
    assert [Path(file).name for file in scan.files] == ["a.tif", "a.tif.aux.xml", "a.tif.msk"]


def test_gdal_is_led_to_no_other_file():
    Path(saved("a.tif") + ".msk").write_text('<VRTDataset rasterXSize="11" rasterYSize="6"/>')
    with pytest.raises(ValueError, match=r"a\.tif\.msk is not a TIFF"):
        read_one("a.tif")
    with rasterio.open(saved("b.tif"), "r+") as dataset:
        dataset.update_tags(ns="OVERVIEWS", OVERVIEW_FILE="a.tif")
    with pytest.raises(ValueError, match="names another file"):
        read_one("b.tif")


POINTS = [GroundControlPoint(*at) for at in [(0, 0, 0, 9), (0, 9, 9, 9), (5, 0, 0, 0)]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (
            {"crs": "EPSG:4326", "transform": Affine(0.01, 0, 15, 0, -0.01, -42)},
            "in degrees (EPSG:4326), which are no length; "
            "project it first, as with gdalwarp -t_srs EPSG:32733",
        ),
        ({"transform": None, "gcps": POINTS}, "control points"),
        ({"transform": Affine(1, 1, 0, 1, 1, 0)}, "gives the cells no size"),
        ({"values": ONES.astype("c8")}, "of type complex64"),
        ({"scales": [0]}, "scale of 0"),
    ],
)
def test_maps_that_are_refused(options, cause):
    status, _, err = call_voxpath("show", saved("a.tif", **options), "--open", 1, "--spacing", 1)
    assert status == 2 and cause in err and err.count("\n") == 1


@pytest.mark.parametrize("compress", ["none", "deflate"])
def test_a_damaged_map_gets_one_line(compress):
    noise = np.random.default_rng(0).integers(1, 200, (60, 60), "u1")
    content = bytearray(Path(saved("a.tif", noise, compress=compress)).read_bytes())
    content[-900] ^= 1
    Path("a.tif").write_bytes(content if compress == "deflate" else content[:-500])
    status, _, err = run_voxpath("route", "a.tif", "--open", ">0", "--from", "0,0", "--to", "1,1")
    assert status == 2 and "a.tif: damaged or cut short" in err and err.count("\n") == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"crs": "EPSG:32634"}, "are in EPSG:32634, but the grid is in EPSG:32633"),
        ({"transform": Affine(30, 0, 500_030, 0, -30, 4_650_000)}, "lie up to 30 m away"),
        ({"transform": Affine(60, 0, 500_000, 0, -60, 4_650_000)}, "have the spacing 60,60"),
    ],
)
def test_costs_that_lie_elsewhere(options, cause):
    with pytest.raises(ValueError, match=cause):
        voxpath.load(saved("a.tif"), open=1, cost=saved("cost.tif", **options))


def test_costs_that_run_south_and_have_heights_fit():
    south_up = Affine(30, 0, 500_000, 0, 30, 4_649_820)
    saved("cost.tif", with_wall(9, "u1")[::-1], "EPSG:32633+5773", south_up, nodata=9)
    assert np.array_equal(voxpath.load(saved("a.tif"), open=1, cost="cost.tif").grid.passable, WALL)


def test_a_projection_that_stretches_the_ground_is_refused():
    at_oslo, at_equator = (Affine(30, 0, 1_196_000, 0, -30, north) for north in (8_380_000, 0))
    with pytest.raises(ValueError, match=r"EPSG:3857 are 99% off.*EPSG:32632.*spacing=\(30,30\)"):
        voxpath.load(saved("a.tif", crs="EPSG:3857", transform=at_oslo), open=1)
    assert voxpath.load("a.tif", open=1, spacing=30).route((0, 0), (0, 10)).length == 300
    scan = voxpath.load(saved("b.tif", crs="EPSG:3857", transform=at_equator), open=1)
    assert scan.route((0, 0), (0, 10)).length == 300
