"""`voxpath field` with --seeds and --nearest."""

import nibabel
import numpy as np
import pytest
import tifffile
import zarr
from helpers import call_voxpath
from numpy.testing import assert_array_equal
from PIL import Image

from voxpath import Grid, chunked, formats

PASSABLE = np.ones((1, 7, 7), bool)
PASSABLE[0, :6, 3] = False
SEEDS = np.zeros((1, 7, 7), np.uint16)
SEEDS[0, 0, 0], SEEDS[0, 0, 3], SEEDS[0, 5, 6] = 300, 5, 7  # the second is in rock
FIELD = Grid(PASSABLE).field([(0, 0, 0), (0, 5, 6)])
LABELS = np.array([0, 300, 7])[FIELD.nearest_sources() + 1]


@pytest.fixture(autouse=True)
def inputs(workspace):
    np.save("in.npy", PASSABLE)
    np.save("seeds.npy", SEEDS)


def field(*flags):
    return call_voxpath("field", "in.npy", *flags)


def values_in(name):
    return np.asarray(formats.read_one(name).values)


@pytest.mark.parametrize("name", ["n.npy", "n.tif", "n.nii.gz", "n.zarr"])
@pytest.mark.parametrize("part", [np.s_[:], 0], ids=["3D", "2D"])
def test_each_cell_gets_the_label_of_its_nearest_seed(name, part):
    np.save("in.npy", PASSABLE[part])
    np.save("seeds.npy", SEEDS[part])
    for _ in range(2):  # the second run replaces what the first wrote
        status, _, err = field(
            "--seeds", "seeds.npy", "-o", "f.npy", "--nearest", name, "--fill", 0
        )
        assert (status, f"Wrote {name}" in err) == (0, True)
    assert_array_equal(np.load("f.npy"), np.nan_to_num(FIELD.distances[part], posinf=0))
    labels = values_in(name)
    assert labels.dtype == np.uint16
    assert_array_equal(labels.squeeze(), LABELS[0])
    assert [np.count_nonzero(labels == label) for label in (300, 7, 0)] == [18, 25, 6]


def test_sources_without_labels_are_numbered_from_1():
    ends = ["--from", "0,5,6", "--from", "0,0,0"]
    assert field(*ends, "-o", "f.npy", "--nearest", "n.npy", "--limit", 2)[0] == 0
    expected = np.where(LABELS == 7, 1, 2) * (FIELD.distances <= 2)
    assert_array_equal(np.load("n.npy"), expected)


@pytest.mark.parametrize("name", ["n.npy", "n.tif", "n.nii", "n.zarr"])
@pytest.mark.parametrize(
    ("label", "kind"), [(True, bool), (-3, "i1"), (70_000, "f4"), (2**63 + 1, "u8")]
)
def test_labels_keep_their_values(name, label, kind):
    seeds = np.zeros(SEEDS.shape, kind)
    seeds[0, 0, 0] = label
    np.save("seeds.npy", seeds)
    assert field("--seeds", "seeds.npy", "-o", "f.npy", "--nearest", name)[0] == 0
    labels = values_in(name)
    assert (labels.dtype.kind in "iu", set(labels.ravel().tolist())) == (True, {0, label})


def test_fractions_are_seeds_but_no_labels_and_nan_is_neither():
    np.save("seeds.npy", np.where(SEEDS, 0.5, np.nan))
    assert field("--seeds", "seeds.npy", "-o", "f.npy")[0] == 0
    assert_array_equal(np.load("f.npy"), FIELD.distances)
    status, _, err = field("--seeds", "seeds.npy", "-o", "f.npy", "--nearest", "n.npy")
    assert (status, "seeds.npy: a seed has the value 0.5" in err) == (2, True)


def test_seeds_whose_axes_run_otherwise_are_turned():
    nibabel.save(nibabel.Nifti1Image(np.ones((5, 5, 5), np.uint8), np.eye(4)), "in.nii")
    seeds = np.zeros((5, 5, 5), np.uint8)
    seeds[0, 1, 4] = 1
    tifffile.imwrite("s.tif", seeds, imagej=True, metadata={"axes": "ZYX"})
    status, _, err = call_voxpath("field", "in.nii", "--open", 1, "--seeds", "s.tif", "-o", "f.npy")
    assert (status, np.load("f.npy")[4, 1, 0], "warning" in err) == (0, 0, False)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--seeds small.npy", "small.npy: the seeds have the shape 1 x 7 x 6, but the grid has"),
        ("--seeds empty.npy", "empty.npy: marks no seed"),
        ("--seeds absent.npy", "absent.npy: No such file"),
        ("--seeds seeds.npy --from 0,0,0", "not both"),
        ("--seeds seeds.npy --snap 2", "apply to --from"),
        ("--seeds seeds.npy -o seeds.npy", "is the input"),
        ("--seeds seeds.npy --nearest seeds.npy", "is the input"),
        ("--seeds seeds.npy --nearest in.npy", "is the input"),
        ("--seeds seeds.npy --nearest ./f.npy", "the field is written there too"),
        ("--seeds seeds.npy --nearest n.txt", "n.txt: "),
        ("--seeds seeds.npy --nearest absent/n.npy", "there is no folder"),
        ("--seeds seeds.npy --nearest n.tif --spacing 1,1,1e-20", "a TIFF cannot record"),
        ("--from 0,0,3 --nearest n.npy", "is in rock"),
        ("--from 0,0,0 --nearest n.zarr -o f.zarr --workers 1", "cannot make --nearest"),
    ],
)
def test_a_refusal_changes_nothing(workspace, flags, message):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in workspace.iterdir()}

    np.save("small.npy", SEEDS[..., :6])
    np.save("empty.npy", SEEDS * 0)
    np.save("f.npy", np.zeros(1))
    before = contents()
    status, _, err = field(*flags.split(), *["-o", "f.npy"] * (" -o " not in flags))
    assert (status, contents()) == (2, before)
    assert message in err


@pytest.mark.parametrize("is_chunked", [False, True])
def test_seeds_that_are_all_unusable_get_a_warning(client, is_chunked):
    cluster = ["--scheduler", client.scheduler.address] * is_chunked
    status, _, err = field("--seeds", "seeds.npy", "--radius", 4, "-o", "f.zarr", *cluster)
    assert (status, err.count("warning: seeds.npy: every seed is in rock")) == (0, 1)
    assert np.isinf(zarr.open_array("f.zarr")[:]).all()


@pytest.mark.parametrize("part", [np.s_[:], 0], ids=["3D", "2D"])
def test_seeds_in_chunks(client, part):
    def run():
        cluster = ["--scheduler", client.scheduler.address, "--chunk", 3]
        return field("--seeds", "seeds.zarr", "-o", "f.zarr", *cluster)

    np.save("in.npy", PASSABLE[part])
    seeds = zarr.create_array("seeds.zarr", data=SEEDS[part])
    assert [run()[0], run()[0]] == [0, 0]  # the second run knows the store for its own
    assert_array_equal(zarr.open_array("f.zarr")[:], FIELD.distances[part])
    assert chunked.route("f.zarr", (0, 0, 6)[-seeds.ndim :]).cells[0, -2:].tolist() == [5, 6]
    seeds[..., 6, 6] = 1
    assert "was made with other input" in run()[2]
    seeds[:] = 0
    assert "marks no seed" in run()[2]


def test_stored_labels_keep_their_frame_and_are_no_field():
    flags = ["--open", 0, "--from", "0,:,:", "-o", "f.npy", "--nearest", "n.zarr"]
    assert call_voxpath("field", "examples/pores.tif", *flags)[0] == 0
    frame = formats.read_one("n.zarr").frame
    assert (frame.spacing, frame.unit, frame.axes[0]) == ((0.5, 0.25, 0.25), "um", "page")
    with pytest.raises(ValueError, match="is not a field"):
        chunked.route("n.zarr", (0, 0, 0))


@pytest.mark.parametrize("is_chunked", [False, True])
def test_seeds_are_counted_and_a_lost_label_is_named(client, is_chunked):
    seeds = SEEDS.copy()
    seeds[0, 5, 3] = 7  # in rock, but this label has another cell
    np.save("seeds.npy", seeds)
    cluster = ["--scheduler", client.scheduler.address, "--chunk", 3] * is_chunked
    status, _, err = field("--seeds", "seeds.npy", "-o", "f.zarr", *cluster)
    assert (status, "Used 2 of 4 seed cells" in err) == (0, True)
    assert "warning: seeds.npy: label 5 lies wholly in rock" in err


@pytest.mark.parametrize("name", ["s.png", "s.bmp", "s.tif", "slices/z0.png"])
@pytest.mark.parametrize(
    "palette", [[0, 0, 0, 255, 0, 0, 0, 255, 0], [255] * 3 + [100] * 3 + [0] * 3]
)
def test_the_places_in_a_palette_are_labels(workspace, name, palette):
    places = np.zeros((7, 7), np.uint8)
    places[0, 0], places[5, 6] = 1, 2
    picture = Image.fromarray(places)
    picture.putpalette(palette)
    (workspace / "slices").mkdir()
    picture.save(name, **{"transparency": 0} if name.endswith("png") else {})
    np.save("in.npy", PASSABLE if "/" in name else PASSABLE[0])
    status, _, err = field("--seeds", name.split("/")[0], "-o", "f.npy", "--nearest", "n.npy")
    assert (status, "warning" in err, "Used 2 seed cells" in err) == (0, False, True)
    assert_array_equal(np.load("n.npy").squeeze(), FIELD.nearest_sources()[0] + 1)


@pytest.mark.parametrize("flags", [["--seeds"], ["--from", "0,0,0", "--cost"]])
@pytest.mark.parametrize("name", ["s.png", "s.tif", "slices/z0.png"])
def test_a_second_image_in_colour_is_not_told_to_pick(workspace, flags, name):
    (workspace / "slices").mkdir()
    Image.new("RGB", (7, 7), "red").save(name)
    status, _, err = field("-o", "f.npy", *flags, name.split("/")[0])
    assert status == 2
    assert err.endswith(f"{name}: the image is in colour; save it as greyscale\n")


def test_a_reversed_shape_is_pointed_out():
    np.save("seeds.npy", SEEDS.T)
    assert "which is the reverse" in field("--seeds", "seeds.npy", "-o", "f.npy")[2]
