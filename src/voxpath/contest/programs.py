"""Run someone's program on one input, within limits, and leave nothing of it running."""

import math
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, NamedTuple

from voxpath.contest.family import Family, Usage
from voxpath.contest.input_file import input_file, is_surely_unread

_MOST_OUTPUT = 1 << 20
_MOST_MEMORY = 2 << 30
_MOST_PROCESSES = 64
_POLL_SECONDS = 0.02
_MOST_SLOWDOWN = 20  # on a busy machine, a second of CPU time may take this many on the clock


class Limits(NamedTuple):
    cpu_seconds: float
    patience: float  # seconds on the clock, beyond those that the CPU time explains
    deadline: float = math.inf  # by time.monotonic(); past it, a run raises TimeoutError


class Run(NamedTuple):
    output: bytes
    errors: bytes
    cpu_seconds: float  # of the program and its children
    wall_seconds: float
    too_slow: bool  # it used up its CPU time
    hung: bool  # it used up our patience
    mishap: str | None  # any other reason that it did not end well
    ignored_input: bool

    @property
    def timed_out(self) -> bool:
        return self.too_slow or self.hung


def run_program(command: Sequence[str], text: str, limits: Limits) -> Run:
    """Run `command`, without a shell, with `text` as its standard input."""
    family, began = Family(), time.monotonic()
    with input_file(text) as source:
        try:
            process = family.start(command, source)
            assert process.stdout and process.stderr
            output, errors = _Capture(process.stdout), _Capture(process.stderr)
            while True:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
                status, usage, wall = process.returncode, family.usage(), time.monotonic() - began
                too_slow = usage.cpu_seconds > limits.cpu_seconds
                waited = wall - _MOST_SLOWDOWN * usage.cpu_seconds
                hung = status is None and waited > limits.patience
                mishap = _excess(usage) if status is None else None
                if status is not None or too_slow or hung or mishap or output.overflowed:
                    break
                if time.monotonic() > limits.deadline:
                    raise TimeoutError
        finally:
            family.stop()
        ignored_input = is_surely_unread(source)
    printed, complaints = output.result(), errors.result()
    if output.overflowed:
        mishap = f"Too much output: the program printed more than {_MOST_OUTPUT >> 20} MiB."
    elif status:
        mishap = _crash(status)
    if mishap:  # which says more than a time-out does
        too_slow = hung = False
    return Run(printed, complaints, usage.cpu_seconds, wall, too_slow, hung, mishap, ignored_input)


def _excess(usage: Usage) -> str | None:
    """Say what the program has taken too much of, if anything."""
    if usage.processes > _MOST_PROCESSES:
        return f"Too many processes: the program started more than {_MOST_PROCESSES}."
    if usage.memory > _MOST_MEMORY:
        return f"Too much memory: the program took more than {_MOST_MEMORY >> 30} GiB."
    return None


def _crash(status: int) -> str:
    if status < 0:
        return f"Crash: the program was ended by signal {-status} ({signal.strsignal(-status)})."
    return f"Crash: the program exited with status {status}."


class _Capture:
    """Empties a pipe in the background. Of too much, it keeps the start and the end."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self.kept = bytearray()
        self.overflowed = False
        self.reader = threading.Thread(target=self.drain, args=(pipe,), daemon=True)
        self.reader.start()

    def drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(1 << 16):
                self.kept += chunk
                if len(self.kept) > _MOST_OUTPUT:
                    self.overflowed = True
                    del self.kept[_MOST_OUTPUT // 2 : -_MOST_OUTPUT // 2]

    def result(self) -> bytes:
        self.reader.join(1)  # a process out of our reach may still hold the pipe
        return bytes(self.kept)
