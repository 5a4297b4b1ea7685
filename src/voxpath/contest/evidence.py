"""What a failing program answers on other inputs, whatever its wording."""

import re
from collections.abc import Callable

from voxpath.contest import probes
from voxpath.contest.dungeons import as_text
from voxpath.contest.programs import Run
from voxpath.contest.shrinking import Dungeons
from voxpath.contest.suite import answers
from voxpath.judge import Dungeon

Answers = list[int | None]  # minutes, or None for trapped

_OTHER_LIMIT = re.compile(rb"(?i)recursion|stack.?overflow|call stack|memory ?error|bad_alloc")


class Evidence:
    """A failure, and the means to try other inputs. Each run is remembered."""

    def __init__(self, dungeons: Dungeons, failed: Run, run: Callable[[Dungeons], Run]) -> None:
        self.dungeons, self.failed, self.run_afresh = dungeons, failed, run
        self.runs = {as_text(dungeons): failed}
        self.survey = probes.survey()

    def run(self, *dungeons: Dungeon) -> Run:
        if (text := as_text(dungeons)) not in self.runs:
            self.runs[text] = self.run_afresh(list(dungeons))
        return self.runs[text]

    def given(self, *dungeons: Dungeon) -> Answers | None:
        return _read_answers(self.run(*dungeons), len(dungeons))

    def solves(self, *dungeons: Dungeon) -> bool:
        return self.given(*dungeons) == answers(list(dungeons))

    def breaks_on(self, *dungeons: Dungeon) -> bool:
        """Tell whether it fails, and not for lack of time, memory or depth of recursion."""
        run = self.run(*dungeons)
        is_other_limit = "memory" in (run.mishap or "") or _OTHER_LIMIT.search(run.errors)
        return not (self.solves(*dungeons) or run.timed_out or is_other_limit)

    def fails_again(self) -> bool:
        again = _read_answers(self.run_afresh(self.dungeons), len(self.dungeons))
        return again != answers(self.dungeons)

    def always(self, fits: Callable[[Dungeon, int | None, int | None], bool]) -> bool:
        """Test `fits(dungeon, right, given)` on the failure, and then on the survey."""
        for dungeons in (self.dungeons, self.survey):
            given = self.given(*dungeons)
            if given is None or not all(map(fits, dungeons, answers(dungeons), given)):
                return False
        return True


def _read_answers(run: Run, count: int) -> Answers | None:
    """Return what a run means, in whatever words, or None if that is not `count` answers."""
    if run.timed_out or run.mishap:
        return None
    found = re.findall(rb"(?i)escap[^\d\n!]{0,40}?\s{0,4}(-?\d{1,18})|trap", run.output)
    if len(found) < count:  # other words, then, with a line for each answer
        lines = [line for line in run.output.splitlines() if line.strip()]
        if any(re.fullmatch(rb"Escaped in \D*", line) for line in lines):  # such as None or inf
            return None
        found = [_last_number(line) for line in lines]
    return [int(number) if number else None for number in found] if len(found) == count else None


def _last_number(line: bytes) -> bytes:
    """Return the minutes in a line, or nothing if it stands for trapped."""
    numbers = re.findall(rb"-?\d{1,18}", line)
    is_trapped = not numbers or line.strip() == b"-1" or b"trap" in line.lower()
    return b"" if is_trapped else numbers[-1]
