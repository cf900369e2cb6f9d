import csv
import html
import io
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tagging.models import Role
from tagging.questions import edit_tag
from tests import factories
from tests.review.report.arrivals import arrive, audited, day, listed, tag

REPORT = "/p/fleet/report/"


@pytest.fixture
def manager(client, cast):
    client.force_login(cast.manager)
    return client


@pytest.fixture
def busy(calibrated):
    """Has history, mistakes of both kinds of evidence, and a photo in each other state."""
    factories.add_photos(calibrated, "red", 2, tag="blue")
    factories.process()
    audited(calibrated, "red", "red", 11, days_ago=2, automatic=True)
    audited(calibrated, "red", "green", 2, days_ago=1, automatic=True)
    audited(calibrated, "blue", None)
    arrive(calibrated, "green", 3, days_ago=1, automatic=True)
    arrive(calibrated, "green", automatic=True, audit=True)
    arrive(calibrated, "blue", 2, abstain=True)
    return calibrated


@pytest.mark.parametrize(
    "query", ["?evidence=held-out", f"?evidence=audits&end={day(1)}", "?evidence=audits"]
)
def test_every_count_leads_to_that_many_photos(manager, busy, query):
    page = manager.get(REPORT + query).text
    links = set(re.findall(r'<a href="([^"]+)">(?:[a-z ]+<b>)?(\d+)(?: of (\d+))?<', page))
    assert len(links) > 15

    for url, count, total in links:
        # An accuracy leads to all that it was measured on, and any other count to what it counts.
        expected = total if total and "/report/" in url else count
        assert manager.get(html.unescape(url)).context["gallery"].count == int(expected), url


@pytest.mark.parametrize(("evidence", "wrong"), [("audits", 2), ("held-out", 2)])
def test_the_photos_behind_a_precision_can_be_narrowed_to_the_mistakes(manager, busy, evidence, wrong):
    query = {"evidence": evidence, "suggestion": tag(busy, "red").pk, "wrong": 1}
    response = manager.get(f"{REPORT}photos/", query)
    assert len(listed(response)) == response.text.count("Suggested: red") == wrong


@pytest.mark.parametrize("evidence", ["audits", "held-out"])
def test_the_photos_behind_a_figure_come_a_page_at_a_time(manager, busy, monkeypatch, evidence):
    everything = listed(manager.get(f"{REPORT}photos/", {"evidence": evidence}))
    monkeypatch.setattr("review.photos.gallery.PAGE", 5)
    second = manager.get(f"{REPORT}photos/", {"evidence": evidence, "before": everything[4].pk})
    assert listed(second) == everything[5:10]


def test_a_manager_is_told_of_a_new_camera(manager, calibrated):
    assert "This looks like a new camera" not in manager.get(REPORT).text
    arrive(calibrated, "blue", 12, abstain=True)
    assert "This looks like a new camera" in manager.get(REPORT).text


def test_tags_with_nothing_to_measure_are_named_below_the_table(manager, project):
    audited(project, "red", "blue")
    response = manager.get(REPORT)
    assert {row.category.key for row in response.context["rows"]} == {"red", "blue"}
    assert "No photos to measure yet for green" in response.text


def test_a_share_of_too_few_photos_is_not_shown_as_a_percentage(manager, project):
    audited(project, "red", "red", 3, automatic=True)
    page = manager.get(REPORT).text
    assert "Too few to say" in page
    assert "<strong>100.0%" not in page
    assert "Not measured yet" in page


@pytest.mark.parametrize(
    ("right", "wrong", "verdict"),
    [(20, 0, "Meets the"), (9, 1, "Not yet shown to reach"), (4, 6, "Misses the")],
)
def test_audits_are_judged_against_the_target_by_their_interval(manager, project, right, wrong, verdict):
    project.questions.update(promised_accuracy=0.8)
    audited(project, "red", "red", right, automatic=True)
    audited(project, "red", "blue", wrong, automatic=True)
    assert f"{verdict} 80.0%" in manager.get(REPORT).text


def test_the_csv_has_the_figures_and_keeps_a_formula_as_text(manager, project):
    audited(project, "red", "red", 3, automatic=True)
    audited(project, "red", "green", days_ago=1)
    edit_tag(tag(project, "red"), "=1+1 é", "")

    response = manager.get(f"{REPORT}report.csv", {"start": day(0)})

    rows = list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    precision = next(row for row in rows if (row["section"], row["figure"]) == ("audits", "precision"))
    assert [precision[name] for name in ("tag", "value", "total", "enough")] == [
        "'=1+1 é",
        "1.0",
        "3",
        "false",
    ]
    assert {row["section"] for row in rows} == {"total", "tags", "held_out", "audits", "day"}


def test_a_tags_name_stays_text_on_every_page(manager, project):
    [photo] = audited(project, "red", "green", automatic=True)
    edit_tag(tag(project, "red"), "<i>red", "")
    for url in (
        REPORT,
        f"{REPORT}photos/?evidence=audits",
        "/p/fleet/photos/",
        f"/p/fleet/photos/{photo.pk}/",
    ):
        page = manager.get(url).text
        assert "&lt;i&gt;red" in page
        assert "<i>" not in page


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"start": "soon"}, "Enter a valid date"),
        ({"start": "0001-01-01"}, "from 1970 on"),
        ({"start": "2024-02-02", "end": "2024-02-01"}, "not before the first"),
    ],
)
def test_days_that_make_no_sense_get_a_reason(manager, query, message):
    assert message in manager.get(REPORT, query).text
    assert message in manager.get("/p/fleet/photos/", query).text
    download = manager.get(f"{REPORT}report.csv", query)
    assert (download.status_code, message in download.text) == (400, True)


def test_a_project_with_no_photos_or_no_question_says_what_comes_next(manager, project):
    assert "begins with the first photos" in manager.get(REPORT).text
    project.questions.all().delete()
    assert "added a question" in manager.get(REPORT).text
    assert "No photos yet" in manager.get("/p/fleet/photos/").text


def test_another_projects_question_or_tag_is_not_found(manager, cast):
    other = cast.stranger.memberships.get(role=Role.ADMIN).project
    assert manager.get(REPORT, {"question": other.questions.get().pk}).status_code == 404
    assert (
        manager.get(f"{REPORT}photos/", {"evidence": "audits", "tag": tag(other, "red").pk}).status_code
        == 404
    )


def test_queries_do_not_grow_with_photos_or_days(manager, project):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for url in (REPORT, f"{REPORT}photos/?evidence=audits", "/p/fleet/photos/?source=human"):
                manager.get(url)
        return len(captured)

    audited(project, "red", "red", automatic=True)
    few = queries()
    for days_ago, colour in enumerate(list(factories.COLOURS) * 3):
        audited(project, colour, "green", days_ago=20 * days_ago, automatic=True)
    assert queries() == few
