"""Runs one measurement in a process of its own, under a cap on memory and on time."""

import json
import resource
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

MEMORY_CAP, TIME_CAP = 16 << 30, 1500


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


def apart(function, *arguments, python=sys.executable):
    module = Path(function.__code__.co_filename).stem
    command = [python, __file__, module, function.__name__, json.dumps(arguments)]
    printed = subprocess.check_output(command, timeout=TIME_CAP, preexec_fn=cap_memory)
    return json.loads(printed)


def best_time(work, once=False):
    """Return the least of 2 to 9 timings, and the result. Quick work is repeated more."""
    times = []
    while not times or (not once and (len(times) < 2 or (sum(times) < 3 and len(times) < 9))):
        result = None  # free the last one first
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return min(times), result


def require(holds, fault):
    if not holds:
        sys.exit(f"Wrong answer: {fault}")


def print_table(columns, rows):
    print("\n| " + " | ".join(columns) + " |\n|---|" + "--:|" * (len(columns) - 1))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


if __name__ == "__main__":
    module, function, arguments = sys.argv[1:]
    print(json.dumps(getattr(import_module(module), function)(*json.loads(arguments))))
