import io

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st

from tagging.engine.errors import CertoError
from tagging.engine.method.threshold import curve
from tagging.models import HumanTag, Origin, TagPolicy
from tagging.runs import held_out_of
from tagging.thresholds.apply import RunChanged, resume, revert, set_policy, set_threshold
from tagging.thresholds.audits import reason_to_pause
from tagging.thresholds.drift import drift_of
from tagging.thresholds.forecast import forecast
from tagging.thresholds.plan import Setting, plan_for
from tagging.thresholds.tally import reaching
from tests import factories
from tests.measured import BLUE, GREEN, RED, held_out, measure, sources, suggest, typical

FLAWLESS = [(tag, tag, 0.6 + n / 500) for n in range(200) for tag in (RED, GREEN, BLUE)]
BLUE_IS_WEAK_WHEN_CLOSE = FLAWLESS * 2 + [(RED, BLUE, 0.55)] * 30


@pytest.fixture
def question(project):
    factories.add_history(project, per_tag=6)
    factories.process()
    return measure(project.questions.get(), held_out(FLAWLESS))


def fixed(margin):
    return Setting(0.96, margin)


@given(
    st.lists(st.tuples(st.sampled_from([0, 0.2, 0.5, 0.7, 1]), st.integers(0, 2))),
    st.lists(st.sampled_from([0, 0.5, 0.6, 1, np.inf]), min_size=1),
)
def test_a_tally_counts_each_photo_at_or_above_each_threshold(photos, thresholds):
    margins, columns = np.array([p[0] for p in photos]), np.array([p[1] for p in photos], int)
    expected = [[sum((margins >= line) & (columns == column)) for column in range(3)] for line in thresholds]
    assert reaching(margins, columns, 3, np.array(thresholds)[:, None]).tolist() == expected


@pytest.mark.parametrize("setting", [(96, None), (1, None), (np.nan, None), (0.9, -0.1), (0.9, np.nan)])
def test_a_setting_out_of_range_is_refused(setting):
    with pytest.raises(CertoError, match="must be"):
        Setting(*setting)


def test_a_target_gets_a_threshold_whose_bound_meets_it(question):
    measure(question, typical())
    plan = plan_for(question, Setting(0.94))
    assert curve(held_out_of(question.run), [plan.threshold]).lower[0] >= 0.94


def test_a_plan_with_no_threshold_says_what_is_missing(question):
    measure(question, held_out(FLAWLESS[:30]))
    assert "and there are 30" in plan_for(question, Setting(0.96)).missing
    measure(question, held_out([(n % 2, RED, 0.9) for n in range(500)]))
    assert "No margin reaches 96.0%" in plan_for(question, Setting(0.96)).missing


def test_no_margin_makes_an_uncalibrated_question_automatic(project):
    question = project.questions.get()
    assert "waiting" in plan_for(question, fixed(0)).missing
    photos = factories.add_photos(project, count=3)
    factories.process()
    assert set_threshold(question, fixed(0)).threshold is None
    assert sources(photos) == ["", "", ""]


def test_applying_tags_what_clears_the_line_and_the_gate(question):
    photos = suggest(question, [(RED, 0.49), (RED, 0.5), (GREEN, 0.99, True)])
    assert set_threshold(question, fixed(0.5)).tagged == 1
    assert sources(photos) == ["", "auto", ""]


def test_raising_sends_back_what_is_now_below_and_no_human_tag(question):
    photos = suggest(question, [(RED, 0.6), (RED, 0.8), (RED, 0.6)])
    set_threshold(question, fixed(0.5))
    factories.answer(photos[2], "green")
    human_tags = list(HumanTag.objects.values())
    assert set_threshold(question, fixed(0.8)).reopened == 1
    assert sources(photos) == ["", "auto", "human"]
    assert list(HumanTag.objects.values()) == human_tags


def test_a_margin_set_after_a_refit_lost_the_threshold_also_sends_back_what_is_below(question):
    photos = suggest(question, [(RED, 0.7), (RED, 0.9)])
    set_threshold(question, Setting(0.96))
    measure(question, held_out(FLAWLESS[:30]))
    assert (question.threshold, sources(photos)) == (None, ["auto", "auto"])
    set_threshold(question, fixed(0.8))
    assert sources(photos) == ["", "auto"]


def test_a_target_out_of_reach_sends_everything_back_until_it_is_reverted(question, cast):
    photos = suggest(question, [(RED, 0.6), (GREEN, 1)])
    set_threshold(question, fixed(0.5))
    change = set_threshold(question, Setting(0.9999), cast.admin)
    assert sources(photos) == ["", ""]
    reverted = revert(change, cast.admin)
    assert (reverted.threshold, reverted.target_accuracy, reverted.author) == (0.5, 0.96, cast.admin)
    assert sources(photos) == ["auto", "auto"]


def test_nothing_is_applied_under_another_run_than_the_one_seen(question):
    with pytest.raises(RunChanged):
        set_threshold(question, fixed(0.1), seen_run=question.run_id + 1)
    assert question.fixed_margin is None
    assert not question.threshold_changes.exists()


def test_a_tag_that_clearly_misses_is_held_back_unless_it_is_trusted(question):
    measure(
        question,
        held_out([row for row in FLAWLESS if row[0] != BLUE] + [(RED, BLUE, 0.9), (BLUE, BLUE, 0.9)] * 5),
    )
    photos = suggest(question, [(BLUE, 0.95), (RED, 0.95)])
    set_threshold(question, fixed(0.5))
    blue = question.tags.get(key="blue")
    assert "right on 5 of 10" in blue.held_back
    assert sources(photos) == ["", "auto"]
    set_policy(blue, TagPolicy.TRUSTED)
    assert sources(photos) == ["auto", "auto"]


def test_a_tag_that_misses_only_in_close_calls_gets_a_margin_of_its_own(question):
    photos = suggest(question, [(BLUE, 0.58), (BLUE, 0.6), (RED, 0.58)])
    set_threshold(question, fixed(0.5))
    assert sources(photos) == ["auto", "auto", "auto"]
    measure(question, held_out(BLUE_IS_WEAK_WHEN_CLOSE))
    blue = question.tags.get(key="blue")
    assert (blue.threshold, blue.held_back) == (0.6, "")
    later = suggest(question, [(BLUE, 0.58), (BLUE, 0.6), (RED, 0.58)])
    set_threshold(question, fixed(0.5))
    assert sources(later) == ["", "auto", "auto"]
    assert [photo.answers.get().threshold for photo in later] == [None, 0.6, 0.5]
    assert "blue needs a margin of 0.60" in threshold_command()
    set_policy(blue, TagPolicy.TRUSTED)
    assert sources(later) == ["auto", "auto", "auto"]
    set_policy(blue, TagPolicy.EARNED)
    assert sources(later) == ["", "auto", "auto"]


def test_a_tag_with_hardly_any_examples_is_held_back_even_if_trusted(question):
    measure(question, held_out([row for row in FLAWLESS if row[0] != BLUE] + [(BLUE, BLUE, 0.9)]))
    set_policy(question.tags.get(key="blue"), TagPolicy.TRUSTED)
    assert question.tags.get(key="blue").held_back == "It needs 5 human tags, and has 1."


def test_always_a_person_takes_back_that_tags_automatic_tags(question):
    photos = suggest(question, [(RED, 0.9), (GREEN, 0.9)])
    set_threshold(question, fixed(0.5))
    set_policy(question.tags.get(key="red"), TagPolicy.PERSON)
    assert sources(photos) == ["", "auto"]


def test_audits_that_disagree_pause_tagging_until_it_is_resumed(question):
    audited = suggest(question, [(RED, 0.9)] * 6)
    set_threshold(question, fixed(0.5))
    question.answers.automatic().update(audit=True)
    factories.answer(audited[0], "red", origin=Origin.AUDIT)
    assert reason_to_pause(question) == ""
    for photo in audited[1:]:
        factories.answer(photo, "green", origin=Origin.AUDIT)
    question.paused = reason_to_pause(question)
    question.save(update_fields=["paused"])
    assert "1 of the last 6" in question.paused

    later = suggest(question, [(RED, 0.9)])
    assert set_threshold(question, fixed(0.4)).tagged == 0
    resume(question)
    assert sources(later) == ["auto"]
    assert reason_to_pause(question) == ""


@pytest.mark.parametrize(("abstaining", "flagged"), [(2, False), (12, True)])
def test_only_a_clear_rise_in_abstentions_is_flagged(question, abstaining, flagged):
    measure(question, typical())
    suggest(question, [(RED, 0.9, n < abstaining) for n in range(30)])
    assert (drift_of(question) is not None) == flagged


def test_the_flag_clears_once_people_have_answered_the_unfamiliar_photos(question):
    measure(question, typical())
    photos = suggest(question, [(RED, 0.9, n < 12) for n in range(30)])
    for photo in photos[:10]:
        factories.answer(photo, "red")
    assert drift_of(question) is None


@pytest.mark.parametrize("start", [fixed(0), fixed(0.93), Setting(0.9), Setting(0.9999)])
@pytest.mark.parametrize("history", [typical, lambda: held_out(BLUE_IS_WEAK_WHEN_CLOSE)])
def test_a_forecast_equals_what_applying_then_does(question, start, history):
    measure(question, history())
    suggest(question, [(n % 3, n % 21 / 20, n % 10 == 0) for n in range(63)])
    set_threshold(question, start)
    suggest(question, [(n % 3, n % 7 / 6) for n in range(21)])
    settings = [*map(fixed, (0, 0.3, 0.5, 0.85, 0.95, 1)), *map(Setting, (0.8, 0.92, 0.97, 0.9999))]
    expected = forecast(question, question.run, settings)
    assert any(plan.bar.own for plan in expected.plans) and expected.tags.any()

    photos = held_out_of(question.run)
    for row, setting in enumerate(settings):
        with transaction.atomic():
            change = set_threshold(question, setting)
            lines = np.array([np.inf if tag.held_back else tag.threshold or 0 for tag in question.tags.all()])
            transaction.set_rollback(True)
        assert (change.tagged, change.reopened) == (expected.tags[row], expected.reopens[row])
        line = np.inf if change.threshold is None else change.threshold
        tagged = (photos.margin >= line) & ~photos.abstain & (photos.margin >= lines[photos.best])
        assert expected.automatic.coverage[row] == tagged.mean()
        assert expected.automatic.right[row] == photos.right[tagged].sum()


def threshold_command(*arguments):
    printed = io.StringIO()
    call_command("threshold", "--project", "fleet", *arguments, stdout=printed)
    return printed.getvalue()


def test_the_command_shows_the_table_and_changes_nothing(question):
    printed = threshold_command()
    assert "for 96.0% accuracy" in printed
    assert " 0.800    100.0%     99.0%     50.0%     300\n" in printed
    assert not question.threshold_changes.exists()


def test_the_command_fixes_a_margin_and_goes_back_to_a_target(question):
    suggest(question, [(RED, 0.3)])
    assert "Tagged 1 photos" in threshold_command("--margin", "0.25")
    assert "sent 1 back" in threshold_command("--question", "colour", "--accuracy", "0.9")
    question.refresh_from_db()
    assert Setting.of(question) == Setting(0.9)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--accuracy", "96"], "such as 0.96"), (["--question", "size"], "questions: colour")],
)
def test_the_command_names_what_is_wrong(project, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        threshold_command(*arguments)
