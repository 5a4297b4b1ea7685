"""Sends the contest problem straight to its solver, and all else to the full command line."""

import os
import sys

COMMANDS = (
    "solve",
    "route",
    "batch",
    "field",
    "tortuosity",
    "show",
    "generate",
    "validate",
    "stress",
)


def main() -> int:
    arguments = sys.argv[1:]
    command = arguments[0] if arguments and arguments[0] in COMMANDS else None
    paths = arguments[1:] if command else arguments
    has_option = any(path.startswith("-") and path != "-" for path in paths)
    try:
        if not arguments and os.isatty(0):
            arguments = ["--help"]
        elif command in ("solve", None) and not has_option:
            from voxpath import _solve, judge

            return judge.main(paths, _solve.escape_time)
        elif command is None and os.path.exists(arguments[0]):
            arguments = ["solve", *arguments]

        from voxpath import cli

        return cli.run(arguments)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
