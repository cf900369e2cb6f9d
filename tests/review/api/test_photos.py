import json
import threading
import uuid

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from review.api import waiting
from review.models import Token
from review.server import THREADS
from tagging.engine.question import QuestionSpec
from tagging.models import HumanTag, Origin
from tagging.questions import add_tag, define_question, merge_tags
from tagging.thresholds.apply import set_threshold
from tagging.thresholds.plan import Setting
from tests.factories import add_photos, answer, make_project, picture, process


def upload(api, content=None, to="photos", **fields):
    file = SimpleUploadedFile("IMG_1.jpg", picture() if content is None else content)
    return api.post(f"/api/v1/{to}", {"file": file, **fields})


def give(api, photo, **body):
    return api.post(f"/api/v1/photos/{photo.pk}/tags", body, content_type="application/json")


def follow(api, cursor="0-0"):
    changes, page = [], {"more": True, "cursor": cursor}
    while page["more"]:
        page = api.get("/api/v1/changes", {"cursor": page["cursor"], "limit": 2}).json()
        changes += page["changes"]
    return [(change["photo"]["id"], change["tag"]) for change in changes], page["cursor"]


def test_uploading_the_same_bytes_twice_gives_one_photo(api, project):
    content = picture()
    first, second = upload(api, content, reference="B-17"), upload(api, content, name="other.jpg")

    assert (first.status_code, second.status_code) == (201, 200)
    assert first.json() == second.json()
    assert list(project.photos.values_list("name", "reference")) == [("IMG_1.jpg", "B-17")]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"content": b""}, "empty"),
        ({"content": b"not a photo"}, "not a readable"),
        ({"name": "a\0b"}, "name"),
        ({"tags": "{"}, "tags"),
        ({"tags": '{"colour": "pink"}'}, "no tag “pink” (tags: red, green, blue)"),
        ({"tags": '{"size": "red"}'}, "no question “size”"),
        ({"tags": '{"\\u0000": "red"}'}, "is wrong"),
        ({"to": "ask?wait=nan"}, "wait"),
        ({"to": "ask?wait=31"}, "30"),
    ],
)
def test_a_bad_upload_is_refused_with_its_cause_and_leaves_no_photo(api, project, fields, cause):
    response = upload(api, **fields)

    assert response.status_code == 422
    assert cause in response.json()["detail"]
    assert not project.photos.exists()


def test_only_tags_that_come_with_a_new_photo_are_history(api, project):
    earlier, red = picture(), json.dumps({"colour": "Red"})
    upload(api, earlier)
    upload(api, earlier, tags=red)
    upload(api, tags=red)

    assert [tag.origin for tag in HumanTag.objects.order_by("pk")] == [Origin.REVIEW, Origin.IMPORT]
    assert upload(api, earlier, tags=red).status_code == 200
    assert upload(api, earlier, tags='{"colour": "blue"}').status_code == 409
    assert {tag.tag.key for tag in HumanTag.objects.all()} == {"red"}


def test_each_type_of_answer_has_the_shape_that_decide_prints(api, calibrated):
    define_question(calibrated, QuestionSpec("wet", "noul", "Wet?", {"true": "wet", "false": "dry"}))
    define_question(calibrated, QuestionSpec("dirt", "score", "Dirt?", {"0": "clean", "1": "dirty"}))
    process()
    set_threshold(calibrated.questions.first(), Setting(0.9, margin=0))
    ids = [photo.pk for photo in add_photos(calibrated, "green", 5)]
    process()
    tagged = calibrated.answers.automatic().filter(photo__in=ids).first()

    photo = api.get(f"/api/v1/photos/{tagged.photo_id}").json()

    common = {"type", "confidence", "abstain", "calibrated", "margin"}
    assert {key: set(found) - common for key, found in photo["answers"].items()} == {
        "colour": {"choice", "probabilities"},
        "wet": {"noul"},
        "dirt": {"score", "probabilities", "legend"},
    }
    assert photo["answers"]["colour"]["margin"] == pytest.approx(tagged.margin, abs=1e-5)
    assert [found["calibrated"] for found in photo["answers"].values()] == [True, False, False]
    assert [(tag["tag"], tag["source"]) for tag in photo["tags"].values()] == [
        ("green", "auto"),
        (None, None),
        (None, None),
    ]


def test_an_answer_follows_tags_that_were_merged_or_added_since(api, calibrated):
    [photo] = add_photos(calibrated, "green")
    process()
    question = calibrated.questions.get()
    merge_tags(question.tags.get(key="green"), question.tags.get(key="blue"))
    add_tag(question, "pink")

    found = api.get(f"/api/v1/photos/{photo.pk}").json()["answers"]["colour"]

    assert (found["choice"], found["calibrated"]) == ("blue", False)
    assert list(found["probabilities"]) == ["red", "blue", "pink"]
    assert sum(found["probabilities"].values()) == pytest.approx(1, abs=1e-4)


def test_asking_returns_once_a_worker_has_answered(api, monkeypatch):
    monkeypatch.setattr(waiting.time, "sleep", lambda seconds: process())

    response = upload(api, to="ask")

    assert response.status_code == 200
    assert response.json()["answers"]["colour"]["type"] == "choice"


def test_asking_gives_up_when_no_worker_answers_in_time(api):
    response = upload(api, to="ask?wait=0.1")

    assert (response.status_code, response["Retry-After"]) == (202, "1")
    assert (response.json()["status"], response.json()["answers"]) == ("pending", {})


def test_asking_does_not_wait_while_too_many_others_are(api, monkeypatch):
    monkeypatch.setattr(waiting, "_places", threading.Semaphore(0))
    monkeypatch.setattr(waiting.time, "sleep", pytest.fail)

    assert upload(api, to="ask").status_code == 202
    assert waiting.MOST_WAITING <= THREADS / 2


def test_the_first_human_tag_wins_and_its_repeat_is_no_conflict(api, project):
    [photo] = add_photos(project)
    first = {"tag": "blue", "author": "Ana", "request_key": str(uuid.uuid4())}

    given, repeated, second = (
        give(api, photo, **first),
        give(api, photo, **first),
        give(api, photo, tag="red"),
    )

    assert (given.status_code, repeated.status_code, second.status_code) == (201, 201, 409)
    assert second.json() == {"detail": "Ana already tagged this photo “blue”."}
    assert given.json()["tags"]["colour"].items() >= {"tag": "blue", "source": "human"}.items()
    assert photo.human_tags.get().origin == Origin.REVIEW


def test_none_of_these_must_be_said_outright(api, project):
    [photo] = add_photos(project)

    assert give(api, photo, label="red").status_code == 422
    assert give(api, photo, tag=None).json()["tags"]["colour"]["tagged_by"] == "rental app"


def test_the_changes_since_a_cursor_are_those_made_after_it(api, project):
    photos = add_photos(project, count=5)
    everything, cursor = follow(api)
    assert everything == [(photo.pk, None) for photo in photos]
    assert follow(api, cursor) == ([], cursor)

    answer(photos[3], "red")
    answer(photos[0], "blue")

    assert follow(api, cursor)[0] == [(photos[3].pk, "red"), (photos[0].pk, "blue")]


def test_photos_are_listed_a_page_at_a_time_or_found_by_hash(api, project):
    photos = add_photos(project, count=3)

    first = api.get("/api/v1/photos?limit=2").json()
    second = api.get("/api/v1/photos", {"cursor": first["cursor"]}).json()
    by_hash = api.get("/api/v1/photos", {"sha256": photos[1].sha256.upper()}).json()

    assert [found["id"] for found in first["photos"] + second["photos"]] == [photo.pk for photo in photos]
    assert (first["more"], second["more"]) == (True, False)
    assert [found["id"] for found in by_hash["photos"]] == [photos[1].pk]


@pytest.mark.parametrize("path", ["photos", "changes"])
def test_the_number_of_queries_does_not_grow_with_the_page(api, project, path):
    def queries():
        add_photos(project, count=4, tag="red")
        add_photos(project, count=4)
        process()
        api.get("/api/v1/project")
        with CaptureQueriesContext(connection) as captured:
            api.get(f"/api/v1/{path}")
        return len(captured)

    assert queries() == queries()


def test_a_token_sees_nothing_of_another_project(api, project):
    [foreign] = add_photos(make_project("other"))

    assert api.get(f"/api/v1/photos/{foreign.pk}").status_code == 404
    assert give(api, foreign, tag="red").status_code == 404
    assert api.get("/api/v1/photos").json()["photos"] == api.get("/api/v1/changes").json()["changes"] == []


def test_a_read_only_token_writes_nothing(project):
    [photo] = add_photos(project)
    api = Client(headers={"Authorization": f"Bearer {Token.objects.issue(project, 'reader', False)}"})

    assert api.get(f"/api/v1/photos/{photo.pk}").status_code == 200
    assert {r.status_code for r in (upload(api), upload(api, to="ask"), give(api, photo, tag="red"))} == {403}


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer certo_wrong", "Basic YTpi", "Bearer \0\xff"])
def test_a_login_or_a_wrong_token_opens_nothing(client, cast, header):
    client.force_login(cast.admin)

    response = client.get("/api/v1/photos", headers={"Authorization": header})

    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize(
    ("method", "path", "body", "content_type", "status"),
    [
        ("GET", "nowhere", "", "", 404),
        ("DELETE", "photos", "", "", 405),
        ("GET", f"photos/{10**30}", "", "", 404),
        ("GET", f"changes?cursor={10**30}-1", "", "", 422),
        ("GET", "curve?question=%00", "", "", 422),
        ("GET", "report?start=2020-02-02&end=2020-01-01", "", "", 422),
        ("POST", "photos", "x", "multipart/form-data", 400),
        ("POST", "photos", "x", "image/jpeg", 422),
        ("POST", "photos/1/tags", "{", "application/json", 400),
        ("POST", "photos/1/tags", '{"tag": "red", "author": "\\ud800"}', "application/json", 422),
    ],
)
def test_every_refusal_is_one_sentence_of_json(api, method, path, body, content_type, status):
    response = api.generic(method, f"/api/v1/{path}", body, content_type)

    assert response.status_code == status
    assert response.json()["detail"].endswith(".")
