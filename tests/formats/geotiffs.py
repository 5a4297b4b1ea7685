"""Small GeoTIFFs, written by rasterio."""

import numpy as np
import rasterio
import rasterio.warp
from rasterio import Affine

UTM = "EPSG:32633"
NORTH_UP = Affine(30, 0, 500_000, 0, -30, 4_650_000)
TURNED = Affine(24, -36, 500_000, -18, -48, 4_650_000)
SITE = 'LOCAL_CS["site",UNIT["metre",1]]'
ONES = np.ones((6, 11), np.uint8)


def saved(name, values=ONES, crs=UTM, transform=NORTH_UP, mask=None, tags=None, **options):
    bands = values.reshape(-1, *values.shape[-2:])
    size = dict(zip(("count", "height", "width"), bands.shape, strict=True))
    later = {
        key: options.pop(key) for key in ("scales", "offsets", "colorinterp") if key in options
    }
    with rasterio.open(
        name, "w", "GTiff", **size, dtype=bands.dtype, crs=crs, transform=transform, **options
    ) as dataset:
        for key, value in later.items():
            setattr(dataset, key, value)
        dataset.update_tags(**tags or {})
        dataset.write(bands)
        if mask is not None:
            dataset.write_mask(mask)
    return name


def with_wall(value, dtype):
    """Ones, but for a column of this value with a door in its last row."""
    values = ONES.astype(dtype)
    values[:-1, 5] = value
    return values


WALL = with_wall(0, bool)
