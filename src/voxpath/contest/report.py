"""A failure, in words and as a picture, and short enough to read."""

import shlex
import tempfile
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path

from voxpath._messages import shape_text
from voxpath.contest.dungeons import as_text
from voxpath.contest.programs import Run
from voxpath.contest.stress import Failure
from voxpath.contest.suite import answer_text
from voxpath.judge import Dungeon

_MOST_INPUT_LINES = 30  # with its picture; a longer input is saved, and the report is brief
_MOST_LINES = 20
_BRIEF_ANSWER_LINES = 3
_BRIEF_ERROR_LINES = 6
_LONGEST_LINE = 200
_MORE = "(and more)"


def write_report(failure: Failure, draw: Callable[[Dungeon], str], output: Path | None) -> str:
    """Return the report, having saved the input if that was asked for or it is too long to show.

    The verdict and its hint are last, where nothing can push them off the screen.
    """
    text = as_text(failure.dungeons)
    if output:
        _save(text, output)
    picture = draw(failure.dungeons[failure.culprit]).rstrip()
    saved = None
    if len(text.splitlines()) + len(picture.splitlines()) > _MOST_INPUT_LINES:
        with suppress(OSError):  # better a long report than a lost input
            saved = output if output and output.is_file() else _save_anywhere(text)
    opening = _briefly(failure, saved) if saved else _in_full(failure, picture)
    return "\n\n".join([*opening, *_diagnosis(failure, is_brief=saved is not None)])


def _save(text: str, output: Path) -> None:
    from voxpath.formats.outputs.whole_file import whole_file  # here, since it loads NumPy

    is_device = output.exists() and not output.is_file()
    with nullcontext(output) if is_device else whole_file(output, []) as draft:
        draft.write_bytes(text.encode())


def _save_anywhere(text: str) -> Path:
    with tempfile.NamedTemporaryFile(prefix="failing-", suffix=".in", delete=False) as file:
        file.write(text.encode())
    return Path(file.name)


def _in_full(failure: Failure, picture: str) -> Iterator[str]:
    yield f"Input:\n{as_text(failure.dungeons).rstrip()}"
    yield f"Dungeon {failure.culprit + 1}:\n{picture}"
    yield f"Right answer:\n{answer_text(failure.dungeons).rstrip()}"
    yield f"Your answer:\n{_around(failure.run.output, 0, _MOST_LINES)}"


def _briefly(failure: Failure, saved: Path) -> Iterator[str]:
    dungeons, run, culprit = failure.dungeons, failure.run, failure.culprit
    path = shlex.quote(f"./{saved}" if str(saved).startswith("-") else str(saved))
    yield (
        f"Input: too long to show, so it is saved as {path}\n"
        f"Dungeon {culprit + 1} of {len(dungeons)} is {shape_text(dungeons[culprit].shape)}. "
        f"To see it: voxpath show {path} --dungeon {culprit + 1}"
    )
    yield f"Right answer:\n{_around(answer_text(dungeons).encode(), culprit, _BRIEF_ANSWER_LINES)}"
    yield f"Your answer:\n{_around(run.output, culprit, _BRIEF_ANSWER_LINES)}"


def _diagnosis(failure: Failure, is_brief: bool) -> Iterator[str]:
    if errors := _both_ends(failure.run.errors, _BRIEF_ERROR_LINES if is_brief else _MOST_LINES):
        yield f"Your standard error:\n{errors}"
    if failure.run.ignored_input:
        yield _unread_input_advice(failure.run)
    yield f"{failure.cause}\n{failure.hint}" if failure.hint else failure.cause


def _unread_input_advice(run: Run) -> str:
    lines = ["The program never read standard input, which is where the dungeons are."]
    if run.mishap:
        lines.append("It may have failed before it got that far, as with a syntax error.")
    lines.append("If it opens a file of its own, as with open or freopen, take that out.")
    return "\n".join(lines)


def _around(output: bytes, wanted: int, count: int) -> str:
    """Return up to `count` lines, with line `wanted` among them if there is one."""
    lines = output.rstrip().splitlines()
    first = max(0, min(wanted - count // 2, len(lines) - count))
    shown = [f"(from line {first + 1})"] if first else []
    shown += map(_visible, lines[first : first + count])
    if first + count < len(lines):
        shown.append(_MORE)
    return "\n".join(shown) or "(nothing)"


def _both_ends(errors: bytes, count: int) -> str:
    """Leave out the middle of a long message: Java names an error first, and Python last."""
    lines = errors.rstrip().expandtabs(4).splitlines()  # Java indents its traces with tabs
    if len(lines) > count:
        lines = [*lines[: count // 4 + 1], b"(lines left out)", *lines[-(count // 2) :]]
    return "\n".join(map(_visible, lines))


def _visible(line: bytes) -> str:
    """Return the start of a line, with invisible characters spelt out."""
    text = line[:_LONGEST_LINE].decode("utf-8", "backslashreplace")
    visible = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    return f"{visible} {_MORE}" if len(line) > _LONGEST_LINE else visible
