"""The command line: arguments in, text out."""

import click

from voxpath import __version__, _solve, judge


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
    return judge.main(list(files), _solve.quickest_search)


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    from voxpath.cli import contest

    for command in (contest.generate, contest.validate, contest.stress):
        voxpath.add_command(command)
    try:
        return voxpath.main(arguments, "voxpath", standalone_mode=False) or 0
    except click.ClickException as error:
        click.echo(f"voxpath: {error.format_message()}", err=True)
        return 2
    except click.Abort:
        return 130
    except (ValueError, OSError, ImportError) as error:
        click.echo(f"voxpath: {error}", err=True)
        return 2
