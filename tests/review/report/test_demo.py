import socket
from random import Random

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from review.demo import install as demo
from review.demo.scenes import QUESTION, picture_of
from review.demo.story import Size, Story, is_drawn
from review.report.figures import report_for
from tagging.models import Answer, Photo, Project
from tests import factories

SMALL = Size(archived_per_tag=2, days=9, per_day=3)


@pytest.fixture
def in_demo(db, standin, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    (tmp_path / demo.MARKER).touch()


def test_a_seed_gives_the_same_pictures_and_no_two_are_alike():
    def draw(seed):
        random = Random(seed)
        return [picture_of(tag, random).jpeg for tag in QUESTION.sentences]

    assert draw(1) == draw(1)
    assert len({*draw(1), *draw(2)}) == 2 * len(QUESTION.sentences)


def test_the_demo_has_a_past_a_queue_and_a_link_that_opens_pages_which_say_it_is_drawn(in_demo, client):
    Story(SMALL).tell(factories.process)
    photos = Photo.objects.count()
    call_command("draw_demo")
    assert Photo.objects.count() == photos

    timeline = report_for(Project.objects.get().questions.get()).timeline
    assert len(timeline.periods) == SMALL.days + 1
    assert timeline.total.backlog == Answer.objects.open().count() > 0
    assert Answer.objects.audited().exists()

    visitor = User.objects.get()
    assert not visitor.has_usable_password()
    assert not visitor.is_superuser
    assert client.get("/demo/guess/").status_code == 404
    assert "Its accuracy means nothing" in client.get("/login/").text
    client.get(demo.link_path())
    for area in ("review", "upload", "photos", "report", "threshold", "settings"):
        response = client.get(f"/p/demo/{area}/", follow=True)
        assert (response.status_code, "Its accuracy means nothing" in response.text) == (200, True), area


def test_a_demo_that_was_interrupted_starts_afresh(in_demo):
    Story(SMALL).import_archive()
    assert not is_drawn()
    Story(SMALL)
    assert (Project.objects.count(), Photo.objects.count()) == (1, 0)


def test_in_a_real_install_the_link_leads_nowhere_and_nothing_is_drawn(db, client):
    User.objects.create_user(demo.VISITOR)
    assert client.get(demo.link_path()).status_code == 404
    assert "drawn" not in client.get("/login/").text
    with pytest.raises(CommandError, match="do not belong in a real install"):
        call_command("draw_demo")


def test_the_demo_inherits_no_way_to_real_data(settings, tmp_path, monkeypatch):
    settings.DATA_DIR = tmp_path
    private = [
        f"CERTO_{name}" for name in ("DATABASE_URL", "REDIS_URL", "S3_URL", "SECRET_KEY", "OIDC_ISSUER")
    ]
    for name in [*private, "CERTO_THREADS"]:
        monkeypatch.setenv(name, "1")

    environment = demo.demo_environment()

    assert not environment.keys() & private
    assert (environment["CERTO_DATA_DIR"], environment["CERTO_THREADS"]) == (str(tmp_path / "demo"), "1")


def test_a_folder_that_holds_something_else_is_not_made_a_demo(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo" / "certo.sqlite3").touch()
    with pytest.raises(CommandError, match="something else is in it"):
        demo.demo_environment()


def test_serve_moves_into_the_demos_folder_before_it_opens_any_database(install):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = install.run("serve", "--demo", "--port", taken.getsockname()[1], check=False)
    assert "Cannot listen" in refused.stderr
    data = install.folder / "data"
    assert list(data.rglob("certo.sqlite3")) == [data / "demo" / "certo.sqlite3"]
