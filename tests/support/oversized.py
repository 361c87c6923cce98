"""An input just past each limit. As a program, it prints how each is refused with only 2 GB of memory to hand."""

import json
import resource
import struct
import sys
import time
import zipfile
import zlib
from pathlib import Path

import nibabel
import numpy as np

from precedent import Archive, PrecedentError
from precedent.indexer.readers import limits
from precedent.indexer.sheets import files, table
from precedent.phantoms.dicom import write_run
from precedent.query import filters
from precedent.records.patient import Facts, Identity
from precedent.records.scan import Angiogram
from tests.support.recoding import edit


def sparse(file, size):
    with file.open("wb") as stream:
        stream.truncate(size + 1)
    return file


def scans(folder):
    header = nibabel.Nifti1Header()
    header.set_data_shape((2048, 2048, 257))
    (folder / "voxels.nii").write_bytes(header.binaryblock + bytes(1000))
    run = write_run(
        Angiogram(frames=np.zeros((2, 512, 512), np.uint8)), folder / "frames.dcm", identity=Identity(), facts=Facts()
    )
    edit([run], NumberOfFrames=4097)
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", 30_000, 30_000, 8, 0, 0, 0, 0),
        b"IDAT" + zlib.compress(bytes(99)),
        b"IEND",
    ]
    body = b"".join(struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks)
    (folder / "pixels.png").write_bytes(b"\x89PNG\r\n\x1a\n" + body)
    with zipfile.ZipFile(folder / "bytes.zip", "w") as large:
        large.writestr("a", b"")
        large.infolist()[0].file_size = limits.MAX_ZIP_BYTES + 1
    with zipfile.ZipFile(folder / "files.zip", "w") as many:
        for at in range(limits.MAX_ZIP_FILES + 1):
            many.writestr(str(at), b"")
    for name, size in {
        "volume.nii": limits.MAX_VOLUME_BYTES,
        "mesh.stl": limits.MAX_MESH_BYTES,
        "picture.jpg": limits.MAX_PICTURE_BYTES,
    }.items():
        sparse(folder / name, size)
    return sorted(folder.iterdir())


def attempts(folder, archive):
    found = {file.name: lambda file=file: Archive.describe(file)[0].reason for file in scans(folder)}
    (folder / "rows.csv").write_text("mrn,grade\n" + "1,a\n" * (table.MAX_ROWS + 1))
    (folder / "columns.csv").write_text("mrn" + "".join(f",c{at}" for at in range(table.MAX_COLUMNS)) + "\n1")
    sparse(folder / "bytes.csv", files.MAX_MEGABYTES * 10**6)
    found |= {file.name: lambda file=file: archive.import_sheet(file) for file in folder.glob("*.csv")}
    return found | {"filter": lambda: next(archive.cases("name=" + "x" * filters.LONGEST))}


def main(folder):
    (folder / "inputs").mkdir()
    with Archive(folder / "archive", database_url="") as archive:
        tries = attempts(folder / "inputs", archive)
        resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)
        for name, attempt in tries.items():
            start = time.perf_counter()
            try:
                reason = attempt()
            except PrecedentError as error:
                reason = str(error)
            print(json.dumps({"input": name, "seconds": round(time.perf_counter() - start, 2), "reason": reason}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
