from dataclasses import replace
from pathlib import Path

import numpy as np
import pydicom
import pytest
from pydicom import Dataset, dcmread, dcmwrite, uid
from pydicom.encaps import encapsulate

from precedent.indexer.readers import Rejected, find, limits
from precedent.records.errors import RefusedError
from tests.support.recoding import enhance, item, rewrite

SAMPLES = Path(pydicom.__file__).parent / "data" / "test_files"
HTJ2K = bytes.fromhex(
    "ff4fff5100294000000000080000000a0000000000000000000000080000000a000000000000000000018f0101ff50000800"
    "020000000aff52000c00020001000204044001ff5c000a2088909090888888ff64001700014f70656e4a5048205665722030"
    "2e32362e332eff90000a0000000000420001ff93c0002b4007ff3abf6b9d739a039941b500c00012c0001180f80c72740000"
    "1300c0002580005400e0b24be4001042f8e9c9beb500ffd9"
)
"""The first slice of the `ct` fixture, as OpenJPH encodes it."""


@pytest.mark.parametrize(
    "syntax",
    [
        uid.ImplicitVRLittleEndian,
        uid.ExplicitVRBigEndian,
        uid.DeflatedExplicitVRLittleEndian,
        uid.RLELossless,
        uid.JPEGLosslessSV1,
        uid.JPEG2000Lossless,
    ],
    ids=lambda syntax: syntax.keyword,
)
def test_every_syntax_gives_the_same_case(ct, write, edit, only, assert_same, syntax):
    paths = write(hu=ct.hu + 24)
    edit(paths, RescaleIntercept=-24)
    version = only().version
    for path in paths:
        rewrite(path, syntax)
    assert_same(only().read(), ct)
    assert only().version == version


def use_codestream(paths, syntax, pixel_data, shape):
    for path in paths:
        header = dcmread(path)
        header.file_meta.TransferSyntaxUID = syntax
        header.Rows, header.Columns = shape
        header.PixelData = pixel_data
        header.save_as(path)


def test_jpeg_ls(write, edit, only):
    plain = dcmread(SAMPLES / "MR_small.dcm").pixel_array
    encoded = dcmread(SAMPLES / "MR_small_jpeg_ls_lossless.dcm").PixelData
    paths = write()
    edit(paths, RescaleIntercept=-1000)
    use_codestream(paths, uid.JPEGLSLossless, encoded, plain.shape)
    np.testing.assert_array_equal(only().read().hu[5], plain - 1000)


def test_high_throughput_jpeg_2000(ct, write, only):
    use_codestream(write(), uid.HTJ2KLossless, encapsulate([HTJ2K]), ct.hu.shape[1:])
    np.testing.assert_array_equal(only().read().hu[5], ct.hu[0])


def test_a_broken_codestream_is_refused(ct, write, only):
    use_codestream(write(), uid.JPEG2000Lossless, encapsulate([HTJ2K[:60]]), ct.hu.shape[1:])
    with pytest.raises(RefusedError, match=r"JPEG 2000.*cannot be decoded"):
        only().read()


@pytest.mark.parametrize("implicit", [True, False])
def test_no_preamble_and_no_extension(ct, write, only, assert_same, implicit):
    for path in write():
        dcmwrite(path.with_suffix(""), Dataset(dcmread(path)), implicit_vr=implicit, little_endian=True)
        assert b"DICM" not in path.with_suffix("").read_bytes()
        path.unlink()
    assert_same(only().read(), ct)


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.RLELossless])
def test_enhanced(ct, write, only, assert_same, syntax):
    path = enhance(write())
    rewrite(path, syntax)
    assert (only().source, only().size) == (str(path), 12)
    assert_same(only().read(), ct)


def test_enhanced_without_positions_is_refused(write, edit, only):
    edit([enhance(write())], PerFrameFunctionalGroupsSequence=None)
    rejected = only(expected=Rejected)
    assert rejected.status == "refused"
    assert "position" in rejected.reason


def test_unsigned_values_with_a_rescale_for_each_slice(ct, write, edit, only, assert_same):
    edit(
        write(),
        PixelData=lambda n, _: ((ct.hu[n].astype(int) + 20000 + n) * 2).astype("<u2").tobytes(),
        PixelRepresentation=0,
        RescaleSlope=0.5,
        RescaleIntercept=lambda n, _: -20000 - n,
    )
    assert_same(only().read(), ct)


def test_twelve_signed_bits(ct, write, edit, only, assert_same):
    edit(write(hu=ct.hu & 0xFFF), BitsStored=12, HighBit=11)
    assert_same(only().read(), ct)


@pytest.mark.parametrize(
    ("stored", "tag", "expected"),
    [(-3024, None, -1000), (-1200, ("SS", -1200), -1000), (-1200, ("US", 64336), -1000), (0, ("SS", 0), 0)],
)
def test_padding_is_air(ct, write, only, assert_same, stored, tag, expected):
    hu = ct.hu.copy()
    hu[:, :2] = stored
    for path in write(hu=hu):
        header = dcmread(path)
        if tag:
            header.add_new("PixelPaddingValue", *tag)
        header.save_as(path)
    assert_same(only().read(), replace(ct, hu=np.where(hu == stored, expected, hu)))


def test_a_lost_intercept_is_refused(ct, write, edit, only):
    edit(write(hu=ct.hu + 1024), RescaleIntercept=None)
    with pytest.raises(RefusedError, match="not Hounsfield"):
        only().read()


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.RLELossless])
@pytest.mark.parametrize("kept_bytes", [0, 140, 500, -20, -200])
def test_a_truncated_file_is_refused_and_its_series_used(ct, write, assert_same, tmp_path, syntax, kept_bytes):
    path = write()[5]
    rewrite(path, syntax)
    path.write_bytes(path.read_bytes()[:kept_bytes])
    rejected, case = find([tmp_path])
    assert (rejected.source, rejected.status) == (str(path), "refused")
    assert "cut short" in rejected.reason
    assert_same(case.read(), ct)


def test_a_header_that_claims_a_huge_size_is_refused(write, edit, only):
    edit(write(), Rows=65535, Columns=65535)
    assert "over the limit" in only(expected=Rejected).reason


def test_a_file_that_inflates_past_the_limit_is_refused(write, only, monkeypatch):
    path = write()[0]
    rewrite(path, uid.DeflatedExplicitVRLittleEndian)
    monkeypatch.setattr(limits, "MAX_INFLATED_BYTES", 500)
    assert "size limit" in only(path, Rejected).reason


def test_a_file_that_goes_missing_is_refused_without_its_path(write, only):
    paths = write()
    case = only()
    paths[3].unlink()
    with pytest.raises(RefusedError, match="cannot be opened") as error:
        case.read()
    assert paths[3].name not in str(error.value)


@pytest.mark.parametrize(("kvp", "named"), [(None, False), (140, True), (80, False)])
def test_voltage_and_contrast_survive_writing(write, only, kvp, named):
    write(kvp=kvp, contrast_named=named)
    volume = only().read()
    assert (volume.kvp, volume.contrast_named) == (kvp, named)


@pytest.mark.parametrize("kvp", ["0", "120000", ["80", "140"]])
def test_an_unbelievable_voltage_is_unknown(write, edit, only, kvp):
    edit(write(), KVP=kvp)
    assert only().read().kvp is None


@pytest.mark.parametrize(
    ("values", "named"),
    [
        *(({"ContrastBolusAgent": no}, False) for no in ("", "NONE", "N/A", "No contrast", "non-contrast", "Oral")),
        *(({"ContrastBolusAgent": agent}, True) for agent in ("Omnipaque 350", "Oral & IV", "non-ionic")),
        ({"ContrastBolusVolume": "0.0"}, False),
        ({"ContrastBolusVolume": "90"}, True),
        ({"ContrastBolusRoute": "IV"}, True),
    ],
)
def test_contrast_is_named_only_by_a_real_entry(write, edit, only, values, named):
    edit(write(), **values)
    assert only().read().contrast_named is named


@pytest.mark.parametrize("given", ["YES", "NO"])
def test_enhanced_voltage_and_contrast(write, edit, only, given):
    path = enhance(write())
    shared = dcmread(path).SharedFunctionalGroupsSequence
    shared[0].CTXRayDetailsSequence = item(KVP="100")
    shared[0].ContrastBolusUsageSequence = item(ContrastBolusAgentAdministered=given)
    edit([path], SharedFunctionalGroupsSequence=shared, ContrastBolusAgentSequence=item(CodeMeaning="Iohexol"))
    volume = only().read()
    assert (volume.kvp, volume.contrast_named) == (100, given == "YES")
