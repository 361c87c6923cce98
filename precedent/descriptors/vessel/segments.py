"""The parts of the coronary tree that the network tells apart: the SYNTAX segments, with like ones joined."""

from enum import IntEnum


class Segment(IntEnum):
    PROXIMAL_RCA = 0
    MID_RCA = 1
    DISTAL_RCA = 2
    POSTERIOR_DESCENDING = 3
    POSTEROLATERAL = 4
    LEFT_MAIN = 5
    PROXIMAL_LAD = 6
    MID_LAD = 7
    DISTAL_LAD = 8
    DIAGONAL = 9
    PROXIMAL_CIRCUMFLEX = 10
    MARGINAL = 11
    DISTAL_CIRCUMFLEX = 12

    @property
    def words(self) -> str:
        return " ".join(word if word in ("RCA", "LAD") else word.lower() for word in self.name.split("_"))

    @property
    def is_right(self) -> bool:
        return self < Segment.LEFT_MAIN
