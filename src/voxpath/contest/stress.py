"""Find a small input on which a program fails."""

import math
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from voxpath import _progress
from voxpath.contest.dungeons import as_text
from voxpath.contest.hints import Hint, find_hint
from voxpath.contest.programs import Limits, Run, run_program
from voxpath.contest.shrinking import Dungeons, shrink
from voxpath.contest.suite import answers
from voxpath.judge import Dungeon, verdict

_SHRINK_SECONDS = 20.0
_HINT_SECONDS = 20.0
_TIME_MARGIN = 1.5  # or shrinking would end on an input that times out only now and then
_MOST_START_UP = 4.0  # CPU seconds beyond the time limit: enough to compile a solution
_PATIENCE_FACTOR = 5  # a program may wait, as when it sleeps, for this many time limits
_LEAST_PATIENCE = 5.0  # and always for this many seconds
_TWO_CELLS = [Dungeon((1, 1, 2), ["SE"])]


class Failure(NamedTuple):
    dungeons: Dungeons
    run: Run
    cause: str
    culprit: int  # the index of the dungeon most likely at fault
    hint: Hint | None = None


class _Program(NamedTuple):
    command: Sequence[str]
    time_limit: float  # CPU seconds for a file, beyond the start-up
    start_up: float  # CPU seconds that it takes on the smallest input

    def run(self, dungeons: Dungeons, margin: float = 1, deadline: float = math.inf) -> Run:
        """Run it on one file, with `margin` times the time limit."""
        cpu_limit = self.start_up + self.time_limit * margin
        patience = max(_LEAST_PATIENCE, _PATIENCE_FACTOR * self.time_limit)
        return run_program(self.command, as_text(dungeons), Limits(cpu_limit, patience, deadline))


def find_failure(
    command: Sequence[str], files: list[Dungeons], time_limit: float
) -> Failure | None:
    """Run `command` on each file. Return the first failure, shrunk, or None if all pass."""
    if not 0 < time_limit < math.inf:
        raise ValueError(f"the time limit must be a number of seconds above 0, not {time_limit:g}")
    _progress.report("Testing", 0, len(files))
    program, start_ups = _Program(command, time_limit, _MOST_START_UP), []
    for _ in range(2):  # the first start may have to fill a cache
        run = program.run(_TWO_CELLS)
        if run.timed_out:
            return _time_out(_TWO_CELLS, run, f"{time_limit + _MOST_START_UP:g} s of CPU time")
        start_ups.append(run.cpu_seconds)
    program = _Program(command, time_limit, min(start_ups))

    for done, dungeons in enumerate(files):
        _progress.report("Testing", done, len(files))
        run = program.run(dungeons)
        if run.too_slow:  # even CPU time varies on a busy machine
            run = program.run(dungeons)
        if failure := _judge(dungeons, run, time_limit):
            return _with_hint(_shrunk(failure, program), program)
    return None


def _shrunk(failure: Failure, program: _Program) -> Failure:
    deadline = time.monotonic() + _SHRINK_SECONDS
    tried: set[int] = set()

    def fails(dungeons: Dungeons) -> bool:
        nonlocal failure
        text, left = as_text(dungeons), deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        if hash(text) in tried:
            return False
        tried.add(hash(text))
        _progress.report("Shrinking", _SHRINK_SECONDS - left, _SHRINK_SECONDS)
        run = program.run(dungeons, _TIME_MARGIN, deadline)
        found = _judge(dungeons, run, program.time_limit)
        failure = found or failure
        return found is not None

    with suppress(TimeoutError):
        shrink(failure.dungeons, fails)
    return failure


def _with_hint(failure: Failure, program: _Program) -> Failure:
    deadline = time.monotonic() + _HINT_SECONDS

    def run(dungeons: Dungeons) -> Run:
        left = deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        _progress.report("Looking for the cause", _HINT_SECONDS - left, _HINT_SECONDS)
        return program.run(dungeons, deadline=deadline)

    with suppress(TimeoutError):
        return failure._replace(hint=find_hint(failure.dungeons, failure.run, run))
    return failure


def _time_out(dungeons: Dungeons, run: Run, allowance: str) -> Failure:
    if run.too_slow:
        cause = f"the program used more than {allowance}"
    else:
        cause = f"the program was still running after {run.wall_seconds:.0f} s, mostly waiting"
    advice = "Allow more with --time-limit SECONDS"
    return Failure(dungeons, run, f"Time-out: {cause}. {advice}.", len(dungeons) - 1)


def _judge(dungeons: Dungeons, run: Run, time_limit: float) -> Failure | None:
    """Return what is wrong with a run, or None if it passes."""
    last = len(dungeons) - 1  # a program that is stopped loses the answers in its buffer
    if run.timed_out:
        return _time_out(dungeons, run, f"{time_limit:g} s of CPU time, start-up aside")
    if run.mishap:
        return Failure(dungeons, run, run.mishap, last)

    minutes = answers(dungeons)
    expected = [verdict(answer).encode() for answer in minutes]
    lines = [line.rstrip() for line in run.output.rstrip().splitlines()]
    if lines == expected:
        return None
    not_blank = [line for line in lines if line]
    if len(not_blank) != len(expected):
        cause = f"Wrong answer: the number of lines is {len(not_blank)}, not {len(expected)}."
        return Failure(dungeons, run, cause, min(len(not_blank), last))
    for at, (line, answer) in enumerate(zip(not_blank, minutes, strict=True)):
        if not _means(line, answer):
            return Failure(dungeons, run, f"Wrong answer for dungeon {at + 1}.", at)
    culprit = next(at for at, line in enumerate(expected) if line != lines[at])
    return Failure(dungeons, run, "Wrong answer: only the wording differs.", culprit)


def _means(line: bytes, minutes: int | None) -> bool:
    """Tell whether a line gives the right answer, in whatever words."""
    if minutes is None:
        return bool(re.search(rb"(?i)trap|impossible|^\s*-1$", line))
    return re.findall(rb"-?\d+", line)[-1:] == [b"%d" % minutes]
