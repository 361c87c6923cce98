"""The index's immutable part on the disk: a flat FAISS index of the vectors, and after it their sketches."""

import contextlib
import tempfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import faiss
import numpy as np

from precedent.records.arrays import Floats, Ints
from precedent.records.model import Model
from precedent.store import vectors
from precedent.store.catalog import Transaction
from precedent.store.sketches import Sketches

FOLDER = "index"
_LAYOUT = 1  # To raise it has every file built again.
_PAGE, _PAGES_CHECKED = 65_536, 64  # All of a small file is summed on opening, and a sample of a large one.


@dataclass(frozen=True, eq=False)
class Rows:
    """Each is a vector followed by its facets' squared lengths."""

    flat: Any
    ids: Ints
    sketches: Sequence[Sketches] = ()
    file: Path | None = None

    @classmethod
    def read(cls, tx: Transaction, model: Model, *, after: int) -> Self:
        flat, ids = faiss.IndexFlatIP(model.width + len(model.facets)), list[Ints]([np.zeros(0, np.int64)])
        for own, block in vectors.after(tx, model, after):
            flat.add(np.hstack([block, model.squares(block)]))
            ids.append(own)
        return cls(flat, np.concatenate(ids))

    @cached_property
    def values(self) -> Floats:
        """The index's own memory."""
        if not len(self.ids):
            return np.zeros((0, self.flat.d), np.float32)
        return np.asarray(faiss.rev_swig_ptr(self.flat.get_xb(), len(self.ids) * self.flat.d)).reshape(-1, self.flat.d)

    def places(self, ids: Ints) -> Ints:
        """Of those that it holds."""
        places = np.searchsorted(self.ids, held := ids[ids <= self.last])
        return np.asarray(places[self.ids[places] == held])

    @property
    def last(self) -> int:
        return int(self.ids[-1]) if len(self.ids) else 0

    @property
    def is_untouched(self) -> bool:
        """To read a mapped file that has been cut short would end the process."""
        with contextlib.suppress(OSError):
            return self.file is None or self.file.name.endswith(f".{self.file.stat().st_mtime_ns}.faiss")
        return False


def load(archive: Path, tx: Transaction, model: Model, sketched: int) -> Rows | None:
    for file in (archive / FOLDER).glob(f"{model.kind}.*.faiss"):
        # Whatever is wrong with a file, even that another process has just replaced it, it can be made again.
        with contextlib.suppress(OSError, RuntimeError, ValueError):
            content = np.asarray(np.memmap(file, mode="r"))
            if file.name == _name(tx, model, int(file.name.split(".")[1]), file):
                flat = faiss.read_index(str(file), faiss.IO_FLAG_MMAP_IFC)
                size = 4 * sketched * Sketches.size(flat.ntotal, model.width)
                ids, rest = np.split(content[len(content) - size - 8 * flat.ntotal :], [8 * flat.ntotal])
                sketches = [Sketches.read(each, model.width) for each in np.split(rest.view(np.float32), sketched)]
                return Rows(flat, ids.view(np.int64), sketches, file)
    return None


def build(archive: Path, tx: Transaction, model: Model, weights: Sequence[Floats]) -> Rows:
    """With a sketch under each of some sets of weights."""
    plain, folder = Rows.read(tx, model, after=0), archive / FOLDER
    sketches = [Sketches.of(plain.values[:, : model.width], model.spread(each)) for each in weights]
    # On a full or read-only disk the search still has its answer; only the next one is slower.
    with contextlib.suppress(OSError, RuntimeError), contextlib.ExitStack() as tidying:
        folder.mkdir(exist_ok=True)
        discard(archive, model.kind)
        with tempfile.NamedTemporaryFile(dir=folder, prefix=f"{model.kind}.", delete=False) as stream:
            tidying.callback(Path(stream.name).unlink, missing_ok=True)
            faiss.write_index(plain.flat, faiss.PyCallbackIOWriter(stream.write))  # type: ignore[attr-defined]
            stream.write(bytes(-stream.tell() % 64))
            for array in (plain.ids, *(part for each in sketches for part in (each.basis, each.rows))):
                stream.write(array.data)
        Path(stream.name).replace(folder / _name(tx, model, plain.last, Path(stream.name)))
    return load(archive, tx, model, len(weights)) or Rows(plain.flat, plain.ids, sketches)


def discard(archive: Path, kind: str = "*") -> None:
    """The next search builds it again."""
    for file in (archive / FOLDER).glob(f"{kind}.*"):
        file.unlink(missing_ok=True)


def _name(tx: Transaction, model: Model, last_row: int, file: Path) -> str:
    """It stays right only while the file is untouched and the catalog is the one that it was made from."""
    stat, content = file.stat(), np.memmap(file, mode="r")
    starts = range(0, len(content), max(len(content) // _PAGES_CHECKED, _PAGE))
    checksum = zlib.crc32(
        b"".join(content[start : start + _PAGE].tobytes() for start in starts), len(content) + _LAYOUT
    )
    return f"{model.kind}.{last_row}.{vectors.stamp(tx, model, last_row)}.{checksum}.{stat.st_mtime_ns}.faiss"
