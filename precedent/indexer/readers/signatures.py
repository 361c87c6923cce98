"""What the first bytes say of a file whose name says nothing."""

import re
import zlib

HEAD_BYTES = 1024
"""Holds NIfTI's 348-byte header, gzipped or not."""

_SIGNATURES = {
    ".ply": rb"ply\r?\nformat ",
    ".stl": rb"\s*solid[^\n]*\n\s*facet normal",
    ".nii": rb".{344}n\+1\0|.{4}n\+2\0",
    ".nrrd": rb"NRRD000\d",
    ".mha": rb"ObjectType *= *Image",
    ".png": rb"\x89PNG\r\n",
    ".jpg": rb"\xff\xd8\xff",
}
_GZIP = b"\x1f\x8b"
_STL_HEADER_BYTES, _STL_TRIANGLE_BYTES = 84, 50


def ending(head: bytes, size: int) -> str | None:
    """The ending under which the file would be read, if that is plain."""
    if head.startswith(_GZIP):
        return ".nii.gz" if _signed(_gunzipped(head)) == ".nii" else None
    return ".stl" if is_binary_stl(head, size) else _signed(head)


def is_binary_stl(head: bytes, size: int) -> bool:
    """It has no signature, but its count of triangles fixes its size."""
    triangles = int.from_bytes(head[_STL_HEADER_BYTES - 4 : _STL_HEADER_BYTES], "little")
    return triangles > 0 and size == _STL_HEADER_BYTES + triangles * _STL_TRIANGLE_BYTES


def _signed(head: bytes) -> str | None:
    return next((suffix for suffix, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL)), None)


def _gunzipped(head: bytes) -> bytes:
    try:
        return zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(head, HEAD_BYTES)
    except zlib.error:
        return b""
