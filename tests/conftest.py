import os
from pathlib import Path
from types import SimpleNamespace

import hypothesis
import pytest
from django.contrib.auth.models import User

from tagging.models import Role
from tagging.work import batch
from tests import factories
from tests.standin import StandInEncoder

pytest_plugins = ["tests.browser", "tests.web", "tests.install", "tests.servers"]

hypothesis.settings.register_profile("certo", derandomize=True, deadline=None, database=None, max_examples=40)
hypothesis.settings.load_profile("certo")


@pytest.fixture(scope="session")
def shared():
    """The folder of real photos and image files, which are other people's and are not in the repository."""
    folder = Path(os.environ.get("CERTO_SHARED_DIR") or Path(__file__).parents[2] / "shared")
    if not (folder / "photos").is_dir():
        pytest.skip("Set CERTO_SHARED_DIR to the folder that holds photos/ and formats/.")
    return folder


@pytest.fixture
def standin(monkeypatch, settings, tmp_path):
    """Workers in this process use the stand-in encoder, and files go to a folder of this test's own."""
    settings.MEDIA_ROOT = tmp_path / "stored"
    encoder = StandInEncoder()
    monkeypatch.setattr(batch, "load_encoder", lambda: encoder)
    factories.restart_pictures()
    batch.current_encoder.cache_clear()
    yield encoder
    batch.current_encoder.cache_clear()


@pytest.fixture
def project(db, standin):
    """Has the question `colour`, no photos and no audits."""
    return factories.make_project()


@pytest.fixture
def calibrated(project):
    """The project, with enough history embedded and fitted that clear photos are tagged automatically."""
    factories.add_history(project)
    factories.process()
    return project


@pytest.fixture
def cast(project):
    """The project's admin, two reviewers and manager, and a stranger who is admin of another project."""

    def member(name, role, of=project):
        user = User.objects.create_user(name, password=factories.PASSWORD)
        of.members.create(user=user, role=role)
        return user

    return SimpleNamespace(
        admin=member("admin", Role.ADMIN),
        reviewer=member("reviewer", Role.REVIEWER),
        teammate=member("teammate", Role.REVIEWER),
        manager=member("manager", Role.MANAGER),
        stranger=member("stranger", Role.ADMIN, of=factories.make_project("other")),
    )
