"""The commands for problem setters and students: generate, validate, stress."""

import os
import re
import shutil
import signal
from pathlib import Path

import click
from click.core import ParameterSource

import voxpath
from voxpath.cli import feedback
from voxpath.contest import dungeons, suite, validation
from voxpath.judge import Dungeon

_KATTIS_STATUSES = {0: 42, 1: 43}  # valid, invalid


def _shape(context: click.Context, option: click.Parameter, text: str) -> dungeons.Shape:
    if found := re.fullmatch(r" *(\d{1,9}) *, *(\d{1,9}) *, *(\d{1,9}) *", text):
        return int(found[1]), int(found[2]), int(found[3])
    raise click.BadParameter(f"{text!r} is not three sides L,R,C, such as 3,4,5")


@click.command(context_settings={"show_default": True})
@click.option("--kind", type=click.Choice(list(dungeons.KINDS)), default="random", help="Layout.")
@click.option(
    "--size",
    metavar="L,R,C",
    default="3,4,5",
    callback=_shape,
    help=f"Levels, rows and columns, each from 1 to {dungeons.LONGEST_SIDE}.",
)
@click.option("--count", metavar="N", type=click.IntRange(1), default=1, help="How many dungeons.")
@click.option(
    "--seed", metavar="S", type=click.IntRange(0), default=0, help="Same seed, same bytes."
)
@click.option(
    "-o",
    "--output",
    "folder",
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write a whole test set here instead: numbered .in and .out files.",
)
def generate(kind: str, size: dungeons.Shape, count: int, seed: int, folder: Path | None) -> int:
    """Write strictly valid input, or a whole test set.

    \b
    Example:
      voxpath generate --kind maze --size 3,5,9 --seed 1
    """
    if folder is None:
        for piece in dungeons.generate(kind, size, count, seed):
            click.echo(piece.encode(), nl=False)  # as bytes, so line ends are never translated
        return 0
    for name in ("kind", "size", "count"):
        if click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT:
            raise click.UsageError(f"-o writes every kind and size, so it does not take --{name}")
    written = suite.write_suite(folder, seed)
    click.echo(f"Wrote {written} tests to {click.format_filename(folder)}", err=True)
    return 0


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--kattis", is_flag=True, help="Exit with 42 if all are valid and 43 if not.")
def validate(files: tuple[str, ...], kattis: bool) -> int:
    """List every way in which files depart from the contest's format.

    Reads standard input if there is no FILE, or for -. Prints nothing if all are valid.

    \b
    Example:
      voxpath validate examples/tower.txt
    """
    statuses = [_validate_file(path) for path in dict.fromkeys(files or ["-"])]
    worst = max(statuses)
    return _KATTIS_STATUSES.get(worst, worst) if kattis else worst


def _validate_file(path: str) -> int:
    """Print the faults of one file, and return the status that it would get alone."""
    name = "<stdin>" if path == "-" else click.format_filename(path)
    try:
        with click.open_file(path, "rb") as file:
            data = file.read()
    except OSError as error:
        feedback.report_error(f"{name}: {error.strerror}")
        return 2
    found = validation.find_faults(data)
    for line, column, cause in found:
        click.echo(f"{name}:{line}:{column}: {cause}")
    return 1 if found else 0


def _check_writable(path: Path, command: tuple[str, ...]) -> None:
    is_new = not os.path.lexists(path)
    for word in (*command, shutil.which(command[0]) or ""):
        if path.exists() and os.path.exists(word) and path.samefile(word):
            raise click.UsageError(f"{path}: is part of the command; choose another output")
    try:
        path.open("ab").close()
    except OSError as error:
        raise click.UsageError(f"cannot write {path}: {error.strerror}") from error
    if is_new:
        path.unlink()


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", metavar="-- COMMAND...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    metavar="FAILING.in",
    type=click.Path(path_type=Path),
    help="Save the failing input here.",
)
@click.option(
    "--time-limit",
    metavar="SECONDS",
    default=1.0,
    show_default=True,
    help="CPU time for each file, start-up aside.",
)
def stress(command: tuple[str, ...], output: Path | None, time_limit: float) -> int:
    """Test a solution, and show a small input on which it fails.

    COMMAND runs without a shell, and reads dungeons from standard input.

    \b
    Example:
      voxpath stress -- python3 examples/wrong_solution.py
    """
    # Imported here, since no other command needs what starts and watches a program.
    from voxpath.contest.report import write_report
    from voxpath.contest.stress import find_failure

    if output:
        _check_writable(output, command)
    for ending in signal.Signals:  # the program has a session of its own, so it hears none of them
        if ending.name in ("SIGTERM", "SIGHUP") and signal.getsignal(ending) == signal.SIG_DFL:
            signal.signal(ending, signal.default_int_handler)

    files = suite.make_suite(seed=0)
    with feedback.progress_bar():
        failure = find_failure(command, files, time_limit)
    if not failure:
        click.echo(f"Passed: {sum(map(len, files))} dungeons in {len(files)} files.")
        return 0
    width, colour = feedback.terminal()

    def draw(dungeon: Dungeon) -> str:
        return voxpath.pictures.text(voxpath.load(dungeon), width=width, colour=colour)

    click.echo(write_report(failure, draw, output))
    return 1
