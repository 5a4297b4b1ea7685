"""The benchmarks' grids, made once and kept under build/."""

import random
from pathlib import Path

import numpy as np

from voxpath.contest.dungeons import ROCK, make_cells

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "build" / "benchmarks"
MAPS = ROOT.parent / "shared" / "data" / "movingai"
MAP_NAMES = ("Simple", "Complex", "A1")
KINDS = ("open", "random", "pores", "maze")
PORE_SHARE, PORE_SMOOTHNESS, PORE_PERIOD = 0.3, 3, 512


def kept(name, make):
    path = FOLDER / f"{name}.npy"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        np.save(draft := path.with_suffix(".draft.npy"), make())
        draft.rename(path)
    return path


def path_of(kind, side):
    return kept(f"{kind}-{side}", lambda: _pores(side) if kind == "pores" else _dungeon(kind, side))


def load(kind, side):
    """Return the open cells, and two far corners, which are open."""
    return np.load(path_of(kind, side)), (0, 0, 0), (side - 1,) * 3


def costs(side):
    return np.random.default_rng(2).random((side,) * 3, np.float32) * 9 + 1


def _dungeon(kind, side):
    cells = make_cells(kind, (side,) * 3, random.Random(1))
    return np.frombuffer(cells, np.uint8).reshape((side,) * 3) != ROCK


def _pores(side):
    """Threshold smoothed noise, which repeats past 512 cells, and clear the two corners."""
    from scipy.ndimage import gaussian_filter

    noise = np.random.default_rng(1).random((min(side, PORE_PERIOD),) * 3, np.float32)
    noise = gaussian_filter(noise, PORE_SMOOTHNESS, mode="wrap")
    pores = noise < np.quantile(noise[::2, ::2, ::2], PORE_SHARE)
    pores = np.pad(pores, (0, side - len(pores)), mode="wrap")
    pores[:12, :12, :12] = pores[-12:, -12:, -12:] = True
    return pores
