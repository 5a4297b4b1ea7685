"""Masks, regions, a radius and snapping mean in chunks just what they mean in memory."""

import numpy as np
import pytest
import tifffile
import zarr
from numpy.testing import assert_allclose, assert_array_equal

from voxpath import chunked, load
from voxpath.chunked import _staging

pytestmark = [pytest.mark.usefixtures("workspace"), pytest.mark.timeout(300)]
SHAPE = (6, 14, 15)
RNG = np.random.default_rng(0)
VALUES = np.uint8(RNG.random(SHAPE) < 0.15)
CORE = np.broadcast_to(np.hypot(*(np.indices(SHAPE[1:]) - 7)) < 6.5, SHAPE)
COST = RNG.uniform(1, 3, SHAPE)
HOLES = RNG.random(SHAPE) < 0.1


def check_alike(client, source, seeds=None, **options):
    options |= {"neighbours": 26}
    whole, parts = load(source, **options), chunked.load(source, chunk=6, **options)
    assert dict(parts.tortuosity(0, client=client)[0]) == pytest.approx(
        dict(whole.tortuosity(0)[0])
    )
    sources = 0 if seeds is None else None
    parts.field(sources, "f.zarr", client=client, seeds=seeds)
    expected = whole.field(sources, seeds=seeds).distances
    assert_allclose(zarr.open_array("f.zarr")[:], expected, rtol=1e-6)
    return whole.tortuosity(0)[0]["porosity"]


@pytest.mark.parametrize("radius", [0, 0.7])
@pytest.mark.parametrize(
    "kind", ["masked", "masked bool", "region", "files", "pages", "bool pages"]
)
def test_what_lies_outside_the_sample(pool, monkeypatch, kind, radius):
    monkeypatch.setattr(_staging, "_BAR_CELLS", 1)
    np.save("in.npy", VALUES)
    np.save("core.npy", CORE)
    tifffile.imwrite("in.tif", VALUES, compression="zlib")
    zarr.create_array("in.zarr", data=VALUES == 0)
    source, options = {
        "masked": (np.ma.array(VALUES, mask=~CORE), {"open": 0}),
        "masked bool": (np.ma.array(VALUES == 0, mask=~CORE), {}),
        "region": ("in.npy", {"open": 0, "region": CORE}),
        "files": ("in.npy", {"open": 0, "region": "core.npy"}),
        "pages": ("in.tif", {"open": 0, "region": "core.npy"}),
        "bool pages": ("in.zarr", {"region": "core.npy"}),
    }[kind]
    porosity = check_alike(pool, source, radius=radius, **options)
    assert porosity == pytest.approx(np.mean(VALUES[CORE] == 0))


def test_masked_costs_and_seeds(pool):
    seeds = np.ma.array(np.ones(SHAPE, int), mask=~np.roll(HOLES, 1))
    check_alike(pool, VALUES == 0, seeds, cost=np.ma.array(COST, mask=HOLES))


def test_a_store_is_not_resumed_with_another_region(pool):
    run = {"path": VALUES == 0, "sources": 0, "output": "f.zarr", "client": pool}
    chunked.field(**run, region=CORE)
    for other in (None, CORE & ~HOLES):
        with pytest.raises(ValueError, match="other input"):
            chunked.field(**run, region=other)


@pytest.mark.parametrize("rows", [np.s_[0], np.s_[0, 1:], np.s_[:4]])
def test_a_face_that_seeds_cover_is_no_wall(pool, rows):
    passable, seeds = np.ones((9, 10), bool), np.zeros((9, 10), int)
    seeds[rows] = seeds[4, 4] = 1
    chunked.load(passable, radius=1.5, chunk=4).field(None, "f.zarr", client=pool, seeds=seeds)
    found = zarr.open_array("f.zarr")[:]
    assert_array_equal(found, load(passable, radius=1.5).field(seeds=seeds).distances)
    assert (found[0, 5] == 0) == seeds[0].all()


def test_snapping_is_as_in_memory_and_never_passes_through_rock(pool):
    passable = np.ones((9, 30), bool)
    passable[:, 9] = False  # a sealed wall, and behind it a narrow passage to another room
    passable[:4, 10:18] = passable[5:, 10:18] = False
    chunked.field(passable, (4, 4), "f.zarr", client=pool, radius=1.5, chunk=4)
    whole = load(passable, radius=1.5)
    assert whole.cell_at((4, 10), snap=20, world=False)[1] >= 18

    def snapped(scene, point, snap):
        try:
            return scene.cell_at(point, snap=snap, world=False)
        except ValueError as error:
            return str(error).split(": ", 1)[1]

    for scene in (chunked.load(passable, radius=1.5, chunk=4), chunked.StoredField("f.zarr")):
        for point in [(4, 10), (0, 0), (1, 11), (4.4, 15.6), (-3, 40)]:
            for snap in (4, 20):
                assert snapped(scene, point, snap) == snapped(whole, point, snap)
