"""Putting DICOM slices in order by where they lie, and refusing a stack that is not even."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import written
from voxpath.formats.faults import Fault, check_same_size
from voxpath.formats.volumes.anatomical import LPS_TO_RAS, frame_of
from voxpath.formats.volumes.dicom_slices import Slice
from voxpath.formats.volumes.rounding import last_place, roundest
from voxpath.frame import Frame, ask_for_spacing

_COARSEST_PLACE = 0.01  # in mm, since some scanners write positions with two decimals


def stacked(slices: list[Slice]) -> tuple[list[Slice], Frame]:
    """Return the slices by rising k, and their frame."""
    _check_alike(slices)
    first = slices[0]
    if not (first.position and first.directions):
        return _by_number(slices), _unsized(first, "the slices do not say where they lie")
    along_row, down_column = (np.array(first.directions[at : at + 3]) for at in (0, 3))
    normal = first.normal
    slices = sorted(slices, key=lambda one: float(np.dot(one.position, normal)))
    step = _without_rounding(_even_step(slices, normal), slices, normal)
    if min(first.pixel_spacing, default=0) <= 0:
        return slices, _unsized(first, "the slices do not give the size of a pixel")
    height, width = first.pixel_spacing
    affine = np.eye(4)
    affine[:3, 0] = width * along_row / np.linalg.norm(along_row)
    affine[:3, 1] = height * down_column / np.linalg.norm(down_column)
    affine[:3, 2] = step  # not along the normal if the gantry was tilted
    affine[:3, 3] = slices[0].position
    return slices, frame_of(LPS_TO_RAS @ affine, "mm")


def _check_alike(slices: list[Slice]) -> None:
    first = slices[0]
    for one in slices:
        check_same_size(one.name, one.size, first.name, first.size)
        if one.channels != first.channels:
            raise Fault(f"only one of {one.name} and {first.name} is in colour")
        if bool(one.position) != bool(first.position):
            raise Fault(f"only one of {one.name} and {first.name} says where it lies")
        if not _are_close(one.directions, first.directions, atol=1e-3):
            raise Fault(f"{one.name} is not parallel to {first.name}, as in a scout; move it away")
        if not _are_close(one.pixel_spacing, first.pixel_spacing, rtol=1e-4):
            raise Fault(
                f"pixels of different sizes: {written(one.pixel_spacing) or 'none'} in {one.name}, "
                f"but {written(first.pixel_spacing) or 'none'} in {first.name}"
            )


def _are_close(these: tuple[float, ...], those: tuple[float, ...], **tolerance: Any) -> bool:
    return these == those or (len(these) == len(those) and np.allclose(these, those, **tolerance))


def _even_step(slices: list[Slice], normal: NDArray[Any]) -> NDArray[Any]:
    """Return the one step that leads from each slice to the next."""
    positions = np.array([one.position for one in slices])
    gaps = np.diff(positions @ normal)

    def pair(at: Any) -> str:
        return f"{slices[at].name} and {slices[at + 1].name}"

    if gaps.min() <= 1e-3 * gaps.mean():
        raise Fault(
            f"{pair(gaps.argmin())} lie in the same place, as copies, echoes or time points do; "
            "put one volume in a folder of its own"
        )
    usual = np.sort(gaps)[(len(gaps) - 1) // 2]
    # Each of x, y and z is rounded, and in an oblique stack all three add to a gap's error.
    rounding = 1.1 * _COARSEST_PLACE * np.abs(normal).sum()
    allowed = np.clip(rounding, 0.01 * usual, 0.1 * usual)
    if (is_odd := np.abs(gaps - usual) > allowed).any():
        counts, at = (gaps / usual).round(), is_odd.argmax()
        # Several wide gaps in a row are a change of protocol, and not a loss.
        is_loss = counts.min() >= 1 and not (is_odd[1:] & is_odd[:-1]).any()
        if is_loss and (np.abs(gaps - counts * usual) <= counts * allowed).all():
            lost = "a slice is" if counts[at] == 2 else f"{counts[at] - 1:.0f} slices are"
            raise Fault(
                f"{lost} missing between {pair(at)}: "
                f"they are {gaps[at]:.4g} mm apart, and most are {usual:.4g}"
            )
        raise Fault(
            f"the gaps between slices are uneven: {gaps[at]:.4g} mm between {pair(at)}, "
            f"but {usual:.4g} elsewhere; resample the scan, or keep an even part of it"
        )
    step = (positions[-1] - positions[0]) / len(gaps)
    strays = np.linalg.norm(positions - positions[0] - np.outer(range(len(slices)), step), axis=1)
    if strays.max() > 0.1 * usual:
        raise Fault(
            f"the slices are unevenly placed: {slices[strays.argmax()].name} lies "
            f"{strays.max():.3g} mm from its place in an even stack; resample the scan"
        )
    return np.asarray(step)


def _without_rounding(
    step: NDArray[Any], slices: list[Slice], normal: NDArray[Any]
) -> NDArray[Any]:
    """Return the plainest step that the rounding of the first and last positions allows."""
    positions = np.array([one.position for one in slices])
    places = np.minimum([last_place(along) for along in positions.T], _COARSEST_PLACE)
    # Scanners often work in float32, and then write more digits than that holds.
    places = np.maximum(places, np.finfo(np.float32).eps * np.abs(positions).max(axis=0))
    errors, length = places / (len(slices) - 1), float(np.linalg.norm(step))
    is_tilted = (np.abs(step - (step @ normal) * normal) > np.linalg.norm(errors)).any()
    direction = step / length if is_tilted else normal
    stated = (*slices[0].stated_gap, *slices[0].thickness)
    gap = roundest(float(step @ direction), errors @ np.abs(direction), stated)
    return np.asarray(gap * direction)


def _by_number(slices: list[Slice]) -> list[Slice]:
    if len({one.file for one in slices}) == 1:
        return slices
    if len({one.number for one in slices} - {()}) < len(slices):
        raise Fault("the slices have neither places nor numbers of their own to put them in order")
    slices = sorted(slices, key=lambda one: one.number)
    for before, after in itertools.pairwise(slices):
        if after.number[0] > before.number[0] + 1:
            raise Fault(f"a slice is missing between {before.name} and {after.name}")
    return slices


def _unsized(first: Slice, cause: str) -> Frame:
    parts = [*map("{:.7g}".format, first.pixel_spacing[::-1])] or ["WIDTH", "HEIGHT"]
    needed = ask_for_spacing(cause, [*parts, "DEPTH"])
    return Frame(is_xyz_stated=True, unit="mm", spacing_needed=needed)
