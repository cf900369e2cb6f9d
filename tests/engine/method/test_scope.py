from dataclasses import replace

import numpy as np

from tests.engine.made_up import World


def test_unrelated_photos_are_rejected_and_few_of_its_own():
    world = World(noise=0.4)
    classifier = world.fit(world.examples([80, 80, 80])).classifier
    assert classifier.score(World(seed=1).examples([100, 100, 100]).embeddings).abstain.all()
    assert classifier.score(world.examples([200, 200, 200]).embeddings).abstain.mean() < 0.07


def test_a_loose_tag_does_not_widen_the_gate_around_a_tight_one():
    world = World(2, noise=0.1)
    tight = world.examples([80, 0])
    world.noise = 0.7
    classifier = world.fit(tight, world.examples([0, 80])).classifier
    assert classifier.score(world.examples([0, 200]).embeddings).abstain.mean() < 0.15
    assert classifier.score(world.examples([200, 0]).embeddings).abstain.all()


def test_one_stray_labelled_photo_does_not_open_the_gate_to_others_like_it():
    world, elsewhere = World(noise=0.3), World(1, noise=0.8, seed=1)
    stray = replace(elsewhere.examples([1]), groups=np.array([-1]))
    classifier = world.fit(world.examples([60, 60, 60]), stray).classifier
    assert classifier.score(elsewhere.examples([100]).embeddings).abstain.all()


def test_a_correction_opens_the_gate_around_it_beside_a_dense_history():
    world = World(2, noise=0.1)
    history = world.examples([80, 80])
    world.noise, camera = 0.4, world.centres + 0.3 * world.random.normal(size=world.centres.shape)
    classifier = world.fit(history, world.examples([3, 3], measures=False, centres=camera)).classifier
    assert classifier.score(world.examples([50, 50], centres=camera).embeddings).abstain.mean() < 0.1


def test_a_photo_does_not_vouch_for_its_own_group():
    world = World(noise=0.3)
    strays = replace(World(1, noise=0.3, seed=1).examples([3]), groups=np.full(3, -1))
    assert world.fit(world.examples([60, 60, 60]), strays).held_out.abstain[-3:].all()
