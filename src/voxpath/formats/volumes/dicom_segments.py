"""One segment of a DICOM segmentation, whose file leaves out the frames where that is empty."""

import itertools
from dataclasses import replace

import numpy as np

from voxpath._messages import option
from voxpath.formats.faults import ChoiceNeeded, Fault
from voxpath.formats.volumes.dicom_slices import MOST_SLICES, Slice

_MOST_LISTED = 12
_SAME_DEPTH = 0.01  # as a share of a pixel


def chosen_segment(labels: dict[int, str], wanted: int | None) -> int:
    listed = "; ".join(f"{number}: {labels[number]!r}" for number in sorted(labels)[:_MOST_LISTED])
    listed += "; ..." * (len(labels) > _MOST_LISTED)
    if wanted is None and len(labels) > 1:
        example = option("pick", f"segment={min(labels)}", str({"segment": min(labels)}))
        raise ChoiceNeeded(f"holds {len(labels)} segments ({listed}); pick one, as in {example}")
    if wanted is not None and wanted not in labels:
        raise Fault(f"there is no segment={wanted}; the segments are {listed}")
    return min(labels) if wanted is None else wanted


def with_blanks(slices: list[Slice], segment: int | None) -> list[Slice]:
    """Return a segment's slices, or a label map's, with a blank one wherever none is stored.

    They span the frames of all segments, so that each segment of a file has the same grid.
    """

    def own(some: list[Slice]) -> list[Slice]:
        return [one for one in some if segment is None or one.segment in ((), (segment,))]

    first = slices[0]
    if not all(one.position and one.directions for one in slices):
        return own(slices)
    depths = np.array([one.position for one in slices]) @ first.normal
    order = np.argsort(depths, kind="stable")
    gaps = np.diff(depths[order])
    is_step = gaps > _SAME_DEPTH * min(first.pixel_spacing, default=1)
    levels = [[slices[at] for at in part] for part in np.split(order, np.flatnonzero(is_step) + 1)]
    filled = [one for level in levels for one in own(level) or [replace(level[0], index=None)]]
    if len(levels) == 1:
        return filled
    steps = (gaps[is_step] / _gap(first, gaps[is_step].min())).round()
    if steps.sum() > MOST_SLICES:
        raise Fault(f"its frames lie {steps.sum():.3g} slices apart, which makes no sense")
    for (below, above), count in zip(itertools.pairwise(levels), steps, strict=True):
        for at in np.linspace(below[0].position, above[0].position, int(count) + 1)[1:-1]:
            filled.append(replace(below[0], index=None, position=tuple(at)))
    return filled


def _gap(first: Slice, least: float) -> float:
    """Return the distance between slices, given the least between any two that are stored."""
    if first.stated_gap:
        return first.stated_gap[0] if first.stated_gap[0] < 1.1 * least else least
    if first.thickness and least > 1.5 * first.thickness[0]:
        raise Fault(
            f"its frames are {first.thickness[0]:.4g} mm thick but {least:.4g} or more apart, so "
            "empty ones may be left out between them; save it with SpacingBetweenSlices"
        )
    return least
