import pytest

from tagging.human_tags import withdraw_tag
from tagging.thresholds.apply import set_threshold
from tagging.thresholds.plan import Setting
from tests import factories
from tests.browser import LAPTOP, PHONE
from tests.measured import RED, held_out, measure, sources, suggest, typical

PAGE = "/p/fleet/threshold/"


@pytest.fixture
def question(project):
    factories.add_history(project, per_tag=6)
    factories.process()
    return measure(project.questions.get(), typical())


@pytest.fixture
def admin(cast, client):
    client.force_login(cast.admin)
    return client


def test_with_nothing_measured_the_page_says_what_to_add(project, admin):
    factories.process()
    page = admin.get(PAGE).text
    assert "too few human tags" in page and "Add tagged photos" in page


def test_while_history_is_being_embedded_the_page_asks_for_no_more(project, admin):
    factories.add_history(project, per_tag=2)
    page = admin.get(PAGE).text
    assert "still learning" in page and "Add tagged photos" not in page


def test_the_figures_count_abstentions_and_audits_as_left_to_people(project, question, admin):
    project.audit_share = 0.5
    project.save(update_fields=["audit_share"])
    right = [(tag, tag, 0.9) for tag in range(3)] * 26
    measure(question, held_out([*right, (1, 0, 0.9), (2, 1, 0.9), *[(0, 0, 0.9, True), (0, 0, 0.1)] * 10]))
    stop = next(stop for stop in admin.get(PAGE).context["offer"].stops if stop["margin"] == 0.5)
    figures = [stop[name] for name in ("coverage", "accuracy", "wrong", "toPeople")]
    assert figures == pytest.approx([0.8, 78 / 80, 0.02, 0.6])


def test_a_run_that_changed_is_shown_first_and_cannot_block_apply_for_good(question, admin):
    seen = {"target": 0.96, "margin": 0.25, "run": question.run_id + 1}
    again = admin.post(PAGE, seen)
    assert "nothing was applied" in again.text
    assert again.context["offer"].stops[again.context["chosen"]]["margin"] == 0.25
    assert not question.threshold_changes.exists()
    assert "figures have moved" in admin.post(PAGE, seen | {"warned": True}, follow=True).text
    assert question.threshold_changes.get().threshold == 0.25


def test_a_margin_out_of_range_is_explained(question, admin):
    page = admin.post(PAGE, {"target": 0.96, "margin": 2, "run": question.run_id}, follow=True)
    assert "between 0 and 1" in page.text


def test_a_pause_shows_its_reason_until_it_is_lifted(question, admin):
    question.paused = "Audits agreed with 1 of the last 6."
    question.save(update_fields=["paused"])
    assert question.paused in admin.get(PAGE).text
    assert question.paused not in admin.post(f"{PAGE}questions/{question.pk}/resume/", follow=True).text


def test_many_abstentions_are_flagged_here_and_on_the_overview(question, admin):
    suggest(question, [(RED, 0.9, True)] * 12)
    assert all("12 of the latest 12 photos wait" in admin.get(page).text for page in (PAGE, "/p/fleet/"))


def test_the_photos_by_the_line_are_the_nearest_that_still_have_a_human_tag(question, cast, admin):
    measure(question, held_out([(n // 6, n // 6, n / 20) for n in range(18)]))
    withdraw_tag(question.project.photos.get(name="11.jpg").human_tags.get(), cast.admin)
    sides = admin.get(f"{PAGE}questions/{question.pk}/near/?threshold=0.5").context["sides"]
    assert [example.photo.name for example in sides["below"]] == ["6.jpg", "7.jpg", "8.jpg", "9.jpg"]
    assert [example.margin for example in sides["above"]] == [0.5, 0.6, 0.65]


def drag_with_mouse(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def drag_with_finger(page, start, end):
    screen = page.context.new_cdp_session(page)
    for kind, places in [("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])]:
        screen.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in places]}
        )


@pytest.mark.parametrize(("device", "drag"), [(LAPTOP, drag_with_mouse), (PHONE, drag_with_finger)])
def test_figures_follow_a_drag_without_the_server_and_apply_does_what_they_say(
    question, cast, visit, device, drag
):
    photos = suggest(question, [(RED, n / 10) for n in range(11)])
    set_threshold(question, Setting(0.96, 0))
    page = visit(cast.admin, PAGE, device)
    page.locator("#near img").first.wait_for()
    coverage = page.locator("[data-figure=coverage]")
    before = coverage.inner_text()

    page.route("**/near/**", lambda route: route.fulfill(status=204))
    plot = page.locator("#plot").bounding_box()
    drag(page, *((plot["x"] + share * plot["width"], plot["y"] + 50) for share in (0.1, 0.6)))
    promised = page.locator("[data-figure=reopens]").inner_text()
    after = coverage.inner_text()
    assert after != before and int(promised) > 0
    assert sources(photos) == ["auto"] * 11

    page.get_by_role("button", name="Apply").click()
    page.get_by_text(f"Sent back to people: {promised}.").wait_for()
    page.get_by_text("This setting is in force").wait_for()
    assert sources(photos).count("") == int(promised)
    coverage.filter(has_text=after).wait_for()
