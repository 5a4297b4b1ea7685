"""A write that fails, however late, leaves the older file; one that succeeds is on the disk."""

import os
import resource
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from helpers import EXAMPLES, call_voxpath

PORES = (EXAMPLES / "pores.tif", "--open", "0")
TERRAIN = (EXAMPLES / "terrain.tiff", "--open", ">-9999")
FIELD = ("field", *PORES, "--from", "0,:,:")
ROUTE = ("route", *PORES, "--from", "0,:,:", "--to", "-1,:,:")
SHOW = ("show", EXAMPLES / "tower.txt", "--dungeon", "1")
JOBS = {
    **{f"a.{suffix}": FIELD for suffix in ("npy", "tif", "nii", "nii.gz", "nrrd", "zarr")},
    **{f"a.{suffix}": ROUTE for suffix in ("csv", "vtk", "mrk.json")},
    "map.tif": ("field", *TERRAIN, "--from", "0,:"),
    "map.geojson": ("route", *TERRAIN, "--from", "0,:", "--to", "-1,:"),
    "table.csv": ("tortuosity", *PORES, "--axis", "0"),
    "figure.png": ("tortuosity", *PORES, "--axis", "0"),
    "lengths.csv": ("batch", "open.npy", "queries.csv"),
    "a.html": SHOW,
    "a.png": SHOW,
}


@contextmanager
def files_of_at_most(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", JOBS)
def test_a_disk_that_fills_at_the_last_byte(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    np.save("open.npy", np.ones((2, 2, 2), bool))
    Path("queries.csv").write_text("0,0,0,1,1,1\n")
    assert call_voxpath(*JOBS[name], "-o", name)[0] == 0
    before = contents()
    largest = max(len(content) for path, content in before.items() if path.parts[0] == name)
    with files_of_at_most(largest - 1):
        status, _, err = call_voxpath(*JOBS[name], "-o", name)
    assert status == 2
    assert err.splitlines()[-1].startswith(f"voxpath: {name}: ")
    assert contents() == before


@pytest.mark.parametrize("name", ["a.npy", "a.zarr"])
def test_data_is_flushed_before_the_rename_and_the_folder_after_it(tmp_path, monkeypatch, name):
    output, flushed = tmp_path / name, {}
    monkeypatch.setattr(
        os, "fsync", lambda at: flushed.update({os.fstat(at).st_ino: output.exists()})
    )
    assert call_voxpath(*FIELD, "-o", output)[0] == 0
    assert {flushed[path.stat().st_ino] for path in (output, *output.rglob("*"))} == {False}
    assert flushed[tmp_path.stat().st_ino] is True
