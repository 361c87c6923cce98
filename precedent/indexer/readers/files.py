"""Files on disk and files in zips, behind one name and one way to open them."""

import os
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import BinaryIO, Self, cast


@dataclass(frozen=True, slots=True)
class File:
    """A file or folder. `path` is on disk, or inside the zip `within`."""

    path: str
    within: "File | None" = None

    def __str__(self) -> str:
        return f"{self.within}/{self.path}" if self.within else self.path

    @property
    def name(self) -> str:
        return Path(self.path).name

    @property
    def folder(self) -> "File":
        """What holds this file: a zip is the folder of the files at its top."""
        if self.within is None:
            return File(os.path.dirname(self.path) or ".")  # noqa: PTH120 (it is asked of every file)
        parent = PurePosixPath(self.path).parent
        return File(str(parent), self.within) if parent.name else self.within

    def beside(self, name: str) -> "File":
        return File(self.path.removesuffix(self.name) + name, self.within)


class Opener:
    """Opens files, keeping the last zip open: its index is too long to read again for each slice."""

    def __init__(self) -> None:
        self._zips: dict[File, zipfile.ZipFile] = {}
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def open(self, file: File) -> BinaryIO:
        if file.within is None:
            return Path(file.path).open("rb")
        return cast(BinaryIO, self.zip(file.within).open(file.path))

    def size(self, file: File) -> int:
        if file.within is None:
            return Path(file.path).stat().st_size
        return self.zip(file.within).getinfo(file.path).file_size

    def is_file(self, file: File) -> bool:
        if file.within is None:
            return Path(file.path).is_file()
        return file.path in self.zip(file.within).NameToInfo

    def siblings(self, file: File) -> list[str]:
        """The names in the folder that holds a file."""
        if file.within is None:
            return os.listdir(file.folder.path)  # noqa: PTH208
        prefix = file.beside("").path
        inside = (name[len(prefix) :] for name in self.zip(file.within).NameToInfo if name.startswith(prefix))
        return [name for name in inside if "/" not in name]

    def zip(self, file: File) -> zipfile.ZipFile:
        if file not in self._zips:
            if file.within is None:
                self._resources.close()
                self._zips.clear()
                stream = self._resources.enter_context(self.open(file))
            else:
                stream = self._unpack(file, self.zip(file.within))
            self._zips[file] = zipfile.ZipFile(stream)
        return self._zips[file]

    def _unpack(self, file: File, outer: zipfile.ZipFile) -> BinaryIO:
        """Copy an inner zip out, in place of the last: a compressed stream seeks only by starting again."""
        for inner in [inner for inner in self._zips if inner.within == file.within]:
            cast(BinaryIO, self._zips.pop(inner).fp).close()
        copy = self._resources.enter_context(TemporaryFile())  # noqa: SIM115
        with outer.open(file.path) as stream:
            shutil.copyfileobj(stream, copy)
        return copy


@contextmanager
def on_disk(file: File) -> Iterator[Path]:
    """A real path, for libraries that take nothing else."""
    if file.within is None:
        yield Path(file.path)
        return
    with TemporaryDirectory() as folder:
        path = Path(folder, "scan" + "".join(Path(file.name.lower()).suffixes[-2:]))
        with Opener() as opener, opener.open(file) as stream, path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        yield path
