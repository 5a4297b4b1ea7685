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
# formats/table.py has these too, but it would load NumPy.
VOLUME_SUFFIXES = (
    *(".npy", ".npz", ".tif", ".tiff", ".nii", ".nii.gz", ".zarr", ".vox", ".3dmap"),
    *(".dcm", ".nrrd", ".nhdr", ".mha", ".mhd", ".h5", ".hdf5", ".map", ".png", ".bmp", ".pgm"),
    *(".yaml", ".yml"),
)


def main() -> int:
    _guard_closed_streams()
    arguments = sys.argv[1:]
    command = arguments[0] if arguments and arguments[0] in COMMANDS else None
    paths = arguments[1:] if command else arguments
    has_option = any(path.startswith("-") and path != "-" for path in paths)
    try:
        if not arguments and os.isatty(0):
            arguments = ["--help"]
        elif command in ("solve", None):
            if paths and (advice := _advice(paths[0], may_be_command=not command)):
                print(f"voxpath: {paths[0]}: {advice}", file=sys.stderr)
                return 2
            if not has_option:
                from voxpath import _solve, judge

                return judge.main(paths, _solve.escape_time)
            if command is None and os.path.exists(arguments[0]):
                arguments = ["solve", *arguments]

        from voxpath import cli

        return cli.run(arguments)
    except KeyboardInterrupt:
        return 130


def _advice(first: str, may_be_command: bool) -> str | None:
    """Name the command that was meant, if the first argument cannot be a file of dungeons."""
    if os.path.exists(first):
        if os.path.isdir(first) or _is_volume(first):
            kind = "is a directory" if os.path.isdir(first) else "is a volume"
            return f"{kind}, not dungeon text; try `voxpath route`, `field`, `tortuosity` or `show`"
    elif may_be_command and first.isalpha():
        from difflib import get_close_matches

        for meant in get_close_matches(first.lower(), [*COMMANDS, "help", "version"], 1):
            dashes = "" if meant in COMMANDS else "--"
            return f"no such file or command; did you mean `voxpath {dashes}{meant}`?"
    return None


def _is_volume(path: str) -> bool:
    """Go by the suffix. But dungeon text may well be called .map, so look inside one of those."""
    if not path.lower().endswith(".map"):
        return path.lower().endswith(VOLUME_SUFFIXES)
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return b"octile" in file.read(32)


def _guard_closed_streams() -> None:
    """Fill the place of a closed standard stream, or the next file that is opened would take it.

    Input and output are opened the wrong way round, so that using one is still an error.
    """
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            os.dup2(os.open(os.devnull, os.O_RDONLY if name == "stdout" else os.O_WRONLY), number)
            setattr(sys, name, os.fdopen(number, "w" if number else "r", closefd=False))


if __name__ == "__main__":
    sys.exit(main())
