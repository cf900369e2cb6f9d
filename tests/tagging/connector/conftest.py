import pytest

from tests.live import LiveSystem


@pytest.fixture
def live(db, standin, tmp_path):
    """On SQLite, with its images in a folder."""
    return LiveSystem(tmp_path)


@pytest.fixture(params=["postgres_url", "mariadb_url"])
def server_url(request):
    return request.getfixturevalue(request.param)
