"""What the encoder's fast precision costs in accuracy, on every photo set."""

from itertools import product

import numpy as np

from benchmarks.accuracy import encoder, photo_set
from benchmarks.support import print_table
from tagging.engine.encoder import load_encoder
from tagging.engine.encoder.check import cosines
from tagging.engine.evaluation.splits import split
from tagging.engine.question import QuestionSpec
from tagging.engine.standalone.photo_set import PhotoSet

SPLITS = 20
QUESTIONS = [
    ("handover", "shows", 0.5),
    ("second-camera", "shows", 0.3),
    ("bananas", "ripeness", 0.3),
    ("leaves", "disease", 0.3),
    ("damage", "severity", 0.3),
    ("figures", "defective", 0.3),
    ("tiles", "defective", 0.3),
]


def accuracies(exact: PhotoSet, fast: PhotoSet, question: QuestionSpec, fraction: float) -> np.ndarray:
    """Of shape (splits, 4), for history and new photos each in float32 and then in the fast precision."""
    right = []
    for seed in range(SPLITS):
        history, new = split(exact, question, fraction, seed)
        classifiers = [each.only(history.photos).fit(question).classifier for each in (exact, fast)]
        tests = [each.only(new.photos).examples(question) for each in (exact, fast)]
        right.append(
            [
                np.mean(one.score(test.embeddings).best == test.labels)
                for one, test in product(classifiers, tests)
            ]
        )
    return np.array(right)


def main() -> None:
    float32, rows, agreements = load_encoder(precision="float32"), [], []
    # Embeddings are kept on disk by their encoder's id, which is otherwise the same at every precision.
    float32.id += "-float32"
    for name, key, fraction in QUESTIONS:
        fast, question = photo_set(name, key)
        exact = PhotoSet.embed(float32, [question], fast.photos)
        right = 100 * accuracies(exact, fast, question, fraction)
        changes = (right[:, column] - right[:, 0] for column in (3, 1, 2))
        agreement = cosines(*(each.examples(question).embeddings for each in (exact, fast)))
        agreements.append(agreement)
        rows.append(
            [
                *(name, f"{right[:, 0].mean():.1f}%"),
                *(f"{change.mean():+.2f} ± {change.std(ddof=1) / SPLITS**0.5:.2f}" for change in changes),
                f"{agreement[:, 0].mean():.4f}",
            ]
        )
    precision = encoder().precision
    print_table(
        ["Set", "Right in float32", f"All in {precision}", "Only new photos", "Only history", "Agreement"],
        rows,
    )
    overall = np.concatenate(agreements)
    print_table(
        [f"Agreement, {len(overall):,} photos", "p", "a6", "a9", "x9", "h9"],
        (
            [name, *(f"{value:.4f}" for value in values)]
            for name, values in (("Mean", overall.mean(axis=0)), ("Worst", overall.min(axis=0)))
        ),
    )


if __name__ == "__main__":
    main()
