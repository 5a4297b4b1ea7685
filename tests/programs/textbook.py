"""A right solution that makes no effort to be quick."""

import sys
from collections import deque

STEPS = [(0, 0, 1), (0, 0, -1), (0, 1, 0), (0, -1, 0), (1, 0, 0), (-1, 0, 0)]


def escape(cells):
    minutes = {cell: 0 for cell, mark in cells.items() if mark == "S"}
    queue = deque(minutes)
    while queue:
        cell = queue.popleft()
        if cells[cell] == "E":
            return f"Escaped in {minutes[cell]} minute(s)."
        for level, row, column in STEPS:
            near = (cell[0] + level, cell[1] + row, cell[2] + column)
            if cells.get(near, "#") != "#" and near not in minutes:
                minutes[near] = minutes[cell] + 1
                queue.append(near)
    return "Trapped!"


if __name__ == "__main__":
    words = iter(sys.stdin.read().split())
    while levels := int(next(words)):
        rows, _ = int(next(words)), next(words)
        cells = {
            (level, row, column): mark
            for level in range(levels)
            for row in range(rows)
            for column, mark in enumerate(next(words))
        }
        print(escape(cells))
