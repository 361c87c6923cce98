import shutil
from contextlib import closing

import pytest

from precedent import Archive
from precedent.team.office import Office
from precedent.web.app import create_app
from precedent.web.settings import Settings
from tests.support import department


@pytest.fixture
def ids(template):
    return template[1]


@pytest.fixture
def staffed(template, tmp_path):
    with Archive(shutil.copytree(template[0], tmp_path / "staffed"), database_url="") as archive:
        yield archive


@pytest.fixture
def office(staffed):
    with closing(Office(staffed)) as opened:
        yield opened


@pytest.fixture
def app(office):
    return create_app(office, Settings(pacs_link="https://pacs.example.org/view?study={study_uid}", upload_mb=40))


@pytest.fixture
def viewer(app):
    return department.Visitor(app, "viewer")


@pytest.fixture
def editor(app):
    return department.Visitor(app, "editor")
