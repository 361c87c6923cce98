import shutil
from contextlib import closing

import pytest

from precedent import Archive
from precedent.team.office import Office
from precedent.web.app import create_app
from precedent.web.settings import Settings


@pytest.fixture(scope="session")
def site(template, tmp_path_factory):
    """One web app for all the tests here, so that its workers start once."""
    folder = shutil.copytree(template[0], tmp_path_factory.mktemp("site") / "archive")
    with Archive(folder, database_url="") as archive, closing(Office(archive)) as office:
        yield create_app(office, Settings()), office.accounts.issue_token("viewer", "test")
