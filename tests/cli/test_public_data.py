"""Other people's files, with answers that other tools found."""

import json

import numpy as np
import pytest
from helpers import call_voxpath

import voxpath
from voxpath import formats
from voxpath.frame import Frame


@pytest.mark.parametrize("name", ["Simple", "Complex", "A1"])
def test_a_sample_of_moving_ai_lengths(data, name):
    grid = voxpath.load(data / f"movingai/{name}.3dmap").grid
    queries, sample = (
        formats.read_queries(data / f"movingai/{name}.3dmap.3dscen", Frame()),
        np.s_[::25],
    )
    found = grid.distances(queries.starts[sample], queries.goals[sample])
    np.testing.assert_allclose(found, queries.lengths[sample], rtol=0, atol=1e-6)


def test_batch_matches_every_listed_length(data):
    path = data / "movingai/Complex.3dmap"
    status, out, err = call_voxpath("batch", path, f"{path}.3dscen")
    assert (status, out.count("\n")) == (0, 10_001)
    assert "10,000 of 10,000 matched" in err


@pytest.mark.parametrize(("name", "count"), [("arena", "160"), ("brc202d", "2,519")])
def test_batch_matches_every_listed_length_in_2d(data, name, count):
    path = data / f"movingai/{name}.map"
    status, _, err = call_voxpath("batch", path, f"{path}.scen")
    assert (status, err.splitlines()[-1]) == (0, f"{count} of {count} matched the listed lengths")


@pytest.mark.parametrize(
    ("flags", "axis", "expected"),
    [
        ("berea.npz --neighbours 6", 0, [0.198715, 0.995109, 1.483021, 1.216080]),
        ("berea.npz --neighbours 6", 2, [0.198715, 0.995109, 1.387633, 1.150754]),
        ("berea.npz --neighbours 26 --cut-corners", 0, [0.198715, 0.995638, 1.197418, 1.085145]),
        ("fiberform.tif --open <90 --neighbours 6", 0, [0.832860, 0.998306, 1.049286, 1]),
        ("electrode.tiff --open 0 --neighbours 6", 0, [0.449917, 0.998934, 1.200574, 1.101961]),
        (
            "electrode.tiff --open 0 --neighbors 26 --cut-corners",
            0,
            [0.449917, 0.999601, 1.077309, 1.035961],
        ),
    ],
)
def test_reference_tortuosity(data, monkeypatch, flags, axis, expected):
    monkeypatch.chdir(data / "volumes")
    status, out, _ = call_voxpath("tortuosity", *flags.split(), "--axis", axis, "--json")
    assert status == 0
    keys = ("axis", "porosity", "through_fraction", "mean", "min")
    assert [json.loads(out)[key] for key in keys] == pytest.approx([axis, *expected], abs=1e-6)


def test_bereas_true_tortuosity_needs_no_option(data):
    out = call_voxpath("tortuosity", data / "volumes/berea.npz", "--axis", 0, "--json")[1]
    assert json.loads(out)["mean"] == pytest.approx(1.131, abs=0.002)


def test_the_route_through_a_judges_dungeon(data):
    _, out, _ = call_voxpath("route", data / "dungeons/uva532.in", "--dungeon", 3, "--json")
    assert json.loads(out)["steps"] == 418
