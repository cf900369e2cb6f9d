from typing import get_args

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from review.api.schemas import AnyAnswer
from review.setup.question_forms import NEW_QUESTION_FORMS
from tagging import runs
from tagging.engine.calibration_file import Calibration
from tagging.engine.question_types import KINDS, QuestionType
from tagging.models import Project, TagPolicy
from tests import factories
from tests.measured import BLUE, GREEN, RED, held_out, measure, suggest, typical

SETTINGS = "/p/fleet/settings/"
WHOLE = {"method": "certo", "left": 0, "top": 0, "right": 100, "bottom": 100}


@pytest.fixture
def admin(cast, client):
    client.force_login(cast.admin)
    return client


@pytest.fixture
def question(project):
    factories.add_history(project, per_tag=6)
    factories.process()
    return project.questions.get()


def add_question(admin, type, **data):
    return admin.post(f"{SETTINGS}questions/new/?type={type}", {"instructions": "Is it so?", **WHOLE, **data})


@pytest.mark.parametrize(
    ("type", "data", "sentences"),
    [
        (
            "choice",
            {"tags": " van : a van: white\r\n\r\nbig_car\n1:2\thalf"},
            {"van": "a van: white", "big_car": "a photo of big car", "1:2": "half"},
        ),
        ("noul", {"yes": "so", "no": "not so"}, {"true": "so", "false": "not so"}),
        ("score", {"tags": "low\nmiddling\nhigh\n"}, {"0": "low", "1": "middling", "2": "high"}),
    ],
)
def test_a_question_of_each_type_is_added_as_typed(project, admin, type, data, sentences):
    page = admin.get(add_question(admin, type, **data).url)
    question = project.questions.get(key="is_it_so")
    assert (question.type, question.crop) == (type, None)
    assert dict(question.tags.values_list("key", "sentence")) == sentences
    assert all(sentence in page.text for sentence in sentences.values())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"tags": "one"}, "Give 2 to 255"),
        ({"tags": "van\nVan"}, "there twice"),
        ({"tags": "van\n: nameless"}, "cannot be a name"),
        ({"tags": "a\nb", "key": "colour"}, "already a question"),
        ({"tags": "a\nb", "left": 60, "right": 40}, "left must be less"),
    ],
)
def test_a_faulty_question_is_explained_and_keeps_what_was_typed(project, admin, data, cause):
    page = add_question(admin, "choice", **data).text
    assert cause in page and data["tags"] in page
    assert project.questions.count() == 1


def test_a_question_is_reworded_and_cropped_and_saving_again_changes_nothing(question, admin):
    url = f"{SETTINGS}questions/{question.pk}/edit/"
    admin.post(url, {**WHOLE, "instructions": "Hue?", "method": "plain", "left": 7, "bottom": 57.1})
    question.refresh_from_db()
    assert (question.instructions, question.method, question.crop) == ("Hue?", "plain", [0.07, 0, 1, 0.571])
    revision = question.revision
    admin.post(url, admin.get(url).context["form"].initial)
    question.refresh_from_db()
    assert (question.revision, question.tags.live().count()) == (revision, 3)


def test_a_tags_policy_changes_without_a_refit(question, admin):
    red = question.tags.get(key="red")
    admin.post(f"{SETTINGS}tags/{red.pk}/", {"key": "red", "sentence": red.sentence, "policy": "person"})
    assert question.tags.get(key="red").policy == TagPolicy.PERSON
    assert not question.project.questions.stale().exists()


def test_a_refused_rename_saves_nothing_else(project, admin):
    red = project.questions.get().tags.get(key="red")
    page = admin.post(f"{SETTINGS}tags/{red.pk}/", {"key": "green", "policy": "person"})
    red.refresh_from_db()
    assert "merge the two" in page.text
    assert red.policy == TagPolicy.EARNED


def test_tags_of_another_project_are_out_of_reach(project, admin):
    ours, theirs = (one.questions.get().tags.first() for one in (project, Project.objects.get(slug="other")))
    assert admin.post(f"{SETTINGS}tags/{theirs.pk}/retire/").status_code == 404
    assert (
        "Choose one of"
        in admin.post(f"{SETTINGS}tags/{ours.pk}/merge/", {"tag": theirs.pk}, follow=True).text
    )


def test_runs_stand_side_by_side_and_download_while_they_have_files(question, admin):
    first = question.run
    for _ in range(runs.KEEP_LATEST):
        factories.add_photos(question.project, tag="red")
        factories.process()
    question.refresh_from_db()
    page = admin.get(f"{SETTINGS}runs/?beside={first.pk}")
    assert page.context["compared"] == [question.run, first]
    assert "fewer than 10" in page.text and "No longer kept" in page.text
    download = admin.get(f"{SETTINGS}runs/{question.run_id}/download/")
    assert list(Calibration.from_bytes(download.getvalue()).questions) == ["colour"]
    assert "only its measurements" in admin.get(f"{SETTINGS}runs/{first.pk}/download/", follow=True).text


@pytest.fixture
def disputed(question):
    """Two of the red photos look clearly green, and a third only a little."""
    doubts = [(RED, GREEN, 0.95), (RED, GREEN, 0.99), (RED, GREEN, 0.3)]
    measure(question, held_out(doubts + [(tag, tag, 0.9) for tag in [RED] * 3 + [GREEN] * 6 + [BLUE] * 6]))
    return [photo.human_tags.get() for photo in question.project.photos.order_by("pk")[:2]][::-1]


def listed(admin):
    return [dispute.human_tag for dispute in admin.get(f"{SETTINGS}disputed/").context["disputes"]]


def test_a_disputed_tag_that_is_kept_stays_and_leaves_the_list(disputed, admin):
    assert listed(admin) == disputed
    admin.post(f"{SETTINGS}disputed/{disputed[0].pk}/", {"keep": ""})
    assert listed(admin) == disputed[1:]
    assert disputed[0].photo.human_tags.current().get() == disputed[0]


def test_a_disputed_tag_that_is_changed_stays_in_the_history(question, disputed, admin):
    url, change = f"{SETTINGS}disputed/{disputed[0].pk}/", {"change": "", "tag": question.run.tag_ids[GREEN]}
    admin.post(url, change)
    assert "already been changed" in admin.post(url, change, follow=True).text
    history = disputed[0].photo.human_tags.order_by("pk").values_list("tag__key", "ended_by")
    assert list(history) == [("red", "admin"), ("green", "")]
    assert listed(admin) == disputed[1:]


def test_the_name_and_audit_share_are_saved(project, admin):
    assert admin.post(f"{SETTINGS}project/", {"name": "Vans", "audit_percent": 101}).status_code == 200
    admin.post(f"{SETTINGS}project/", {"name": "Vans", "audit_percent": 5})
    project.refresh_from_db()
    assert (project.name, project.audit_share) == ("Vans", 0.05)


def test_a_project_is_deleted_only_when_its_slug_is_typed(question, admin):
    admin.post(f"{SETTINGS}members/", {"role": "reviewer"})
    assert "Nothing was deleted" in admin.post(f"{SETTINGS}project/delete/", {"slug": "no"}, follow=True).text
    admin.post(f"{SETTINGS}project/delete/", {"slug": "fleet"})
    assert list(Project.objects.values_list("slug", flat=True)) == ["other"]


def test_no_admin_page_asks_more_of_the_database_as_the_project_grows(question, disputed, admin):
    def queries():
        pages = ["", "threshold/", f"threshold/questions/{question.pk}/near/?threshold=0.9"]
        pages += [f"settings/{page}" for page in ("", f"questions/{question.pk}/", "runs/", "disputed/")]
        with CaptureQueriesContext(connection) as asked:
            assert {admin.get(f"/p/fleet/{page}").status_code for page in pages} == {200}
        return len(asked)

    suggest(question, [(RED, 0.1)])
    before = queries()
    for key in ("pink", "rose", "ruby"):
        question.tags.create(key=key, retired=True, merged_into=question.tags.first())
    measure(question, typical())
    suggest(question, [(RED, 0.1)] * 20)
    assert queries() <= before


def test_every_question_type_has_a_kind_a_form_and_a_schema():
    in_schemas = {get_args(schema.model_fields["type"].annotation)[0] for schema in get_args(AnyAnswer)}
    assert set(get_args(QuestionType)) == KINDS.keys() == NEW_QUESTION_FORMS.keys() == in_schemas
