from copy import deepcopy
from datetime import timedelta

import pytest

from precedent import Archive, Operations
from precedent.indexer.pacs import fetching
from tests.support import hospital
from tests.support.unruly import Unruly


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(fetching, "BACK_OFF_S", (0.01, 0.02))


@pytest.fixture
def pacs():
    with Unruly() as server:
        yield server


@pytest.fixture
def operator():
    with Archive() as archive:
        yield Operations(archive)


@pytest.fixture(scope="session")
def study(studies):
    """Makes a patient's study of some days ago: one series of two angiograms, which are two cases."""
    (run,) = hospital.images(next(studies.glob("X*")))

    def make(number, days_ago=0, time="093000", **tags):
        return hospital.another([run, deepcopy(run)], number, hospital.TODAY - timedelta(days_ago), time, **tags)

    return make


@pytest.fixture(scope="session")
def stub(study):
    """The same with no pixels, for where only the listing matters."""
    (image,) = study(0)[:1]
    del image.PixelData
    return lambda number, days_ago=0, time="093000", **tags: hospital.another(
        [image], number, hospital.TODAY - timedelta(days_ago), time, **tags
    )
