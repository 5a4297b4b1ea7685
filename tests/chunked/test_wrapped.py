"""Joined faces and costs on entry, chunk by chunk."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import voxpath
from voxpath import chunked


@pytest.mark.parametrize("seed", range(14))
def test_fields_routes_and_tortuosity_are_those_in_memory(pool, tmp_path, seed):
    rng, is_any = np.random.default_rng(seed), seed % 4 == 3
    shape = (7, 5, 9)[-2 - seed % 2 :] if seed < 12 else (11, 13)
    np.save(path := tmp_path / "a.npy", rng.random(shape) > 0.12)
    options = {
        "neighbours": "any" if is_any else (2 * len(shape), 3 ** len(shape) - 1)[seed // 4 % 2],
        "wrap": rng.permutation(len(shape))[:2].tolist(),
        "radius": 0.6 * (seed % 5 == 0),
    }
    if seed % 3 == 0:
        options |= {"cost": rng.uniform(1, 3, shape), "cost_rule": "cross" if is_any else "enter"}
    scan, chunk = voxpath.load(path, **options), int(rng.choice([3, 4, 16]))
    cells = list(
        map(
            tuple,
            np.argwhere(
                scan.grid.clearance() >= 0.6 if options["radius"] else scan.grid.passable
            ).tolist(),
        )
    )
    field, store = scan.field(cells[0]), tmp_path / "f.zarr"
    chunked.field(path, cells[0], store, client=pool, chunk=chunk, **options)
    found = np.asarray(voxpath.formats.read_one(store).values)
    assert_allclose(found, field.distances, rtol=0.25 if is_any else 1e-6)
    assert found[found < np.inf].mean() < 1.01 * field.distances[found < np.inf].mean()
    for cell in cells[::7]:
        if route := chunked.route(store, cell):
            assert [tuple(route.cells[0]), tuple(route.cells[-1])] == [cells[0], cell]
            assert route.length == pytest.approx(found[cell], rel=1e-5)
    ours, expected = (
        chunked.tortuosity(path, 0, client=pool, chunk=chunk, **options),
        scan.grid.tortuosity(0),
    )
    assert ours.mean == pytest.approx(expected.mean, rel=0.02 if is_any else 1e-9)
    assert ours.through_fraction == expected.through_fraction
    with pytest.raises(ValueError, match="was made with other wrap"):
        chunked.field(path, cells[0], store, client=pool, chunk=chunk, **options | {"wrap": ()})
