"""An evaluation as a table for people, or as JSON for scripts."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from tagging.engine.evaluation.evaluating import Evaluation
from tagging.engine.evaluation.figures import Figures

GATED = ("plain", "blended", "certo")


def as_json(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "type": evaluation.question.type,
        "labelled": evaluation.labelled,
        "tested": evaluation.tested,
        "methods": {method: asdict(figures) for method, figures in evaluation.figures.items()},
    }


def as_text(evaluation: Evaluation) -> str:
    columns = {
        method: dict(_cells(figures, method in GATED)) for method, figures in evaluation.figures.items()
    }
    names = list(next(iter(columns.values())))
    width = max(map(len, names))
    lines = [
        f"{evaluation.question.key}: {evaluation.labelled:,} photos labelled, {evaluation.tested:,} tested",
        " " * width + "".join(f"{method:>11}" for method in columns),
        *(
            f"{name:<{width}}" + "".join(f"{_shown(cells[name]):>11}" for cells in columns.values())
            for name in names
        ),
    ]
    return "\n".join(lines)


def _cells(figures: Figures, gated: bool) -> Iterator[tuple[str, float | None]]:
    def of_gate(value: float | None) -> float | None:
        return value if gated else None

    yield "Accuracy", figures.accuracy
    yield "  standard deviation", figures.accuracy_spread
    yield "Majority rate", figures.majority_rate
    yield "Calibration error", figures.calibration_error
    if figures.level_error is not None:
        yield "Mean error in levels", figures.level_error
        yield "  of the expected level", figures.expected_level_error
    for target, share in figures.coverage.items():
        yield f"Coverage at {float(target):.0%}", share
    yield "Abstain rate", of_gate(figures.abstain_rate)
    yield "Tagged automatically", of_gate(figures.automatic)
    yield "  right", figures.automatic_accuracy
    for tag, accuracy in figures.accuracy_per_tag.items():
        yield f"Accuracy on {tag}", accuracy
    for name, strangers in figures.out_of_scope.items():
        yield f"{name}: rejected", of_gate(strangers.rejected)
        yield f"{name}: AUROC of confidence", of_gate(strangers.confidence_auroc)
        yield f"{name}: AUROC of top probability", strangers.probability_auroc


def _shown(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
