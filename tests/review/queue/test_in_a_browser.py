"""The reviewer's whole job, in a real browser."""

from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from review.models import Claim
from tagging.models import Answer, HumanTag, Origin
from tests import factories
from tests.browser import LAPTOP, PHONE, assert_usable
from tests.programs import wait_for

QUEUE = "/p/fleet/review/"
WAYS = {
    "390-touch": (PHONE, True),
    "390-keyboard": (PHONE, False),
    "1440-touch": (LAPTOP, True),
    "1440-keyboard": (LAPTOP, False),
}
usual_ways = pytest.mark.parametrize("sit_down", ["390-touch", "1440-keyboard"], indirect=True)
expect.set_options(timeout=20_000)


class Hands:
    """Works a page by touch alone, or by keyboard alone."""

    def __init__(self, page, touch):
        self.page, self.touch = page, touch

    def press(self, name, key):
        if self.touch:
            self.page.get_by_role("button", name=name).first.tap()
        else:
            self.page.keyboard.press(key)

    def use(self, control, key="Enter"):
        """For what has no shortcut: tap it, or reach it with Tab."""
        if self.touch:
            return control.tap()
        expect(control).to_be_visible()
        for _ in range(60):
            if control.evaluate("control => control === document.activeElement"):
                return self.page.keyboard.press(key)
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {control}.")

    def find(self, name, typed):
        if not self.touch:
            self.page.keyboard.type(f"{typed}\n")
            return
        if (other := self.page.get_by_role("button", name="Other tag")).is_visible():
            other.tap()
        self.press(name, None)


@pytest.fixture
def sit_down(request, visit, cast):
    device, touch = WAYS[request.param]
    return lambda path: Hands(visit(cast.reviewer, path, device | {"has_touch": touch}), touch)


def asks_for_cards(url):
    return urlsplit(url).path == QUEUE


def expect_photo(page, photo):
    expect(page.locator(f"[data-photo='{photo.pk}'] .picture img")).to_be_visible()


def expect_tags(*expected):
    """Waits, as the page does not."""
    current = HumanTag.objects.current().order_by("pk").values_list("photo", "tag__key")
    wait_for(lambda: list(current.all()) == [(photo.pk, key) for photo, key in expected], seconds=20)


def expect_loaded(page, count):
    expect(page.locator(".review-card")).to_have_count(count)
    page.evaluate("Promise.all([...document.querySelectorAll('.picture img')].map(image => image.decode()))")


def assert_fits_the_screen(page):
    assert page.evaluate("document.documentElement.scrollHeight") <= page.viewport_size["height"]
    for button in page.locator(".step button:visible").all():
        expect(button).to_be_in_viewport(ratio=0.99)
    assert page.locator(".stage:visible").bounding_box()["height"] >= 0.25 * page.viewport_size["height"]


@pytest.mark.parametrize("sit_down", WAYS, indirect=True)
def test_a_reviewer_works_through_the_queue(project, many_tags, queue_up, sit_down):
    [labelled] = queue_up()
    factories.answer(labelled, "red")
    first, second, third, fourth = queue_up(4)
    [audit] = queue_up(audit=True)
    Answer.objects.update(neighbours=[labelled.pk])
    project.questions.update(threshold=0.9)
    hands = sit_down(QUEUE)
    page = hands.page
    expect_loaded(page, 5)
    assert_usable(page)
    assert_fits_the_screen(page)

    hands.press("Zoom", "+")
    assert page.locator(".picture:visible").bounding_box()["width"] > page.viewport_size["width"]
    hands.press("Zoom", "+")
    hands.press("Rotate", ".")
    expect(page.locator(".picture:visible img")).to_have_css("rotate", "90deg")
    hands.press("red 60%", "Enter")
    expect_photo(page, second)
    hands.press("green", "2")
    hands.press("Undo", "Backspace")
    expect_photo(page, second)
    hands.find("Überführung", "uber")
    expect_photo(page, third)
    hands.press("Skip", "ArrowRight")

    expect_photo(page, audit)
    assert_fits_the_screen(page)
    hands.find("rear left", "re le")
    hands.press("None of these", "0")
    expect(page.get_by_text("You skipped 1 photo.")).to_be_visible()
    hands.use(page.get_by_role("button", name="Show skipped photos"))
    expect_photo(page, third)

    expect_tags(
        (labelled, "red"), (first, "red"), (second, "Überführung"), (audit, "rear_left"), (fourth, None)
    )
    assert audit.human_tags.get().origin == Origin.AUDIT
    assert first.human_tags.get().seconds > 0
    assert project.photos.get(turns=1) == first


def test_an_audit_shows_every_tag_on_a_phone_of_middling_height(many_tags, queue_up, visit, cast):
    queue_up(audit=True)
    page = visit(cast.reviewer, QUEUE, PHONE | {"viewport": {"width": 390, "height": 780}})
    assert_fits_the_screen(page)


def test_a_narrow_window_with_a_mouse_still_offers_the_keys(queue_up, visit, cast):
    queue_up()
    page = visit(cast.reviewer, QUEUE, {"viewport": {"width": 420, "height": 780}})
    page.get_by_role("button", name="Keys").click()
    expect(page.get_by_text("Confirm the suggestion")).to_be_visible()
    assert_usable(page)


@usual_ways
def test_a_reviewer_confirms_a_grid(queue_up, sit_down):
    odd, *rest = queue_up(3)
    hands = sit_down(f"{QUEUE}grid/")
    page = hands.page
    assert_usable(page)

    hands.use(page.get_by_role("checkbox", name=odd.name), "Space")
    hands.press("Confirm 2 photos", "Enter")
    expect(page.get_by_text("No more photos for “red”")).to_be_visible()
    wait_for(lambda: HumanTag.objects.current().count() == 2)
    hands.press("Undo", "Backspace")
    expect_tags()
    hands.press("Confirm 2 photos", "Enter")
    wait_for(HumanTag.objects.current().exists)
    hands.use(page.get_by_role("link", name="Review one by one"))

    expect_photo(page, odd)
    assert {tag.photo for tag in HumanTag.objects.current()} == set(rest)


@usual_ways
def test_a_dropped_connection_loses_no_answer_and_records_none_twice(queue_up, sit_down):
    first, second, third = queue_up(3)
    hands = sit_down(QUEUE)
    page = hands.page
    expect_loaded(page, 3)

    # The first answer arrives, and its acknowledgement does not.
    page.route("**/answer/*", lambda route: (route.fetch(), route.abort()), times=1)
    hands.press("red", "1")
    expect(page.get_by_text("1 answer is kept on this device")).to_be_visible()
    page.context.set_offline(True)
    hands.press("green", "2")
    expect_photo(page, third)
    expect(page.get_by_text("kept on this device until Certo")).to_be_visible()
    page.context.set_offline(False)

    expect_tags((first, "red"), (second, "green"))
    expect(page.locator("#outbox")).to_be_empty()
    assert HumanTag.objects.count() == 2
    page.errors[:] = [error for error in page.errors if "net::" not in error and "htmx:" not in error]


def test_unsent_answers_outlast_a_reload_and_a_logout_and_belong_to_their_author(visit, cast, queue_up):
    def log_in(name):
        page.context.clear_cookies()
        page.goto(QUEUE)
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password").fill(factories.PASSWORD)
        page.keyboard.press("Enter")
        expect(page.locator("#deck")).to_be_attached()
        page.wait_for_load_state()

    first, second = queue_up(2)
    page = visit(cast.reviewer, QUEUE)
    page.route("**/answer/*", lambda route: route.abort())
    page.keyboard.press("2")
    page.reload()
    expect_photo(page, second)
    page.context.clear_cookies()
    page.unroute("**/answer/*")
    expect(page.get_by_text("Reload the page and log in to send them.")).to_be_visible()

    log_in("teammate")
    assert not HumanTag.objects.exists()
    log_in("reviewer")

    expect_tags((first, "green"))
    assert HumanTag.objects.get().author == cast.reviewer
    page.errors.clear()


def test_a_reviewer_hears_who_was_first_and_is_spared_what_no_longer_waits(visit, cast, queue_up):
    first, second, third, fourth = queue_up(4)
    page = visit(cast.reviewer, QUEUE)
    expect_loaded(page, 4)
    for photo in (first, third):
        factories.answer(photo, "blue", cast.teammate)

    page.keyboard.press("1")

    expect(page.get_by_role("alert")).to_contain_text("teammate already tagged this photo “blue”")
    expect(page.locator(".review-card")).to_have_count(2)
    page.keyboard.press("1")
    expect_photo(page, fourth)
    expect_tags((first, "blue"), (third, "blue"), (second, "red"))
    page.errors[:] = [error for error in page.errors if "409" not in error]


def test_a_card_that_was_on_its_way_does_not_bring_back_an_answered_photo(visit, cast, queue_up):
    [photo] = queue_up()
    page = visit(cast.reviewer, QUEUE)
    expect(page.locator("#outlook")).to_contain_text("Nothing to review")
    with page.expect_request(lambda request: "count=6" in (request.post_data or "")):
        delayed = []
        page.route(asks_for_cards, lambda route: delayed.append(route))
        page.keyboard.press("1")
    with page.expect_response("**/undo/"):
        page.keyboard.press("Backspace")
    stale = delayed[0].fetch()
    page.keyboard.press("2")

    with page.expect_request(lambda request: asks_for_cards(request.url)):
        delayed[0].fulfill(response=stale)

    assert "review-card" in stale.text()
    expect(page.locator(".review-card")).to_have_count(0)
    expect_tags((photo, "green"))


def test_a_page_that_is_left_open_lets_its_claims_lapse_and_gives_up_what_others_took(visit, cast, queue_up):
    _, second = queue_up(2)
    page = visit(cast.reviewer, QUEUE)
    expect_loaded(page, 2)
    page.clock.set_system_time(timezone.now() + timedelta(minutes=10))
    expect(page.locator(".htmx-request")).to_have_count(0)
    requests_sent = page.evaluate(
        "dispatchEvent(new Event('online')), document.querySelectorAll('.htmx-request').length"
    )
    Claim.objects.filter(photo=second).update(user=cast.teammate)

    page.mouse.move(9, 9)

    assert requests_sent == 0
    expect(page.locator(".review-card")).to_have_count(1)


@pytest.mark.parametrize("scripts", [True, False], ids=["with scripts", "as a plain form"])
def test_every_question_of_a_photo_is_answered_in_one_visit(visit, cast, more_questions, queue_up, scripts):
    first, second = queue_up(2)
    first.answers.exclude(question__key="colour").update(margin=0.9)
    page = visit(cast.reviewer, QUEUE, PHONE, java_script_enabled=scripts)

    expect(page.locator(".region:visible")).to_have_count(0)
    page.get_by_role("button", name="blue").tap()
    expect(page.locator(".region:visible")).to_have_count(1 if scripts else 0)
    page.get_by_role("button", name="Yes").tap()
    page.get_by_role("button", name="filthy").tap()

    expect_photo(page, second)
    expect_tags((first, "blue"), (first, "true"), (first, "2"))
