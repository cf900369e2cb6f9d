"""The manager's whole job, on a phone and a laptop, by touch and by keyboard alone."""

import csv

import pytest
from playwright.sync_api import expect

from tagging.models import HumanTag
from tests import factories
from tests.browser import LAPTOP, PHONE, assert_usable
from tests.hands import Finger, Keyboard
from tests.review.report.arrivals import arrive, audited, day


@pytest.fixture
def weeks(transactional_db, project):
    factories.add_history(project, per_tag=4)
    factories.process()
    audited(project, "red", "red", 11, days_ago=9, automatic=True)
    audited(project, "red", "green", 2, days_ago=1, automatic=True)
    arrive(project, "blue", 3, automatic=True)
    HumanTag.objects.update(seconds=5)
    return project


@pytest.mark.parametrize(
    ("device", "hand", "scheme"),
    [
        pytest.param(PHONE, Finger(), "light", id="phone by touch"),
        pytest.param(PHONE, Keyboard(), "dark", id="phone by keyboard"),
        pytest.param(LAPTOP | {"has_touch": True}, Finger(), "dark", id="laptop by touch"),
        pytest.param(LAPTOP, Keyboard(), "light", id="laptop by keyboard"),
    ],
)
def test_a_manager_does_the_whole_job(visit, weeks, cast, device, hand, scheme):
    page = visit(cast.manager, "/p/fleet/photos/", device, color_scheme=scheme, locale="en-US")

    def follow(name, role="link", within=page):
        with page.expect_navigation():
            hand.press(within.get_by_role(role, name=name, exact=True))

    hand.choose(page.get_by_label("Source"), "Automatic")
    follow("Filter", "button")
    expect(page.get_by_role("status")).to_have_text("3 photos")
    assert_usable(page)

    follow("Report")
    expect(page.get_by_role("region", name="Audit results")).to_contain_text("11 of 13")
    expect(page.get_by_role("region", name="Work")).to_contain_text("15 s")
    assert_usable(page)

    hand.enter_day(page.get_by_label("From"), day(2))
    follow("Show", "button")
    with page.expect_download() as download:
        hand.press(page.get_by_role("link", name="Download CSV"))
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert next(row["total"] for row in rows if row["section"] == "audits") == "2"

    follow("Audit results")
    follow("2", within=page.get_by_role("region", name="Confusion matrix"))
    expect(page.get_by_role("heading", level=1)).to_have_text(
        "People said “green”, the model suggested “red”"
    )
    with page.expect_navigation():
        hand.press(page.get_by_role("link", name="Suggested: red").first)
    expect(page.get_by_text("Tagged red automatically")).to_be_visible()
    expect(page.get_by_role("main").get_by_role("button")).to_have_count(0)
    assert_usable(page)


def test_the_report_prints_its_tables_without_its_controls(visit, weeks, cast):
    page = visit(cast.manager, "/p/fleet/report/", {"viewport": {"width": 690, "height": 1000}})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")

    expect(page.get_by_role("columnheader", name="Abstain rate")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_have_text("Report for Fleet")
    expect(page.get_by_role("button")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 690


def test_a_reviewer_corrects_an_automatic_tag_on_its_page_and_withdraws_it(visit, weeks, cast):
    page = visit(cast.reviewer, f"/p/fleet/photos/{weeks.photos.latest('pk').pk}/", PHONE)
    page.get_by_label("Your tag").select_option(label="green")
    page.get_by_role("button", name="Save").tap()
    expect(page.get_by_text("reviewer tagged it green")).to_be_visible()
    assert_usable(page)

    page.get_by_role("button", name="Withdraw").tap()
    expect(page.get_by_text("No tag yet")).to_be_visible()
