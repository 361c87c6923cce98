"""The formats that are read, each asked in turn whether a file is its own."""

import hashlib
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import BinaryIO, Protocol

from precedent.indexer.readers import landmarks, limits, signatures
from precedent.indexer.readers.dicom.instance import Instance
from precedent.indexer.readers.files import File, Opener
from precedent.indexer.readers.guard import parsing
from precedent.indexer.readers.items import Item, Rejected, digest
from precedent.indexer.readers.walk import is_hidden
from precedent.records.errors import RefusedError, SkippedError
from precedent.records.scan import Scan

Found = Item | Instance | Rejected

_PREAMBLE_BYTES = 128
COMPANIONS = (".json", ".csv", ".tsv", ".xlsx", ".mtl")
"""Files that go with scans, which a shell's wildcard names along with them."""
_UNREAD = (
    *(".mhd", ".nhdr", ".hdr", ".mgz", ".mnc", ".vtk", ".vtp", ".glb", ".gltf", ".3mf", ".off"),
    *(".bmp", ".avi", ".mp4", ".tif", ".tiff", ".tar", ".tgz", ".gz", ".7z", ".rar"),
)
"""Files that may well hold a scan, so that passing over them in silence would mislead."""
_UNKNOWN = "its format is not read; give DICOM, NIfTI, NRRD, MHA, PLY, STL, OBJ, PNG or JPEG, loose or in a zip"


class Format(Protocol):
    def claims(self, name: str, head: bytes) -> bool:
        """Judge by the lower-case name and the first bytes."""

    def examine(self, file: File, stream: BinaryIO, opener: Opener) -> Found | None:
        """Say what the file holds, without reading pixels: `None` if it is no scan after all."""


class Dicom:
    def claims(self, name: str, head: bytes) -> bool:
        return head.startswith(b"DICM", _PREAMBLE_BYTES) or name.endswith((".dcm", ".ima")) or self._is_bare(head)

    def examine(self, file: File, stream: BinaryIO, opener: Opener) -> Found | None:
        from precedent.indexer.readers.dicom.header import read_header

        return read_header(file, stream, opener.size(file))

    @staticmethod
    def _is_bare(head: bytes) -> bool:
        """With no preamble, a file starts at a low element of group 2 or 8, little or big endian."""
        return (head.startswith((b"\2\0", b"\x08\0")) and head[3:4] == b"\0") or head.startswith(b"\0\x08\0")


@dataclass(frozen=True)
class SingleFile:
    """A scan in one file that names no patient, so that its content is its identity."""

    suffixes: tuple[str, ...]
    module: str
    """Holds `read(file)`. It is imported on first use, as its library is slow to load."""
    max_bytes: int

    def claims(self, name: str, head: bytes) -> bool:
        return name.endswith(self.suffixes)

    def examine(self, file: File, stream: BinaryIO, opener: Opener) -> Item | Rejected:
        suffix = next(suffix for suffix in self.suffixes if file.name.lower().endswith(suffix))
        try:
            limits.check_bytes(opener.size(file), self.max_bytes, "file")
            points = landmarks.beside(file, file.name[: -len(suffix)], opener)
        except RefusedError as error:
            return Rejected.because(error, str(file), name=file.name)
        key = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        return Item(
            source=str(file),
            name=file.name,
            key=key,
            version=digest(key, points),
            landmarks=points,
            load=partial(self.read, file),
        )

    def read(self, file: File) -> Scan:
        scan: Scan = import_module(f"{__package__}.{self.module}").read(file)
        return scan


FORMATS: list[Format] = [
    SingleFile((".nii", ".nii.gz"), "nifti", limits.MAX_VOLUME_BYTES),
    SingleFile((".nrrd", ".mha"), "itk", limits.MAX_VOLUME_BYTES),
    SingleFile((".ply", ".stl", ".obj"), "mesh", limits.MAX_MESH_BYTES),
    SingleFile((".png", ".jpg", ".jpeg"), "picture", limits.MAX_PICTURE_BYTES),
    Dicom(),
]


def examine(file: File, opener: Opener, *, named: bool) -> Found | None:
    """Say what one file holds. Clutter gives `None`, unless the user `named` it."""
    name = file.name.lower()
    try:
        if is_hidden(name) or name.endswith(COMPANIONS):
            if named:
                raise SkippedError("it is a landmark file, a sheet or a system file, not a scan")
            return None
        with parsing("file"), opener.open(file) as stream:
            head = stream.read(signatures.HEAD_BYTES)
            stream.seek(0)
            owner = next((entry for entry in FORMATS if entry.claims(name, head)), None)
            found = owner.examine(file, stream, opener) if owner else None
            ending = None if owner or name.endswith(_UNREAD) else signatures.ending(head, opener.size(file))
        if ending:
            reason = f"it looks like a {ending} file; give it that ending to have it read"
            raise RefusedError(reason) if named else SkippedError(reason)
        if found is None and named:
            raise RefusedError("it only lists other files; give the folder that holds it" if owner else _UNKNOWN)
        if found is None and name.endswith(_UNREAD):
            raise SkippedError(_UNKNOWN)
    except (RefusedError, SkippedError) as error:
        return Rejected.because(error, str(file))
    return found
