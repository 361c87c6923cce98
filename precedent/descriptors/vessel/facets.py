"""The vessel's facets. None needs millimetres, which most single frames lack: sizes are relative to the tree's."""

import numpy as np

from precedent.descriptors.vessel.segments import Segment
from precedent.descriptors.vessel.study import Study
from precedent.descriptors.vessel.tree import STEP, Tree
from precedent.records.arrays import Floats, unit
from precedent.records.findings import Anatomy
from precedent.records.model import Facet

_CELLS, _CELL_SD = np.array([-1.1, 0, 1.1]), 0.6  # In units of the tree's own spread.
_DIRECTIONS = 6
_TERRITORIES = (
    (Segment.PROXIMAL_RCA, Segment.MID_RCA),
    (Segment.DISTAL_RCA, Segment.POSTERIOR_DESCENDING, Segment.POSTEROLATERAL),
    (Segment.LEFT_MAIN, Segment.PROXIMAL_LAD),
    (Segment.MID_LAD, Segment.DISTAL_LAD, Segment.DIAGONAL),
    (Segment.PROXIMAL_CIRCUMFLEX, Segment.MARGINAL, Segment.DISTAL_CIRCUMFLEX),
)

FACETS: tuple[Facet, ...] = (
    Facet("layout", len(_CELLS) ** 2 * _DIRECTIONS + 5 * len(_TERRITORIES), 1.0),
    Facet("branching", 4, 0.1),
    Facet("calibre", 3, 0.05),
    Facet("lesions", len(_TERRITORIES) + 3, 0.15),
)


def embed(anatomy: Anatomy) -> dict[str, Floats]:
    """One view. Each divisor is about the usual difference between two angiograms."""
    study = Study.from_arrays(anatomy)
    tree = study.tree
    weights = tree.diameters * np.where(tree.is_main, 1, 0.5)
    offsets = tree.points - np.average(tree.points, axis=0, weights=weights)
    spread = float(np.sqrt(np.average(np.square(offsets), axis=0, weights=weights).mean()))
    places, weights = offsets / spread, weights / weights.sum()
    main = tree.diameters[tree.is_main]
    lengths = np.log([len(main) * STEP / spread, len(tree.points) / len(main), 2 + (tree.junctions >= 0).sum()])
    parts = {
        "layout": np.r_[_flow(tree, places, weights), _territories(tree, places, weights)],
        "branching": np.r_[lengths / (0.8, 0.8, 1.4), np.log(tree.main_tortuosity - 0.98) / 1.4],
        "calibre": np.log([tree.proximal_diameter / spread, *np.percentile(main, (50, 15)) / spread]) / 0.7,
        "lesions": _lesions(study, spread),
    }
    return {name: part[None] for name, part in parts.items()}


def _flow(tree: Tree, places: Floats, weights: Floats) -> Floats:
    """How much vessel there is in each part of the picture, running each way from the ostium."""
    across, down = np.exp(-np.square(places.T[..., None] - _CELLS) / (2 * _CELL_SD**2))
    headings = np.arctan2(*tree.tangents.T)[:, None] - np.arange(_DIRECTIONS) * 2 * np.pi / _DIRECTIONS
    amounts = np.einsum("p,px,py,pd->xyd", weights, across, down, np.exp(4 * np.cos(headings)))
    return np.asarray(1.1 * unit(np.sqrt(amounts.ravel())))


def _territories(tree: Tree, places: Floats, weights: Floats) -> Floats:
    """How much of each there is, where, and which way it runs."""
    columns = np.c_[np.ones(len(places)), 0.6 * places, tree.tangents]
    own = np.array([np.isin(tree.segments, each) for each in _TERRITORIES]) * weights
    return np.asarray(0.45 * (own @ columns / np.sqrt(own.sum(axis=1, keepdims=True) + 0.02)).ravel())


def _lesions(study: Study, spread: float) -> Floats:
    """The tightest in each territory and of all, then their number and their length."""
    found, segments = study.narrowings, study.tree.segments
    tightest = [
        max((each.percent / 100 for each in found if segments[each.point] in territory), default=0)
        for territory in (*_TERRITORIES, range(-1, len(Segment)))
    ]
    return np.asarray(1.3 * np.r_[tightest, 0.4 * np.log1p([len(found), sum(each.length for each in found) / spread])])
