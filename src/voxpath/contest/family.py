"""A running program and its descendants: what they use, and how to stop them all."""

import os
import signal
import subprocess
import sys
import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, NamedTuple

import psutil

from voxpath.contest.starting import why_not_started

_MARK = "VOXPATH_RUN"


class Usage(NamedTuple):
    processes: int
    memory: int
    cpu_seconds: float


class Family:
    """A program and its descendants.

    They share a session. Those that leave it are still known, even as orphans,
    by a mark in the environment that they inherit.
    """

    def __init__(self) -> None:
        self.mark = uuid.uuid4().hex
        self.strangers = set(psutil.pids())  # those to skip: older than it, or already killed
        self.head: subprocess.Popen[bytes] | None = None  # the program itself
        self.reaped_before = _reaped_seconds()
        self.own_seconds: dict[int, float] = {}  # of each member, when it was last seen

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
            raise OSError(why_not_started(command, error)) from error
        return self.head

    def members(self) -> list[psutil.Process]:
        members = []
        for pid in sorted(set(psutil.pids()) - self.strangers):
            with suppress(psutil.Error, OSError):  # it has ended, or is another user's
                process = psutil.Process(pid)
                if self.shares_session(pid) or process.environ().get(_MARK) == self.mark:
                    members.append(process)
        return members

    def shares_session(self, pid: int) -> bool:
        return sys.platform != "win32" and self.head is not None and os.getsid(pid) == self.head.pid

    def usage(self) -> Usage:
        """Measure the family now. Its CPU time includes that of members that have ended.

        The system adds a process's time to its parent's, but only if the parent waits for it.
        Our own samples catch the others, but miss the short-lived. Each sum can only fall short,
        so the larger one counts.
        """
        members, memory = self.members(), 0
        counted_by_system = _reaped_seconds() - self.reaped_before
        for member in members:  # parents first, or a child that ends now could count twice
            with suppress(psutil.Error):
                times = member.cpu_times()
                self.own_seconds[member.pid] = own = times.user + times.system
                counted_by_system += own + times.children_user + times.children_system
                memory += member.memory_info().rss
        return Usage(len(members), memory, max(counted_by_system, sum(self.own_seconds.values())))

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


def _reaped_seconds() -> float:
    """Return the CPU time of all the processes that we have started and waited for."""
    times = os.times()
    return times.children_user + times.children_system
