"""How many answers it takes to tag `handover`, starting with no labels at all.

Every photo is imported untagged. The set's own labels stand in for a reviewer, who answers what the queue
deals, audits included, until it is empty. Each question method gets the same queue and the same thresholds.
"""

import argparse
import io
import uuid
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from django.core.management import call_command
from matplotlib.figure import Figure

from benchmarks.remembering import workers_remember
from benchmarks.support import print_table, shared_dir, start_certo

if TYPE_CHECKING:
    from tagging.engine.question import Method
    from tagging.models import Project

METHODS: "dict[Method, str]" = {"certo": "Certo", "plain": "Plain prototypes"}
TARGET = 0.96
ANSWERS_PER_REFIT = 10


@dataclass(frozen=True)
class Replay:
    """After each round of answers, how right all tags would be if the open photos took their suggestions."""

    answers: np.ndarray
    accuracy: np.ndarray

    @property
    def answers_to_target(self) -> int | None:
        """From here on accuracy stays at the target."""
        stays = np.minimum.accumulate(self.accuracy[::-1])[::-1] >= TARGET
        return int(self.answers[stays][0]) if stays.any() else None


def replay(photos: Path, method: "Method") -> Replay:
    from django.contrib.auth.models import User

    from review.queue.answering import Given, record
    from review.queue.claims import Reviewer
    from review.queue.dealing import Wanted, deal
    from review.queue.waiting import Queue
    from tagging.engine.recipe import read_recipe
    from tagging.models import Project
    from tagging.questions import define_question

    project = Project.objects.create(slug=method, name=method)
    [spec] = read_recipe(photos / "recipe.json").questions.values()
    question = define_question(project, replace(spec, method=method))
    call_command("import_photos", photos, "--untagged", project=method, stdout=io.StringIO())
    tags = {tag.key: tag for tag in question.tags.all()}
    truth = {pk: tags[name.split("/")[0]] for pk, name in project.photos.values_list("pk", "name")}
    reviewer = Reviewer(project, User.objects.create(username=method))

    answers, points = 0, []
    while True:
        call_command("process", stdout=io.StringIO())
        points.append((answers, _accuracy(project, {pk: tag.pk for pk, tag in truth.items()})))
        dealt = deal(reviewer, Queue(project), Wanted(ANSWERS_PER_REFIT, turn=answers)).photo_ids
        if not dealt:
            return Replay(*np.transpose(points))
        for pk in dealt:
            record(reviewer, Given(uuid.uuid4(), question, truth[pk], [pk], None))
        answers += len(dealt)


def _accuracy(project: "Project", truth: dict[int, int]) -> float:
    rows = project.answers.values_list("photo", "tag", "suggestion")
    return sum((tag or suggestion) == truth[photo] for photo, tag, suggestion in rows) / len(truth)


def plot(replays: dict[str, Replay], total: int, path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, result in replays.items():
        axes.plot(result.answers, 100 * result.accuracy, "-o", markevery=[-1], label=name)
    axes.plot([0, total], [0, 100], "-o", markevery=[-1], color="grey", label="Tagging everything")
    axes.axhline(100 * TARGET, color="black", linestyle=":", linewidth=1)
    axes.set(xlabel="Answers that people gave (a dot: the queue is empty)", ylim=(50, 101))
    axes.set(ylabel="All tags right, %")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, default=Path("docs/images/replay.png"))
    path = parser.parse_args().plot
    photos = shared_dir() / "photos/handover"
    total = len(list(photos.glob("*/*.jpg")))
    start_certo()
    with workers_remember():
        replays = {name: replay(photos, method) for method, name in METHODS.items()}
    rows = [
        [name, result.answers_to_target or "never", int(result.answers[-1]), f"{result.accuracy[-1]:.1%}"]
        for name, result in replays.items()
    ]
    print_table(
        ["Method", f"Answers to reach {TARGET:.0%}", "Answers until the queue is empty", "Right by then"],
        [*rows, ["Tagging everything", int(np.ceil(TARGET * total)), total, "100.0%"]],
    )
    plot(replays, total, path)


if __name__ == "__main__":
    main()
