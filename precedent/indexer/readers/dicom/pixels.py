"""Read a stack's pixels into one array, holding no more than two other slices at a time."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import lru_cache
from statistics import mode
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from precedent.indexer.readers.dicom import stored
from precedent.indexer.readers.dicom.grid import Grid
from precedent.indexer.readers.dicom.instance import Frame, Pixels
from precedent.indexer.readers.files import Opener
from precedent.indexer.readers.guard import parsing
from precedent.indexer.readers.hounsfield import AIR_HU, check_hu, to_hu
from precedent.records.errors import RefusedError
from precedent.records.scan import Volume


def read_stack(
    frames: Sequence[Frame], grid: Grid, twins: Sequence[tuple[Frame, Frame]], flags: tuple[str, ...]
) -> Volume:
    hu = np.empty((len(grid.samples), frames[0].pixels.rows, frames[0].pixels.columns), np.int16)
    with parsing("pixel data"), Opener() as opener, ExitStack() as current:

        @lru_cache(maxsize=1)
        def stream(pixels: Pixels) -> BinaryIO:
            current.close()
            return stored.seekable(pixels, current.enter_context(opener.open(pixels.file)))

        @lru_cache(maxsize=2)
        def read(frame: Frame) -> NDArray[np.int16]:
            return _rescale(stored.read(frame.pixels, [frame.index], stream(frame.pixels))[0, ..., 0], frame)

        if not all(np.array_equal(read(one), read(other)) for one, other in twins):
            raise RefusedError(
                "it has different images at one position, and no tag tells them apart; "
                "export each phase as its own series"
            )
        for index, sample in enumerate(grid.samples):
            below, weight = int(sample), sample % 1
            hu[index] = read(frames[below])
            if weight:
                hu[index] = np.rint((1 - weight) * hu[index] + weight * read(frames[below + 1]))
    check_hu(hu)
    return Volume(
        hu=hu,
        affine=grid.affine,
        slice_step_mm=grid.widest_step_mm,
        kvp=mode([frame.kvp for frame in frames if frame.kvp] or [None]),
        contrast_named=any(frame.contrast_named for frame in frames),
        flags=flags + grid.flags,
    )


def _rescale(raw: NDArray[Any], frame: Frame) -> NDArray[np.int16]:
    values = raw.astype(np.float32)
    values *= frame.slope
    values += frame.intercept
    hu = to_hu(values)
    if frame.pixels.padding:
        low, high = frame.pixels.padding
        # Some converters fill the tag with a zero that here means water.
        if low * frame.slope + frame.intercept != 0:
            hu[(raw >= low) & (raw <= high)] = AIR_HU
    return hu
