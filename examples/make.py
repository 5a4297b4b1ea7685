"""Make the scans, maps and queries in this folder. Needs SciPy and rasterio."""

import itertools
import math
import struct
from pathlib import Path

import nibabel
import numpy as np
import rasterio
import tifffile
from PIL import Image
from scipy import ndimage
from scipy.sparse import dok_array
from scipy.sparse.csgraph import dijkstra

HERE = Path(__file__).parent
PAIRS = [
    ((0, 0, 0), (15, 11, 7)),
    ((1, 1, 0), (14, 1, 0)),
    ((1, 10, 7), (14, 10, 7)),
    ((4, 1, 1), (4, 10, 1)),
    ((6, 5, 1), (10, 5, 1)),
]


def make_pores():
    noise = np.random.RandomState(0).normal(size=(32, 40, 48))
    smooth = ndimage.gaussian_filter(noise, (1.5, 3, 3), mode="wrap")
    volume = np.where(smooth < np.quantile(smooth, 0.35), 0, 255).astype(np.uint8)
    tifffile.imwrite(
        HERE / "pores.tif",
        volume,
        imagej=True,
        compression="zlib",
        resolution=(4, 4),
        metadata={"axes": "ZYX", "spacing": 0.5, "unit": "um"},
    )


def make_vessel():
    """Half a turn of a helix, 47.7 mm long. Its radius is 3 mm, but 1.5 mm in the middle."""
    affine = nibabel.affines.from_matvec(np.diag([0.5, 0.5, 0.8]), (-20, -6, -16))
    points = nibabel.affines.apply_affine(affine, np.moveaxis(np.indices((80, 52, 40)), 0, -1))
    depth = np.full(points.shape[:-1], -np.inf)  # inside the wall
    for share in np.linspace(0, 1, 400):
        centre = 14 * math.cos(math.pi * share), 14 * math.sin(math.pi * share), 18.4 * share - 9.6
        radius = 3 - 1.5 * math.exp(-(((share - 0.5) / 0.1) ** 2))
        depth = np.maximum(depth, radius - np.linalg.norm(points - centre, axis=-1))
    image = nibabel.Nifti1Image((80 + 120 * depth).clip(20, 200).astype(np.uint8), affine)
    image.header.set_xyzt_units("mm")
    nibabel.save(image, HERE / "vessel.nii.gz")


def make_keep():
    """A tower on a lawn, with steps up its side that stop three cells above the ground."""
    rock = np.zeros((12, 9, 10), bool)
    rock[:, :, 0] = rock[7:10, 3:6, :7] = True
    for y, top in enumerate((3, 4, 5), 3):
        rock[6, y, : top + 1] = True
    voxels = np.column_stack([np.argwhere(rock), np.ones(rock.sum())]).astype(np.uint8)

    def chunk(name, content, children=b""):
        return name + struct.pack("<2i", len(content), len(children)) + content + children

    model = chunk(b"SIZE", struct.pack("<3i", *rock.shape))
    model += chunk(b"XYZI", struct.pack("<i", len(voxels)) + voxels.tobytes())
    (HERE / "keep.vox").write_bytes(b"VOX " + struct.pack("<i", 150) + chunk(b"MAIN", b"", model))


def make_fibre():
    """A sine wave, 186.0 pixels long, in noise. It fades for a while in the middle."""
    row, column = np.indices((70, 150))
    slope = 20 / 18 * np.cos(column / 18)
    aside = (row - 35 - 20 * np.sin(column / 18)) / np.hypot(1, slope)
    peak = 190 - 120 * np.exp(-(((column - 75) / 6) ** 2))
    noise = np.random.RandomState(0).normal(30, 6, row.shape)
    shades = (noise + peak * np.exp(-(aside**2) / 4)).clip(0, 255)
    Image.fromarray(shades.astype(np.uint8)).save(HERE / "fibre.png", optimize=True)


def true_lengths(rock):
    """Ask SciPy, so that the listed lengths owe nothing to voxpath."""
    numbers = np.arange(rock.size).reshape(rock.shape)
    graph = dok_array((rock.size, rock.size))
    for cell, step in itertools.product(np.argwhere(~rock), np.ndindex(3, 3, 3)):
        near = cell + step - 1
        box = tuple(map(slice, np.minimum(cell, near), np.maximum(cell, near) + 1))
        if (near >= 0).all() and (near < rock.shape).all() and not rock[box].any():
            graph[numbers[*cell], numbers[*near]] = math.dist(cell, near)
    return [dijkstra(graph, indices=numbers[start])[numbers[goal]] for start, goal in PAIRS]


def make_hangar():
    rock = np.zeros((16, 12, 8), bool)
    rock[8] = True  # a wall
    rock[8, 4:7, 0:3] = False  # its door
    rock[3:6, 4:8, 0:3] = True  # a crate
    cells = [f"{x} {y} {z}" for x, y, z in np.argwhere(rock)]
    write_lines("hangar.3dmap", ["voxel 16 12 8", *cells])

    rows = ["version 1", "hangar.3dmap"]
    free_lengths = true_lengths(np.zeros_like(rock))
    for (start, goal), length, free in zip(PAIRS, true_lengths(rock), free_lengths, strict=True):
        rows.append(" ".join(map(str, start + goal)) + f" {length:.8f} {length / free:.3f}")
    write_lines("hangar.3dmap.3dscen", rows)
    rows = [",".join(map(str, start + goal)) for start, goal in PAIRS]
    write_lines("queries.csv", ["sx,sy,sz,gx,gy,gz", *rows])


def make_office():
    """A ROS map of two rooms with a door between them, and a corner that the robot never saw."""
    shades = np.zeros((12, 20), int)
    shades[1:-1, 1:-1] = 254
    shades[:7, 10] = 0
    shades[8:, 16:] = 205
    rows = (" ".join(f"{shade:3}" for shade in row) for row in shades)
    write_lines("office.pgm", ["P2", "20 12", "255", *rows])
    place = ["image: office.pgm", "resolution: 0.25", "origin: [-2.5, -1.5, 0]"]
    write_lines("office.yaml", [*place, "negate: 0", "occupied_thresh: 0.65", "free_thresh: 0.196"])


def make_terrain():
    """The cost of walking a metre: 1 on grass and 4 in a marsh. A lake has no data."""
    cost = np.ones((20, 30), np.uint8)
    cost[12:, 8:22] = 4
    cost[:12, 13:17] = 255
    corner = rasterio.Affine(30, 0, 500_000, 0, -30, 4_650_000)
    size = {"height": 20, "width": 30, "count": 1, "dtype": "uint8"}
    with rasterio.open(
        HERE / "terrain.tiff", "w", **size, crs="EPSG:32633", transform=corner, nodata=255
    ) as terrain:
        terrain.write(cost, 1)


def write_lines(name, lines):
    (HERE / name).write_text("\n".join(lines) + "\n", newline="\n")


if __name__ == "__main__":
    make_pores()
    make_vessel()
    make_keep()
    make_fibre()
    make_hangar()
    make_office()
    make_terrain()
