"""A stored spine as it now reads: which vertebra is which, and which can be used, after any corrections."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from precedent.descriptors.spine import faults
from precedent.descriptors.spine.names import L5, NAMES, REPORTED, SCORED
from precedent.descriptors.spine.protocol import Protocol
from precedent.records.arrays import Floats
from precedent.records.errors import UsageError
from precedent.records.findings import Anatomy, Correction

# Corrections are tied to places in the patient, not to names or rows, which a fuller copy of the scan may shift.
# Each is a centre, then the number that the vertebra there was given, whether it is used, or whether it is fractured.
CORRECTIONS = ("named", "ruled", "graded")
_SAME_BODY_MM = 10
_BELOW_L5 = {"L6": L5 + 1, "S1": L5 + 1}


@dataclass(frozen=True, kw_only=True, eq=False)
class Level:
    row: int
    number: int
    values: dict[str, float]
    fault: str | None
    is_fractured: bool
    is_used: bool

    @property
    def name(self) -> str:
        return NAMES[self.number]

    @property
    def remark(self) -> str:
        return "fractured" if self.is_fractured else self.fault or ("" if self.is_used else "excluded")


@dataclass(frozen=True, eq=False)
class Reading:
    levels: list[Level]
    """From the head down."""
    protocol: Protocol
    is_renamed: bool

    @classmethod
    def of(cls, anatomy: Anatomy) -> "Reading":
        kvp, named, aorta, muscle = anatomy["protocol"].tolist()
        protocol = Protocol(kvp=kvp, contrast_named=bool(named), aorta_hu=aorta, muscle_hu=muscle)
        names, numbers = anatomy["features"].tolist(), anatomy["numbers"]
        rows = [dict(zip(names, row, strict=True)) for row in anatomy["bodies"].tolist()]
        renamed, ruled, graded = (_by_row(anatomy, each) for each in CORRECTIONS)
        numbers = numbers + sum(int(number) - numbers[row] for row, number in list(renamed.items())[-1:])
        levels = []
        for row, values in enumerate(rows):
            neighbours = [rows[at] for at in (row - 1, row + 1) if 0 <= at < len(rows)]
            fault = faults.fault(values, neighbours, rows)
            is_fractured = bool(graded.get(row, faults.is_fractured(values, neighbours)))
            values |= {
                "density_mg_cm3": protocol.density(values["hu"]),
                "abmd_g_cm2": protocol.density(values["whole_hu"]) * values["thickness_mm"] / 10_000,
                "wedge_ratio": values["anterior_height_mm"] / values["posterior_height_mm"],
            }
            if numbers[row] in REPORTED:
                levels.append(
                    Level(
                        row=row,
                        number=int(numbers[row]),
                        values=values,
                        fault=fault,
                        is_fractured=is_fractured,
                        is_used=bool(ruled.get(row, not (fault or is_fractured))),
                    )
                )
        return cls(sorted(levels, key=lambda level: level.number), protocol, bool(renamed))

    @property
    def scored(self) -> list[Level]:
        return [level for level in self.levels if level.is_used and level.number in SCORED]

    @property
    def missing(self) -> list[str]:
        """The levels between the highest and the lowest that could not be measured at all."""
        numbers = [level.number for level in self.levels]
        return [NAMES[number] for number in range(numbers[0], numbers[-1]) if number not in numbers]

    def named(self, name: str) -> Level:
        for level in self.levels:
            if level.name == name.strip().upper():
                return level
        raise UsageError(f"this case has no level {name!r}; it has {', '.join(level.name for level in self.levels)}")


def corrected(anatomy: Anatomy, correction: Correction) -> Anatomy:
    """Renaming one level renames them all, since they follow one another."""
    reading, numbers = Reading.of(anatomy), {NAMES[number]: number for number in REPORTED} | _BELOW_L5

    def entries(earlier: str, new: Iterable[tuple[str, float]]) -> Floats:
        rows = [[*anatomy["centres"][reading.named(name).row], value] for name, value in new]
        return np.array([*([] if correction.reset else anatomy[earlier]), *rows]).reshape(-1, 4)

    wanted = {old: numbers.get(new.strip().upper(), 0) for old, new in correction.rename.items()}
    if not all(wanted.values()):
        raise UsageError(f"a level is one of {', '.join(numbers)}")
    shifts = {number - reading.named(old).number for old, number in wanted.items()}
    if len(shifts) > 1:
        raise UsageError("those names do not follow one another; rename one level, and the others follow")
    if shifts and reading.levels[-1].number + min(shifts) > L5 + 1:
        raise UsageError("that would leave more than one vertebra below L5")
    if shifts and not any(level.number + min(shifts) in REPORTED for level in reading.levels):
        raise UsageError("that would leave no vertebra from T10 to L5")
    changes = (
        wanted.items(),
        _verdicts(correction.include, correction.exclude),
        _verdicts(correction.fractured, correction.not_fractured),
    )
    return {**anatomy, **{name: entries(name, new) for name, new in zip(CORRECTIONS, changes, strict=True)}}


def _verdicts(yes: Sequence[str], no: Sequence[str]) -> list[tuple[str, float]]:
    if both := {name.upper() for name in yes} & {name.upper() for name in no}:
        raise UsageError(f"the corrections to {min(both)} contradict each other")
    return [*((name, 1) for name in yes), *((name, 0) for name in no)]


def _by_row(anatomy: Anatomy, corrections: str) -> dict[int, float]:
    """In the order in which they were made."""
    found: dict[int, float] = {}
    for *centre, value in anatomy[corrections].tolist():
        distances = np.linalg.norm(anatomy["centres"] - centre, axis=1)
        if distances.min() < _SAME_BODY_MM:
            found.pop(row := int(distances.argmin()), None)
            found[row] = value
    return found
