"""From a CT to a spine's anatomy: the canal, the discs, the levels, then each body."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from precedent.descriptors.kind import OtherKindError
from precedent.descriptors.sampling import Sampler
from precedent.descriptors.spine import body, canal, discs, levels, report, tissues, vertebra, views
from precedent.descriptors.spine.body import Body
from precedent.descriptors.spine.column import Column
from precedent.descriptors.spine.faults import HEIGHTS
from precedent.descriptors.spine.names import L1, L3, L5, REPORTED
from precedent.descriptors.spine.protocol import Protocol
from precedent.descriptors.spine.reading import CORRECTIONS
from precedent.records.arrays import unit
from precedent.records.findings import Findings, Segmentation
from precedent.records.scan import Volume

_VOXEL_MM, _QUIET_HU = 1.2, 40
_SPARE_LEVELS = 2  # Kept above the highest that is reported, for a correction to bring in.
_NEAR_EDGE_MM, _CUT_SHORT = 12, 0.85
_LEAST_SECTION_MM2, _LEAST_UNCOUNTED_SECTION_MM2 = 700, 1000  # Width by depth. A neck's vertebrae are smaller.
_FAINT_DISCS, _PLAIN_DISCS, _EVEN_MARROW_HU = 0.5, 0.85, 60
_NO_SPINE = "no whole lumbar vertebra is in view"


@dataclass(frozen=True, eq=False)
class _Found:
    number: int
    body: Body
    values: dict[str, float]


def analyse(scan: Volume, kind: str) -> Findings:
    sampler = Sampler(scan, _VOXEL_MM)
    quiet = sampler if sampler.noise_hu <= _QUIET_HU else Sampler(scan, _VOXEL_MM, _QUIET_HU)
    path = canal.follow(quiet)
    column = None if path is None else Column.along(path, quiet)
    found_discs = discs.find(quiet, column) if column else []
    if column is None or len(found_discs) < 2:
        raise OtherKindError(_NO_SPINE)
    counting = levels.count(quiet, column, found_discs)
    # With nothing to count from, a stretch of lumbar spine is likeliest to be its middle.
    lowest = counting.lowest or min(L3 + (len(found_discs) - 2) // 2, L5)
    found = _whole(
        sampler,
        [
            _Found(number, each, values)
            for number, pair in zip(itertools.count(lowest, -1), itertools.pairwise(found_discs))
            if REPORTED[0] - _SPARE_LEVELS <= number <= L5
            and (each := body.between(sampler, quiet, column, *pair)).is_whole
            and (values := vertebra.measure(each))
        ],
    )
    lumbar = [each.values for each in found if each.number >= L1 and _is_a_vertebra(each.values)]
    sections = [values["width_mm"] * values["depth_mm"] for values in lumbar]
    if not sections or np.median(sections) < (_LEAST_SECTION_MM2 if counting.lowest else _LEAST_UNCOUNTED_SECTION_MM2):
        raise OtherKindError(_NO_SPINE)

    bodies, shown = [each.body for each in found], [each for each in found if each.number in REPORTED]
    above_iliacs = [each.body for each in shown if each.number <= L3]
    aorta, muscle = tissues.aorta_hu(quiet, above_iliacs), tissues.muscle_hu(sampler, [each.body for each in shown])
    protocol = Protocol(kvp=scan.kvp or np.nan, contrast_named=scan.contrast_named, aorta_hu=aorta, muscle_hu=muscle)
    anatomy = {
        "features": np.array(list(found[0].values)),
        "bodies": np.array([list(each.values.values()) for each in found], float),
        "numbers": np.array([each.number for each in found]),
        "centres": np.array([each.origin for each in bodies]),
        "doubt": np.array(counting.doubt or ""),
        "protocol": np.array([scan.kvp or np.nan, scan.contrast_named, aorta, muscle]),
        "slice_step_mm": np.array(scan.slice_step_mm),
        "scan_flags": np.array(scan.flags, str),
        **dict.fromkeys(CORRECTIONS, np.empty((0, 4))),
        **views.keep(
            sampler, column, bodies, aorta if protocol.contrast in ("arterial", "portal") and aorta > 0 else None
        ),
    }
    labels = partial(
        views.labels, [each.body for each in shown], [each.number for each in shown], scan.hu.shape, scan.affine
    )
    return replace(report.findings(kind, anatomy), segmentation=Segmentation(scan.affine, labels))


def _is_a_vertebra(values: dict[str, float]) -> bool:
    """Parts of a skull's base can pass for one, but between faint discs, and with sinuses and dense bone for marrow."""
    return values["plainness"] > (_FAINT_DISCS if values["sd_hu"] < _EVEN_MARROW_HU else _PLAIN_DISCS)


def _whole(sampler: Sampler, found: Sequence[_Found]) -> list[_Found]:
    """Without a short body at the scan's very end, where the edge can pass for a disc and the body for fractured."""

    def is_cut(end: _Found, beside: _Found) -> bool:
        reach = end.values["middle_height_mm"] / 2 + _NEAR_EDGE_MM
        beyond = end.body.origin + reach * unit(end.body.origin - beside.body.origin)
        # In the canal and along the body, since the edge may cross the spine aslant.
        hu = sampler.at(beyond + np.array([-20, 0, 15])[:, None] * end.body.axes[1])
        shortest, usual = (min(each.values[name] for name in HEIGHTS) for each in (end, beside))
        return bool(shortest < _CUT_SHORT * usual and not (hu > -500).all())

    if len(found) < 2:
        return list(found)
    return list(found[is_cut(found[0], found[1]) : len(found) - is_cut(found[-1], found[-2])])
