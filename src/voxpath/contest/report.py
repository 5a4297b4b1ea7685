"""A failure, in words and as a picture."""

from collections.abc import Callable, Iterator

from voxpath.contest.dungeons import as_text
from voxpath.contest.stress import Failure
from voxpath.contest.suite import answer_text
from voxpath.judge import Dungeon

_MOST_LINES = 20
_LONGEST_LINE = 200


def describe(failure: Failure, draw: Callable[[Dungeon], str]) -> Iterator[str]:
    """Yield the paragraphs of a report. The verdict is last, where a long input cannot hide it."""
    dungeons, run, cause, culprit = failure
    yield f"Input:\n{as_text(dungeons).rstrip()}"
    yield f"Dungeon {culprit + 1}:\n{draw(dungeons[culprit]).rstrip()}"
    yield f"Right answer:\n{answer_text(dungeons).rstrip()}"
    yield f"Your answer:\n{_excerpt(run.output) or '(nothing)'}"
    if errors := _excerpt(run.errors):
        yield f"Your standard error:\n{errors}"
    yield cause


def _excerpt(output: bytes) -> str:
    """Return the start of a program's output, with invisible characters spelt out."""
    lines = output.rstrip().splitlines()
    shown = []
    for line in lines[:_MOST_LINES]:
        text = line[:_LONGEST_LINE].decode("utf-8", "backslashreplace")
        visible = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
        shown.append(visible + " (and more)" * (len(line) > _LONGEST_LINE))
    return "\n".join(shown + ["(and more)"] * (len(lines) > _MOST_LINES))
