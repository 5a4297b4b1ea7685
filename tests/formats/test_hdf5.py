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


def test_a_faulty_element_size(tmp_path):
    path = saved(tmp_path, attributes={"element_size_um": [0, 1, 1]})
    with pytest.raises(ValueError, match="element_size_um is not three lengths; give spacing="):
        read_one(path)
    assert read_one(path, spacing=2).frame.spacing == (2, 2, 2)


def with_scales(folder, **coordinates):
    with h5py.File(path := saved(folder), "a") as file:
        for axis, (name, values) in zip(file["scan/rock"].dims, coordinates.items(), strict=True):
            scale = file.create_dataset(name, data=np.zeros(4) if values is None else values)
            bare = "This is a netCDF dimension but not a netCDF variable.         4"
            scale.make_scale(bare if values is None else name)
            scale.attrs["units"] = np.bytes_("mm")
            axis.attach_scale(scale)
    return path


def test_dimension_scales_give_spacing_and_origin(tmp_path):
    y, x = 9 - 0.5 * np.arange(5), np.float32(0.1) * np.arange(6, dtype="f4")
    frame = read_one(with_scales(tmp_path, depth=[30, 33, 36, 39], y=y, x=x)).frame
    assert (frame.axes, frame.spacing, frame.unit) == (("depth", "y", "x"), (3, 0.5, 0.1), "mm")
    assert frame.to_world((1, 2, 3)) == pytest.approx([0.3, 8, 33])
    with pytest.raises(ValueError, match=r"no length along z.*spacing=\(Z, 0.5, 0.1\)"):
        read_one(with_scales(tmp_path, z=None, y=y, x=x))
    assert read_one(tmp_path / "a.h5", spacing=(2, 0.5, 0.1)).frame.to_world((1, 0, 0))[2] == 2
    with pytest.raises(ValueError, match="z are uneven"):
        read_one(with_scales(tmp_path, z=[0, 1, 2, 9], y=y, x=x))
    with pytest.raises(ValueError, match="4 time points, and no depth"):
        read_one(with_scales(tmp_path, time=None, y=y, x=x))
    assert read_one(tmp_path / "a.h5", pick="t=1").frame.spacing == (0.5, 0.1)


def test_values_in_other_files_are_inputs_too(tmp_path):
    bare = tmp_path / "values.npy"
    saved(tmp_path, external=[(bare, 0, h5py.h5f.UNLIMITED)])
    with h5py.File(tmp_path / "link.h5", "w") as file:
        file["rock"] = h5py.ExternalLink("a.h5", "scan/rock")
    layout = h5py.VirtualLayout(CUBE.shape, CUBE.dtype)
    layout[:] = h5py.VirtualSource("link.h5", "rock", CUBE.shape)
    with h5py.File(tmp_path / "b.h5", "w") as file:
        file.create_virtual_dataset("all", layout)
    scan = voxpath.load(tmp_path / "b.h5", open=">=0")
    assert set(scan.files) == set(map(str, tmp_path.iterdir()))
    with pytest.raises(ValueError, match="input"):
        scan.save(scan.grid.field((0, 0, 0)), bare)
    bare.write_bytes(bare.read_bytes()[:-1])
    with pytest.raises(ValueError, match=r"values\.npy, which is missing or cut short"):
        read_one(tmp_path / "b.h5")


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
