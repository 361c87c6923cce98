"""A coronary tree in three dimensions: tapering tubes in millimetres (LPS), about the middle of the heart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d

from precedent.descriptors.vessel.segments import Segment
from precedent.records.arrays import Floats, Ints, unit

Artery = Literal["LCA", "RCA"]
STEP_MM = 0.2


@dataclass(frozen=True, eq=False)
class Branch:
    points: Floats
    """`STEP_MM` apart."""
    diameters: Floats
    arrival: Floats
    """How far contrast has run from the ostium to reach each point."""
    segments: Ints | None
    """None for a branch too fine to have a name."""


@dataclass(frozen=True)
class Stenosis:
    segment: Segment
    percent: float
    length_mm: float = 10
    along: float = 0.5
    """Where in the segment, from 0 to 1."""


@dataclass(frozen=True)
class _Plan:
    parent: int | None
    leaves_at: float
    through: Sequence[tuple[int, int, int]]
    diameters: tuple[float, float]
    segments: Sequence[Segment]
    chance: float = 1


S = Segment
_PLANS: dict[Artery, list[_Plan]] = {
    "LCA": [
        _Plan(None, 0, [(-2, 10, 39), (5, 11, 40), (12, 12, 39)], (4.6, 4.4), [S.LEFT_MAIN]),
        _Plan(
            0,
            1,
            [(26, 2, 38), (38, -14, 32), (46, -32, 16), (54, -44, -6), (60, -48, -28), (58, -44, -42)],
            (3.8, 1.3),
            [S.PROXIMAL_LAD, S.MID_LAD, S.DISTAL_LAD],
        ),
        _Plan(
            0,
            1,
            [(19, 24, 30), (24, 36, 14), (21, 44, -6), (10, 42, -26), (0, 34, -36)],
            (3.5, 1.5),
            [S.PROXIMAL_CIRCUMFLEX, S.DISTAL_CIRCUMFLEX, S.DISTAL_CIRCUMFLEX],
        ),
        _Plan(1, 0.26, [(52, -2, 28), (66, -6, 12), (74, -14, -8)], (2.3, 1.1), [S.DIAGONAL]),
        _Plan(1, 0.48, [(60, -28, 10), (70, -32, -10)], (1.8, 1.0), [S.DIAGONAL], 0.6),
        _Plan(2, 0.3, [(42, 32, 12), (58, 24, -4), (68, 8, -22)], (2.6, 1.2), [S.MARGINAL]),
        _Plan(2, 0.6, [(38, 38, -22), (54, 22, -36)], (2.1, 1.1), [S.MARGINAL], 0.7),
    ],
    "RCA": [
        _Plan(
            None,
            0,
            [(-8, -10, 36), (-22, -22, 36), (-38, -30, 20), (-45, -30, -6), (-41, -22, -28),
             (-26, -4, -38), (-6, 14, -37)],
            (4.0, 2.8),
            [S.PROXIMAL_RCA, S.MID_RCA, S.DISTAL_RCA],
        ),
        _Plan(0, 1, [(10, 2, -45), (28, -16, -48), (42, -28, -46)], (2.2, 1.1), [S.POSTERIOR_DESCENDING]),
        _Plan(0, 1, [(2, 24, -28), (16, 32, -27), (34, 30, -34)], (2.3, 1.1), [S.POSTEROLATERAL], 0.85),
    ],
}  # fmt: skip
_APEX = unit(np.array([0.55, -0.45, -0.7]))
_PLATEAU = 0.25
"""The share of a stenosis's length that is at its narrowest."""


@dataclass(frozen=True, eq=False)
class Coronaries:
    artery: Artery
    branches: Sequence[Branch]
    stenoses: Sequence[tuple[Stenosis, Floats]] = ()
    """Each with its narrowest point."""

    @classmethod
    def random(cls, rng: np.random.Generator, artery: Artery) -> Self:
        """A healthy tree."""
        shape = rng.uniform(0.88, 1.08) * (np.eye(3) + rng.normal(0, 0.05, (3, 3)))
        calibre, winding = rng.uniform(0.85, 1.2), rng.uniform(0.3, 1.8)
        branches: list[Branch] = []
        for plan in _PLANS[artery]:
            if rng.random() < plan.chance:
                through = (
                    plan.through + rng.normal(0, 0.8 if plan.segments == [S.LEFT_MAIN] else 2.2, (len(plan.through), 3))
                ) @ shape
                parent = None if plan.parent is None else branches[plan.parent]
                start = np.clip(plan.leaves_at + rng.normal(0, 0.04) * (plan.leaves_at < 1), 0, 1)
                diameters = np.multiply(plan.diameters, calibre * rng.uniform(0.92, 1.08))
                branches.append(_grow(rng, parent, start, through, diameters, winding, plan.segments))
        for parent in [each for each in branches if len(each.points) * STEP_MM > 30]:
            for _ in range(rng.poisson(len(parent.points) * STEP_MM / 40)):
                branches.append(_twig(rng, parent, winding))
                if rng.random() < 0.3:
                    branches.append(_twig(rng, branches[-1], winding))
        return cls(artery, branches)

    @property
    def ostium(self) -> Floats:
        return np.asarray(self.branches[0].points[0])

    def narrowed(self, stenosis: Stenosis) -> Self:
        index, places = next(
            (index, places)
            for index, branch in enumerate(self.branches)
            if len(places := np.flatnonzero(branch.segments == stenosis.segment))
        )
        branch, at = self.branches[index], places[int(stenosis.along * (len(places) - 1))]
        away = np.abs(branch.arrival - branch.arrival[at]) / (stenosis.length_mm / 2)
        depth = (1 + np.cos(np.pi * np.interp(away, (_PLATEAU, 1), (0, 1)))) / 2
        branches = list(self.branches)
        branches[index] = replace(branch, diameters=branch.diameters * (1 - depth * stenosis.percent / 100))
        return replace(self, branches=branches, stenoses=[*self.stenoses, (stenosis, branch.points[at])])


def curve(through: Floats) -> Floats:
    """A smooth line through some points, evenly sampled."""
    knots = _run(through)
    fine = make_interp_spline(knots, through, k=min(2, len(through) - 1))(np.linspace(0, knots[-1], 400))
    return _even(fine)


def _run(points: Floats) -> Floats:
    return np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])


def _even(points: Floats) -> Floats:
    run = _run(points)
    return np.stack([np.interp(np.arange(0, run[-1], STEP_MM), run, axis) for axis in points.T], axis=1)


def _grow(
    rng: np.random.Generator,
    parent: Branch | None,
    start: float,
    through: Floats,
    diameters: Floats,
    winding: float,
    segments: Sequence[Segment] = (),
) -> Branch:
    before = 0.0
    if parent:
        at = int(start * (len(parent.points) - 1))
        through, before = np.vstack([parent.points[at], through]), parent.arrival[at]
    points = curve(through)
    # Thin vessels wind more, and more tightly, than thick ones.
    bends = gaussian_filter1d(rng.normal(size=points.shape), (1.2 + diameters.mean()) / STEP_MM, axis=0)
    freedom = np.interp(np.arange(len(points)) * STEP_MM, (0, 20), (0, 1)) * np.linspace(0.6, 1.2, len(points))
    points = _even(points + winding * freedom[:, None] * (bends - bends[0]) / (bends.std() + 0.03))
    count = len(points)
    named = np.array(segments)[np.arange(count) * len(segments) // count] if segments else None
    return Branch(points, np.linspace(diameters[0], diameters[1], count), before + np.arange(count) * STEP_MM, named)


def _twig(rng: np.random.Generator, parent: Branch, winding: float) -> Branch:
    start = rng.uniform(0.15, 0.9)
    at = int(start * (len(parent.points) - 1))
    along = unit(parent.points[at + 1] - parent.points[at])
    aside = unit(np.cross(along, rng.normal(size=3)))
    length = rng.uniform(14, 42) * min(1, parent.diameters[at] / 1.6)
    first = parent.points[at] + 0.4 * length * unit(aside + 0.6 * along)
    last = first + 0.6 * length * unit(0.7 * aside + 0.4 * along + 0.7 * _APEX)
    widest = min(rng.uniform(0.8, 1.5), 0.7 * parent.diameters[at])
    return _grow(rng, parent, start, np.array([first, last]), np.array([widest, min(0.55, widest)]), winding)
