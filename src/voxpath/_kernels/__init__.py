"""The search loops, and the Python that feeds them. The only place that imports Numba.

There are three loops: `bricks` floods a grid whose steps are all equal, `dijkstra` floods any
other, and `astar` finds routes. Each keeps its whole state in arrays and returns every few tenths
of a second, so that Python can grow a buffer, show progress or take Ctrl-C, and then call again.
"""
