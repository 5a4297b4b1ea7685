"""Where a NIfTI's cells lie. Its header says so up to three times: pixdim, the qform and the sform.

Programs differ in which they trust. If these disagree, we refuse whatever depends on it.
"""

from contextlib import suppress
from typing import Any

import numpy as np
from nibabel.spatialimages import HeaderDataError
from numpy.typing import NDArray

from voxpath._messages import option, written
from voxpath.formats.faults import ChoiceNeeded, Fault
from voxpath.formats.volumes.rounding import roundest
from voxpath.frame import Affine, Form, Frame, ask_for_spacing, is_usable, sides_of

_LENGTH_ERROR = 1e-4  # relative; the forms are float32, and often made from DICOM's rounded numbers
_DIRECTION_ERROR = 2e-3  # near a half turn, a float32 quaternion keeps only half of its digits
_ORIGIN_ERROR = 0.01  # in cells


def frame_of(header: Any, pixdim: Any, shape: tuple[int, ...], picked: str | None) -> Frame:
    """Place the cells by the form that is picked, or else the sform, the qform or pixdim alone."""
    count = len(shape)
    stated = np.abs([float(str(side)) for side in pixdim])  # by way of text, 0.1 stays 0.1
    is_known = np.isfinite(stated) & (stated > 0)
    sides = np.where(is_known, stated, 1.0)
    qform, sform = _form(header, "qform", sides), _form(header, "sform", sides)
    fits = not sform.code or _sides_fit(sform.affine, sides, is_known & (np.arange(3) < count))
    if (picked == "s" and not sform.code) or (picked == "q" and not qform.code and fits):
        raise Fault(f"it has no {picked}form; leave out {option('pick', 'form=' + picked)}")
    if picked:  # outputs then get this one as both of their forms
        affine = (qform if picked == "q" else sform).affine
        qform = Form(affine, qform.code)
        sform = Form(affine, sform.code if picked == "s" else qform.code)
    spacing_needed = place_needed = None
    if qform.code and sform.code and not _lie_alike(qform.affine, sform.affine, count):
        if _shear(sform.affine, count) > _LENGTH_ERROR:
            raise ChoiceNeeded(f"its sform is sheared, and its qform is another; {_advice()}")
        place_needed = f"its qform and sform put it in different places; {_advice()}"
    if sform.code and picked != "q":
        own = sides_of(sform.affine)
        if not (fits or picked):
            spacing_needed = (
                f"the sform gives the spacing {written(own[:count])}, but "
                f"{'the qform' if qform.code else 'pixdim'} gives {written(sides[:count])}; "
                f"{_advice()}, or give {option('spacing')}"
            )
        error = float(np.finfo(np.float32).eps)  # of the sform's numbers
        is_same = np.isclose(own, sides, rtol=_LENGTH_ERROR, atol=0)
        sides = np.where(is_same, sides, [roundest(side, error * side) for side in own])
        is_known[:] = True
    elif is_known[:count].any() and (~is_known[:count] & np.greater(shape, 1)).any():
        example = [f"{side:.7g}" if 0 < side < np.inf else "SIZE" for side in stated[:count]]
        spacing_needed = ask_for_spacing(f"pixdim is {written(stated[:count])}", example)
    placement = sform.affine if sform.code else qform.affine
    if not (sform.code or qform.code) and is_usable(base := header.get_base_affine()):
        placement = base
    frame = Frame(
        is_xyz_stated=True,
        spacing=tuple(sides.tolist()) if is_known[:count].any() else None,
        placement=placement,
        is_anatomical=bool(sform.code or qform.code),
        nifti_forms=(qform, sform),
        spacing_needed=spacing_needed,
        place_needed=place_needed,
        is_z_up=True,  # even with no form, as in Analyze
    )
    return frame.without_depth() if count == 2 else frame


def _advice() -> str:
    sform, qform = (option("pick", f"form={name}", str({"form": name})) for name in "sq")
    return f"choose with {sform} or {qform}"


def _form(header: Any, name: str, sides: NDArray[Any]) -> Form:
    """Return one form. One that is unset or makes no sense gets code 0, and the bare spacing."""
    if code := int(header[f"{name}_code"]):
        with suppress(ValueError, HeaderDataError):
            if is_usable(affine := getattr(header, f"get_{name}")()):
                return Form(affine, code)
    return Form(np.diag([*sides, 1.0]), 0)


def _sides_fit(sform: Affine, sides: NDArray[Any], matters: NDArray[np.bool_]) -> bool:
    """For a sheared stack, writers give either the step between slices or their distance."""
    distances = 1 / np.linalg.norm(np.linalg.inv(sform[:3, :3]), axis=1)
    fits = np.isclose([sides_of(sform), distances], sides, rtol=_LENGTH_ERROR, atol=0)
    return bool(fits[:, matters].any(axis=0).all())


def _directions(affine: Affine, count: int) -> NDArray[Any]:
    return np.asarray(affine[:3, :count] / sides_of(affine)[:count])


def _shear(affine: Affine, count: int) -> float:
    """Return the largest cosine between two axes."""
    directions = _directions(affine, count)
    return float(np.abs(directions.T @ directions - np.eye(count)).max())


def _lie_alike(qform: Affine, sform: Affine, count: int) -> bool:
    """A qform cannot hold a shear, so its axes may be as far off as straightening turns them."""
    turns = np.linalg.norm(_directions(qform, count) - _directions(sform, count), axis=0)
    straightening = np.sqrt(count - 1) * np.arcsin(_shear(sform, count))
    shift = np.linalg.norm(qform[:3, 3] - sform[:3, 3]) / sides_of(sform).min()
    return bool(turns.max() <= straightening + _DIRECTION_ERROR and shift <= _ORIGIN_ERROR)
