"""A genetic algorithm that chooses a subset."""

from collections.abc import Callable

import numpy as np

from precedent.records.arrays import Floats, Mask

_POPULATION, _GENERATIONS, _ELITE = 48, 40, 4
_FIRST_SIZE = 3


def evolve(cost: Callable[[Mask], Floats], genes: int) -> Mask:
    """Tournaments of two, uniform crossover and a mutation in each child. `cost` judges a whole population."""
    rng = np.random.default_rng(0)
    population = rng.random((_POPULATION, genes)) < _FIRST_SIZE / genes
    for _ in range(_GENERATIONS):
        population[np.arange(_POPULATION), rng.integers(genes, size=_POPULATION)] |= ~population.any(axis=1)
        ranked = population[cost(population).argsort(kind="stable")]
        mothers, fathers = ranked[rng.integers(_POPULATION, size=(2, 2, _POPULATION - _ELITE)).min(axis=0)]
        children = np.where(rng.random(mothers.shape) < 0.5, mothers, fathers)
        population = np.vstack([ranked[:_ELITE], children ^ (rng.random(children.shape) < 1 / genes)])
    return np.asarray(ranked[0])
