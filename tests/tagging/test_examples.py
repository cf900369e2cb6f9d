import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tagging.work import examples
from tests.factories import add_photos, answer, process


@given(seed=st.integers(0, 1000), measuring=st.floats(0, 1))
def test_a_sample_keeps_the_latest_corrections_and_rare_tags_and_measures_evenly(seed, measuring):
    random = np.random.default_rng(seed)
    labels = random.choice(3, 20_000, p=[0.7, 0.299, 0.001])
    measures = random.random(len(labels)) < measuring
    chosen, still_measures = examples.sample(labels, measures, 5000)

    assert 5000 <= len(chosen) <= 5000 + 3 * examples.PER_TAG
    assert np.isin(np.flatnonzero(~measures)[-1000:], chosen).all()
    assert np.isin(np.flatnonzero(labels == 2), chosen).all()
    assert not (still_measures & ~measures).any()
    if still_measures.sum() > 2000:
        assert abs(np.mean(labels[still_measures] == 0) - 0.7) < 0.04


def test_past_the_limit_a_fit_learns_from_a_sample(calibrated, monkeypatch):
    monkeypatch.setattr(examples, "MAX_EXAMPLES", 60)
    monkeypatch.setattr(examples, "PER_TAG", 1)
    answer(add_photos(calibrated)[0], "red")
    process()
    run = calibrated.questions.get().run
    assert (run.examples, run.summary["count"]) == (60, 59)
