import re
import unicodedata

import pytest

from tagging.exports.formats import FORMATS
from tagging.models import Answer, HumanTag, Origin, Photo, Status
from tests import factories
from tests.review.report.arrivals import arrive, day, listed, tag

PHOTOS = "/p/fleet/photos/"


@pytest.fixture
def acting(client, cast):
    def as_member(name):
        client.force_login(getattr(cast, name))
        return client

    return as_member


def page_of(photo):
    return f"{PHOTOS}{photo.pk}/"


def post_tag(client, photo, key="", **data):
    choice = tag(photo.project, key).pk if key in factories.COLOURS else key
    url = f"{page_of(photo)}tag/{photo.project.questions.get().pk}/"
    return client.post(url, {"tag": choice, **data}, follow=True)


def test_each_filter_finds_its_photos_and_they_combine(acting, project):
    [human] = factories.add_photos(project, "red", tag="red")
    [automatic] = arrive(project, "red", days_ago=3, automatic=True)
    [unfamiliar] = arrive(project, "green", days_ago=1, abstain=True)
    [failed] = factories.add_photos(project)
    Photo.objects.filter(pk=failed.pk).update(status=Status.FAILED, failure="It is cut short.")
    Photo.objects.filter(pk=automatic.pk).update(name="Depot/café_100%.JPG")
    client, red = acting("manager"), tag(project, "red").pk

    for query, expected in [
        ({}, [failed, unfamiliar, automatic, human]),
        ({"tag": red}, [automatic, human]),
        ({"tag": red, "source": "auto"}, [automatic]),
        ({"source": "human"}, [human]),
        ({"source": "open"}, [unfamiliar]),
        ({"source": "abstained"}, [unfamiliar]),
        ({"name": unicodedata.normalize("NFD", "depot/café")}, [automatic]),
        ({"name": "%"}, [automatic]),
        ({"start": day(3), "end": day(1)}, [unfamiliar, automatic]),
        ({"start": day(1), "tag": red}, [human]),
        ({"upload": human.upload_id}, [human]),
        ({"status": "failed"}, [failed]),
    ]:
        assert listed(client.get(PHOTOS, query)) == expected, query
    assert "It is cut short." in client.get(PHOTOS, {"status": "failed"}).text


@pytest.mark.parametrize("query", [{"tag": "9" * 30}, {"source": "x"}, {"upload": "x"}, {"name": "a\0"}])
def test_a_filter_that_cannot_be_understood_lists_nothing_rather_than_everything(acting, project, query):
    factories.add_photos(project)
    response = acting("manager").get(PHOTOS, query)
    assert listed(response) == []
    assert "needs correcting" in response.text


@pytest.mark.parametrize("query", [{}, {"source": "open"}])
def test_paging_repeats_and_skips_nothing_while_photos_arrive(acting, project, monkeypatch, query):
    monkeypatch.setattr("review.photos.gallery.PAGE", 2)
    photos, client, seen, cursor = factories.add_photos(project, count=6), acting("reviewer"), [], ""
    while cursor is not None:
        response = client.get(PHOTOS, {**query, "before": cursor})
        seen += listed(response)
        cursor = response.context["gallery"].next_cursor
        factories.add_photos(project)
    assert seen == photos[::-1]


def test_an_old_upload_stays_chosen_though_only_the_latest_are_offered(acting, project, monkeypatch):
    monkeypatch.setattr("review.photos.filters.UPLOADS_OFFERED", 1)
    [old], _ = factories.add_photos(project), factories.add_photos(project)
    assert (
        f'value="{old.upload_id}" selected' in acting("manager").get(PHOTOS, {"upload": old.upload_id}).text
    )


def test_only_admins_and_managers_are_offered_exports(acting):
    offered = {name: "export/" in acting(name).get(PHOTOS).text for name in ("admin", "manager", "reviewer")}
    assert offered == {"admin": True, "manager": True, "reviewer": False}
    assert set(re.findall(r"export/\?format=([\w-]+)", acting("admin").get(PHOTOS).text)) == set(FORMATS)


@pytest.mark.parametrize("name", ["reviewer", "admin"])
def test_nothing_tells_someone_who_can_review_what_was_said_of_a_photo_awaiting_audit(acting, project, name):
    [photo] = arrive(project, "red", automatic=True, audit=True)
    client, answer = acting(name), Answer.objects.filter(photo=photo)
    queries = ["", *(f"?source={s}" for s in ("auto", "open", "audit", "abstained", "human"))]
    queries += [f"?tag={tag(project, key).pk}" for key in factories.COLOURS]

    def seen():
        urls = [page_of(photo), *(PHOTOS + query for query in queries)]
        return [re.sub(r"\w{64}", "TOKEN", client.get(url).text) for url in urls]

    tagged_red = seen()
    answer.reopen(version=0)
    answer.update(suggestion=tag(project, "blue"), probabilities={tag(project, "blue").pk: 0.4}, abstain=True)

    assert seen() == tagged_red
    assert listed(client.get(PHOTOS, {"source": "audit"})) == [photo]


def test_a_manager_sees_the_automatic_tag_of_a_photo_awaiting_audit(acting, project):
    [photo] = arrive(project, "red", automatic=True, audit=True)
    assert "Tagged <strong>red</strong> automatically" in acting("manager").get(page_of(photo)).text


@pytest.mark.parametrize(("audit", "origin"), [(False, Origin.REVIEW), (True, Origin.AUDIT)])
def test_a_tag_given_here_measures_only_if_it_was_a_blind_audit(acting, cast, project, audit, origin):
    [photo] = arrive(project, "red", automatic=True, audit=audit)
    page = post_tag(acting("reviewer"), photo, "green").text
    given = HumanTag.objects.get()
    assert (given.tag.key, given.origin, given.author) == ("green", origin, cast.reviewer)
    assert "threshold 0.50" in page


def test_the_history_keeps_every_tag_with_who_gave_and_withdrew_it(acting, project):
    [photo] = arrive(project, "red", automatic=True)
    post_tag(acting("reviewer"), photo, "green")
    page = post_tag(acting("admin"), photo, "none", replaces=HumanTag.objects.get().pk).text

    history = page[page.index('class="history"') :]
    assert [" ".join(line) for line in re.findall(r"(\w[\w ]+) <strong>(.+)</strong>", history)] == [
        "admin tagged it None of these",
        "admin withdrew green",
        "reviewer tagged it green",
        "Tagged red",
    ]


def test_its_author_can_withdraw_a_tag_and_a_teammate_cannot(acting, cast, project):
    [photo] = arrive(project, "red")
    given = factories.answer(photo, "red", cast.reviewer)
    assert "Withdraw" not in acting("teammate").get(page_of(photo)).text
    assert post_tag(acting("teammate"), photo, "blue", replaces=given.pk).status_code == 403
    assert post_tag(acting("teammate"), photo, replaces=given.pk, withdraw=True).status_code == 403

    post_tag(acting("reviewer"), photo, replaces=given.pk, withdraw=True)
    assert Answer.objects.open().get().photo == photo


def test_a_stale_page_never_replaces_a_tag_that_it_did_not_show(acting, cast, project):
    [photo] = arrive(project, "red")
    first = factories.answer(photo, "red", cast.reviewer)
    assert "reviewer already tagged this photo" in post_tag(acting("admin"), photo, "blue").text
    post_tag(acting("reviewer"), photo, "green", replaces=first.pk)
    assert "already been changed" in post_tag(acting("admin"), photo, "blue", replaces=first.pk).text
    assert Answer.objects.get().tag.key == "green"


@pytest.mark.parametrize(("choice", "message"), [("", "Choose a tag first"), ("0", "no longer offered")])
def test_a_missing_or_unknown_tag_records_nothing(acting, project, choice, message):
    [photo] = arrive(project, "red")
    assert message in post_tag(acting("reviewer"), photo, choice).text
    assert not HumanTag.objects.exists()


def test_a_manager_changes_nothing_and_only_an_admin_deletes(acting, project):
    [photo] = arrive(project, "red")
    assert "Choose a tag" not in acting("manager").get(page_of(photo)).text
    assert post_tag(acting("manager"), photo, "red").status_code == 403
    for name in ("manager", "reviewer"):
        assert acting(name).post(f"{page_of(photo)}delete/").status_code == 403

    assert "is deleted" in acting("admin").post(f"{page_of(photo)}delete/", follow=True).text
    assert not Photo.objects.exists()


def test_a_photo_is_not_found_through_another_project(acting, project):
    [photo] = arrive(project, "red")
    client, url = acting("stranger"), f"/p/other/photos/{photo.pk}/"
    assert client.get(url).status_code == 404
    assert client.post(f"{url}delete/").status_code == 404
    assert client.post(f"{url}tag/{project.questions.get().pk}/", {"tag": "none"}).status_code == 404
