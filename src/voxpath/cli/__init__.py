"""The command line: arguments in, text out."""

import io
import os
import sys

import click

from voxpath import __version__, _solve, judge
from voxpath.cli import contest, routes, volumes


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="voxpath", message="%(prog)s %(version)s")
def voxpath() -> None:
    """Find the shortest way out of a 3D grid, exactly.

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
    *(routes.route, routes.batch, volumes.field, volumes.tortuosity, routes.show),
    *(contest.generate, contest.validate, contest.stress),
):
    voxpath.add_command(_command)


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status. Whatever goes wrong becomes one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # pictures are not ASCII
    try:
        with voxpath.make_context("voxpath", list(arguments)) as context:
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
        cause = str(error) or "out of memory"
        if arguments[0] in ("field", "tortuosity", "route"):
            cause += "; field and tortuosity work in chunks with --workers N or --scheduler ADDRESS"
    except OSError as error:
        _drop_output()
        cause = ": ".join(map(str, filter(None, [error.filename, error.strerror or error])))
    except (ValueError, ImportError) as error:
        cause = str(error)
    click.echo(f"voxpath: {' '.join(cause.splitlines())}", err=True)
    return 2


def _drop_output() -> None:
    """Keep Python from failing again, on the way out, to write what is left."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
