"""The commands that read a grid, from file to output."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
import zarr
from helpers import VOXPATH, call_voxpath, run_voxpath

import voxpath
from voxpath import __main__, _limits, cli
from voxpath.formats import table

pytestmark = pytest.mark.usefixtures("workspace")
PORES = "examples/pores.tif --open 0"
HANGAR = "examples/hangar.3dmap"


def call(command):
    return call_voxpath(*shlex.split(command))


def test_both_entry_points_know_the_same_commands():
    assert set(__main__.COMMANDS) == set(cli.commands.commands)


def test_route_gives_directions_for_each_dungeon_and_says_what_a_trapped_start_reaches():
    status, out, _ = call("route examples/tower.txt")
    assert status == 1
    assert "east 4, south 2, west 3, south 1, up 1, east 1, up 1, north 3, west 2\n" in out
    assert "dungeon 2: no route; the start can reach 4 cells" in out
    assert call("route examples/tower.txt --dungeon 1")[0] == 0


def test_route_as_json():
    found, trapped = map(json.loads, call("route examples/tower.txt --json")[1].splitlines())
    assert (found["length"], found["steps"], found["cells"][-1]) == (18, 18, [2, 0, 0])
    assert [trapped[key] for key in ("length", "steps", "cells", "geometric_length")] == [None] * 4


def test_ends_repeat_and_may_be_faces():
    np.save("box.npy", np.ones((5, 5, 5), bool))
    _, out, _ = call("route box.npy --from 0,:,: --to 4,0,0 --to '(3, 4, 4)' --spacing 2,1,1")
    assert out == "length 6, 3 steps, from 0,4,4 to 3,4,4\n+i 3\nspacing 2,1,1 (from --spacing)\n"


def test_costs_and_diagonals_reach_the_search():
    Path("a.txt").write_text("2 2 2\nS#\n##\n\n##\n#E\n")
    np.save("cost.npy", np.full((2, 2, 2), 2))
    _, out, _ = call("route a.txt --neighbors 26 --cut-corners --cost cost.npy")
    assert "length 3.464101615, 1 step, from 0,0,0 to 1,1,1\nup-south-east 1\n" in out


def test_batch_keeps_order_reads_its_own_output_and_names_a_wrong_length():
    assert call(f"batch {HANGAR} examples/queries.csv -o out.csv")[:2] == (0, "")
    table = Path("out.csv").read_text()
    assert call(f"batch {HANGAR} out.csv")[:2] == (0, table)
    Path("out.csv").write_text(table.replace(",4.0", ",4.1"))
    status, _, err = call(f"batch {HANGAR} out.csv")
    assert status == 1
    assert "4 of 5 matched" in err
    assert "out.csv: line 6: lists 4.1, found 4.0" in err


def read_tiff(path):
    with tifffile.TiffFile(path) as tiff:
        across, down = tiff.pages[0].resolution
        return tiff.asarray(), (tiff.imagej_metadata["spacing"], 1 / down, 1 / across)


def read_nifti(path):
    image = nibabel.load(path)  # its first index is x, which is a TIFF's last
    return np.transpose(image.dataobj), image.header.get_zooms()[::-1]


READERS = {
    "f.npy": lambda path: (np.load(path), (0.5, 0.25, 0.25)),
    "f.TIF": read_tiff,
    "f.nii.gz": read_nifti,
    "f.zarr": lambda path: (zarr.open(path)[:], tuple(zarr.open(path).attrs["spacing"])),
}


@pytest.mark.parametrize("name", READERS)
def test_each_formats_own_library_reads_the_field(name):
    status, out, err = call(f"field {PORES} --from 0,:,: --limit 12 -o {name}")
    assert (status, out) == (0, "")
    assert "spacing 0.5,0.25,0.25 um (from the file)" in err
    grid = voxpath.load("examples/pores.tif", open=0).grid
    expected = grid.field(np.indices(grid.shape)[0] == 0, limit=12).distances
    values, spacing = READERS[name](name)
    assert np.array_equal(values, np.nan_to_num(expected, posinf=-1 if "nii" in name else np.inf))
    assert spacing == grid.spacing


@pytest.mark.parametrize(
    "flags", ["--neighbours 6", "--neighbours 6 --spacing 1", "--neighbours 26"]
)
def test_a_zarr_field_keeps_its_routes(flags):
    call(f"field {PORES} {flags} --from 0,:,: -o f.zarr")
    stored, searched = (
        json.loads(call(f"route {source} --to 31,:,: --json")[1])
        for source in ("f.zarr", f"{PORES} {flags} --from 0,:,:")
    )
    assert stored["length"] == pytest.approx(searched["length"], rel=1e-9)
    assert "give only --to" in call("route f.zarr --from 0,0,0 --to 1,1,1")[2]


def test_tortuosity_skips_flat_axes_and_reports_no_way_through():
    Path("a.txt").write_text("1 2 3\nS#.\n.#E\n")
    rows = [json.loads(line) for line in call("tortuosity a.txt --json")[1].splitlines()]
    assert [(row["axis"], row["mean"], row["through_fraction"]) for row in rows] == [
        (1, 1, 1),
        (2, None, 0),
    ]


def test_show_writes_pictures_and_answers_no_when_trapped():
    assert call("show examples/tower.txt --dungeon 1 -o a.PNG")[:2] == (0, "")
    assert Path("a.PNG").read_bytes().startswith(b"\x89PNG")
    assert call("show examples/tower.txt --dungeon 2 -o a.html")[0] == 1
    assert "tower.txt, dungeon 2" in Path("a.html").read_text()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("route gone.npy --from 0,0,0 --to 1,1,1", "gone.npy: No such file"),
        ("route examples/make.py", "make.py: unknown suffix '.py'"),
        (f"route {HANGAR}", "give --from and --to"),
        (f"route {HANGAR} --from 0,0 --to 1,1,1", "3D, so start (0, 0) needs three indices"),
        (f"route {HANGAR} --from 0 --to 1,1,1", "'0' is not a cell"),
        (f"route {HANGAR} --from 0,0,0 --to 99,:,1", "hangar.3dmap: goal (99, :, 1) is outside"),
        (f"route {HANGAR} --from -1,0,0 --to 1,1,1", "outside the grid"),
        (
            "route examples/tower.txt --from 0,1,0",
            "tower.txt, dungeon 1: start (0, 1, 0) is in rock",
        ),
        ("route examples/tower.txt --spacing 1,0,1", "spacing must be"),
        ("route examples/tower.txt --neighbours 9", "'9' is not one of"),
        ("route examples/tower.txt --cost examples/pores.tif", "the costs have the shape"),
        (f"batch {HANGAR} bad.csv -o out.csv", "bad.csv: line 3: goal (99, 0, 0) is outside"),
        (f"batch {HANGAR} bad.csv -o bad.csv", "is the input"),
        (f"route {HANGAR} --from {'9' * 400},0,0 --to 1,1,1", "outside the grid"),
        (f"route {HANGAR} --from 0,0,0 --to=-{'9' * 400},:,1", "outside the grid"),
        (f"route examples/tower.txt --dungeon {'9' * 400}", "--dungeon goes from 1 to 2"),
        (f"tortuosity {PORES} --pick c={'9' * 400}", "as in --pick c=1,t=0"),
        (f"tortuosity {PORES} --pick c=1", "there is no c=1"),
        (f"field {PORES} --from 0,:,: -o f.npy --fill 1e39", "--fill must fit"),
        ("tortuosity examples/pores.tif", "the values are 0 (35%), 255 (65%)"),
        ("tortuosity examples/pores.tif --open 7", "matches no cell"),
        ("tortuosity examples/tower.txt", "pick one with --dungeon"),
        (f"tortuosity {PORES} --chunk 8", "--chunk needs"),
        (f"tortuosity {PORES} --chunk 0 --workers 1", "a chunk's side"),
        (f"tortuosity {PORES} --scheduler 127.0.0.1", "HOST:PORT"),
        (f"tortuosity {PORES} --scheduler tcp://127.0.0.1:87x", "HOST:PORT"),
        ("stress -o bad.csv -- python3 ./bad.csv", "is part of the command"),
        (f"field {PORES} -o f.npy", "give --from"),
        (f"field {PORES} --from 0,:,: -o f.png", "unknown suffix"),
        (f"field {PORES} --from 0,:,: -o no/f.npy", "cannot be written"),
        (f"field {PORES} --from 0,:,: -o examples/pores.tif", "is the input"),
        (f"field {PORES} --from 0,:,: -o f.npy --limit -1", "limit must be"),
        (f"field {PORES} --from 0,:,: -o f.npy --workers 1", "must end in .zarr"),
        ("show examples/tower.txt -o a.gif", "must end in .png or .html"),
        ("show examples/tower.txt -o a.png", "pick one with --dungeon"),
        (f"show {PORES} --from 0,:,: --to 31,:,:", "-o FILE.png"),
    ],
)
def test_bad_input_is_one_line_and_leaves_nothing(command, message, workspace):
    Path("bad.csv").write_text("0,0,0,1,1,0\n\n0,0,0,99,0,0\n")
    before = set(workspace.rglob("*"))
    status, out, err = call(command)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert set(workspace.rglob("*")) == before


@pytest.mark.parametrize(("side", "free"), [(2000, 10**12), (600, 10**9)])
def test_a_volume_too_large_for_memory_points_to_the_cluster_flags(side, free, monkeypatch):
    zarr.create_array("big.zarr", shape=(side,) * 3, dtype="u1")
    monkeypatch.setattr(_limits, "free_memory", lambda: free)
    status, _, err = call("tortuosity big.zarr --open 0")
    assert status == 2
    assert all(words in err for words in ("big.zarr", "limit", "--workers", "--scheduler"))


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("show examples/tower.txt -o a.png", "pictures"),
        (f"field {PORES} --from 0,:,: -o f.zarr", "cluster"),
    ],
)
def test_a_missing_extra_is_named(command, extra, monkeypatch):
    monkeypatch.setattr("voxpath._extras.find_spec", lambda name: None)
    status, _, err = call(command)
    assert status == 2
    assert f"pip install '.[{extra}]'" in err


def test_a_picture_down_a_pipe_is_utf_8_without_colour():
    env = {**os.environ, "PYTHONIOENCODING": "ascii"}
    _, out, err = run_voxpath("show", "examples/tower.txt", env=env)
    assert ("→" in out, "\x1b" in out, err) == (True, False, "")


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal_honours_no_color(no_color, coloured):
    screen, terminal = os.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal) as stdout:
        command = [VOXPATH, "show", "examples/tower.txt", "--dungeon", "1"]
        subprocess.run(command, stdout=stdout, env={**os.environ, "NO_COLOR": no_color}, check=True)
        assert (b"\x1b[" in shown.read(4000)) == coloured


def test_a_closed_pipe_is_quiet():
    command = [VOXPATH, "batch", HANGAR, "examples/queries.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"rror" not in process.stderr.read()
    assert process.returncode == 141


@pytest.mark.parametrize(
    ("arguments", "closed", "status", "message"),
    [
        ("examples/tower.txt", ">&-", 2, "standard output: Bad file descriptor"),
        ("route examples/tower.txt", ">&-", 2, "standard output: Bad file descriptor"),
        (f"batch {HANGAR} examples/queries.csv", ">&-", 2, "standard output: Bad file descriptor"),
        (f"batch {HANGAR} examples/queries.csv -o out.csv", ">&-", 0, "spacing"),
        ("route -", "<&-", 2, "standard input: Bad file descriptor"),
        ("route gone.txt", "2>&-", 2, ""),
    ],
)
def test_a_closed_standard_stream(arguments, closed, status, message):
    done = subprocess.run(f"{VOXPATH} {arguments} {closed}", shell=True, capture_output=True)
    assert (done.returncode, done.stdout) == (status, b"")
    assert message in done.stderr.decode()
    assert b"Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "meant"),
    [
        ("help", "`voxpath --help`"),
        ("rout examples/tower.txt --json", "`voxpath route`"),
        ("examples/pores.tif", "`voxpath route`"),
        ("solve examples/pores.tif --open 0", "`voxpath route`"),
    ],
)
def test_the_command_that_was_meant_is_named(arguments, meant):
    status, out, err = run_voxpath(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert meant in err


def test_the_entry_point_knows_every_suffix_of_a_volume():
    volumes = {suffix for suffix, kind in table.VOLUME_FORMATS.items() if kind != table.DUNGEON}
    assert set(__main__.VOLUME_SUFFIXES) == volumes


def test_figures_with_costs_are_labelled():
    metadata = {"axes": "ZYX", "spacing": 1, "unit": "mm"}
    tifffile.imwrite("a.tif", np.zeros((11, 2, 2), "u1"), imagej=True, metadata=metadata)
    np.save("cost.npy", np.full((11, 2, 2), 7))
    given = "a.tif --open 0 --cost cost.npy"
    assert "cost-weighted" in call(f"field {given} --from 0,0,0 -o f.zarr")[2]
    for route in (f"route {given} --from 0,0,0 --to 10,0,0", "route f.zarr --to 10,0,0"):
        lines = call(route)[1].splitlines()
        assert lines[0].startswith("length 70, ")
        assert lines[2] == "that length is cost-weighted; the geometric length is 10 mm"
        found = json.loads(call(f"{route} --json")[1])
        assert (found["length"], found["geometric_length"], found["cost_weighted"]) == (
            70,
            10,
            True,
        )
    assert "cost-weighted length 70" in call(f"show {given} --from 0,0,0 --to 10,0,0")[1]
    assert "cost-weighted" in call(f"tortuosity {given}")[1]
    assert json.loads(call(f"tortuosity {given} --axis 0 --json")[1])["cost_weighted"]
    assert "cost-weighted" not in call("tortuosity a.tif --open 0")[1]


@pytest.mark.parametrize(
    "command", ["route --from 0,0,0 --to 4,4,4", "show --from 0,0,0 --to 4,4,4", "tortuosity"]
)
@pytest.mark.parametrize(("neighbours", "gap", "is_advised"), [(26, 0, 1), (26, 1, 0), (18, 0, 0)])
def test_cutting_corners_is_advised_only_if_it_would_join(command, neighbours, gap, is_advised):
    skeleton = np.zeros((5, 5, 5), bool)
    skeleton[np.diag_indices(5, 3)] = True
    skeleton[2, 2, 2] = not gap
    np.save("a.npy", skeleton)
    _, out, err = call(f"{command} a.npy --neighbours {neighbours}")
    assert ("--cut-corners would join them" in out + err) == is_advised


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("fill", ["-1", "nan"])
def test_another_value_can_stand_for_inf(name, fill):
    assert call(f"field {PORES} --from 0,:,: --limit 12 --fill {fill} -o {name}")[0] == 0
    grid = voxpath.load("examples/pores.tif", open=0).grid
    distances = grid.field(np.s_[0, :, :], limit=12).distances
    expected = np.where(distances < np.inf, distances, float(fill))
    assert np.array_equal(READERS[name](name)[0], expected, equal_nan=True)
    if name == "f.zarr":
        assert call("route f.zarr --to 31,:,:")[0] == 1
        assert call("route f.zarr --to 9,:,:")[1].startswith("length 4.5, ")


def test_a_refusal_is_one_line_and_names_a_flag():
    tifffile.imwrite("a.tif", np.ones((5, 6, 7), bool))
    status, out, err = call("tortuosity a.tif")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "--open 0" in err


@pytest.mark.parametrize("output", ["/dev/stdout >>", "/dev/fd/3 3>>", "log >>"])
def test_output_to_an_open_file_is_added_to_it(output):
    Path("log").write_text("earlier\n")
    command = f"batch {HANGAR} examples/queries.csv"
    subprocess.run(f"{VOXPATH} {command} -o {output} log", shell=True, check=True)
    assert Path("log").read_text() == "earlier\n" + call(command)[1]


def test_an_output_never_replaces_standard_input_or_a_store():
    Path("t.txt").write_text("1 1 2\nSE\n")
    Path("q.csv").write_text("0,0,0,0,0,1\n")
    done = subprocess.run(f"{VOXPATH} batch - q.csv -o t.txt < t.txt", shell=True)
    assert (done.returncode, Path("t.txt").read_text()) == (2, "1 1 2\nSE\n")
    call("field t.txt -o f.zarr")
    assert call("batch t.txt q.csv -o f.zarr")[0] == 2
    assert call("route f.zarr --to 0,0,1")[0] == 0


@pytest.mark.parametrize(
    "flags", ["--radius 1 --radius 2", "-o a.csv --output=b.csv", "--neighbours 6 --neighbors 6"]
)
def test_a_flag_that_cannot_repeat_is_refused_when_it_does(flags):
    status, out, err = call(f"route {HANGAR} --from 0,0,0 --to 1,1,1 {flags}")
    assert (status, out, err) == (
        2,
        "",
        f"voxpath: {flags.split()[0]} is given 2 times; give it once\n",
    )
