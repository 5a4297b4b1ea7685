"""Why a command cannot start, and what to type instead."""

import os
import shlex
import shutil
from collections.abc import Sequence

# By suffix: the command that compiles a source file, and the one that then runs the program.
_COMPILED = {
    ".c": ("gcc -O2 {source} -o {program}", "{program}"),
    **dict.fromkeys(
        (".cpp", ".cc", ".cxx", ".c++", ".C"), ("g++ -O2 {source} -o {program}", "{program}")
    ),
    ".cs": ("mcs {source}", "mono {program}.exe"),
    ".go": ("go build -o {program} {source}", "{program}"),
    ".hs": ("ghc -O {source} -o {program}", "{program}"),
    ".kt": ("kotlinc {source} -include-runtime -d {program}.jar", "java -jar {program}.jar"),
    ".pas": ("fpc -O2 {source}", "{program}"),
    ".rs": ("rustc -O {source} -o {program}", "{program}"),
    ".swift": ("swiftc -O {source} -o {program}", "{program}"),
}
# By suffix: the command that runs a file as it is.
_INTERPRETED = {
    ".class": "java -cp {folder} {stem}",
    ".jar": "java -jar {source}",
    ".java": "java {source}",
    ".jl": "julia {source}",
    ".js": "node {source}",
    ".lua": "lua {source}",
    ".mjs": "node {source}",
    ".php": "php {source}",
    ".pl": "perl {source}",
    ".py": "python3 {source}",
    ".r": "Rscript {source}",
    ".rb": "ruby {source}",
    ".sh": "bash {source}",
}


def why_not_started(command: Sequence[str], error: OSError) -> str:
    name, *arguments = command
    cause = error.strerror
    if os.path.isfile(name):
        if advice := _advice_for_source(name, arguments):
            cause = advice
        elif not os.access(name, os.X_OK):
            cause = "the file is not executable"
        elif os.sep not in name:
            cause = f"{cause}; try {shlex.quote(os.path.join(os.curdir, name))}"
    elif len(words := name.split()) > 1 and shutil.which(words[0]):
        cause = f"{cause}; there is no shell, so give the command without quotes around it"
    return f"cannot start {name!r}: {cause}"


def _advice_for_source(path: str, arguments: list[str]) -> str | None:
    folder = os.path.dirname(path) or os.curdir
    stem, suffix = os.path.splitext(os.path.basename(path))
    names = {
        "source": os.path.join(os.curdir, path) if path.startswith("-") else path,
        "program": os.path.join(folder, stem),
        "folder": folder,
        "stem": stem,
    }

    def filled(template: str, *more: str) -> str:
        return shlex.join([*(word.format(**names) for word in template.split()), *more])

    if commands := _COMPILED.get(suffix) or _COMPILED.get(suffix.lower()):
        build, run = filled(commands[0]), filled(commands[1], *arguments)
        return f"it is source code; compile it first with `{build}`, then `voxpath stress -- {run}`"
    if template := _INTERPRETED.get(suffix.lower()):
        run = filled(template, *arguments)
        return f"it needs a program to run it; try `voxpath stress -- {run}`"
    return None
