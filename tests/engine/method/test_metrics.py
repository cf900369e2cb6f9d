from dataclasses import replace

import numpy as np
import pytest

from tagging.engine.method.metrics import checks, summarise
from tests.engine.made_up import World, held_out


def test_the_summary_of_a_case_worked_by_hand():
    right, abstain = np.array([True, False, True, True]), np.array([True, False, False, False])
    summary = summarise(held_out([0.3, 0.3, 0.9, 0.9], right, abstain))
    assert (summary.count, summary.accuracy, summary.abstain_rate) == (4, 0.75, 0.25)
    assert summary.calibration_error == pytest.approx((0.15 + 0.05) / 2)


def test_scarce_tags_are_named_with_their_counts():
    world = World()
    [warning] = checks(world.question(), world.fit(world.examples([10, 9, 0])).held_out)
    assert "tag 1 (9), tag 2 (0)" in warning and "tag 0" not in warning


def test_always_giving_the_commonest_tag_is_warned_of():
    answers = replace(held_out(np.ones(100), True), labels=np.repeat([0, 1], [90, 10]))
    [warning] = checks(World(2).question(), answers)
    assert "does not beat the majority rate (90.0%)" in warning
