"""The search loops, and the Python that feeds them. The only place that imports Numba.

There are two loops. `bricks` floods a grid whose steps are all equal; `best_first` does the
rest. Both keep their whole state in arrays and return every few tenths of a second, so that
Python can grow a buffer, show progress or take Ctrl-C, and then call again.
"""
