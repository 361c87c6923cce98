"""One vessel, from point to point."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from precedent.descriptors.vessel.study import Study
from precedent.descriptors.vessel.tree import Tree
from precedent.records.arrays import Floats, Ints
from precedent.records.errors import UsageError
from precedent.records.lumen import Pixel, Trace

_REACH = 20  # How far from a centreline a point may be given, in the grid's pixels.
_TOUCHING = 5
_CROSSING_COST = 30  # Where a tip touches another vessel, that is the way only if it saves this much.


def between(study: Study, start: Pixel, end: Pixel) -> Trace:
    first, last = (_nearest(study, np.array(each, float)) for each in (start, end))
    before = dijkstra(_graph(study.tree), False, [first], return_predecessors=True)[1][0]
    if first == last:
        raise UsageError("both points are at the same place on the vessel; give two that are apart")
    if before[last] < 0:
        raise UsageError("no vessel was found to join the two points; choose points on one stretch of the drawn tree")
    path = [last]
    while path[-1] != first:
        path.append(int(before[path[-1]]))
    return along(study, np.array(path[::-1]))


def along(study: Study, path: Ints) -> Trace:
    tree = study.tree
    run = np.r_[0, np.hypot(*np.diff(tree.points[path], axis=0).T).cumsum()]
    return Trace(
        unit=study.unit,
        points=[(x, y) for x, y in study.placement.to_input(tree.points[path].astype(float)).round(1).tolist()],
        distances=(run * study.per_pixel).round(2).tolist(),
        diameters=(tree.diameters[path].astype(float) * study.per_pixel).round(2).tolist(),
        tortuosity=round(tree.tortuosity(path), 2),
        lesions=[study.lesion(each) for each in study.narrowings if each.point in path],
    )


def principal(study: Study) -> Trace:
    """From the ostium down the vessel of the tightest lesion, or else down the greatest vessel."""
    tree = study.tree
    point = study.narrowings[0].point if study.narrowings else 0
    return along(study, np.array(tree.upstream(tree.vessels[tree.vessel_of[point]].stop - 1)[::-1]))


def _nearest(study: Study, point: Floats) -> int:
    away = np.hypot(*(study.tree.points - study.placement.to_grid(point)).T)
    nearest = int(away.argmin())
    if not away[nearest] <= _REACH:
        x, y = study.placement.to_input(study.tree.points[nearest])
        raise UsageError(f"no vessel was found at {point[0]:g},{point[1]:g}; the nearest is at {x:.0f},{y:.0f}")
    return nearest


def _graph(tree: Tree) -> "coo_array[np.floating]":
    """The tree, with its loops closed again: where two vessels cross, either may be the one meant."""
    steps = np.flatnonzero(np.diff(tree.vessel_of) == 0)
    links = [np.c_[steps, steps + 1], np.c_[tree.starts, tree.junctions][tree.junctions >= 0]]
    joined, finder = sum(map(len, links)), KDTree(tree.points)
    for vessel in tree.vessels:
        tip = vessel.stop - 1
        near = finder.query_ball_point(tree.points[tip], tree.diameters[tip] / 2 + _TOUCHING)
        links += [np.array([[tip, each]]) for each in near if not vessel.start <= each < vessel.stop]
    pairs = np.concatenate(links)
    costs = np.hypot(*np.diff(tree.points[pairs], axis=1)[:, 0].T) + 1e-3
    costs[joined:] += _CROSSING_COST
    return coo_array((costs, (pairs[:, 0], pairs[:, 1])), (len(tree.points),) * 2)
