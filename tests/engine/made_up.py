"""Embeddings with a known structure, for tests of the maths."""

import numpy as np

from tagging.engine.method import Examples, HeldOut, fit
from tagging.engine.method.blocks import unit
from tagging.engine.question import QuestionSpec

WIDTH = 48


class World:
    """Each tag is a cloud around a centre of its own, and its sentence points at that centre."""

    def __init__(self, tags=3, noise=0.6, seed=0):
        self.random, self.noise = np.random.default_rng(seed), noise
        self.centres = self.random.normal(size=(tags, 5, WIDTH))
        self.sentences = unit(self.centres[:, 0])
        self.photos = 0

    def question(self, method="certo"):
        sentences = {f"tag {index}": f"sentence {index}" for index in range(len(self.centres))}
        return QuestionSpec("kind", "choice", "Which kind?", sentences, method)

    def examples(self, counts, measures=True, centres=None):
        labels = np.repeat(np.arange(len(counts)), counts)
        blocks = (self.centres if centres is None else centres)[labels]
        blocks = unit(blocks + self.noise * self.random.normal(size=blocks.shape))
        self.photos += len(labels)
        groups = np.arange(self.photos - len(labels), self.photos)
        return Examples(blocks.astype(np.float16), labels, groups, np.full(len(labels), measures))

    def fit(self, *parts, method="certo"):
        return fit(self.question(method), self.sentences, joined(*parts))


def joined(*parts):
    return Examples(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])})


def accuracy(classifier, examples):
    return (classifier.score(examples.embeddings).best == examples.labels).mean()


def held_out(margin, right, abstain=False, measures=True):
    margin = np.asarray(margin, float)
    right, abstain, measures = (np.broadcast_to(flags, margin.shape) for flags in (right, abstain, measures))
    probability = (1 + margin) / 2
    return HeldOut(
        np.zeros(len(margin), int), (~right).astype(int), probability, probability, margin, abstain, measures
    )
