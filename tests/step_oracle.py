"""A naive reference for moves, walkers, links, wrapping and boxes, a cell at a time."""

import heapq
import itertools
import math

import numpy as np

from voxpath import Walk

AXES_CHANGED = {4: 1, 8: 2, 6: 1, 18: 2, 26: 3}


class World:
    """Takes the arguments of Grid, but for a radius and any-angle steps."""

    def __init__(self, passable, **options):
        self.shape, self.options = passable.shape, options
        self.cost = np.ones(self.shape) if options.get("cost") is None else options["cost"]
        self.open = passable & (self.cost < math.inf)
        self.walk = options["moves"] if isinstance(options.get("moves"), Walk) else None
        self.size = np.array(np.broadcast_to(options.get("size") or 1, passable.ndim))
        if self.walk:
            self.size[self.walk.up] = 1
            self.up = np.eye(passable.ndim, dtype=int)[self.walk.up] * self.walk.rise
        self.usable = {cell for cell in np.ndindex(self.shape) if self.is_usable(cell)}
        self.steps = {cell: list(self.steps_from(cell)) for cell in self.usable}

    def wrapped(self, cell):
        pairs = enumerate(zip(cell, self.shape, strict=True))
        wrap = self.options.get("wrap", ())
        cell = tuple(int(at % side if axis in wrap else at) for axis, (at, side) in pairs)
        return (
            cell if all(0 <= at < side for at, side in zip(cell, self.shape, strict=True)) else None
        )

    def under_box(self, mask, cell):
        cells = (self.wrapped(np.add(cell, part)) for part in np.ndindex(*self.size))
        return [at is not None and mask[at] for at in cells]

    def fits(self, cell):
        levels = [level * self.up for level in range(self.walk.height)] if self.walk else [0]
        return all(all(self.under_box(self.open, np.add(cell, level))) for level in levels)

    def is_usable(self, cell):
        if not self.walk:
            return self.fits(cell)
        is_on_ladder = self.walk.ladders is not None and any(
            self.under_box(self.walk.ladders, cell)
        )
        return self.fits(cell) and (
            is_on_ladder or not all(self.under_box(self.open, cell - self.up))
        )

    def offsets_from(self, cell):
        moves, axes = self.options.get("moves"), len(self.shape)
        if self.walk:
            yield from self.walks_from(np.array(cell))
        elif moves is not None:
            yield from moves
        else:
            cuts = self.options.get("cut_corners") and not self.options.get("size")
            for way in itertools.product((-1, 0, 1), repeat=axes):
                if (
                    0
                    < np.count_nonzero(way)
                    <= AXES_CHANGED[self.options.get("neighbours", 2 * axes)]
                ):
                    box = itertools.product(*({0, by} for by in way))
                    if cuts or all(self.fits(np.add(cell, part)) for part in box):
                        yield way

    def walks_from(self, cell):
        walk, up = self.walk, self.up
        sideways = [way for way in np.eye(len(cell), dtype=int) if not way @ up]
        yield from (up, -up)
        for way in [*sideways, *np.negative(sideways)]:
            for rise in range(-walk.drop, walk.climb + 1):
                path = [cell + at * up for at in range(rise + 1)]
                path += [cell + way + at * up for at in range(rise, 1)]
                if all(map(self.fits, path)):
                    yield way + rise * up
        if walk.diagonal and len(sideways) == 2:
            for first, second in itertools.product(*((way, -way) for way in sideways)):
                if self.fits(cell + first) and self.fits(cell + second):
                    yield first + second

    def steps_from(self, cell):
        """Yield each end, the step's length, and that without costs."""
        moves = self.options.get("moves")
        for offset in self.offsets_from(cell):
            if (end := self.wrapped(np.add(cell, offset))) in self.usable:
                plain = math.hypot(*np.multiply(offset, self.options.get("spacing", 1)))
                plain = moves[offset] if isinstance(moves, dict) else plain
                first = end if self.options.get("cost_rule") == "enter" else cell
                yield end, plain * (float(self.cost[first]) + float(self.cost[end])) / 2, plain
        for start, end, length in self.options.get("links", ()):
            if start == cell and end in self.usable:
                yield end, length, length

    def field(self, sources, initial=None, towards=False):
        steps = self.steps
        if towards:
            steps = {cell: [] for cell in self.usable}
            for cell, ends in self.steps.items():
                for end, *lengths in ends:
                    steps[end].append((cell, *lengths))
        found = np.full(self.shape, math.inf)
        queue = sorted(zip(initial or [0] * len(sources), sources, strict=True))
        while queue:
            distance, cell = heapq.heappop(queue)
            if found[cell] == math.inf:
                found[cell] = distance
                for end, length, _ in steps[cell]:
                    heapq.heappush(queue, (distance + length, end))
        return found

    def length_of(self, cells):
        """It is inf if any step is not legal."""
        return math.fsum(
            min((length for end, length, _ in self.steps[cell] if end == after), default=math.inf)
            for cell, after in itertools.pairwise(map(tuple, np.asarray(cells).tolist()))
        )


def mixed_case(seed):
    """Return a generator, and a 2D or 3D grid's arguments with a random mixture of options."""
    rng = np.random.default_rng(seed)
    axes = 2 if rng.random() < 0.4 else 3
    shape = tuple(rng.integers(1, 13 if axes == 2 else 8, axes).tolist())
    passable = rng.random(shape) >= rng.choice([0.03, 0.12, 0.3])
    options = {"spacing": tuple(rng.choice([1, 1, 0.3, 2.5], axes))}

    def any_cell():
        return tuple(rng.integers(shape).tolist())

    if seed % 3 == 0:
        ladders = rng.random(shape) < 0.2 if rng.random() < 0.5 else None
        options["moves"] = Walk(
            *rng.integers((1, 0, 0), (4, 4, 5)).tolist(),
            up=int(rng.integers(axes)),
            diagonal=rng.random() < 0.5,
            ladders=ladders,
            rise=int(rng.choice([1, 1, -1])),
        )
    elif seed % 3 == 1:
        offsets = [tuple(way) for way in rng.integers(-3, 4, (9, axes)).tolist() if any(way)]
        lengths = rng.choice([0, 0.1, 1, 7], len(offsets), p=[0.03, 0.2, 0.6, 0.17]).tolist()
        options["moves"] = dict(zip(offsets, lengths, strict=True)) if seed % 2 else offsets
    else:
        options["neighbours"] = int(rng.choice([4, 8] if axes == 2 else [6, 18, 26]))
        options["cut_corners"] = rng.random() < 0.4
    if rng.random() < 0.5:
        options["wrap"] = tuple(np.flatnonzero(rng.random(axes) < 0.6).tolist())
    if rng.random() < 0.5:
        lengths = rng.choice([0, 0.01, 1, 2.5, 30], 6).tolist()
        options["links"] = [(any_cell(), any_cell(), length) for length in lengths]
    if rng.random() < 0.3:
        size = np.minimum(rng.integers(1, 3, axes), shape)
        size[[options["moves"].up] if seed % 3 == 0 else []] = 1
        options["size"] = tuple(size.tolist())
    if rng.random() < 0.5:
        options["cost"] = np.where(
            rng.random(shape) < 0.03, np.inf, 10 ** rng.uniform(-1, 1, shape)
        )
        options["cost_rule"] = ("cross", "enter")[int(rng.random() < 0.5)]
    return rng, passable, options
