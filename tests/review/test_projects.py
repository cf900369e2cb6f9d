import json

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from tagging.models import Project, Worker
from tests import factories

RECIPE = {
    "name": "x",
    "questions": {"ripe": {"type": "score", "instructions": "Ripe?", "criteria": ["no", "so"]}},
}


@pytest.fixture
def owner(db, client):
    client.force_login(User.objects.create_superuser("owner"))
    return client


def from_recipe(client, text):
    recipe = SimpleUploadedFile("recipe.json", text.encode("utf-8-sig"))
    return client.post("/new/", {"name": "Fruit", "start": "recipe", "recipe": recipe})


def test_home_lists_only_a_persons_projects_and_leads_to_their_roles_page(cast, client):
    for user, page in [(cast.reviewer, "/p/fleet/review/"), (cast.manager, "/p/fleet/report/")]:
        client.force_login(user)
        assert [project.slug for project, _ in client.get("/").context["projects"]] == ["fleet"]
        assert client.get("/p/fleet/").url == page


def test_only_whoever_runs_the_install_makes_a_project(cast, client):
    client.force_login(cast.admin)
    assert client.post("/new/", {"name": "Mine", "start": "blank"}).status_code == 403


def test_the_template_brings_two_dozen_tags(owner):
    assert owner.post("/new/", {"name": "Vans Süd", "start": "handover"}).url == "/p/vans-sud/"
    assert Project.objects.get().questions.get().tags.count() == 24


def test_every_name_gets_an_address_of_its_own(owner):
    urls = [owner.post("/new/", {"name": name, "start": "blank"}).url for name in ("車両", "Фургоны")]
    assert urls == ["/p/project/", "/p/project-2/"]


def test_a_project_is_made_from_an_uploaded_recipe(owner):
    from_recipe(owner, json.dumps(RECIPE))
    assert Project.objects.get().questions.get().type == "score"


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"name": ', "line 1"), (json.dumps(RECIPE).replace("ripe", "r" * 101), "cannot be a name")],
)
def test_a_bad_recipe_is_explained_and_leaves_no_project(owner, text, cause):
    assert cause in from_recipe(owner, text).text
    assert not Project.objects.exists()


def test_every_settings_page_of_a_blank_project_opens(owner):
    owner.post("/new/", {"name": "Blank", "start": "blank"})
    for page in ("", "threshold/", "settings/", "settings/runs/", "settings/disputed/"):
        assert "Add a question" in owner.get(f"/p/blank/{page}").text


def test_progress_says_what_the_workers_are_doing(project, owner):
    def progress():
        return owner.get("/p/fleet/progress/?shown=embedding")

    factories.add_photos(project, count=6)
    assert "Waiting for a worker" in progress().text
    Worker.objects.create(name="one", seen_at=timezone.now())
    assert "can take several minutes" in progress().text
    Worker.objects.update(has_encoder=True)
    assert "Measuring the time left" in progress().text
    Worker.objects.update(rate=1.1)
    assert "About 5\N{NO-BREAK SPACE}minutes left" in progress().text
    assert "HX-Trigger" not in progress().headers
    factories.process()
    assert "Up to date" in progress().text
    assert "progressed" in progress().headers["HX-Trigger"]


def test_getting_started_goes_once_there_are_tagged_and_new_photos(project, owner):
    factories.add_history(project, per_tag=3)
    factories.process()
    assert "Getting started" in owner.get("/p/fleet/").text
    factories.add_photos(project)
    factories.process()
    assert "Getting started" not in owner.get("/p/fleet/").text


def test_the_overview_leads_to_the_queue_when_only_audits_wait(project, owner):
    factories.add_history(project)
    factories.process()
    [photo] = factories.add_photos(project)
    factories.process()
    assert "Go to review" not in owner.get("/p/fleet/").text
    photo.answers.update(audit=True)
    response = owner.get("/p/fleet/")
    assert [(standing.open, standing.audits) for standing in response.context["standings"]] == [(0, 1)]
    assert "Go to review" in response.text
