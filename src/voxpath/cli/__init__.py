"""The command line: arguments in, text out.

Commands import NumPy and all that needs it inside their functions. So --help, `generate`,
`validate` and `stress` start without it.
"""

import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import click

from voxpath import __version__, _messages, _solve, judge
from voxpath.cli import batch, contest, faults, feedback, field, route, show, tortuosity


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="voxpath", message="%(prog)s %(version)s")
def voxpath() -> None:
    """Find the shortest way out of a 2D or 3D grid, exactly.

    With no command, voxpath solves the dungeons in the files given, or on standard input.

    \b
    Example:
      voxpath examples/tower.txt
    """


@voxpath.command()
@click.argument("files", metavar="[FILE]...", nargs=-1)
def solve(files: tuple[str, ...]) -> int:
    """Print the minutes from S to E for each dungeon.

    Reads standard input if there is no FILE.

    \b
    Example:
      voxpath solve examples/tower.txt
    """
    return judge.main(list(files), _solve.escape_time)


for _command in (
    *(route.route, batch.batch, field.field, tortuosity.tortuosity, show.show),
    *(contest.generate, contest.validate, contest.stress),
):
    voxpath.add_command(_command)


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status. Whatever goes wrong becomes one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # pictures are not ASCII
    try:
        with _speaking_as_a_command(), voxpath.make_context("voxpath", list(arguments)) as context:
            status: int = voxpath.invoke(context)
        sys.stdout.flush()
        return status
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        cause = error.format_message()
    except BrokenPipeError:
        _drop_output()
        return 141
    except MemoryError as error:
        cause = faults.lack_of_memory(error, arguments[0] in ("field", "tortuosity", "route"))
    except OSError as error:
        name = "standard output" if _drop_output() else error.filename
        cause = ": ".join(map(str, filter(None, [name, error.strerror or error])))
    except (ValueError, ImportError) as error:
        cause = str(error)
    faults.report(cause)
    return 2


@contextmanager
def _speaking_as_a_command() -> Iterator[None]:
    """Name options as flags, print each of our warnings once, and hide those of libraries."""
    token, said = _messages.on_command_line.set(True), set()

    def say_once(message: Warning | str, category: type[Warning], *_: object) -> None:
        if category is _messages.Doubt and str(message) not in said:
            said.add(str(message))
            feedback.say(f"warning: {' '.join(str(message).splitlines())}")

    try:
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("always", _messages.Doubt)
            warnings.showwarning = say_once  # type: ignore[assignment]
            yield
    finally:
        _messages.on_command_line.reset(token)


def _drop_output() -> bool:
    """Keep Python from failing again at exit to write what is left. Tell whether it would have."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return True
    return False
