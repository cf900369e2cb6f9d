"""The accuracy/coverage and reliability plots of an evaluation, over all of its splits together."""

import re
from pathlib import Path

from matplotlib.figure import Figure

from tagging.engine.evaluation.evaluating import Evaluation
from tagging.engine.evaluation.figures import pooled
from tagging.engine.method.metrics import reliability
from tagging.engine.method.threshold import curve


def save_plots(evaluation: Evaluation, folder: Path) -> None:
    """Write KEY-coverage.png and KEY-reliability.png."""
    plots = {"coverage": Figure(layout="constrained"), "reliability": Figure(layout="constrained")}
    coverage = plots["coverage"].add_subplot(
        xlabel="Coverage", ylabel="Accuracy of what is tagged", xlim=(0, 1)
    )
    reliable = plots["reliability"].add_subplot(xlabel="Stated probability", ylabel="Accuracy")
    reliable.plot([0, 1], [0, 1], color="grey", linestyle=":")
    for method, trials in evaluation.trials.items():
        tested = pooled(trials)
        points, bins = curve(tested, sorted(tested.margin)), reliability(tested)
        coverage.plot(points.coverage, points.accuracy, label=method)
        reliable.plot(bins.probability, bins.accuracy, marker="o", label=method)
    folder.mkdir(parents=True, exist_ok=True)
    stem = re.sub(r"[^\w-]", "_", evaluation.question.key)
    for name, figure in plots.items():
        figure.suptitle(evaluation.question.key, parse_math=False)
        figure.axes[0].legend()
        figure.savefig(folder / f"{stem}-{name}.png", dpi=150)
