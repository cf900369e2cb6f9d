"""What the encoder's fast precision costs in accuracy, on `handover` with half of its groups as history."""

import csv
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from benchmarks.support import print_table, shared_dir
from tagging.engine.encoder import DEFAULT_ENCODER, load_encoder
from tagging.engine.encoder.cache import ModelFolder, digest
from tagging.engine.encoder.check import cosines
from tagging.engine.encoder.siglip import SiglipEncoder
from tagging.engine.method import Examples, fit
from tagging.engine.pipeline import Embedded, Job, embed_photos
from tagging.engine.question import Framing
from tagging.engine.recipe import read_recipe

SPLITS = 5


def embed(encoder: SiglipEncoder, paths: list[Path]) -> np.ndarray:
    outcomes = embed_photos(encoder, (Job(partial(path.open, "rb")) for path in paths))
    rows = []
    for outcome in tqdm(outcomes, encoder.precision, len(paths), unit=" photos", mininterval=5):
        if not isinstance(outcome, Embedded):
            raise outcome
        rows.append(outcome.embeddings[Framing()])
    return np.stack(rows)


def exact_embeddings(paths: list[Path]) -> np.ndarray:
    """These are slow to make and do not change as the fast path is tuned, so they are kept in the cache."""
    encoder = load_encoder(precision="float32")
    key = digest(encoder.id, [(path.name, path.stat().st_size) for path in paths])
    kept = ModelFolder.of(DEFAULT_ENCODER).path.with_name(f"benchmark-{key[:12]}.npy")
    if not kept.exists():
        np.save(kept, embed(encoder, paths))
    return np.load(kept)


def main() -> None:
    folder = shared_dir() / "photos/handover"
    with (folder / "labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    [question] = read_recipe(folder / "recipe.json").questions.values()
    labels = np.array([question.tags.index(row["label"]) for row in rows])
    names, groups = np.unique([row["group"] for row in rows], return_inverse=True)

    paths = [folder / row["file_name"] for row in rows]
    fast = load_encoder()
    embeddings = {"float32": exact_embeddings(paths), fast.precision: embed(fast, paths)}
    sentences = fast.embed_sentences(list(question.sentences.values()))

    right: dict[tuple[str, str], list[float]] = {}
    for seed in range(SPLITS):
        history = np.random.default_rng(seed).permutation(len(names))[groups] % 2 == 0
        for learnt, known in embeddings.items():
            examples = Examples(known, labels, groups, np.ones(len(rows), bool))[history]
            classifier = fit(question, sentences, examples).classifier
            for asked, new in embeddings.items():
                correct = classifier.score(new[~history]).best == labels[~history]
                right.setdefault((learnt, asked), []).append(correct.mean())
    print_table(
        ["History", "New photos", f"Suggestions right, mean of {SPLITS} splits"],
        ([*precisions, f"{np.mean(shares):.2%}"] for precisions, shares in right.items()),
    )

    agreement = cosines(embeddings[fast.precision], embeddings["float32"])
    print_table(
        [f"Agreement of {fast.precision} with float32, {len(rows)} photos", "p", "a6", "a9", "x9", "h9"],
        (
            [name, *(f"{value:.4f}" for value in values)]
            for name, values in (("Mean", agreement.mean(axis=0)), ("Worst", agreement.min(axis=0)))
        ),
    )


if __name__ == "__main__":
    main()
