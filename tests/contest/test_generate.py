"""Generated input is strictly valid, of the kind asked for, and the same every time."""

import hashlib
import itertools
import math
import random

import pytest
from helpers import call_voxpath, naive_minutes, run_voxpath

from voxpath import judge
from voxpath.contest.dungeons import KINDS, as_text, make_dungeon
from voxpath.contest.suite import answers, make_suite
from voxpath.contest.validation import find_faults


@pytest.mark.parametrize("kind", KINDS)
def test_every_shape_is_valid_and_of_its_kind(kind):
    rng = random.Random(0)
    for shape in [*itertools.product((1, 2, 3, 4, 7), repeat=3), (30, 30, 30)]:
        if math.prod(shape) >= (3 if kind == "trapped" else 2):
            dungeon = make_dungeon(kind, shape, rng)
            assert find_faults(as_text([dungeon]).encode()) == []
            if kind != "random":
                assert (judge.escape_time(dungeon) is None) == (kind == "trapped"), shape


def test_a_seed_gives_the_same_bytes_everywhere():
    def digest(seed):
        texts = [
            run_voxpath("generate", "--kind", kind, "--size", "7,8,9", "--count", 3, "--seed", seed)
            for kind in ("random", "maze")
        ]
        assert [len(judge.solve(text)) for _, text, _ in texts] == [3, 3]
        return hashlib.sha256("".join(text for _, text, _ in texts).encode()).hexdigest()[:12]

    assert digest(1) == "e6e6d71760cb" != digest(2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--size 31,1,1", "from 1 to 30"),
        ("--size 0,3,3", "from 1 to 30"),
        ("--size 3,3", "three sides"),
        ("--size 1,1,1", "at least 2 cells"),
        ("--size 1,1,2 --kind trapped", "at least 3 cells"),
        ("--count 0", "--count"),
        ("-o set --kind maze", "does not take --kind"),
    ],
)
def test_bad_requests_get_one_line(arguments, cause, workspace):
    status, output, errors = call_voxpath("generate", *arguments.split())
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_the_test_set_is_valid_and_its_answers_are_right(tmp_path):
    assert run_voxpath("generate", "-o", tmp_path / "set", "--seed", 5)[:2] == (0, "")
    inputs = sorted((tmp_path / "set").glob("*.in"))
    assert [path.stem for path in inputs] == [f"{n:02}" for n in range(1, len(make_suite(5)) + 1)]
    for path in inputs:
        assert find_faults(path.read_bytes()) == []
        with path.open("rb") as stream:
            dungeons = list(judge.read_dungeons(stream))
        minutes = [naive_minutes(each.shape, "".join(each.rows)) for each in dungeons]
        assert path.with_suffix(".out").read_text().splitlines() == [*map(judge.verdict, minutes)]


def test_the_test_set_has_the_edge_cases_and_no_heavy_file():
    files = make_suite(0)
    dungeons = [dungeon for file in files for dungeon in file]
    minutes = answers(dungeons)
    assert {(1, 1, 2), (30, 1, 1), (1, 30, 30), (30, 30, 30)} <= {each.shape for each in dungeons}
    assert {None, 1} <= set(minutes)
    assert max(filter(None, minutes)) > 10_000
    for file in files:
        assert len(file) > 1
        assert sum(math.prod(dungeon.shape) for dungeon in file) <= 3 * 30**3


def test_the_test_set_overwrites_nothing(tmp_path):
    (tmp_path / "07.out").write_text("mine")
    status, _, errors = run_voxpath("generate", "-o", tmp_path)
    assert status == 2
    assert "07.out exists already" in errors
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
