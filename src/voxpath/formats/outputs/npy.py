"""A field as NumPy's .npy file, which records no frame."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.frame import Frame


def write(path: Path, distances: NDArray[np.float32], frame: Frame) -> None:
    with path.open("wb") as file:  # given a name, NumPy would add ".npy" to ".NPY"
        np.save(file, distances)
