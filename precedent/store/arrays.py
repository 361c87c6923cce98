"""Named arrays as bytes, in NumPy's own format. Nothing is ever pickled."""

import io
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from precedent.records.errors import DamagedError


def pack(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    if isinstance(arrays, Packed):
        return arrays.npz
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


class Packed(Mapping[str, NDArray[Any]]):
    """Each array is inflated when it is first asked for."""

    def __init__(self, npz: bytes) -> None:
        self.npz, self._inflated = npz, dict[str, NDArray[Any]]()
        with _reading():
            self._arrays: Mapping[str, NDArray[Any]] = np.load(io.BytesIO(npz), allow_pickle=False)

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._inflated:
            with _reading():
                self._inflated[name] = self._arrays[name]
        return self._inflated[name]

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Packed, (self.npz,)

    def __contains__(self, name: object) -> bool:
        return name in self._arrays

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (BadZipFile, EOFError, OSError, ValueError, zlib.error):
        raise DamagedError("something stored in the catalog cannot be read; run `precedent check`") from None
