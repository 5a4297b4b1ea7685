"""The likely cause of a failure, found by running the program on a few more inputs.

A wrong hint is worse than none. So each cause must account for the failure, and then predict
answers that the mistakes which look like it would not give.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from voxpath.contest import probes
from voxpath.contest.dungeons import LONGEST_SIDE
from voxpath.contest.evidence import Evidence
from voxpath.contest.programs import Run
from voxpath.contest.shrinking import Dungeons
from voxpath.contest.suite import answers
from voxpath.judge import Dungeon

_MOST_DUNGEONS = 6  # of a failure, since each is run alone
_FEW_CELLS = 24  # open cells that any queue holds; no dungeon of the survey has more
_MANY_CELLS = 200  # a slip in the logic would have shrunk to fewer open cells
_NEARLY_ALL_CELLS = LONGEST_SIDE**3 - 10  # short of the far corner, to which a wrap is quicker
_SHORT_SIDE = 5  # the longest in the survey
_BISECTIONS = 5  # which bring two sizes within a quarter of each other
_SUDDEN = 4  # a slow search does not take this many times as long for a quarter more cells


class Hint(NamedTuple):
    cause: str
    section: str  # a heading in docs/learn.md

    def __str__(self) -> str:
        return f'Likely cause: {self.cause}. See "{self.section}" in docs/learn.md.'


def find_hint(dungeons: Dungeons, failed: Run, run: Callable[[Dungeons], Run]) -> Hint | None:
    """Name the mistake behind the `failed` run on `dungeons`, if more runs bear one out."""
    evidence = Evidence(dungeons, failed, run)
    if evidence.solves(*dungeons):
        wording = Hint("the answers are right, but not their wording", "Changing the wording")
        return wording if evidence.solves(*evidence.survey) else None
    # Size comes before state and edges, since overrunning an array can look like either.
    checks = (_off_by_one, _lost_direction, _long_route, _too_small, _kept_state, _off_the_edge)
    return next(filter(None, (check(evidence) for check in checks)), None)


def _off_by_one(evidence: Evidence) -> Hint | None:
    def is_off(error: int) -> bool:
        # Many programs take 0 minutes to mean trapped.
        return evidence.always(
            lambda _, right, given: (given or 0) == right + error if right else given is None
        )

    for error, word in ((1, "many"), (-1, "few")):
        if is_off(error):
            return Hint(f"the count is off by one, always a minute too {word}", "Being off by one")
    return None


def _lost_direction(evidence: Evidence) -> Hint | None:
    def lacks(lost: probes.Cell) -> bool:
        steps = probes.STEPS.keys() - {lost}
        return evidence.always(
            lambda dungeon, _, given: given == (len(probes.route(dungeon, steps)) or None)
        )

    for step, name in probes.STEPS.items():
        if lacks(step):
            return Hint(f"one direction is missing, the step {name}", "Losing a direction")
    return None


def _long_route(evidence: Evidence) -> Hint | None:
    """Every answer is the length of some route, and is right wherever there is only one."""

    def could_be_a_route(dungeon: Dungeon, right: int | None, given: int | None) -> bool:
        if right is None or given is None:
            return right == given
        return given in range(right, _open_cells(dungeon), 2)  # a detour adds an even number

    if not (evidence.always(could_be_a_route) and evidence.solves(*probes.trees())):
        return None
    # A full queue makes detours too, by losing cells, but not in a small dungeon.
    if max(map(_open_cells, evidence.dungeons)) > _FEW_CELLS and evidence.solves(*evidence.survey):
        return None
    return Hint("the search finds a route, but not the shortest", "Taking the newest cell")


def _too_small(evidence: Evidence) -> Hint | None:
    """Small dungeons are right, and size alone makes one go wrong."""
    is_large = any(
        _open_cells(dungeon) > _FEW_CELLS or max(dungeon.shape) > _SHORT_SIDE
        for dungeon in evidence.dungeons
    )
    if not (is_large and evidence.solves(*evidence.survey)):
        return None
    long_ones = [probes.far_end(axis, LONGEST_SIDE) for axis in range(3)]
    long_ones.append(probes.far_end(0, LONGEST_SIDE, LONGEST_SIDE))
    if any(map(evidence.breaks_on, long_ones)):
        # Reading each side as one digit would look the same, but starts at exactly 10.
        if evidence.solves(probes.far_end(0, 9)) and not evidence.solves(probes.far_end(0, 10)):
            return None
        return Hint("an array is too small for the longest sides", "Making an array too small")
    if _fails_by_open_cells(evidence):
        cause = "a queue or array is too small for so many open cells"
        return Hint(cause, "Making an array too small")
    return None


def _fails_by_open_cells(evidence: Evidence) -> bool:
    # A search that takes each cell many times would fill a queue of any size.
    if not evidence.solves(probes.diamonds()) and evidence.solves(probes.corridor()):
        return False
    fullest, cavern = max(evidence.dungeons, key=_open_cells), probes.cavern(_NEARLY_ALL_CELLS)
    if _open_cells(fullest) < _MANY_CELLS and evidence.solves(cavern):
        return False
    for dungeon in (fullest, cavern):
        # With the route alone, too low an infinity or too narrow an integer would still fail.
        if evidence.breaks_on(dungeon) and evidence.solves(probes.route_only(dungeon)):
            return True
    return evidence.run(cavern).timed_out and _hangs_suddenly(evidence)


def _hangs_suddenly(evidence: Evidence) -> bool:
    """Tell a hang from a slow search, which is nearly out of time on a slightly smaller input."""
    fewer, more = _FEW_CELLS, _NEARLY_ALL_CELLS
    for _ in range(_BISECTIONS):
        count = math.isqrt(fewer * more)
        if evidence.solves(probes.cavern(count)):
            fewer = count
        else:
            more = count
    small, large = probes.cavern(fewer), probes.cavern(more)
    if not evidence.solves(small):
        return False
    passed, failed = evidence.run(small), evidence.run(large)
    if failed.hung:
        return failed.wall_seconds > _SUDDEN * passed.wall_seconds
    if failed.too_slow:
        return failed.cpu_seconds > _SUDDEN * passed.cpu_seconds
    return evidence.breaks_on(large)


def _kept_state(evidence: Evidence) -> Hint | None:
    """Each dungeon is right alone, and the last one's answer depends on the cells before it."""
    dungeons, failed = evidence.dungeons, evidence.failed
    if not (1 < len(dungeons) <= _MOST_DUNGEONS and all(map(evidence.solves, dungeons))):
        return None
    if failed.timed_out:  # perhaps their times only add up
        alone = [evidence.run(dungeon).cpu_seconds for dungeon in dungeons]
        if _SUDDEN * sum(alone) > failed.cpu_seconds:
            return None
    elif not evidence.fails_again():  # perhaps it fails at random
        return None
    if not _depends_on_earlier_cells(evidence):
        return None
    # Four minutes from S to E is the way round the rock, outside the dungeon.
    for blocked in (Dungeon((1, 1, 3), ["S#E"]), Dungeon((3, 1, 1), ["S", "#", "E"])):
        if evidence.given(probes.sealed((5, 5, 5), is_open=True), blocked) == [None, 4]:
            cause = "a step off an edge, into cells left from an earlier dungeon"
            return Hint(cause, "Stepping off the edge")
    return Hint("state is kept from the previous dungeon", "Keeping the last dungeon's marks")


def _depends_on_earlier_cells(evidence: Evidence) -> bool:
    """Change the earlier dungeons' cells but not their sides, which a misreading would ignore."""
    *earlier, last = evidence.dungeons

    def differ(*openings: Dungeons) -> bool:
        last_answers, answered_after, silent_after = set(), set(), set()
        for opening in openings:
            right, given = answers(opening), evidence.given(*opening, last)
            # To fall silent after every escape, as at a misplaced `return`, takes no state.
            escapes = tuple(map(bool, right))
            if given is None:
                silent_after.add(escapes)
            elif given[:-1] == right:
                answered_after.add(escapes)
                last_answers.add(given[-1])
            if len(last_answers) > 1 or answered_after & silent_after:
                return True
        return False

    sides = zip(*(dungeon.shape for dungeon in evidence.dungeons), strict=True)
    levels, height, width = (min(max(side) + 2, LONGEST_SIDE) for side in sides)
    roomy = (levels, height, width)
    return differ(earlier, list(map(probes.ends_swapped, earlier))) or differ(
        [probes.enlarged(dungeon, roomy) for dungeon in earlier],
        [probes.sealed(roomy, is_open=False)] * len(earlier),
        [probes.sealed(roomy, is_open=True)] * len(earlier),
        [probes.one_step(roomy)] * len(earlier),
        [probes.enlarged(last, roomy)] * len(earlier),
    )


def _off_the_edge(evidence: Evidence) -> Hint | None:
    """It crashes or takes a short cut where it can reach an edge, and is right where it cannot."""

    def solves_walled(*dungeons: Dungeon) -> bool:
        return evidence.solves(*map(probes.walled, [*dungeons, *evidence.survey]))

    def is_never_longer(_: Dungeon, right: int | None, given: int | None) -> bool:
        return right is None or given in range(1, right + 1)

    if all(max(dungeon.shape) <= LONGEST_SIDE - 2 for dungeon in evidence.dungeons):
        barriers = probes.barriers(5)
        fits = solves_walled(*evidence.dungeons, *barriers) and (
            not evidence.solves(*barriers) or evidence.always(is_never_longer)
        )
    else:  # no room for walls; and the rows of a fixed array meet only when they are full
        fits = solves_walled(*probes.barriers(LONGEST_SIDE - 2)) and any(
            evidence.given(*probes.barriers(LONGEST_SIDE)) or []
        )
    cause = "a step off an edge, which wraps round or leaves the dungeon"
    return Hint(cause, "Stepping off the edge") if fits else None


def _open_cells(dungeon: Dungeon) -> int:
    return sum(len(row) - row.count("#") for row in dungeon.rows)
