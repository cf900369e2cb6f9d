import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagging.engine.method.blocks import flat
from tagging.engine.method.prototypes import Lesson
from tagging.engine.method.whitening import GramWhitener, ScatterWhitener
from tests.engine.made_up import World


@pytest.mark.parametrize("whitener", [GramWhitener, ScatterWhitener])
@given(
    counts=st.lists(st.integers(3, 25), min_size=2, max_size=4),
    view=st.lists(st.integers(0, 4), min_size=1, max_size=3, unique=True).map(sorted),
    fold=st.sampled_from([None, 0, 3]),
)
def test_both_solvers_give_textbook_discriminant_analysis(whitener, counts, view, fold):
    examples = World(len(counts)).examples(counts)
    lesson = Lesson(examples, len(counts), ~examples.measures)
    weights, bias = whitener(lesson).discriminant(view, lesson.prototypes(fold))

    rows = np.flatnonzero(lesson.folds != fold)
    points, labels = flat(lesson.scaled(rows)[:, view]).astype(float), examples.labels[rows]
    means = np.array([points[labels == tag].mean(axis=0) for tag in range(len(counts))])
    scatter = (points - means[labels]).T @ (points - means[labels])
    ridge = np.trace(scatter) / len(scatter)
    metric = ridge * np.linalg.inv(scatter + ridge * np.eye(len(scatter)))
    used = len(scatter) - np.trace(metric)
    noise = ridge * used / (len(rows) - len(counts) - used) / np.bincount(labels)
    assert flat(weights) == pytest.approx(means @ metric, abs=1e-3)
    assert bias == pytest.approx((noise - np.vecdot(means @ metric, means)) / 2, abs=2e-3)
