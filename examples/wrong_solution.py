"""A solution with a common mistake, for `voxpath stress` to find."""

import sys

STEPS = [(0, 0, 1), (0, 0, -1), (0, 1, 0), (0, -1, 0), (1, 0, 0), (-1, 0, 0)]


def escape(cells):
    minutes = {cell: 0 for cell, mark in cells.items() if mark == "S"}
    queue = list(minutes)
    while queue:
        cell = queue.pop()  # the mistake: this takes the newest cell, not the oldest
        if cells[cell] == "E":
            return f"Escaped in {minutes[cell]} minute(s)."
        for level, row, column in STEPS:
            near = (cell[0] + level, cell[1] + row, cell[2] + column)
            if cells.get(near, "#") != "#" and near not in minutes:
                minutes[near] = minutes[cell] + 1
                queue.append(near)
    return "Trapped!"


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
