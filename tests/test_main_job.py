"""The product's headline, on real photos with the real encoder."""

from dataclasses import astuple

import numpy as np
import pytest

from benchmarks.main_job import Result, measure
from benchmarks.remembering import workers_remember


@pytest.mark.own_servers
def test_half_of_a_history_tags_most_of_the_rest_and_nothing_unrelated(db, shared, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "stored"
    with workers_remember():
        splits = [astuple(measure(shared / "photos", tmp_path, seed, unrelated_step=8)) for seed in range(5)]
    mean = Result(*np.mean(splits, axis=0))
    assert mean.suggestions_right >= 0.93
    assert mean.tagged_automatically >= 0.80
    assert mean.automatic_right >= 0.96
    assert mean.unrelated_tagged == 0
