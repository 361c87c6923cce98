"""A case's vectors under a model."""

from precedent.descriptors import kind_named
from precedent.records.arrays import Floats
from precedent.records.findings import Anatomy
from precedent.records.model import Model


def vectorise(model: Model, anatomy: Anatomy) -> Floats:
    """One row for each view."""
    kind = kind_named(model.kind)
    parts = dict(kind.embed(anatomy))
    for learner in kind.learners:
        if learner.name in model.parameters:
            parts[learner.name] = learner.transform(model.parameters[learner.name], learner.prepare(anatomy)[None])[0]
    return model.join(parts)


def fixed_weights(model: Model) -> Floats:
    """The weights under which a model ranks as it would untrained."""
    return model.weights_of({facet.name: facet.weight for facet in kind_named(model.kind).facets})


def closeness_weights(model: Model) -> Floats:
    """Those by which it is judged whether a precedent is close."""
    return model.radii.weights if model.radii else fixed_weights(model)
