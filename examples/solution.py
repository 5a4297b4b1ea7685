"""A model answer to "3D dungeon": breadth-first search. Runs on Python 3.5 and later."""

import sys
from collections import deque

# The six ways to go, each as a change of (level, row, column).
STEPS = [(0, 0, 1), (0, 0, -1), (0, 1, 0), (0, -1, 0), (1, 0, 0), (-1, 0, 0)]


def find_start(dungeon):
    for level, plan in enumerate(dungeon):
        for row, line in enumerate(plan):
            if "S" in line:
                return level, row, line.index("S")


def escape_time(dungeon, levels, rows, columns):
    """Return the fewest minutes from S to E, or None if there is no way."""
    start = find_start(dungeon)
    queue = deque([(start, 0)])  # cells that wait for their turn, with their minutes
    seen = {start}  # every cell that has ever joined the queue
    while queue:
        # Take the cell that has waited longest, so that near cells go before far ones.
        (level, row, column), minutes = queue.popleft()
        if dungeon[level][row][column] == "E":
            return minutes
        for up, south, east in STEPS:
            z, y, x = level + up, row + south, column + east
            inside = 0 <= z < levels and 0 <= y < rows and 0 <= x < columns
            if inside and dungeon[z][y][x] != "#" and (z, y, x) not in seen:
                seen.add((z, y, x))  # at once, so that no cell joins twice
                queue.append(((z, y, x), minutes + 1))
    return None


def main():
    # Each number and each row is one word, so blank lines need no care.
    words = iter(sys.stdin.read().split())
    while True:
        levels = int(next(words, "0"))
        if levels == 0:  # "0 0 0", or the end of the input
            break
        rows = int(next(words))
        columns = int(next(words))
        dungeon = []  # dungeon[level][row][column] is one of # . S E
        for _ in range(levels):
            dungeon.append([next(words) for _ in range(rows)])
        minutes = escape_time(dungeon, levels, rows, columns)
        if minutes is None:
            print("Trapped!")
        else:
            print("Escaped in {} minute(s).".format(minutes))


if __name__ == "__main__":
    main()
