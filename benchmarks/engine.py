"""Time `Grid` beside dijkstra3d and a compiled A*, checking every answer.

Run: python benchmarks/engine.py [SIDE]    (needs dijkstra3d and a C compiler)
Prints a table, and writes docs/benchmark.png when the side is the default.
"""

import sys
from statistics import geometric_mean

import contenders
import grids
import numpy as np
from harness import apart, print_table, require

SIDE = 256
JOBS = {
    "route 6": "Route, 6 neighbours",
    "field 6": "Field, 6 neighbours",
    "field 26": "Field, 26, cutting corners",
    "field costs": "Field with costs, 6",
}


def is_right(job, kind, side):
    ours, theirs = (np.load(contenders.answer_path(who)) for who in ("ours", "peer"))
    if job == "field costs":  # the peer charges the entered cell, so its numbers differ
        oracle = np.load(apart(contenders.cost_oracle, kind, side))
        return np.allclose(ours, oracle, rtol=1e-6, atol=0)
    if job == "field 26":  # the peer adds in float32, and drifts
        is_near = np.allclose(np.where(ours < np.inf, theirs, np.inf), ours, rtol=1e-2)
        return is_near and contenders.is_shortest_with_26(ours, grids.load(kind, side)[0])
    return np.array_equal(ours, theirs)


def race(job, kind, side):
    grids.path_of(kind, side)
    theirs, ours = (apart(who, job, kind, side) for who in (contenders.peer, contenders.ours))
    require(is_right(job, kind, side), f"{job} on {kind}")
    return theirs, ours


def race_queries(name):
    (theirs, their_faults), (ours, our_faults) = (
        apart(who, name) for who in (contenders.peer_queries, contenders.our_queries)
    )
    require(their_faults == our_faults == 0, name)
    return theirs, ours


def draw(results, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.4), layout="constrained")
    panels = figure.subplots(1, len(results), sharey=True)
    highest = max(theirs / ours for cases in results.values() for theirs, ours in cases.values())
    for panel, (job, cases) in zip(panels, results.items(), strict=True):
        ratios = [theirs / ours for theirs, ours in cases.values()]
        panel.bar_label(
            panel.bar(list(cases), np.subtract(ratios, 1), bottom=1), [f"{r:.1f}" for r in ratios]
        )
        panel.set_title(job, fontsize=10)
        panel.set(yscale="log", ylim=(0.8, 2 * highest))
        panel.axhline(1, color="black", linewidth=0.8)
        panel.tick_params(axis="x", labelsize=8)
    panels[0].set_ylabel("Times faster than the peer")
    panels[0].yaxis.set_major_formatter("{x:g}")
    figure.savefig(path, dpi=110)


def rows(results):
    for job, cases in results.items():
        for case, (theirs, ours) in cases.items():
            yield f"{job}: {case}", f"{theirs:.3f}", f"{ours:.3f}", f"{theirs / ours:.1f}"
        mean = geometric_mean(theirs / ours for theirs, ours in cases.values())
        yield f"**{job}: geometric mean**", "", "", f"**{mean:.1f}**"


def main(side):
    results = {
        title: {kind: race(job, kind, side) for kind in grids.KINDS} for job, title in JOBS.items()
    }
    if grids.MAPS.is_dir():
        results["Moving AI queries"] = {name: race_queries(name) for name in grids.MAP_NAMES}
    print_table(["Job", "Peer, s", "voxpath, s", "Times faster"], rows(results))
    draw(results, grids.ROOT / "docs/benchmark.png" if side == SIDE else grids.FOLDER / "chart.png")
    if not grids.MAPS.is_dir():
        print("\nMoving AI maps skipped: ../shared/data is absent.")
        return
    print()
    for name in grids.MAP_NAMES:
        seconds, faults = apart(contenders.our_queries, name, True, None)
        require(faults == 0, name)
        print(f"{name}: every listed length matches to 1e-6, in {seconds:.1f} s on all cores.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else SIDE)
