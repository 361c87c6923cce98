"""The FAISS index: a cache of one model's vectors, as an immutable base file plus the catalog's newer rows.

It only proposes. Its rows may be of cases since changed or erased, so each is checked against the catalog.
"""

import contextlib
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import faiss
import numpy as np

from precedent.records.arrays import Floats, Ints
from precedent.records.model import Model
from precedent.store import vectors
from precedent.store.catalog import Transaction

FOLDER = "index"
_PAGE, _PAGES_CHECKED = 65_536, 64  # All of a small file is summed on opening, and a sample of a large one.
_MOST_NEWER_ROWS = 1000  # Every search reads these from the catalog; more are worth a new base file.


@dataclass(frozen=True)
class _Base:
    index: faiss.Index
    last_row: int


class Index:
    """Exact search among the vectors that one transaction sees, under any facet weights.

    A row is a vector x followed by its facets' squared lengths. Against the probe (2wq, -w), its inner product
    is w.|q|² - w.|q - x|², so the highest product is the least weighted distance, whatever the weights.
    """

    def __init__(self, archive: Path, tx: Transaction, model: Model) -> None:
        self.model, self._folder = model, archive / FOLDER
        self.load(tx)

    def load(self, tx: Transaction, *, rebuild: bool = False) -> None:
        model, folder = self.model, self._folder
        base = None if rebuild else _open_base(folder, tx, model)
        if base is None or vectors.count_after(tx, model, base.last_row) > _MOST_NEWER_ROWS:
            base = _read_catalog(tx, model, after=0)
            _save_base(folder, tx, model, base)
        self._parts = [base.index, _read_catalog(tx, model, after=base.last_row).index]

    def nearest(self, views: Floats, weights: Floats, count: int, among: Ints | None = None) -> tuple[Ints, Floats]:
        """The `count` rows nearest to any view, nearest first, with squared distances good to float32."""
        model = self.model
        probes = np.hstack([2 * model.spread(weights) * views, np.tile(-weights, (len(views), 1))], dtype=np.float32)
        own_squares = model.squares(views) @ weights
        selector = None if among is None else faiss.IDSelectorBatch(among.astype(np.int64))
        only_those = faiss.SearchParameters()
        only_those.sel = selector
        rows, squares = [], []
        for part in self._parts:
            products, found = part.search(probes, count, params=only_those)
            real = found >= 0  # Short answers are padded with -1.
            rows.append(found[real])
            squares.append((own_squares[:, None] - products)[real])
        row, square = np.concatenate(rows), np.concatenate(squares)
        order = np.argsort(square, kind="stable")
        _, first = np.unique(row[order], return_index=True)
        best = order[np.sort(first)[:count]]
        return row[best], square[best]


def discard(archive: Path, kind: str = "*") -> None:
    """The next search builds it again."""
    for file in (archive / FOLDER).glob(f"{kind}.*"):
        file.unlink(missing_ok=True)


def _read_catalog(tx: Transaction, model: Model, *, after: int) -> _Base:
    index = faiss.index_factory(model.width + len(model.facets), "IDMap,Flat", faiss.METRIC_INNER_PRODUCT)
    for ids, block in vectors.after(tx, model, after):
        index.add_with_ids(np.hstack([block, model.squares(block)]), ids)
        after = int(ids[-1])
    return _Base(index, after)


def _file_name(tx: Transaction, model: Model, last_row: int, file: Path) -> str:
    """A name that stays right only while the file is untouched and the catalog is the one it was made from."""
    stat, content = file.stat(), np.memmap(file, mode="r")
    starts = range(0, len(content), max(len(content) // _PAGES_CHECKED, _PAGE))
    checksum = zlib.crc32(b"".join(content[start : start + _PAGE].tobytes() for start in starts))
    return f"{model.kind}.{last_row}.{vectors.stamp(tx, model, last_row)}.{checksum}.{stat.st_mtime_ns}.faiss"


def _open_base(folder: Path, tx: Transaction, model: Model) -> _Base | None:
    for file in folder.glob(f"{model.kind}.*.faiss"):
        # Whatever is wrong with a file, even that another process has just replaced it, it can be made again.
        with contextlib.suppress(OSError, RuntimeError, ValueError):
            last_row = int(file.name.split(".")[1])
            if file.name == _file_name(tx, model, last_row, file):
                return _Base(faiss.read_index(str(file), faiss.IO_FLAG_MMAP_IFC), last_row)
    return None


def _save_base(folder: Path, tx: Transaction, model: Model, base: _Base) -> None:
    # On a full or read-only disk the search still has its answer; only the next one is slower.
    with contextlib.suppress(OSError, RuntimeError):
        folder.mkdir(exist_ok=True)
        discard(folder.parent, model.kind)
        with tempfile.NamedTemporaryFile(dir=folder, prefix=f"{model.kind}.", delete=False) as partial:
            file = Path(partial.name)
        faiss.write_index(base.index, str(file))
        file.replace(folder / _file_name(tx, model, base.last_row, file))
