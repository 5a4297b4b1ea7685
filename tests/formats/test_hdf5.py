"""HDF5."""

import json
import pickle

import h5py
import numpy as np
import pytest

import voxpath
from voxpath.formats import read_one

CUBE = np.arange(4 * 5 * 6, dtype=">u2").reshape(4, 5, 6)


def saved(folder, values=CUBE, attributes=None, **options):
    with h5py.File(folder / "a.h5", "w") as file:
        file.create_dataset("scan/rock", data=values, **options).attrs.update(attributes or {})
        file["angles"] = np.arange(3)
    return folder / "a.h5"


@pytest.mark.parametrize("options", [{}, {"chunks": (2, 2, 3), "compression": "gzip"}])
def test_boxes_are_read_lazily(tmp_path, options):
    values = pickle.loads(pickle.dumps(read_one(saved(tmp_path, **options)).values))
    assert values.chunks == options.get("chunks", (1, 5, 6))
    assert np.array_equal(values[1:3, ::-2, 4:], CUBE[1:3, ::-2, 4:])


def test_several_arrays(tmp_path):
    with h5py.File(path := saved(tmp_path), "a") as file:
        file["pores"] = CUBE > 9
    with pytest.raises(ValueError, match=r"2 arrays \(pores, scan/rock\); pick one with array="):
        read_one(path)
    assert np.array_equal(read_one(path, array="/scan/rock").values, CUBE)
    assert np.array_equal(voxpath.load(path, array="pores").grid.passable, CUBE > 9)


def test_the_element_size_is_z_y_x(tmp_path):
    path = saved(tmp_path, attributes={"element_size_um": np.float32([5, 0.2, 0.1])})
    loaded = voxpath.load(path, open=">=0")
    assert (loaded.grid.spacing, loaded.unit, loaded.axes) == ((5, 0.2, 0.1), "um", tuple("zyx"))
    assert loaded.to_world((1, 1, 1)).tolist() == [0.1, 0.2, 5]


def test_named_axes(tmp_path):
    tags = json.dumps({"axes": [{"key": key} for key in "xyzc"]})
    attributes = {"axistags": tags, "element_size_um": [5, 2, 1]}
    path = saved(tmp_path, np.stack([CUBE, 2 * CUBE], axis=-1), attributes)
    volume = read_one(path, pick="c=1")
    assert np.array_equal(volume.values, 2 * CUBE)
    assert volume.frame.spacing == (1, 2, 5)


@pytest.mark.parametrize("attributes", [{"element_size_um": [0, 1, 1]}, {"scale_factor": 0.5}])
def test_attributes_that_are_not_applied(tmp_path, attributes):
    with pytest.warns(UserWarning, match=next(iter(attributes))):
        read_one(saved(tmp_path, attributes=attributes))


def test_a_virtual_dataset_that_has_lost_a_part(tmp_path):
    layout = h5py.VirtualLayout(CUBE.shape, CUBE.dtype)
    layout[:] = h5py.VirtualSource(saved(tmp_path).name, "scan/rock", CUBE.shape)
    with h5py.File(tmp_path / "b.hdf5", "w") as file:
        file.create_virtual_dataset("all", layout)
    assert np.array_equal(read_one(tmp_path / "b.hdf5").values, CUBE)
    (tmp_path / "a.h5").unlink()
    with pytest.raises(ValueError, match=r"a\.h5, which is missing"):
        read_one(tmp_path / "b.hdf5")


def test_an_unknown_filter(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("a", CUBE.shape, "u1", compression=511, allow_unknown_filter=True)
    with pytest.raises(ValueError, match="lacks the filter 511"):
        read_one(tmp_path / "a.h5")
