"""Time a game's frame beside w9-pathfinding: one edit, then 200 agents re-plan.

Run: python benchmarks/frames.py    (needs w9-pathfinding, and the Moving AI maps)
Both move through faces, the only rule that the peer has in 3D. Every length is compared.
"""

import time
from statistics import median

import contenders
import grids
import numpy as np
from harness import apart, print_table, require

AGENTS, FRAMES, FARTHEST = 200, 60, 40


def script(name):
    """Return the map, and for each frame a cell to close and each agent's start and goal.

    Agents begin at the map's listed starts, which lie near rock. In each frame they take a step,
    and a cell closes on one's way. All goals stay in reach, as the peer would flood the map if not.
    """
    from voxpath import Grid

    passable, starts, _, _ = contenders.scenarios(name, slice(AGENTS))
    grid, rng = Grid(passable), np.random.default_rng(0)

    def goal_for(start):
        while True:
            goal = start + rng.integers(-FARTHEST, FARTHEST + 1, 3)
            is_near = 0 < np.linalg.norm(goal - start) <= FARTHEST
            is_inside = ((goal >= 0) & (goal < grid.shape)).all()
            if is_near and is_inside and grid.sees(goal, goal) and grid.route(start, goal):
                return tuple(goal.tolist())

    pairs, frames = [(tuple(start.tolist()), goal_for(start)) for start in starts], []
    while len(frames) < FRAMES:
        routes = [list(map(tuple, grid.route(*pair).cells.tolist())) for pair in pairs]
        moved = [(way[1], way[-1] if way[2:] else goal_for(np.array(way[1]))) for way in routes]
        closed = tuple(rng.choice(routes[rng.integers(AGENTS)]).tolist())
        if any(closed in pair for pair in moved):
            continue
        grid.edit(closed, passable=False)
        if all(grid.route(*pair) for pair in moved):
            frames.append((closed, pairs := moved))
        else:
            grid.edit(closed, passable=True)
    return passable, frames


def play(frames, close, plan):
    seconds, routes = [], []
    for closed, pairs in frames:
        began = time.perf_counter()
        close(closed)
        planned = [plan(start, goal) for start, goal in pairs]
        seconds.append(time.perf_counter() - began)
        routes += planned
    return seconds, routes


def ours(name, neighbours):
    from voxpath import Grid

    passable, frames = script(name)
    grid = Grid(passable, neighbours=neighbours)
    seconds, routes = play(frames, lambda cell: grid.edit(cell, passable=False), grid.route)
    return seconds, [route.length for route in routes]


def peer(name):
    from w9_pathfinding.envs import Grid3D
    from w9_pathfinding.pf import AStar

    passable, frames = script(name)
    width, height, depth = passable.shape
    grid = Grid3D(width=width, height=height, depth=depth)
    for cell in np.argwhere(~passable).tolist():
        grid.add_obstacle(tuple(cell))
    seconds, routes = play(frames, grid.add_obstacle, AStar(grid).find_path)
    return seconds, [len(route) - 1 for route in routes]


def rows():
    def in_ms(seconds):
        return f"{median(seconds) * 1000:.1f}", f"{max(seconds) * 1000:.1f}"

    for name in ("Complex", "A1"):
        (theirs, expected), (seconds, lengths) = apart(peer, name), apart(ours, name, 6)
        require(lengths == expected, name)
        yield (
            f"{name}, 6",
            *in_ms(theirs),
            *in_ms(seconds),
            f"{median(theirs) / median(seconds):.1f}",
        )
        seconds, shorter = apart(ours, name, 26)
        require(np.all(np.array(shorter) <= lengths), name)
        yield f"{name}, 26", "", "", *in_ms(seconds), ""


if __name__ == "__main__":
    if grids.MAPS.is_dir():
        columns = ["Peer: median, ms", "worst", "voxpath: median, ms", "worst", "Times faster"]
        print_table(["Map, neighbours", *columns], rows())
    else:
        print("\nFrames skipped: ../shared/data is absent.")
