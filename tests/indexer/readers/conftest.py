from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from precedent.indexer.readers import Item, find
from precedent.phantoms.dicom import write_series
from precedent.records.patient import Facts, Identity
from precedent.records.scan import Volume
from tests.support import recoding


@pytest.fixture(autouse=True)
def _nothing_is_printed(capfd):
    yield
    assert tuple(capfd.readouterr()) == ("", "")


@pytest.fixture
def ct():
    """Every voxel differs from its neighbours, and rises in a straight line from slice to slice."""
    slices, rows, columns = np.mgrid[:12, :10, :8]
    affine = np.array([[0, 0, 0.7, -11], [0, 0.9, 0, 23], [2.5, 0, 0, -140], [0, 0, 0, 1]])
    hu = (-900 + 100 * slices + 9 * rows + columns).astype(np.int16)
    return Volume(hu=hu, affine=affine, slice_step_mm=2.5)


@pytest.fixture
def write(ct, tmp_path):
    """Write the CT as a series, with any of its fields changed."""

    def write(folder="series", *, patient="4711", facts=None, **changes):
        identity = Identity(issuer="north", patient_id=patient, accession="A1")
        facts = facts or Facts(study_date=date(2021, 3, 4))
        return write_series(replace(ct, **changes), tmp_path / folder, identity=identity, facts=facts)

    return write


@pytest.fixture
def edit():
    return recoding.edit


@pytest.fixture
def only(tmp_path):
    """The one thing that is found in the test's folder."""

    def only(path=tmp_path, expected=Item):
        (found,) = find([path])
        assert isinstance(found, expected), found
        return found

    return only


@pytest.fixture
def assert_same():
    """The same values at the same places in the patient, however the axes are ordered."""

    def assert_same(found, expected):
        assert found.hu.dtype == np.int16
        assert found.hu.size == expected.hu.size
        indices = np.indices(expected.hu.shape).reshape(3, -1)
        homogeneous = np.vstack([indices, np.ones(expected.hu.size)])
        mapped = (np.linalg.inv(found.affine) @ expected.affine @ homogeneous)[:3]
        np.testing.assert_allclose(mapped, mapped.round().clip(0), atol=1e-3)
        np.testing.assert_array_equal(found.hu[tuple(mapped.round().astype(int))], expected.hu.ravel())

    return assert_same
