"""A SimpleITK image in memory."""

from typing import Any

import numpy as np
import SimpleITK

from voxpath._limits import check_size
from voxpath.formats.picking import Choice
from voxpath.formats.volume import Volume
from voxpath.formats.volumes.anatomical import frame_of, itk_affine, itk_axes, view_in_space

_DICOM_MODALITY = "0008|0060"


def read_object(image: Any, choice: Choice) -> Volume:
    """An image has no unit of its own. ITK's readers of NIfTI and DICOM give mm."""
    count = image.GetDimension()
    stored = SimpleITK.GetArrayViewFromImage(image).reshape(*image.GetSize()[::-1], -1).T
    view = view_in_space(stored.shape, stored.dtype, itk_axes(count), choice.pick)
    check_size(view.shape, stored.itemsize)
    directions = np.reshape(image.GetDirection(), (count, count))
    affine = itk_affine(directions, image.GetSpacing(), image.GetOrigin())
    has_unit = image.HasMetaDataKey("xyzt_units") and image.GetMetaData("xyzt_units") != "0"
    unit = "mm" if has_unit or image.HasMetaDataKey(_DICOM_MODALITY) else None
    values = stored[view.index()].copy(order="K")  # a view would not keep the image alive
    return Volume(values, frame_of(affine, unit, is_flat=count == 2))
