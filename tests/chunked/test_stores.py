"""The stored format: what it records, and how it shows damage and survives a power cut."""

import itertools
import json
import os
import shutil
from pathlib import Path

import nibabel
import numpy as np
import oracle
import pytest
import zarr
from helpers import ROOT, call_voxpath
from numpy.testing import assert_allclose
from released.make import GOAL, PASSABLE, SHEARED, START
from test_working_files import on_report

import voxpath
from voxpath import chunked

pytestmark = [pytest.mark.usefixtures("workspace"), pytest.mark.timeout(300)]
ARRAYS = ("c", "voxpath/moves/c", "voxpath/anchors/c")


def make(client, output="f.zarr", **options):
    chunked.field(PASSABLE, START, output, client=client, chunk=4, **options)


def chunk_files(folder):
    return sorted(path for path in Path(folder).rglob("*") if path.is_file())


def test_every_chunk_has_a_file_and_none_may_be_lost(pool):
    make(pool, neighbours="any", limit=1)
    for array in ARRAYS:
        files = chunk_files(f"f.zarr/{array}")
        assert len(files) == 2 * 2 * 3
        files[-1].rename("aside")
        with pytest.raises(ValueError, match="is damaged: it has lost 1 chunk"):
            chunked.route("f.zarr", GOAL)
        Path("aside").rename(files[-1])
    assert chunked.route("f.zarr", GOAL) is None


@pytest.mark.parametrize(
    ("store", "array"),
    [
        *[
            (f"{release}/finished", array)
            for release in ("a5ef8de", "3ccdf31")
            for array in ARRAYS[:2]
        ],
        ("3ccdf31/any-angle", ARRAYS[2]),
    ],
)
def test_an_older_store_that_has_lost_a_chunk_is_damaged(store, array):
    shutil.unpack_archive(ROOT / f"tests/released/{store}.zarr.zip")
    name = f"{Path(store).name}.zarr"
    chunk_files(f"{name}/{array}")[0].unlink()
    status, out, err = call_voxpath("route", name, "--to", ",".join(map(str, GOAL)))
    assert (status, out, "is damaged: it has lost 1 chunk" in err) == (2, "", True)


@pytest.mark.parametrize("release", ["a5ef8de", "3ccdf31"])
def test_an_older_store_that_has_lost_both_files_of_a_chunk_is_damaged(release):
    shutil.unpack_archive(ROOT / f"tests/released/{release}/finished.zarr.zip")
    for array in ARRAYS[:2]:
        Path(f"finished.zarr/{array}/1/1/1").unlink()
    with pytest.raises(ValueError, match="it has lost 1 chunk"):
        chunked.route("finished.zarr", GOAL)


@pytest.mark.parametrize("limit", [0, 3, 3.5, 4])
def test_an_older_store_has_no_files_beyond_its_limit(pool, limit):
    chunked.field(np.ones((4, 12), bool), (0, 0), "f.zarr", client=pool, chunk=4, limit=limit)
    stored = zarr.open_array("f.zarr")
    stored.attrs["voxpath"] = {"format": 2, "finished": True, "costs": False}
    for array, chunk in itertools.product(ARRAYS[:2], range(1 + int(limit) // 4, 3)):
        Path(f"f.zarr/{array}/0/{chunk}").unlink()
    assert chunked.route("f.zarr", (0, 11)) is None


@pytest.mark.parametrize("array", ARRAYS)
def test_a_checksum_shows_any_changed_byte(pool, array):
    chunked.field(PASSABLE, START, "f.zarr", client=pool, neighbours="any")
    (file,) = chunk_files(f"f.zarr/{array}")
    content = bytearray(file.read_bytes())
    content[-1] ^= 1
    file.write_bytes(content)
    with pytest.raises(ValueError, match="damaged"):
        chunked.route("f.zarr", GOAL)


@pytest.mark.parametrize("neighbours", [6, 26, "any"])
def test_fields_and_stored_routes_follow_shear(pool, neighbours):
    nibabel.save(nibabel.Nifti1Image(PASSABLE.astype(np.uint8), SHEARED), "in.nii")
    scan = voxpath.load("in.nii", open=1, neighbours=neighbours)
    chunked.field("in.nii", START, "f.zarr", client=pool, chunk=4, open=1, neighbours=neighbours)
    stored = zarr.open_array("f.zarr")
    assert stored.attrs["voxpath"]["shear"] == pytest.approx([0.5 / 1.25**0.5, 0, 0])
    line = chunked.StoredField("f.zarr").route(GOAL)
    points = nibabel.affines.apply_affine(SHEARED, line.cells)
    assert_allclose(line.points, points)
    assert_allclose(
        [line.length, stored[GOAL]],
        np.linalg.norm(np.diff(points, axis=0), axis=1).sum(),
        rtol=1e-6,
    )
    if neighbours != "any":
        rules = {"neighbours": neighbours, "spacing": scan.grid.spacing, "shear": scan.grid.shear}
        assert_allclose(stored[:], oracle.field(PASSABLE, START, **rules), rtol=1e-6)


def test_a_map_keeps_its_coordinate_system(pool):
    rasterio = pytest.importorskip("rasterio")
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(30, 0, 5e5, 0, -30, 6e6)}
    with rasterio.open("in.tif", "w", "GTiff", 7, 5, 1, dtype="uint8", **place) as file:
        file.write(np.ones((5, 7), np.uint8), 1)
    chunked.field("in.tif", (0, 0), "f.zarr", client=pool, chunk=4, open=1)
    crs = zarr.open_array("f.zarr").attrs["frame"]["crs"]
    assert rasterio.CRS.from_user_input(crs) == rasterio.CRS.from_epsg(32633)
    stored = chunked.StoredField("f.zarr")
    assert stored.frame.crs == crs
    assert_allclose(stored.route((4, 6)).points[-1], (5e5 + 195, 6e6 - 135))


def test_an_ome_name_makes_a_group_that_resumes_and_gives_routes(pool):
    with pytest.raises(ZeroDivisionError), on_report("Writing", 3, lambda: 1 / 0):
        make(pool, "f.ome.zarr", spacing=(3, 2, 1))
    make(pool, "f.ome.zarr", spacing=(3, 2, 1))
    group = zarr.open_group("f.ome.zarr")
    (level,) = group.attrs["ome"]["multiscales"][0]["datasets"]
    assert (level["path"], level["coordinateTransformations"][0]["scale"]) == ("0", [3, 2, 1])
    expected = oracle.field(PASSABLE, START, spacing=(3, 2, 1))
    assert_allclose(group["0"][:], expected)
    assert chunked.StoredField("f.ome.zarr").route(GOAL).length == expected[GOAL]


@pytest.mark.parametrize("task", ["Reading", "Searching", "Writing"])
def test_a_second_run_is_told_that_one_is_under_way(pool, task):
    told = []

    def another():
        with pytest.raises(ValueError, match="a run that makes it is under way") as caught:
            make(pool)
        told.append(caught)

    with on_report(task, 1, another):
        make(pool)
    assert told
    assert_allclose(zarr.open_array("f.zarr")[:], oracle.field(PASSABLE, START))
    assert not any(Path().glob(".voxpath*"))


@pytest.mark.parametrize("neighbours", [6, "any"])
def test_data_is_flushed_before_anything_vouches_for_it(pool, monkeypatch, neighbours):
    flushed, vouched = set(), set()
    fsync, replace, touch = os.fsync, Path.replace, Path.touch

    def state(file):
        status = os.stat(file)
        return status.st_ino, status.st_mtime_ns

    def noting(descriptor):
        flushed.add(state(descriptor))
        fsync(descriptor)

    def replacing(draft, target):
        if draft.name.startswith("draft"):
            assert state(draft) in flushed
            vouched.add("working file")
        elif draft.name == "zarr.partial":
            assert json.loads(draft.read_bytes())["attributes"]["voxpath"]["finished"]
            stored = [
                at for at in Path("f.zarr").rglob("*") if "c" in at.parts or at.name == "zarr.json"
            ]
            assert {state(at) for at in (draft, *stored)} <= flushed
            vouched.add("store")
        return replace(draft, target)

    def touching(marker):
        chunk = "/".join(marker.name.split("_")[1:])
        assert all(state(f"f.zarr/{array}/{chunk}") in flushed for array in ARRAYS[:2])
        vouched.add("chunk")
        touch(marker)

    monkeypatch.setattr(os, "fsync", noting)
    monkeypatch.setattr(Path, "replace", replacing)
    monkeypatch.setattr(Path, "touch", touching)
    make(pool, neighbours=neighbours)
    assert vouched == {"working file", "chunk", "store"}
