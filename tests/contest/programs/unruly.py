"""Usage: unruly.py HABIT FILE. Starts two children, lists all three in FILE, then misbehaves."""

import os
import sys
import time
from pathlib import Path

PATIENCE = 60  # so that even a failing test leaves nothing behind for long


def start_child(own_session):
    if pid := os.fork():
        return pid
    if own_session:
        os.setsid()
    time.sleep(PATIENCE)  # holding the output pipes all the while
    os._exit(0)


if __name__ == "__main__":
    habit, listing = sys.argv[1:]
    pids = [os.getpid(), start_child(own_session=False), start_child(own_session=True)]
    with Path(listing).open("a") as file:
        print(*pids, file=file)
    end = time.monotonic() + PATIENCE
    while habit != "leave" and time.monotonic() < end:
        if habit == "hang":
            time.sleep(1)
        else:
            os.write({"print": 1, "complain": 2}[habit], b"Trapped!\n" * 1000)
