"""Small DICOM files, written by pydicom."""

import numpy as np
from pydicom import Dataset, FileMetaDataset, uid

from voxpath.formats import read_one

STORED = np.arange(5 * 3 * 4, dtype="<i2").reshape(5, 3, 4)  # slice, row, column
AXIAL = (1, 0, 0, 0, 1, 0)


def item(**attributes):
    """Those that are None are left out."""
    dataset = Dataset()
    dataset.update({name: value for name, value in attributes.items() if value is not None})
    return dataset


def decimals(*numbers):
    return [f"{number:.9g}" for number in numbers]


def image(pixels, kind=uid.CTImageStorage, shown="MONOCHROME2", **attributes):
    dataset = item(SOPClassUID=kind, SeriesInstanceUID="1.2.3", SeriesNumber=3)
    dataset.file_meta = FileMetaDataset()
    dataset.set_pixel_data(pixels, shown, 8 * pixels.itemsize)
    dataset.update(item(**attributes))
    return dataset


def save(dataset, path, syntax=None):
    if syntax:
        dataset.file_meta.TransferSyntaxUID = syntax
    dataset.save_as(path, enforce_file_format=True)
    return path


def series(folder, depths=(0, 2, 4, 6, 8), directions=AXIAL, step=None, more=lambda k: {}, at="a"):
    """Name the files against their order, and with no suffix, as some scanners do."""
    step = np.cross(directions[:3], directions[3:]) if step is None else np.array(step)
    for k, depth in enumerate(depths):
        attributes = {
            "ImagePositionPatient": decimals(*((10, 20, 30) + depth * step)),
            "ImageOrientationPatient": decimals(*directions),
            "PixelSpacing": [0.5, 0.25],
            "InstanceNumber": k + 1,
        }
        save(image(STORED[k], **attributes | more(k)), folder / f"{at}{9 - k}")
    return folder


def enhanced(depths, pixels=STORED, each=lambda k: {}, measures=(), **attributes):
    shared = item(
        PlaneOrientationSequence=[item(ImageOrientationPatient=list(AXIAL))],
        PixelMeasuresSequence=[item(PixelSpacing=[0.5, 0.25], **dict(measures))],
    )
    frames = [
        item(PlanePositionSequence=[item(ImagePositionPatient=[10, 20, depth])], **each(k))
        for k, depth in enumerate(depths)
    ]
    groups = {
        "SharedFunctionalGroupsSequence": [shared],
        "PerFrameFunctionalGroupsSequence": frames,
    }
    return image(pixels, **{"kind": uid.EnhancedCTImageStorage} | groups | attributes)


def values_of(path, **options):
    return np.asarray(read_one(path, **options).values)
