"""The command line: arguments in, text out.

Commands reach the library as `voxpath.load` and the like, which are imported on first use. So
--help, `generate`, `validate` and `stress` start without NumPy.
"""

import io
import os
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from voxpath import __version__, _messages, _solve, judge
from voxpath.cli import batch, contest, feedback, field, route, show, tortuosity


class _Commands(click.Group):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        """Refuse a flag that takes one value and is given two. click would keep the last."""
        name, command, rest = super().resolve_command(ctx, args)
        assert command
        context = click.Context(command, ctx, **command.context_settings)
        _, _, given = command.make_parser(context).parse_args(list(rest))
        for flag, count in Counter(given).items():
            if count > 1 and isinstance(flag, click.Option) and not (flag.multiple or flag.is_flag):
                raise click.UsageError(f"{flag.opts[0]} is given {count} times; give it once")
        return name, command, rest


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="voxpath", message="%(prog)s %(version)s")
def commands() -> None:
    """Find the shortest way out of a 2D or 3D grid, exactly.

    With no command, voxpath solves the dungeons in the files given, or on standard input.

    \b
    Example:
      voxpath examples/tower.txt
    """


@commands.command()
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
    commands.add_command(_command)


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status. Whatever goes wrong becomes one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # pictures are not ASCII
    try:
        with _speaking_as_a_command(), commands.make_context("voxpath", list(arguments)) as context:
            status: int = commands.invoke(context)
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
        cause = feedback.lack_of_memory(error, arguments[0] in ("field", "tortuosity", "route"))
    except OSError as error:
        name = "standard output" if _drop_output() else error.filename
        cause = ": ".join(map(str, filter(None, [name, error.strerror or error])))
    except (ValueError, ImportError) as error:
        cause = str(error)
    feedback.report_error(cause)
    return 2


@contextmanager
def _speaking_as_a_command() -> Iterator[None]:
    """Name options as flags, print each of our warnings once, and hide those of libraries."""
    token, said = _messages.on_command_line.set(True), set()

    def say_once(message: Warning | str, category: type[Warning], *_: object) -> None:
        if category is _messages.InputWarning and str(message) not in said:
            said.add(str(message))
            feedback.say(f"warning: {' '.join(str(message).splitlines())}")

    try:
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("always", _messages.InputWarning)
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
