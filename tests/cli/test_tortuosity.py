"""From a folder of samples to a table and a figure."""

import csv
import json
import shlex
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import call_voxpath

from voxpath import _limits, load
from voxpath.cli import dask_cluster
from voxpath.formats.outputs import tortuosity_figure, tortuosity_table
from voxpath.frame import Frame

PORES = "examples/pores.tif --open 0"


@pytest.fixture(autouse=True)
def samples(workspace):
    """In a.npy, phase 1 enters at one cell and reaches four, after 2, 3, 4 and 5 steps."""
    values = np.zeros((3, 2, 4), np.uint8)
    values[:, 0, 0] = values[2, 0, :] = 1
    np.save("a.npy", values)
    np.save("b.npy", np.ones((3, 2, 4), np.uint8))
    Path("bad.npy").write_text("not an array")


def call(flags):
    return call_voxpath("tortuosity", *shlex.split(flags))


def objects(flags):
    return [json.loads(line) for line in call(f"{flags} --json")[1].splitlines()]


def assert_alike(found, expected):
    assert found == {key: pytest.approx(value) for key, value in expected.items()}


def table(name="t.csv"):
    with open(name, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def measurement(passable, file="a.npy", phase="0", unit=None):
    (row,) = load(passable).tortuosity(0, bottleneck=True)
    row.update(file=file, phase=phase, unit=unit)
    return row


def test_the_text_for_one_file():
    assert call(f"{PORES} --axis 0 --neighbours 6") == (
        0,
        "axis  porosity  through fraction       mean        min  along\n"
        "   0  0.350000          0.990048   1.257962   1.016129  z\n"
        "spacing 0.5,0.25,0.25 um (from the file)\n",
        "",
    )


def test_the_keys_of_an_object():
    (found,) = objects("a.npy --open 1 --axis 0 --spacing 2,2,2 --bottleneck --neighbours 6")
    expected = {"axis": 0, "porosity": 0.25, "through_fraction": 1, "mean": 1.75, "min": 1}
    expected |= {"cost_weighted": False, "file": "a.npy", "phase": "1", "neighbours": 6}
    expected |= {"cut_corners": False, "spacing": [2, 2, 2], "unit": None, "count": 4}
    expected |= {"std": 0.3125**0.5, "p5": 1.075, "p50": 1.75, "p95": 2.425, "bottleneck": 1}
    assert_alike(found, expected | {"axis_name": None})


def test_a_bad_file_and_a_missing_phase_are_reported_and_the_rest_is_kept():
    status, out, err = call(
        "bad.npy b.npy gone.npy a.npy --phases 0,1 --axis 0 -o t.csv --neighbours 6"
    )
    faults = [line for line in err.splitlines() if line.startswith("voxpath: ")]
    assert status == 2
    assert [fault.split(": ")[1] for fault in faults] == ["bad.npy", "b.npy", "gone.npy"]
    assert "'0' matches no cell" in faults[1]
    kept = [("b.npy", "1", "1.0"), ("a.npy", "0", "1.0"), ("a.npy", "1", "1.75")]
    assert [(row["file"], row["phase"], row["mean"]) for row in table()] == kept
    assert out.splitlines()[::4] == [f"{file}, phase {phase}:" for file, phase, _ in kept]


def test_with_no_row_an_older_table_stays():
    Path("t.csv").write_text("older")
    status, _, err = call("bad.npy gone.npy -o t.csv")
    assert (status, err.count("\n"), Path("t.csv").read_text()) == (2, 2, "older")


def test_a_row_records_how_it_was_measured():
    call(f"{PORES} --axis 1 --neighbours any --cut-corners -o t.csv")
    (row,) = table()
    first = ["examples/pores.tif", "0", "1", "any", "True", "0.5", "0.25", "0.25", "um", "0.35"]
    assert list(row.values())[:10] == first


def test_no_way_through_has_no_statistics():
    (found,) = objects("a.npy --open 1 --axis 1 --bottleneck -o t.csv")
    keys = ("count", "mean", "std", "p50", "bottleneck")
    assert [found[key] for key in keys] == [0, None, None, None, 0]
    assert [table()[0][key] for key in keys] == ["0", "inf", "", "", "0.0"]
    assert call("a.npy --open 1 --axis 1 -o t.png")[0] == 0


@pytest.mark.parametrize(
    ("text", "is_marked"),
    [(text, True) for text in ("=1+1", "+a", "-a.tif", "@a", "\t=a", "'a", "007", "1e5", "1,5")]
    + [(text, True) for text in ("2024-01-02", "3/4", "Sept2", "12:30 pm", "50%", "TRUE")]
    + [(text, False) for text in ("007.tif", "scan_1", "may", "µm", 'a;"b",\nc.tif')],
)
def test_names_and_units_stay_text(text, is_marked):
    row = measurement(np.ones((2, 1, 1), bool), file=text, unit=text)
    tortuosity_table.write(Path("t.csv"), [row])
    assert table()[0]["file"] == table()[0]["unit"] == "'" * is_marked + text


@pytest.mark.parametrize(("phase", "cell"), [("-5", "-5"), ("0,170", "'0,170"), ("<90", "<90")])
def test_only_a_single_phase_is_a_number(phase, cell):
    row = measurement(np.ones((2, 1, 1), bool), phase=phase)
    tortuosity_table.write(Path("t.csv"), [row])
    assert table()[0]["phase"] == cell


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--phases 0 --open 1", "not both"),
        ("--phases '<3'", "not a list of values"),
        ("--phases 0,", "not a list of values"),
        ("--open x", "--open takes"),
        (
            "--open 1 -o t.txt",
            "t.txt: unknown suffix '.txt' for tortuosity; the known ones are .csv, .png",
        ),
        ("--open 1 -o no/t.csv", "cannot be written"),
        ("examples/tower.png --open 1 -o examples/tower.png", "is the input"),
        ("--phases 0,1,2,3,4 -o t.png", "27 maps at most, not 30"),
        ("--open 1 --size 1 --workers 1", "chunked work takes no --size"),
    ],
)
def test_bad_flags_are_one_line_for_all_the_files(flags, message):
    Path("examples/tower.png").touch()
    status, out, err = call(f"a.npy b.npy {flags}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.fixture
def connections(client, monkeypatch):
    """Lend the command the tests' cluster, and list each time that it asks for one."""
    asked = []

    @contextmanager
    def connect(*flags):
        asked.append(flags)
        yield client

    monkeypatch.setattr(dask_cluster, "connect", connect)
    return asked


def test_chunks_give_the_same_rows_on_one_cluster(connections):
    flags = "a.npy bad.npy b.npy --phases 0,1 --axis 0 --neighbours 26 --bottleneck"
    expected = objects(flags)
    assert len(expected) == 3
    for pair in zip(objects(f"{flags} --workers 1 --chunk 2"), expected, strict=True):
        assert_alike(*pair)
    assert len(connections) == 1


def test_a_bottleneck_that_does_not_fit_in_memory_is_refused(connections, monkeypatch):
    monkeypatch.setattr(_limits, "_NOT_WORTH_ASKING", 0)
    monkeypatch.setattr(_limits, "free_memory", lambda: 30)
    status, out, err = call("a.npy --open 1 --bottleneck --workers 1")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "--bottleneck needs the whole grid in memory, even on a cluster" in err


@pytest.mark.parametrize(("file", "count"), [("a.npy", 4), ("b.npy", 8)])
def test_the_figure_shows_each_reached_cell(file, count):
    row = measurement(np.load(file) == 1)
    histogram, face, _ = tortuosity_figure.draw([row]).subfigs[0].axes
    assert sum(bar.get_height() for bar in histogram.containers[0]) == count
    np.testing.assert_array_equal(face.images[0].get_array().filled(np.nan), row.last_face)


def test_a_figure_takes_any_name():
    Path("a.npy").rename("$\\x$ 岩.npy")
    assert call("'$\\x$ 岩.npy' --open 1 --axis 0 -o t.PNG")[0] == 0
    assert Path("t.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("shape", [(2, 2), (2, 2, 2)], ids=str)
def test_all_words_from_a_file_stay_text_in_a_figure(shape):
    name, drawn = "$\\x$\n\udcff", "$\\x$\ufffd\ufffd"
    frame = replace(Frame.named("xyz"[: len(shape)]), axes=(name,) * len(shape), unit=name)
    row = measurement(np.ones(shape, bool), file=name, unit=name)
    row.frame = frame
    figure = tortuosity_figure.draw([row])
    figure.draw_without_rendering()  # mathematics with no such symbol would raise
    (panel,) = figure.subfigs
    assert panel.axes[1].get_xlabel() == f"{drawn} ({drawn})"
    assert panel.get_suptitle().count(drawn) == 2


@pytest.mark.parametrize(("unit", "label", "end"), [("um", "z (µm)", 1.75), (None, "z", 3.5)])
def test_the_map_of_the_last_face_is_in_the_files_unit(unit, label, end):
    row = measurement(np.ones((2, 3, 4), bool))
    row.frame = replace(Frame.named("xyz"), unit=unit, spacing=(1, 2, 0.5))
    figure = tortuosity_figure.draw([row])
    face = figure.subfigs[0].axes[1]
    assert (face.get_xlabel(), face.get_xlim()[1]) == (label, end)
    height, width = abs(np.diff(face.get_ylim())[0]), np.diff(face.get_xlim())[0]
    assert face.get_aspect() * height / width == pytest.approx(3 * 2 / (4 * 0.5))


def test_the_statistics_of_berea(data):
    (found,) = objects(f"{data}/volumes/berea.npz --axis 0 --bottleneck --neighbours 6")
    expected = {"count": 6389, "std": 0.111669, "p5": 1.291457, "p50": 1.487437, "p95": 1.653266}
    expected["bottleneck"] = 2.75**0.5
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("axis", "square"), [(0, 434.75), (1, 434.75)])
def test_the_bottlenecks_of_fiberform(data, axis, square):
    (found,) = objects(f"{data}/volumes/fiberform.tif --open <90 --axis {axis} --bottleneck")
    assert found["bottleneck"] == pytest.approx(square**0.5)
