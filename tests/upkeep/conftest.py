import pytest

from precedent import Archive, Operations
from tests.support.hospital import every_byte


@pytest.fixture(scope="session")
def saved(from_folder, tmp_path_factory):
    Operations(from_folder).backup(file := tmp_path_factory.mktemp("saved") / "backup")
    return file


@pytest.fixture
def filled(saved, from_folder, tmp_path, database_url, monkeypatch):
    """The three studies' archive, in each database, as the command line's default."""
    monkeypatch.setenv("PRECEDENT_DATABASE_URL", database_url or "")
    Operations.restore(saved, key=from_folder.path / "pseudonym.key")
    with Archive() as archive:
        yield archive


@pytest.fixture
def stored(filled, database_url, request):
    """Gives every byte of its folder and its database."""
    return lambda: (
        every_byte(filled.path) + (request.getfixturevalue("cluster").dump(database_url) if database_url else b"")
    )
