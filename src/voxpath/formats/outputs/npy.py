"""A field as NumPy's .npy file, which records no frame."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.frame import Frame


def write(path: Path, values: NDArray[Any], frame: Frame) -> None:
    with path.open("wb") as file:  # given a name, NumPy would add ".npy" to ".NPY"
        np.save(file, values)
