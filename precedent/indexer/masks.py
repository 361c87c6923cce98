"""A segmentation as a file that viewers lay over the scan: NIfTI for a volume, PNG for a frame."""

import gzip
from pathlib import Path

import numpy as np
from PIL import Image

from precedent.descriptors import drawing
from precedent.records.findings import Segmentation
from precedent.store import pictures


def write(segmentation: Segmentation, folder: Path) -> Path:
    if segmentation.affine is None:
        return pictures.write(drawing.png(Image.fromarray(segmentation.labels())), folder / "mask.png")
    import nibabel

    # NIfTI counts columns first, and its x and y point the other way.
    affine = np.diag([-1, -1, 1, 1]) @ segmentation.affine[:, [2, 1, 0, 3]]
    image = nibabel.Nifti1Image(segmentation.labels().T, affine)  # type: ignore[no-untyped-call]
    image.header.set_xyzt_units("mm")  # type: ignore[no-untyped-call]
    return pictures.write(gzip.compress(image.to_bytes(), compresslevel=1, mtime=0), folder / "mask.nii.gz")
