from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagging.engine.method import Examples, fit
from tagging.engine.method.blocks import BLOCKS, POOLED, SIDES, unit
from tagging.engine.method.metrics import summarise
from tagging.engine.method.threshold import choose_margin
from tests.engine.made_up import WIDTH, World, accuracy, joined


@given(
    counts=st.lists(st.integers(0, 4), min_size=2, max_size=5),
    method=st.sampled_from(["certo", "blended", "plain"]),
    noise=st.sampled_from([0, 0.6]),
    group_size=st.sampled_from([1, 3, 100]),
)
def test_any_few_examples_give_sound_answers(counts, method, noise, group_size):
    world = World(len(counts), noise)
    examples = world.examples(counts)
    fitted = world.fit(replace(examples, groups=examples.groups // group_size), method=method)
    scores = fitted.classifier.score(world.examples([1] * len(counts)).embeddings)
    assert scores.probabilities.sum(axis=1) == pytest.approx(1)
    for shares in (
        scores.margin,
        scores.confidence,
        fitted.held_out.margin,
        fitted.held_out.label_probability,
    ):
        assert ((shares >= 0) & (shares <= 1)).all()
    assert np.array_equal(fitted.held_out.labels, examples.labels)


@pytest.mark.parametrize("per_tag", [20, 4000])
def test_the_same_examples_give_the_same_fit_on_any_number_of_threads(per_tag):
    world = World()
    examples = world.examples([per_tag] * 3)
    one, three = (fit(world.question(), world.sentences, examples, threads) for threads in (1, 3))
    assert one.held_out.to_bytes() == three.held_out.to_bytes()


@pytest.mark.parametrize("counts", [[0, 0, 0], [200, 0, 0]])
def test_without_two_tags_the_sentences_answer_and_no_threshold_is_earned(counts):
    world = World()
    fitted = world.fit(world.examples(counts))
    assert not fitted.classifier.calibrated
    assert accuracy(fitted.classifier, world.examples([30, 30, 30])) > 0.9
    assert choose_margin(fitted.held_out, 0.96) is None


def test_a_tag_with_no_example_is_suggested_from_its_sentence_but_never_passes_the_gate():
    world = World()
    classifier = world.fit(world.examples([40, 40, 0])).classifier
    scores = classifier.score(world.examples([0, 0, 50]).embeddings)
    assert (scores.best == 2).mean() > 0.9
    assert scores.abstain[scores.best == 2].all()
    assert accuracy(classifier, world.examples([50, 50])) > 0.95


def test_a_new_tag_is_recognised_from_its_first_example_whatever_its_sentence():
    world = World()
    world.sentences[2] = unit(world.random.normal(size=WIDTH))
    classifier = world.fit(world.examples([60, 60, 1])).classifier
    assert accuracy(classifier, world.examples([0, 0, 50])) > 0.8


def test_255_tags_are_told_apart():
    world = World(255)
    assert accuracy(world.fit(world.examples([3] * 255)).classifier, world.examples([1] * 255)) > 0.95


def test_only_certos_method_sees_a_difference_that_pooling_forgets():
    world = World(2)
    world.centres[1, :SIDES], world.sentences[1] = world.centres[0, :SIDES], world.sentences[0]
    examples, test = world.examples([40, 40]), world.examples([100, 100])
    assert accuracy(world.fit(examples).classifier, test) > 0.95
    assert accuracy(world.fit(examples, method="plain").classifier, test) < 0.65


def test_the_plain_method_takes_the_nearest_average_by_cosine():
    world = World(noise=3)
    examples, test = world.examples([40, 10, 5]), world.examples([30, 30, 30])
    averages = [
        examples.embeddings[examples.labels == tag, POOLED].mean(axis=0, dtype=float) for tag in range(3)
    ]
    nearest = (test.embeddings[:, POOLED] @ unit(np.array(averages)).T).argmax(axis=1)
    assert np.array_equal(world.fit(examples, method="plain").classifier.score(test.embeddings).best, nearest)


def test_held_out_figures_foretell_those_of_new_photos():
    world = World(noise=7)
    fitted = world.fit(world.examples([300, 300, 300]))
    test, summary = world.examples([1000, 1000, 1000]), summarise(fitted.held_out)
    scores = fitted.classifier.score(test.embeddings)
    right = (scores.best == test.labels).mean()
    assert 0.6 < right < 0.95
    assert summary.accuracy == pytest.approx(right, abs=0.04)
    assert scores.probabilities.max(axis=1).mean() == pytest.approx(right, abs=0.04)
    assert summary.abstain_rate == pytest.approx(scores.abstain.mean(), abs=0.025)


@pytest.mark.parametrize("grouped", [True, False])
def test_copies_of_a_photo_cannot_vouch_for_meaningless_tags(grouped):
    world = World(2)
    originals = world.examples([40, 40], centres=np.zeros_like(world.centres))
    copies = joined(*[originals] * 4)
    jitter = world.random.normal(0, 0.12 if grouped else 0.02, copies.embeddings.shape).astype(np.float16)
    groups = copies.groups if grouped else np.arange(len(copies))
    held_out = world.fit(replace(copies, embeddings=copies.embeddings + jitter, groups=groups)).held_out
    assert summarise(held_out).accuracy < 0.68


def test_copies_of_a_photo_measure_once():
    world = World()
    originals = world.examples([20, 20, 20])
    copies = joined(*[originals] * 3)
    held_out = world.fit(replace(copies, groups=np.arange(len(copies)))).held_out
    assert (len(held_out), summarise(held_out).count) == (180, 60)


def test_queue_answers_teach_but_do_not_measure():
    world = World()
    fitted = world.fit(world.examples([30, 30]), world.examples([0, 0, 10], measures=False))
    assert summarise(fitted.held_out).count == 60
    assert accuracy(fitted.classifier, world.examples([0, 0, 50])) > 0.95


def test_a_few_dozen_corrections_fix_a_new_camera_against_a_long_history():
    world = World()
    history = world.examples([4000, 4000, 4000])
    lens = 2 * world.random.normal(size=world.centres.shape[1:])
    camera = (
        0.4 * np.roll(world.centres, 1, axis=0) + lens + 0.8 * world.random.normal(size=world.centres.shape)
    )
    test = world.examples([50, 50, 50], centres=camera)
    before = world.fit(history).classifier
    after = world.fit(history, world.examples([12, 12, 12], measures=False, centres=camera)).classifier
    assert accuracy(before, test) < 0.7 and before.score(test.embeddings).abstain.mean() > 0.95
    assert accuracy(after, test) > 0.95 and after.score(test.embeddings).abstain.mean() < 0.2
    assert accuracy(after, world.examples([50, 50, 50])) > 0.95


def test_detail_mode_finds_one_odd_patch_among_many_ordinary_ones():
    world = World(2)
    ordinary, speck = world.random.normal(size=(4, WIDTH)), world.random.normal(size=WIDTH)

    def photos(count):
        whole = world.examples([count, count], centres=np.zeros_like(world.centres))
        patches = ordinary[world.random.integers(4, size=(2 * count, 40))]
        patches[whole.labels == 1, 30] = speck
        patches = patches + world.random.normal(
            0, np.where(np.arange(40) == 30, 0.5, 0.1)[:, None], patches.shape
        )
        return replace(whole, embeddings=np.hstack([whole.embeddings, patches.astype(np.float16)]))

    def without_patches(examples: Examples):
        return replace(examples, embeddings=examples.embeddings[:, :BLOCKS])

    examples, test = photos(30), photos(100)
    assert accuracy(world.fit(examples).classifier, test) > 0.9
    assert accuracy(world.fit(without_patches(examples)).classifier, without_patches(test)) < 0.65
