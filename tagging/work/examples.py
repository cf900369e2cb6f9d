"""Reading what a question learns from: human tags, and nothing else."""

from collections.abc import Sequence

import numpy as np

from tagging.bulk import read_binary
from tagging.engine.method import Examples
from tagging.models import Embedding, Question
from tagging.models.answer import MEASURING

# Past this a fit learns from a sample, so that its time and memory stay level as the history grows.
MAX_BYTES = 800_000_000
MAX_EXAMPLES = 100_000
# The sample leaves this share to the latest review answers, and gives every tag at least this many.
REVIEW_SHARE = 0.2
PER_TAG = 100


def read_examples(question: Question, tag_ids: Sequence[int], encoder_id: str) -> tuple[Examples, np.ndarray]:
    """The examples, and the id of the photo behind each."""
    teaching = question.answers.teaching().filter(tag__in=tag_ids).order_by("human_tag")
    rows = list(teaching.values_list("photo", "tag", "human_tag__origin", "photo__reference"))
    index = {tag_id: position for position, tag_id in enumerate(tag_ids)}
    first_with: dict[str | int, int] = {}
    photo_ids = np.array([row[0] for row in rows], dtype=np.int64)
    labels = np.array([index[row[1]] for row in rows], dtype=np.int64)
    measures = np.array([row[2] in MEASURING for row in rows], dtype=bool)
    groups = np.array([first_with.setdefault(row[3] or row[0], row[0]) for row in rows], dtype=np.int64)

    one, _ = read_embeddings(question, encoder_id, photo_ids[:1].tolist())
    chosen, measures = sample(labels, measures, min(MAX_EXAMPLES, MAX_BYTES // max(one.nbytes, 1)))
    embeddings, found = read_embeddings(question, encoder_id, photo_ids[chosen].tolist())
    chosen = chosen[found]
    return Examples(embeddings, labels[chosen], groups[chosen], measures[chosen]), photo_ids[chosen]


def sample(labels: np.ndarray, measures: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Which rows to learn from, oldest first, and for every row whether it still measures.

    Rows that measure are drawn evenly, so they still stand for the stream. Rows added only to fill up a
    rare tag do not.
    """
    if len(labels) <= limit:
        return np.arange(len(labels)), measures
    reviewed = np.flatnonzero(~measures)[::-1][: max(int(limit * REVIEW_SHARE), limit - measures.sum())]
    shuffled = np.random.default_rng(0).permutation(len(labels))
    drawn = shuffled[measures[shuffled]][: limit - len(reviewed)]
    rare = [shuffled[labels[shuffled] == label][:PER_TAG] for label in np.unique(labels)]
    return np.unique(np.concatenate([reviewed, drawn, *rare])), np.isin(np.arange(len(labels)), drawn)


def read_embeddings(
    question: Question, encoder_id: str, photo_ids: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The embeddings (n, blocks, width) of those photos that have one from this encoder, and which do."""
    stored = Embedding.objects.filter(framing=question.framing.key, encoder=encoder_id).values_list(
        "photo", "blocks", "vector"
    )
    found = np.zeros(len(photo_ids), dtype=bool)
    embeddings = np.empty((0, 1, 0), dtype=np.float16)
    count = 0
    for start in range(0, len(photo_ids), 500):
        wanted = photo_ids[start : start + 500]
        rows = {row[0]: row for row in read_binary(stored.filter(photo__in=wanted))}
        for position, photo_id in enumerate(wanted, start):
            if row := rows.get(photo_id):
                embedding = np.frombuffer(row[2], "<f2").reshape(row[1], -1)
                if not count:
                    embeddings = np.empty((len(photo_ids), *embedding.shape), dtype=np.float16)
                embeddings[count], found[position] = embedding, True
                count += 1
    return embeddings[:count], found
