"""A CT case's volume rendering, which is made when it is first looked at."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from precedent.records.errors import UsageError
from precedent.records.findings import Anatomy
from precedent.records.view import Tissue, View
from precedent.store import pictures

if TYPE_CHECKING:
    from precedent.descriptors.volume.scene import Scene


def has_volume(anatomy: Anatomy) -> bool:
    return "voxels" in anatomy


def scene(anatomy: Anatomy) -> "Scene":
    from precedent.descriptors.volume.scene import Scene

    if not has_volume(anatomy):
        raise UsageError("only a head or spine CT has a volume to draw")
    return Scene.of(anatomy)


def render(anatomy: Anatomy, view: View, out: Path) -> Sequence[Tissue]:
    file, found = pictures.named_png(out), scene(anatomy)
    pictures.write(found.draw(view), file)
    return found.tissues


def exported(anatomy: Anatomy, folder: Path) -> dict[str, Path]:
    """The usual view, as a file that stands until the voxels change."""
    if not has_volume(anatomy):
        return {}
    file = folder / f"volume-{zlib.crc32(anatomy['voxels'].tobytes()):08x}.png"
    return {"volume": file if file.exists() else pictures.write(scene(anatomy).draw(View()), file)}
