"""Fields and routes of a GeoTIFF, as rasterio and GDAL read them."""

import json
import math
import resource
from pathlib import Path

import numpy as np
import pyogrio.raw
import pytest
import rasterio
import rasterio.warp
from geotiffs import SITE, TURNED, UTM, WALL, saved, with_wall
from helpers import call_voxpath, run_voxpath
from rasterio import Affine

import voxpath

pytestmark = pytest.mark.usefixtures("workspace")


@pytest.mark.parametrize(("fill", "no_data"), [(math.inf, math.inf), (-1, -1), (0, None)])
def test_what_a_field_does_not_reach_is_no_data(fill, no_data):
    scan = voxpath.load(saved("a.tif", with_wall(0, "u1")), open=1)
    field = scan.field((0, 0))
    scan.save(field, "field.tif", fill=fill, nearest="labels.tif")
    with rasterio.open("field.tif") as result, rasterio.open("labels.tif") as labels:
        assert (result.nodata, labels.nodata) == (no_data, 0)
        assert np.array_equal(result.read(1), np.where(WALL, field.distances, fill))
        assert np.array_equal(result.read_masks(1) > 0, WALL | (no_data is None))
        assert np.array_equal(labels.read(1), WALL)


@pytest.mark.parametrize("suffix", [".tif", ".zarr"])
def test_our_own_results_fit_their_map(suffix):
    scan = voxpath.load(saved("a.tif", with_wall(0, "u1"), transform=TURNED), open=1)
    scan.save(scan.field((0, 0)), f"field{suffix}", nearest=f"labels{suffix}")
    assert np.array_equal(scan.field(seeds=f"labels{suffix}").distances == 0, WALL)
    rest = WALL.copy()
    rest[0, 0] = False  # where the field is 0, which is no cost
    saved("rest.tif", rest.astype("u1"), transform=TURNED)
    assert voxpath.load("rest.tif", open=1, cost=f"field{suffix}").route((0, 1), (0, 10))


def test_a_disk_that_fills_at_the_last_byte():
    command = ("field", saved("a.tif"), "--open", 1, "--from", "0,0", "-o", "field.tif")
    assert call_voxpath(*command)[0] == 0
    room = Path("field.tif").stat().st_size - 1
    Path("field.tif").write_text("old")
    status, _, err = run_voxpath(
        *command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert (status, err.count("\n"), Path("field.tif").read_text()) == (2, 1, "old")


def read_by_gdal(name):
    """Return the CRS, the properties and the points of a file's one LineString."""
    about, _, (wkb,), columns = pyogrio.raw.read(name)
    properties = {key: column[0] for key, column in zip(about["fields"], columns, strict=True)}
    assert wkb[:5] == b"\x01\x02\0\0\0"  # little-endian, and a LineString
    return about["crs"], properties, np.frombuffer(wkb, "<f8", offset=9).reshape(-1, 2)


@pytest.mark.parametrize("crs", [UTM, "EPSG:3035"])  # the second has its northing first
def test_gdal_finds_a_route_in_its_place(crs):
    scan = voxpath.load(saved("a.tif", crs=crs), open=1, neighbours="any")
    scan.save(scan.field((0, 0)), "field.zarr")
    scan.save(scan.route((0, 0), (0, 10)), "a.geojson")
    assert call_voxpath("route", "field.zarr", "--to", "0,10", "-o", "b.geojson")[0] == 0
    for name in ("a.geojson", "b.geojson"):
        found, properties, points = read_by_gdal(name)
        assert (found, properties["length"], properties["unit"]) == ("EPSG:4326", 300, "m")
        x, y = rasterio.warp.transform(found, crs, *points.T)
        assert x == pytest.approx(500_015 + 30 * np.arange(11), abs=0.01)
        assert y == pytest.approx([4_649_985] * 11, abs=0.01)
        if crs == UTM:  # whose zone has its middle at 15 degrees east
            assert points[0] == pytest.approx((15, 42), abs=0.01)


def test_a_route_of_one_cell_and_one_over_the_180th_meridian():
    east_of_zone = Affine(10_000, 0, 780_000, 0, -10_000, 100_000)
    scan = voxpath.load(saved("a.tif", crs="EPSG:32660", transform=east_of_zone), open=1)
    scan.save(scan.route((0, 0), (0, 0)), "a.geojson")
    assert len(read_by_gdal("a.geojson")[2]) == 2
    scan.save(scan.route((0, 0), (0, 10)), "a.geojson")
    parts = json.loads(Path("a.geojson").read_text())["features"][0]["geometry"]["coordinates"]
    assert [np.ptp(np.array(part)[:, 0]) < 1 for part in parts] == [True, True]


@pytest.mark.parametrize(("crs", "cause"), [(None, "names no CRS"), (SITE, "no longitude")])
def test_geojson_needs_a_place_on_earth(crs, cause):
    ends = ("--from", "0,0", "--to", "1,1", "-o", "a.geojson")
    status, _, err = run_voxpath("route", saved("a.tif", crs=crs), "--open", 1, *ends)
    assert status == 2 and cause in err and err.count("\n") == 1
    assert not Path("a.geojson").exists()
