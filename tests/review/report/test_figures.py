from datetime import date, timedelta
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from review.report.charts import charts_of
from review.report.days import split
from review.report.evidence import Cell, weigh
from review.report.figures import report_for
from review.report.matrix import MOST_TAGS, matrix_of
from review.report.rates import Rate
from review.templatetags.report import interval
from tagging.engine.errors import CertoError
from tagging.human_tags import change_tag, withdraw_tag
from tagging.models import Answer, HumanTag, Photo, Status
from tagging.questions import merge_tags, retire_tag
from tagging.thresholds.apply import set_threshold
from tagging.thresholds.plan import Setting
from tests import factories
from tests.review.report.arrivals import arrive, audited, day, tag


def report_of(project, start=None, end=None):
    return report_for(project.questions.get(), start, end)


def counts(rate):
    return rate.count, rate.total


def backlog(project, start=None):
    return [period.backlog for period in report_of(project, start).timeline.periods]


@given(st.integers(1, 5000).flatmap(lambda total: st.tuples(st.integers(0, total), st.just(total))))
def test_an_interval_is_the_exact_ninety_percent_one(pair):
    rate = Rate.of(*pair)
    assert (rate.low, rate.high) == pytest.approx(tuple(binomtest(*pair).proportion_ci(0.9)), abs=1e-6)


def test_a_bound_just_short_of_the_target_is_not_rounded_up_to_it():
    assert interval(Rate.of(73, 73)) == "95.9\N{EN DASH}100.0%"


def test_too_few_photos_are_said_to_be_so():
    assert [Rate.of(total, total).enough for total in (0, 9, 10)] == [False, False, True]
    assert Rate.of(0, 0).share is None


@given(st.dates(date(2020, 1, 1), date(2030, 1, 1)), st.integers(0, 1500))
def test_periods_hold_every_day_once_and_are_few_enough_to_chart(first, length):
    _, periods = split(first, first + timedelta(days=length))
    assert list(chain(*periods)) == [first + timedelta(days=offset) for offset in range(length + 1)]
    assert len(periods) <= 62


@given(st.dictionaries(st.tuples(st.integers(1, 4), st.integers(1, 4)), st.integers(1, 50)))
def test_precision_and_recall_each_count_every_photo_once(table):
    evidence = weigh([Cell(*pair, count, 0) for pair, count in table.items()], [1, 2, 3, 4])
    for rates in zip(*[(one.precision, one.recall) for one in evidence.tags], strict=True):
        assert (sum(r.count for r in rates), sum(r.total for r in rates)) == counts(evidence.suggestions)


def test_a_matrix_too_large_to_read_keeps_the_most_confused_tags():
    labels = {pk: f"tag {pk}" for pk in range(1, 101)}
    matrix = matrix_of([*(Cell(pk, pk, 9, 0) for pk in labels), Cell(99, 100, 1, 0)], labels)
    assert (len(matrix.columns), matrix.left_out) == (MOST_TAGS, 100 - MOST_TAGS)
    assert matrix.columns[-2:] == ["tag 99", "tag 100"]


def test_audits_give_precision_recall_and_what_a_tag_is_mistaken_for(project):
    audited(project, "red", "red", 6, automatic=True)
    audited(project, "red", "green", 2, automatic=True)
    audited(project, "blue", "red", 3)
    audited(project, "red", None)

    audits = report_of(project).audits

    red = audits.tags[0]
    assert (counts(audits.suggestions), counts(audits.automatic)) == ((6, 12), (6, 8))
    assert (counts(red.precision), counts(red.recall), counts(red.automatic)) == ((6, 9), (6, 9), (6, 8))
    assert red.mistaken_for == [Cell(tag(project, "red").pk, tag(project, "blue").pk, 3, 0)]


def test_answers_from_the_queue_measure_nothing(calibrated):
    for photo in factories.add_photos(calibrated, "red", 5):
        factories.answer(photo, "blue")
    factories.process()

    report = report_of(calibrated)

    assert calibrated.questions.get().run.examples == 110
    assert (report.held_out.suggestions.total, report.audits.suggestions.total) == (105, 0)


def test_the_held_out_estimate_of_automatic_tags_follows_the_threshold(calibrated):
    question = calibrated.questions.get()
    set_threshold(question, Setting(0.96, margin=0))
    assert report_of(calibrated).held_out.automatic.total > 80
    question.tags.filter(key="red").update(held_back="Always a person.")
    assert report_of(calibrated).held_out.tags[0].automatic.total == 0
    calibrated.questions.update(threshold=None)
    assert report_of(calibrated).held_out.automatic.total == 0


def test_coverage_counts_abstentions_but_neither_history_nor_audits(project):
    factories.add_photos(project, "red", 4, tag="red")
    arrive(project, "red", 3, automatic=True)
    arrive(project, "red", 2, abstain=True)
    audited(project, "red", "red", automatic=True)
    factories.answer(*arrive(project, "green", automatic=True), "red")

    report = report_of(project)

    total = report.timeline.total
    assert (total.arrived, counts(total.coverage), counts(total.abstained)) == (11, (3, 6), (2, 6))
    assert counts(report.categories[0].automatic) == (3, 4)


def test_the_backlog_of_a_day_is_what_was_open_at_its_close(project, cast):
    first, *_ = arrive(project, "red", 3, days_ago=2)
    arrive(project, "red", 2, days_ago=1, automatic=True)
    arrive(project, "red", days_ago=1)
    given_today = factories.answer(first, "red", cast.reviewer)
    assert backlog(project) == [3, 4, 3]
    assert backlog(project, start=day(1)) == [4, 3]

    withdraw_tag(given_today, cast.reviewer)
    assert backlog(project) == [3, 4, 4]


def test_correcting_a_tag_does_not_put_its_photo_back_in_an_earlier_backlog(project, cast):
    [photo] = arrive(project, "red", days_ago=2, automatic=True)
    change_tag(factories.answer(photo, "green", cast.reviewer), tag(project, "blue"), cast.reviewer)
    assert backlog(project) == [0, 0, 0]


def test_todays_backlog_is_what_the_workers_left_open(calibrated):
    factories.add_photos(calibrated, "red", 6)
    factories.add_photos(calibrated, factories.UNFAMILIAR, 2)
    factories.process()
    assert Answer.objects.automatic().exists()
    assert backlog(calibrated) == [Answer.objects.open().count()]


def test_a_file_that_could_not_be_read_is_no_backlog(project):
    factories.add_photos(project, count=2)
    Photo.objects.filter(pk=Photo.objects.first().pk).update(status=Status.FAILED)
    assert backlog(project) == [1]


def test_time_saved_needs_measured_seconds_and_ignores_a_page_left_open(project):
    arrive(project, "red", 5, automatic=True)
    answers = [factories.answer(photo, "red") for photo in arrive(project, "red", 10)]
    assert report_of(project).timeline.total.seconds_saved is None

    HumanTag.objects.update(seconds=4)
    HumanTag.objects.filter(pk=answers[0].pk).update(seconds=3600)
    assert report_of(project).timeline.total.seconds_saved == 20


def test_dates_choose_photos_by_arrival_and_include_both_ends(project):
    for days_ago in range(5):
        audited(project, "red", "red", days_ago=days_ago, automatic=True)
        arrive(project, "red", days_ago=days_ago, automatic=True)

    report = report_of(project, day(3), day(1))

    assert [period.start for period in report.timeline.periods] == [day(3), day(2), day(1)]
    assert report.audits.automatic == report.timeline.total.audited == Rate.of(3, 3)
    assert report.categories[0].automatic.count == 3
    assert report_of(project, date(1970, 1, 1), date(2999, 1, 1)).timeline == report_of(project).timeline
    assert report_of(project, end=day(9)).timeline.total is None
    with pytest.raises(CertoError):
        report_of(project, day(1), day(3))


def test_a_merged_tag_counts_as_the_one_it_became(project):
    audited(project, "red", "green", 2)
    merge_tags(tag(project, "green"), into=tag(project, "red"))
    report = report_of(project)
    assert [category.key for category in report.categories] == ["red", "blue"]
    assert counts(report.audits.suggestions) == (2, 2)


def test_a_retired_tag_stays_while_audits_name_it(project):
    audited(project, "red", "green")
    retire_tag(tag(project, "green"))
    assert [category.retired for category in report_of(project).categories] == [False, True, False]


def test_every_mark_lies_inside_its_chart(project):
    audited(project, "red", "red", 12, days_ago=3, automatic=True)
    arrive(project, "red", 30, automatic=True)
    charts = charts_of(report_of(project).timeline, target=0.96)
    marks = [mark for chart in charts.values() for mark in chart.marks]
    assert all(0 <= value <= 100 for mark in marks for value in (mark.x, mark.y, *(mark.interval or ())))
    assert [label for _, label in charts["audited"].levels] == ["60%", "80%", "100%"]
    assert [mark.height for mark in charts["arrived"].marks] == pytest.approx([30, 0, 0, 75])
