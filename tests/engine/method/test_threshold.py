import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from benchmarks.simulation import STREAMS, miss_rate
from tagging.engine.method import HeldOut
from tagging.engine.method.threshold import choose_margin, curve, lower_bound, photos_needed, upper_bound
from tests.engine.made_up import held_out

photos = st.lists(st.tuples(st.floats(0, 1), st.booleans(), st.booleans(), st.booleans()), min_size=1)


@given(st.integers(0, 500), st.integers(0, 500))
def test_the_bounds_are_one_sided_clopper_pearson(right, wrong):
    total = max(right + wrong, 1)
    assert lower_bound(right, total) == pytest.approx(
        binomtest(right, total, alternative="greater").proportion_ci().low
    )
    assert upper_bound(right, total) == pytest.approx(
        binomtest(right, total, alternative="less").proportion_ci().high
    )


@given(photos, st.floats(0, 1))
def test_the_curve_counts_measuring_photos_that_clear_the_margin_and_the_gate(rows, threshold):
    points = curve(held_out(*map(np.array, zip(*rows, strict=True))), [threshold])
    tagged = [
        right for margin, right, abstain, measures in rows if measures and not abstain and margin >= threshold
    ]
    assert (points.tagged[0], points.right[0], points.total) == (
        len(tagged),
        sum(tagged),
        sum(row[3] for row in rows),
    )


@pytest.mark.parametrize("target", [0.8, 0.96, 0.99])
def test_a_target_is_earned_by_exactly_the_photos_needed(target):
    needed = photos_needed(target)
    assert choose_margin(held_out(np.linspace(0.2, 1, needed), True), target) == 0.2
    assert choose_margin(held_out(np.linspace(0.2, 1, needed - 1), True), target) is None


def test_the_lowest_margin_whose_bound_meets_the_target_is_chosen():
    margins = np.linspace(0, 1, 501)
    answers = held_out(margins, margins > 0.2)
    threshold = choose_margin(answers, 0.96)
    below, at = curve(answers, [threshold - 0.003, threshold]).lower
    assert below < 0.96 <= at


def test_queue_answers_and_abstentions_earn_nothing():
    assert choose_margin(held_out(np.ones(500), True, measures=False), 0.96) is None
    assert choose_margin(held_out(np.ones(500), True, abstain=True), 0.96) is None


@pytest.mark.parametrize("stream", STREAMS)
def test_the_chosen_threshold_misses_its_target_in_at_most_5_percent_of_calibrations(stream):
    assert miss_rate(STREAMS[stream], photos=450, runs=400) <= 0.05


def test_held_out_answers_survive_being_stored():
    answers = held_out([0.1, 0.9], np.array([False, True]), np.array([True, False]))
    stored = HeldOut.from_bytes(answers.to_bytes())
    assert all(np.array_equal(vars(stored)[name], values) for name, values in vars(answers).items())
