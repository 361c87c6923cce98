"""Writing an upload's files into a folder."""

import re
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from flask import request
from werkzeug.formparser import parse_form_data

from precedent.records.errors import UsageError

MOST_FILES = 20_000
_LONGEST_NAME = 60  # Characters, of up to four bytes each.


class _Part:
    """Open only while it is written to, since a series has more slices than a process may have files open."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def write(self, content: bytes) -> None:
        with self._file.open("ab") as stream:
            stream.write(content)

    def seek(self, _: int) -> None:
        pass


def receive(folder: Path) -> dict[str, str]:
    """Returns the form's other fields. Files that were in one folder stay together, under a number."""
    try:
        _, form, _ = parse_form_data(
            request.environ,
            partial(_open, folder, {}),
            max_form_memory_size=10**6,
            max_content_length=request.max_content_length,
            max_form_parts=MOST_FILES,
            silent=False,
        )
    except ValueError:
        raise UsageError("the upload was cut short or is not multipart form data; send it again") from None
    return form.to_dict()


def _open(folder: Path, folders: dict[object, int], /, *, filename: str | None = None, **_: object) -> IO[bytes]:
    path = PurePosixPath((filename or "").replace("\\", "/"))
    name = re.sub(r"[\x00-\x1f\ud800-\udfff]|^\.*$", "_", path.name[-_LONGEST_NAME:])
    file = folder / f"folder {folders.setdefault(path.parent, len(folders) + 1)}" / name
    if file.exists():
        file = folder / f"folder {folders.setdefault(object(), len(folders) + 1)}" / name
    file.parent.mkdir(exist_ok=True)
    file.touch()
    return cast(IO[bytes], _Part(file))
