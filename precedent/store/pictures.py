"""Renderings as files, for people and programs to open. Like the index, the folder is only a cache."""

from collections.abc import Mapping
from pathlib import Path

from precedent.records.errors import PrecedentError, UsageError

FOLDER = "renderings"


def export(renderings: Mapping[str, bytes], folder: Path) -> dict[str, Path]:
    return {role: write(png, folder / f"{role}.png") for role, png in renderings.items()}


def forget_calibration(archive: Path, kind: str) -> Path:
    """Delete the plot of a line that is no longer in use. Returns where the next one goes."""
    file = archive / FOLDER / f"{kind}-calibration.png"
    file.unlink(missing_ok=True)
    return file


def named_png(file: Path) -> Path:
    if file.suffix.lower() != ".png":
        raise UsageError(f"the picture is a PNG, so its name must end in .png, and {file} does not")
    return file


def write(content: bytes, file: Path) -> Path:
    try:
        if not file.exists() or file.read_bytes() != content:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.write_bytes(content)
    except OSError as error:
        raise PrecedentError(f"cannot write {file}: {error.strerror}") from error
    return file
