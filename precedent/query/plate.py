"""One picture of an answer: the example above its precedents, every view at the same pose and scale."""

import io
import textwrap
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw

from precedent.descriptors import drawing, kind_named
from precedent.descriptors.kind import headlines
from precedent.records.case import Case, spoken
from precedent.records.errors import DamagedError

_TEXT_WIDTH = 400
_CHARACTERS = 44
_MISSING = Image.new("RGB", (drawing.SIZE, drawing.SIZE), drawing.PAPER)


class Row(NamedTuple):
    title: str
    case: Case
    pngs: Mapping[str, bytes]


def plate(cases: Sequence[Row]) -> bytes:
    """There is a column for each of the first row's views."""
    rows = [_row(title, case, [pngs.get(role) for role in cases[0].pngs]) for title, case, pngs in cases]
    sheet = Image.new("RGB", (max(row.width for row in rows), (drawing.SIZE + 2) * len(rows) - 2), (205, 205, 205))
    for index, row in enumerate(rows):
        sheet.paste(row, (0, index * (drawing.SIZE + 2)))
    return drawing.png(sheet)


def _row(title: str, case: Case, pngs: Iterable[bytes | None]) -> Image.Image:
    try:
        views = [Image.open(io.BytesIO(png)) if png else _MISSING for png in pngs]
        views = [view.resize((view.width * drawing.SIZE // view.height, drawing.SIZE)) for view in views]
    except (OSError, SyntaxError):
        raise DamagedError(f"a picture of case {case.id} is damaged; run `precedent check`") from None
    row = Image.new("RGB", (_TEXT_WIDTH + sum(view.width for view in views), drawing.SIZE), drawing.PAPER)
    left = _TEXT_WIDTH
    for view in views:
        row.paste(view, (left, 0))
        left += view.width
    lines = [
        case.name or case.id,
        *(["Generated: labels and outcomes are invented"] if case.facts.generated else []),
        *textwrap.wrap(", ".join(headlines(kind_named(case.kind), case.measurements).values()), _CHARACTERS),
        "",
        *(spoken(name, value) for name, value in case.clinical.items()),
    ]
    wrapped = [part for line in lines for part in textwrap.wrap(line, _CHARACTERS, max_lines=2) or [""]]
    text = unicodedata.normalize("NFKC", "\n".join(wrapped))  # The font has no superscripts.
    pen = ImageDraw.Draw(row)
    pen.text((16, 14), title, fill=drawing.INK, font=drawing.font(22))
    pen.multiline_text((16, 48), text, fill=drawing.INK, font=drawing.font(16), spacing=5)
    return row
