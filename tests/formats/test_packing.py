"""Scales, no-data values and axes that are not space, in xarray and in what it saves."""

import pickle

import h5py
import numpy as np
import pytest
import xarray
import zarr

from voxpath import load
from voxpath.formats import read_one

pytestmark = [
    pytest.mark.usefixtures("workspace"),
    pytest.mark.filterwarnings("ignore:Consolidated metadata"),
]
STORED = np.arange(24, dtype=np.int16).reshape(2, 3, 4)


def values_of(source, **options):
    return pickle.loads(pickle.dumps(read_one(source, **options).values))[:, :, :]


@pytest.mark.parametrize("zarr_format", [2, 3])
@pytest.mark.parametrize(
    "encoding",
    [
        {},
        {"_FillValue": -9999.0},
        {"dtype": "i2", "scale_factor": 0.1, "add_offset": -1.0, "_FillValue": -1},
        {"dtype": "u1", "scale_factor": 0.1, "missing_value": 255},
    ],
)
def test_an_xarray_object_gives_what_its_store_gives(zarr_format, encoding):
    array = xarray.DataArray(np.where(STORED == 5, np.nan, STORED / 10), dims=[*"zyx"], name="a")
    array.encoding = encoding
    array.to_zarr("a.zarr", zarr_format=zarr_format)
    opened = [xarray.open_zarr("a.zarr", mask_and_scale=decodes) for decodes in (True, False)]
    for source in ("a.zarr", array, *opened):
        assert values_of(source).tolist() == np.ma.masked_invalid(array.values).tolist()
        assert load(source, open="<=0.7").grid.passable.sum() == 7


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_0_is_no_data_only_where_that_is_stated(zarr_format):
    array = xarray.DataArray(STORED, dims=[*"zyx"], name="a")
    array.to_zarr("a.zarr", zarr_format=zarr_format)
    names = {"_ARRAY_DIMENSIONS": [*"zyx"]}
    zarr.create_array("b.zarr", data=STORED, zarr_format=zarr_format, attributes=names)
    for source in (array, "a.zarr", "b.zarr"):
        assert load(source, open=">=0").grid.passable.all()
    array.encoding["_FillValue"] = 0
    array.to_zarr("c.zarr", zarr_format=zarr_format)
    for source in (array, "c.zarr"):
        assert load(source, open=">=0").grid.passable.sum() == 23


def in_hdf5(values=STORED, **attributes):
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("a", data=values, fillvalue=0).attrs.update(attributes)
    return "a.h5"


def test_hdf5_as_netcdf_packs_it():
    path = in_hdf5(scale_factor=np.float32([0.1]), add_offset=[2], missing_value=np.int16([3, 4]))
    expected = np.ma.MaskedArray((STORED + 20) / 10, np.isin(STORED, (3, 4)))
    assert values_of(path).tolist() == expected.tolist()
    assert values_of(in_hdf5(np.int8(STORED - 1), _Unsigned=np.bytes_("true"))).max() == 255
    assert values_of(in_hdf5(np.float32(STORED / 10), _FillValue=0.1)).count() == 23


@pytest.mark.parametrize("scale", ["half", [1, 2], np.nan])
def test_a_scale_that_cannot_be_applied(scale):
    with pytest.raises(ValueError, match=r"a\.h5: its attribute scale_factor"):
        read_one(in_hdf5(scale_factor=scale))


@pytest.mark.parametrize(
    ("dims", "coords"),
    [
        (["time", "row", "col"], {}),
        (["band", "y", "x"], {"band": [1, 2]}),
        (["date", "y", "x"], {"date": np.array(["2020-01-01", "2020-01-02"], "M8[ns]")}),
    ],
)
def test_an_axis_that_is_not_space(dims, coords):
    array = xarray.DataArray(STORED, coords, dims, name="a")
    array.to_zarr("a.zarr")
    for source in (array, "a.zarr"):
        with pytest.raises(ValueError, match="no depth; pick one image"):
            read_one(source)
        assert np.array_equal(read_one(source, pick={dims[0]: 1}).values, STORED[1])
        assert np.array_equal(values_of(source, pick={dims[0]: ":"}), STORED)


def test_an_array_is_read_with_its_group(workspace):
    xarray.DataArray(STORED, {"x": np.arange(4)}, [*"zyx"], name="a").to_zarr("a.zarr")
    assert str(workspace.resolve() / "a.zarr") in read_one("a.zarr/a").files


def test_costs_with_no_data_are_rock(tmp_path):
    with h5py.File(tmp_path / "cost.h5", "w") as file:
        file["cost"] = np.array([[2, 9, 2], [2, 2, 2]], np.uint8)
        file["cost"].attrs["_FillValue"] = 9
    scan = load(np.ones((2, 3), bool), cost=tmp_path / "cost.h5")
    assert scan.route((0, 0), (0, 2)).length == 8
