"""Level 4: the cheapest routes from some roots, where a step of chance p costs log((1 - p) / p).

A likely step costs less than nothing, which Dijkstra's method cannot take: a route could gain for ever by going to
and fro. So steps may only lead away from the roots. That leaves no cycle, and dynamic programming is exact.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra

from precedent.records.arrays import Floats, Ints

_STEP = 6  # Costs are for this many pixels, so that many short steps gain no more than one long one.
_LEAST_LOG_ODDS = -3.5
_JUNCTION = 5.0
"""What a branch must gain to be worth starting."""
_LESSER_TREE = 0.3


def grow(pairs: Ints, lengths: Floats, log_odds: Floats, roots: Ints, count: int) -> Ints:
    """The steps of the cheapest tree among `count` nodes. A branch ends where going on would gain nothing more."""
    usable = np.flatnonzero(log_odds > _LEAST_LOG_ODDS)
    if not len(usable) or not len(roots):
        return np.zeros(0, int)
    effort = lengths[usable] * (0.3 + np.logaddexp(0, -log_odds[usable]))
    away = dijkstra(coo_array((effort, pairs[usable].T), (count, count)), False, roots, min_only=True)
    ends = away[pairs[usable]]
    usable = usable[np.isfinite(ends).all(axis=1) & (ends[:, 0] != ends[:, 1])]
    steps = np.take_along_axis(pairs[usable], away[pairs[usable]].argsort(axis=1), axis=1)
    order = away[steps[:, 1]].argsort()
    costs = -log_odds[usable] * lengths[usable] / _STEP

    cheapest: dict[int, float] = dict.fromkeys(roots.tolist(), 0.0)
    arrival: dict[int, tuple[int, float, int]] = {}
    for (start, stop), cost, step in zip(*(each[order].tolist() for each in (steps, costs, usable)), strict=True):
        if (total := cheapest[start] + cost) < cheapest.get(stop, np.inf):
            cheapest[stop], arrival[stop] = total, (start, cost, step)
    return _pruned(arrival, set(roots.tolist()))


def _pruned(arrival: dict[int, tuple[int, float, int]], roots: set[int]) -> Ints:
    """From the tips inwards, each node learns what lies beyond it. Its best child goes on; others are junctions."""
    beyond: dict[int, list[tuple[float, int]]] = {}
    for node, (parent, cost, _) in reversed(arrival.items()):
        gains = sorted((gain for gain, _ in beyond.get(node, [])), reverse=True)
        gain = sum(gains[:1]) + sum(max(each - _JUNCTION, 0) for each in gains[1:]) - cost
        if gain > (_JUNCTION if parent in roots else 0):
            beyond.setdefault(parent, []).append((gain, node))
    kept, waiting = [], list(roots)
    while waiting:
        for rank, (gain, node) in enumerate(sorted(beyond.get(waiting.pop(), []), reverse=True)):
            if rank == 0 or gain > _JUNCTION:
                kept.append(arrival[node][2])
                waiting.append(node)
    return np.array(kept, int)


def strongest(pairs: Ints, log_odds: Floats, volumes: Floats, count: int) -> Ints:
    """Roots for when nothing else says where the tree is: the best step of each large web of likely ones."""
    likely = np.flatnonzero(log_odds > 0)
    if not len(likely):
        return np.zeros(0, int)
    _, webs = connected_components(coo_array((log_odds[likely], pairs[likely].T), (count, count)), False)
    web, worth = webs[pairs[likely, 0]], (log_odds * volumes)[likely]
    totals = np.bincount(web, worth)
    large = np.flatnonzero(totals > _LESSER_TREE * totals.max())
    return np.array([pairs[likely[np.where(web == each, worth, 0).argmax()], 0] for each in large])
