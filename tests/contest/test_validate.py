"""Each fault is listed once, at its place."""

import io

import pytest
from helpers import EXAMPLES, call_voxpath, run_voxpath
from hypothesis import given, settings
from hypothesis import strategies as st

from voxpath import judge
from voxpath.contest.dungeons import as_text
from voxpath.contest.validation import find_faults

VALID = "2 2 3\nS..\n.#.\n\n##.\n..E\n\n1 1 2\nES\n\n0 0 0\n"

ONE_FAULT = [
    ("2 2 3", "\ufeff2 2 3", 1, 1, "byte order mark"),
    ("\n", "\r\n", 1, 6, "carriage return"),
    ("\n", "\r", 1, 6, "carriage return"),
    ("2 2 3", "Sample\n\n2 2 3", 1, 1, "must start with a header"),
    ("2 2 3", "2\n2 2 3", 1, 1, "must start with a header"),
    ("2 2 3", "2 2", 1, 1, "three whole numbers"),
    ("2 2 3", "2,2,3", 1, 1, "three whole numbers"),
    ("2 2 3", " 2 2 3", 1, 1, "stray space"),
    ("2 2 3", "2  2 3", 1, 3, "stray space"),
    ("2 2 3", "2\t2 3", 1, 2, "stray space '\\t'"),
    ("2 2 3", "2 2 3 ", 1, 6, "stray space"),
    ("2 2 3", "2 02 3", 1, 3, "leading 0"),
    ("2 2 3", "2 2 31", 1, 5, "C must be from 1 to 30"),
    ("2 2 3", "0 2 3", 1, 1, "L must be from 1 to 30"),
    ("2 2 3", "2 -2 3", 1, 3, "R must be from 1 to 30"),
    ("2 2 3", "2 2 " + "9" * 5000, 1, 5, "C must be"),
    ("2 2 3", "2 2 4", 1, 1, "every row has length 3"),
    ("2 2 3", "2 3 3", 1, 1, "every level has height 2"),
    ("2 2 3", "3 2 3", 1, 1, "number of levels is 2"),
    ("2 2 3", "1 2 3", 5, 1, "number of levels is 2"),
    ("1 1 2\n", "", 8, 1, "number of levels is 3"),
    ("2 2 3\n", "2 2 3\n\n", 2, 1, "after the header"),
    (".#.", ".#", 3, 3, "length 2"),
    (".#.", ".#..", 3, 4, "length 4"),
    (".#.", ".#. ", 3, 4, "stray space"),
    (".#.", ". # .", 3, 2, "stray space"),
    (".#.", ". .", 3, 2, "stray space"),
    (".#.", ".é.", 3, 2, "unknown character '\\xe9'"),
    (".#.\n", "", 2, 1, "height 1"),
    (".#.", "\n.#.", 3, 1, "inside a level"),
    (".#.\n\n", ".#.\n", 4, 1, "blank line must follow"),
    (".#.\n\n", ".#.\n\n\n\n", 5, 1, "more than one blank"),
    (".#.\n\n", ".#.\n \n", 4, 1, "stray space"),
    ("S..", "s..", 2, 1, "unknown character 's'"),
    ("S..", "...", 1, 1, "no S"),
    ("..E", "...", 1, 1, "no E"),
    ("##.", "#S.", 5, 2, "another S; the first is on line 2"),
    ("##.", "#E.", 6, 3, "another E"),
    ("ES\n\n", "", 8, 1, "no rows"),
    ("ES\n\n", "ES\n", 10, 1, "blank line must follow"),
    ("0 0 0\n", "", 11, 1, "is missing"),
    ("0 0 0\n", "0 0 0", 11, 6, "no line end"),
    ("0 0 0\n", "0 0  0\n", 11, 1, "exactly"),
    ("0 0 0\n", "0 0 0\n\nmore\n", 12, 1, "nothing may follow"),
]


@pytest.mark.parametrize(
    ("old", "new", "line", "column", "cause"), ONE_FAULT, ids=lambda value: repr(value)[:20]
)
def test_one_slip_is_one_fault(old, new, line, column, cause):
    [fault] = find_faults(VALID.replace(old, new).encode())
    assert (fault.line, fault.column) == (line, column)
    assert cause in fault.cause


def test_other_encodings_are_named():
    assert ["UTF-16" in fault.cause for fault in find_faults(VALID.encode("utf-16"))] == [True]
    assert "not UTF-8" in find_faults(VALID.replace(".#.", ".é.").encode("latin-1"))[0].cause


def test_the_command_lists_every_fault_in_order(tmp_path):
    (tmp_path / "a.in").write_text(VALID.replace(".#.", ".x.").replace("ES", "E."))
    assert run_voxpath("validate", "a.in", cwd=tmp_path) == (
        1,
        "a.in:3:2: unknown character 'x'; a cell is one of # . S E\n"
        "a.in:8:1: the dungeon has no S\n",
        "",
    )


def test_exit_statuses():
    assert run_voxpath("validate", EXAMPLES / "tower.txt") == (0, "", "")
    assert run_voxpath("validate", "--kattis", stdin=VALID.encode())[0] == 42
    missing = "<stdin>:1:1: the closing '0 0 0' is missing\n"
    assert run_voxpath("validate", "--kattis", stdin=b"") == (43, missing, "")
    assert run_voxpath("validate", "--kattis", EXAMPLES / "absent")[0] == 2


@pytest.mark.parametrize(
    ("files", "status", "kattis_status", "faulty"),
    [
        ("good examples/tower.txt", 0, 42, []),
        ("bad good", 1, 43, ["bad"]),
        ("good bad worse", 1, 43, ["bad", "worse"]),
        ("absent bad", 2, 2, ["bad"]),
    ],
)
def test_several_files(files, status, kattis_status, faulty, workspace):
    for name, text in [("good", VALID), ("bad", VALID + "x\n"), ("worse", "")]:
        (workspace / name).write_text(text)
    found, output, errors = call_voxpath("validate", *files.split())
    assert (found, [line.split(":")[0] for line in output.splitlines()]) == (status, faulty)
    assert errors == "voxpath: absent: No such file or directory\n" * (status == 2)
    assert call_voxpath("validate", "--kattis", *files.split()) == (kattis_status, output, errors)


def test_standard_input_among_files_is_read_once():
    arguments = "validate", "-", EXAMPLES / "tower.txt", "-"
    assert run_voxpath(*arguments, stdin=VALID.encode()) == (0, "", "")


def test_a_real_judge_file(data):
    assert find_faults((data / "dungeons" / "uva532.in").read_bytes()) == []


PIECES = [b"1 1 2\n", b"0 0 0\n", b"SE\n", b"S", b".", b"#", b"\n", b"\r", b" ", b"-", b"0", b"3"]
PIECE = st.sampled_from(PIECES) | st.binary(max_size=2) | st.text(max_size=1).map(str.encode)


@st.composite
def damaged(draw):
    data = VALID.encode()
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(data)))
        data = data[:at] + draw(PIECE) + data[at + draw(st.integers(0, 4)) :]
    return data


@settings(max_examples=1500)
@given(st.binary() | st.lists(PIECE).map(b"".join) | damaged())
def test_any_bytes_are_faulty_or_just_what_generate_would_write(data):
    faults = find_faults(data)
    for line, column, cause in faults:
        assert 1 <= line <= len(data.splitlines()) + 1
        assert column >= 1
        assert cause.isprintable()
    if not faults:
        dungeons = list(judge.read_dungeons(io.BytesIO(data)))
        assert as_text(dungeons).encode() == data
        assert data.count(b"S") == data.count(b"E") == len(dungeons)
