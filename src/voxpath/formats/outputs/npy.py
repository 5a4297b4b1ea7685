"""A field as NumPy's .npy file, which records no spacing."""

from pathlib import Path

import numpy as np

from voxpath.formats.volume import Spacing, Volume
from voxpath.grid import Field


def write(path: Path, field: Field, spacing: Spacing, like: Volume) -> None:
    with path.open("wb") as file:  # given a name, NumPy would add ".npy" to ".NPY"
        np.save(file, field.distances)
