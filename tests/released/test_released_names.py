"""Every released name, argument and flag. These lists only grow."""

import inspect
import operator

import pytest

import voxpath
import voxpath.chunked
import voxpath.pictures
from voxpath import cli
from voxpath.scene.inputs import Options

RULES = "neighbours=None, cut_corners=False, spacing=None, cost=None, radius=0"
READING = f"open=None, array=None, pick=None, raw=None, {RULES}"
SIGNATURES = {
    "Grid": "passable, *, neighbours=None, cut_corners=False, spacing=1, cost=None, radius=0, "
    "neighbors=None",
    "Grid.route": "self, start, goal, *, limit=None, closest=False",
    "Grid.distance": "self, start, goal, *, limit=None",
    "Grid.distances": "self, starts, goals, threads=None, *, limit=None",
    "Grid.edit": "self, cells, *, passable=None, cost=None",
    "Grid.field": "self, sources, limit=None, *, threads=None",
    "Grid.tortuosity": "self, axis, *, threads=None",
    "Grid.sees": "self, a, b",
    "Grid.nearest_open": "self, point",
    "Grid.clearance": "self",
    "Grid.bottleneck": "self, start, goal",
    "Field.route_to": "self, cell",
    "Field.next_cells": "self, cells",
    "Field.nearest_sources": "self",
    "Route": "cells, length",
    "Tortuosity": "mean, min, porosity, through_fraction",
    "Loaded.to_index": "self, points",
    "Loaded.to_world": "self, cells",
    "load": f"path, *, dungeon=None, {READING}",
    "solve": "text",
    "pictures.text": "grid, start, goal, *, width=80, colour=False",
    "pictures.figure": "grid, start, goal, *, title=''",
    "pictures.interactive": "grid, start, goal, *, title=''",
    "chunked.field": f"path, sources, output, *, client, limit=None, chunk=128, {READING}",
    "chunked.tortuosity": f"path, axis, *, client, chunk=128, {READING}",
    "chunked.route": "store, goal",
}
GRID = (
    "--open --neighbours --neighbors --cut-corners --spacing --cost --dungeon --array --pick --raw"
    " --radius --region --walk --size --links --wrap --cost-rule"
)
ENDS, CENTRELINE = "--world --snap", "--centreline --centerline --via"
CLUSTER = "--workers --scheduler --chunk"
FLAGS = {
    "solve": "",
    "route": f"--from --to --limit --closest --json -o --output {ENDS} {CENTRELINE} {GRID}",
    "show": f"--from --to --limit --closest --distances -o --output {ENDS} {CENTRELINE} {GRID}",
    "batch": f"-o --output --world --limit {GRID}",
    "field": f"--from -o --output --limit --fill --seeds --nearest {ENDS} {GRID} {CLUSTER}",
    "tortuosity": f"--axis --phases --bottleneck -o --output --json {GRID} {CLUSTER}",
    "generate": "--kind --size --count --seed -o --output",
    "validate": "--kattis",
    "stress": "-o --output --time-limit",
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_every_released_call_still_fits(name):
    released = inspect.signature(eval(f"lambda {SIGNATURES[name]}: None")).parameters
    current = inspect.signature(operator.attrgetter(name)(voxpath)).parameters
    passed_on = {"chunk": 128, "title": "", **vars(Options())} if "options" in current else {}
    for position, old in enumerate(released.values()):
        if old.name not in current:
            assert passed_on[old.name] == old.default
            continue
        new = current[old.name]
        assert new.kind == old.kind
        assert old.default in (new.default, old.empty)
        assert old.kind == old.KEYWORD_ONLY or list(current)[position] == old.name
    for added in current.keys() - released.keys() - {"options"}:
        assert current[added].default is not inspect.Parameter.empty


def test_the_public_attributes(workspace):
    loaded = voxpath.load("examples/tower.txt", dungeon=1)
    grid, start = loaded.grid, loaded.start
    route, field, tortuosity = grid.route(start, start), grid.field(start), grid.tortuosity(0)
    for value, names in [
        (loaded, "affine axes exits grid start to_index to_world unit"),
        (grid, "cut_corners neighbours passable radius shape spacing"),
        (route, "cells geometric_length length steps"),
        (field, "distances"),
        (tortuosity, "count mean min porosity std through_fraction values"),
    ]:
        assert set(names.split()) <= set(dir(value))
        assert type(value) is getattr(voxpath, type(value).__name__)
    assert (route.cells.dtype, field.distances.dtype, grid.passable.dtype) == ("i4", "f4", bool)
    assert field.distances.flags.c_contiguous
    assert field.distances.flags.writeable


def test_the_commands_and_their_flags():
    found = {
        name: {flag for option in command.params for flag in option.opts if flag.startswith("-")}
        for name, command in cli.commands.commands.items()
    }
    assert found == {name: set(flags.split()) for name, flags in FLAGS.items()}
