"""Find a small input on which a program fails."""

import math
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from voxpath.contest.dungeons import as_text
from voxpath.contest.programs import Run, run_program
from voxpath.contest.shrinking import Dungeons, shrink
from voxpath.contest.suite import answers
from voxpath.judge import verdict

_SHRINK_SECONDS = 20.0
_TIME_MARGIN = 1.5  # or shrinking would end on an input that times out only now and then

Progress = Callable[[str, float], None]  # takes a stage's name and the share of it that is done


class Failure(NamedTuple):
    dungeons: Dungeons
    run: Run
    cause: str
    culprit: int  # the index of the dungeon most likely at fault


def find_failure(
    command: Sequence[str], files: list[Dungeons], time_limit: float, progress: Progress
) -> Failure | None:
    """Run `command` on each file. Return the first failure, shrunk, or None if all pass."""
    if not 0 < time_limit < math.inf:
        raise ValueError(f"the time limit must be a number of seconds above 0, not {time_limit:g}")
    for done, dungeons in enumerate(files):
        progress("Testing", done / len(files))
        run = run_program(command, as_text(dungeons), time_limit)
        if run.timed_out:  # a cold start or a busy machine is not the program's fault
            run = run_program(command, as_text(dungeons), time_limit)
        if failure := _judge(dungeons, run, time_limit):
            return _shrunk(failure, command, time_limit, progress)
    return None


def _shrunk(
    failure: Failure, command: Sequence[str], time_limit: float, progress: Progress
) -> Failure:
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
        progress("Shrinking", 1 - left / _SHRINK_SECONDS)
        run = run_program(command, text, min(time_limit * _TIME_MARGIN, left))
        if run.timed_out and left < time_limit * _TIME_MARGIN:
            raise TimeoutError
        found = _judge(dungeons, run, time_limit)
        failure = found or failure
        return found is not None

    with suppress(TimeoutError):
        shrink(failure.dungeons, fails)
    return failure


def _judge(dungeons: Dungeons, run: Run, time_limit: float) -> Failure | None:
    last = len(dungeons) - 1  # a program that is stopped loses the answers in its buffer
    if run.timed_out:
        cause = f"Time-out: the program was still running after {time_limit:g} s."
        return Failure(dungeons, run, cause, last)
    if run.mishap:
        return Failure(dungeons, run, run.mishap, last)

    minutes = answers(dungeons)
    expected = [verdict(answer).encode() for answer in minutes]
    lines = [line.rstrip() for line in run.output.rstrip().splitlines()]
    if lines == expected:
        return None
    filled = [line for line in lines if line]
    if len(filled) != len(expected):
        cause = f"Wrong answer: the number of lines is {len(filled)}, not {len(expected)}."
        return Failure(dungeons, run, cause, min(len(filled), last))
    for at, (line, answer) in enumerate(zip(filled, minutes, strict=True)):
        if not _means(line, answer):
            return Failure(dungeons, run, f"Wrong answer for dungeon {at + 1}.", at)
    culprit = next(at for at, line in enumerate(expected) if line != lines[at])
    return Failure(dungeons, run, "Wrong answer: only the wording differs.", culprit)


def _means(line: bytes, minutes: int | None) -> bool:
    """Tell whether a line gives the right answer, in whatever words."""
    if minutes is None:
        return bool(re.search(rb"(?i)trap|impossible|^\s*-1$", line))
    return re.findall(rb"-?\d+", line)[-1:] == [b"%d" % minutes]
