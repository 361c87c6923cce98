import numpy as np

from precedent.descriptors.vessel.hierarchy import routes


def grown(steps, lengths=()):
    """From each step's two nodes and its log odds."""
    pairs, log_odds = np.array(list(steps)), np.array(list(steps.values()), float)
    kept = routes.grow(
        pairs, np.array([6.0 * dict(lengths).get(pair, 1) for pair in steps]), log_odds, np.array([0]), pairs.max() + 1
    )
    return {tuple(pair) for pair in pairs[kept].tolist()}


def test_a_longer_route_wins_if_its_steps_are_likely():
    # Dijkstra's method would settle node 3 by the long step, at -7, before it saw the short ones, at -1 -4 -4.
    steps = {(0, 3): 2, (0, 1): 1, (1, 2): 4, (2, 3): 4, (3, 4): 9}
    assert grown(steps, {(0, 3): 3.5}) == set(steps) - {(0, 3)}


def test_an_unlikely_step_is_crossed_only_for_what_lies_beyond():
    assert grown({(0, 1): 6, (1, 2): -2, (2, 3): 3}) == {(0, 1), (1, 2), (2, 3)}
    assert grown({(0, 1): 6, (1, 2): -2, (2, 3): 1}) == {(0, 1)}


def test_a_branch_must_pay_for_its_junction():
    trunk = {(0, 1): 6, (1, 2): 9}
    assert grown(trunk | {(1, 3): 3, (3, 4): 3}) == {*trunk, (1, 3), (3, 4)}
    assert grown(trunk | {(1, 3): 3}) == set(trunk)


def test_what_no_root_reaches_is_left_out():
    assert grown({(0, 1): 6, (2, 3): 9}) == {(0, 1)}
