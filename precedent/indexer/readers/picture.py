"""PNG and JPEG frames, through Pillow."""

import numpy as np
from PIL import Image, ImageOps

from precedent.descriptors.drawing import SIGNATURE
from precedent.indexer.readers import limits
from precedent.indexer.readers.files import File, Opener
from precedent.indexer.readers.grey import to_grey
from precedent.indexer.readers.guard import parsing
from precedent.records.errors import SkippedError
from precedent.records.scan import Angiogram


def read(file: File) -> Angiogram:
    with parsing("picture"), Opener() as opener, opener.open(file) as stream:
        try:
            image = Image.open(stream, formats=("PNG", "JPEG"))
        except Image.DecompressionBombError:
            raise limits.oversized_frame() from None
        limits.check_frame(image.height, image.width)
        if SIGNATURE in image.info.items():
            raise SkippedError("it is a picture that Precedent drew, not a scan")
        ImageOps.exif_transpose(image, in_place=True)
        pixels = np.atleast_3d(np.asarray(image if image.mode in ("L", "I", "I;16") else image.convert("RGB")))
    return Angiogram(frames=to_grey(pixels[None]))
