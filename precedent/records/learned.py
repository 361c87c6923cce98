"""What training learns, as plain arrays. Using it needs nothing but NumPy, and loading it runs no code."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from precedent.records.arrays import Floats, softmax


def invariants(views: Floats) -> Floats:
    """From (..., views, width), features that are the same whichever view comes first: their mean and spread."""
    return np.concatenate([views.mean(axis=-2), views.std(axis=-2)], axis=-1)


@dataclass(frozen=True, kw_only=True, eq=False)
class Projection:
    """From a case's invariants to the facet in which the classes lie apart."""

    mean: Floats
    matrix: Floats

    def __call__(self, features: Floats) -> Floats:
        return (features - self.mean) @ self.matrix


@dataclass(frozen=True, kw_only=True, eq=False)
class Classifier:
    """A linear discriminant on a case's invariants, scaled so that its scores are calibrated logits."""

    classes: tuple[str, ...]
    coefficients: Floats
    intercepts: Floats
    doubt: float = 0
    """The chance that the scores mean nothing, which keeps any class from being certain."""

    def logits(self, features: Floats) -> Floats:
        return features @ self.coefficients + self.intercepts

    def probabilities(self, features: Floats) -> Floats:
        return (1 - self.doubt) * softmax(self.logits(features)) + self.doubt / len(self.classes)


@dataclass(frozen=True, kw_only=True, eq=False)
class Radii:
    """NN-d: a nearest case is close if its distance, over that case's own nearest distance, is within a radius."""

    weights: Floats
    """Of the facets, for these distances."""
    radius: float
    classes: tuple[str, ...] = ()
    class_radii: tuple[float, ...] = ()

    def of(self, label: str | None) -> float:
        return self.class_radii[self.classes.index(label)] if label in self.classes else self.radius


@dataclass(frozen=True, kw_only=True, eq=False)
class Subclasses:
    """Groups of like shape within each class."""

    names: tuple[str, ...]
    classes: tuple[str, ...]
    descriptions: tuple[str, ...]
    silhouettes: tuple[float, ...]
    """Of the split of each group's class."""
    gaussian_silhouettes: tuple[float, ...]
    """Of a like split of one Gaussian with the class's covariance, which has no groups to find."""
    scale: Floats
    centres: Floats

    def of(self, label: str | None, features: Floats) -> str | None:
        own = [at for at, each in enumerate(self.classes) if each == label]
        return (
            self.names[own[np.square(self.centres[own] - features * self.scale).sum(axis=1).argmin()]] if own else None
        )


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """A line from a measurement to another instrument's readings, which an imported column holds."""

    column: str
    line: Mapping[str, float]


@dataclass(frozen=True, kw_only=True)
class Training:
    """What a model was trained on, by which to tell when it has fallen behind."""

    day: str
    label: str | None
    cases: int
    classes: tuple[str, ...]
    class_counts: tuple[int, ...]
    scores: Mapping[str, float] = field(default_factory=dict)
    """From cross-validation by patient: `precision` at 5, and how many of the `tested` were predicted `right`."""
    readings_column: str | None = None
    """What was calibrated against, with how many values it had and their sum."""
    readings: int = 0
    readings_total: float = 0
