"""Run someone's program on one input, within limits, and leave nothing of it running."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, NamedTuple

import psutil

_MOST_OUTPUT = 1 << 20
_MOST_MEMORY = 2 << 30
_MOST_PROCESSES = 64
_POLL_SECONDS = 0.02
_MARK = "VOXPATH_RUN"


class Run(NamedTuple):
    output: bytes
    errors: bytes
    timed_out: bool
    mishap: str | None  # any other reason that it did not end well


def run_program(command: Sequence[str], text: str, seconds: float) -> Run:
    """Run `command`, without a shell, with `text` as its standard input."""
    family = _Family()
    with tempfile.TemporaryFile() as source:  # unlike a pipe, a file need not be read to its end
        source.write(text.encode())
        source.seek(0)
        try:
            process = family.start(command, source)
            assert process.stdout and process.stderr
            output, errors = _Capture(process.stdout), _Capture(process.stderr)
            deadline = time.monotonic() + seconds
            mishap = None
            while not mishap and not output.overflowed and time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
                    break
                mishap = family.excess()
            status = process.poll()
        finally:
            family.stop()
    printed, complaints = output.result(), errors.result()
    if output.overflowed:
        mishap = f"Too much output: the program printed more than {_MOST_OUTPUT >> 20} MiB."
    elif status and not mishap:
        mishap = _crash(status)
    return Run(printed, complaints, status is None and not mishap, mishap)


def _crash(status: int) -> str:
    if status < 0:
        return f"Crash: the program was ended by signal {-status} ({signal.strsignal(-status)})."
    return f"Crash: the program exited with status {status}."


class _Capture:
    """Empties a pipe in the background, and keeps only the start of what comes."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self.kept = bytearray()
        self.overflowed = False
        self.reader = threading.Thread(target=self.drain, args=(pipe,), daemon=True)
        self.reader.start()

    def drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(1 << 16):
                if not self.overflowed:
                    self.kept += chunk
                    self.overflowed = len(self.kept) > _MOST_OUTPUT

    def result(self) -> bytes:
        self.reader.join(1)  # a process out of our reach may still hold the pipe
        return bytes(self.kept)


class _Family:
    """A program and its descendants.

    They share a process group. Those that leave it are still known, even as orphans,
    by a mark in the environment that they inherit.
    """

    def __init__(self) -> None:
        self.mark = uuid.uuid4().hex
        self.strangers = set(psutil.pids())
        self.head: subprocess.Popen[bytes] | None = None

    def start(self, command: Sequence[str], source: IO[bytes]) -> subprocess.Popen[bytes]:
        try:
            self.head = subprocess.Popen(
                command,
                bufsize=0,
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**os.environ, _MARK: self.mark},
                start_new_session=True,
            )
        except OSError as error:
            is_here = os.sep not in command[0] and os.path.isfile(command[0])
            hint = f"; try ./{command[0]}" if is_here else ""
            raise OSError(f"cannot start {command[0]!r}: {error.strerror}{hint}") from error
        return self.head

    def members(self) -> list[psutil.Process]:
        members = []
        for pid in set(psutil.pids()) - self.strangers:
            with suppress(psutil.Error, OSError):  # it has ended, or is another user's
                process = psutil.Process(pid)
                if process.environ().get(_MARK) == self.mark:
                    members.append(process)
        return members

    def excess(self) -> str | None:
        """Say what the family has taken too much of, if anything."""
        members, memory = self.members(), 0
        if len(members) > _MOST_PROCESSES:
            return f"Too many processes: the program started more than {_MOST_PROCESSES}."
        for member in members:
            with suppress(psutil.Error):
                memory += member.memory_info().rss
        if memory > _MOST_MEMORY:
            return f"Too much memory: the program took more than {_MOST_MEMORY >> 30} GiB."
        return None

    def stop(self) -> None:
        if self.head:
            if sys.platform != "win32":
                with suppress(ProcessLookupError, PermissionError):  # all have ended
                    os.killpg(self.head.pid, signal.SIGKILL)
            self.head.kill()
            self.head.wait()
        while members := self.members():  # again, since one may have forked meanwhile
            for member in members:
                with suppress(psutil.Error):
                    member.kill()
                self.strangers.add(member.pid)
