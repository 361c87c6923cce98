"""What the kinds' pictures share: size, colours, lettering and the scale bar."""

import io
from functools import cache

from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

SIZE = 400
PAPER = (250, 250, 248)
INK = (44, 50, 62)
MARGIN = 12
SIGNATURE = ("Software", "Precedent")
"""In every picture, so that none is later ingested as a scan."""


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def write(
    image: Image.Image, at: tuple[float, float], text: str, fill: int | tuple[int, int, int], anchor: str = "la"
) -> None:
    ImageDraw.Draw(image).text(at, text, fill=fill, font=font(14), anchor=anchor)


def caption(image: Image.Image, title: str, pixels_per_mm: float, fill: int | tuple[int, int, int]) -> None:
    """A title at the top, and a 50 mm bar at the bottom."""
    write(image, (MARGIN, MARGIN), title, fill)
    right, y = MARGIN + 50 * pixels_per_mm, image.height - MARGIN
    ImageDraw.Draw(image).line([(MARGIN, y - 4), (MARGIN, y), (right, y), (right, y - 4)], fill=fill)
    write(image, (right + 6, y + 1), "50 mm", fill, "ls")


def name_sides(image: Image.Image, left: str, right: str, row: float, fill: int | tuple[int, int, int]) -> None:
    write(image, (MARGIN, row), left, fill, "lm")
    write(image, (image.width - MARGIN, row), right, fill, "rm")


def png(image: Image.Image, *, effort: int = 4) -> bytes:
    buffer = io.BytesIO()
    notes = PngInfo()
    notes.add_text(*SIGNATURE)
    image.save(buffer, "png", compress_level=effort, pnginfo=notes)
    return buffer.getvalue()
