"""The confusion matrix, laid out for the page."""

from bisect import bisect
from collections import Counter
from dataclasses import dataclass

from review.report.behind import NONE_OF_THESE
from review.report.evidence import Cell

# More than this can be neither read nor printed.
MOST_TAGS = 30
# The shares of a row at which a cell turns a shade darker. Mistakes worth seeing are a few percent.
SHADES = (0.02, 0.08, 0.25, 0.6)


@dataclass(frozen=True)
class Square:
    count: int
    classes: str
    query: str
    """Selects its photos."""

    @classmethod
    def of(cls, cell: Cell, row_total: int) -> "Square":
        verdict = "right" if cell.tag_id == cell.suggestion_id else "wrong"
        query = f"tag={cell.tag_id or NONE_OF_THESE}&suggestion={cell.suggestion_id}"
        return cls(cell.count, f"{verdict} shade-{bisect(SHADES, cell.count / row_total)}", query)


@dataclass(frozen=True)
class Matrix:
    columns: list[str]
    rows: list[tuple[str, list[Square | None]]]
    left_out: int


def matrix_of(cells: list[Cell], labels: dict[int | None, str]) -> Matrix:
    """Rows are what people said and columns what was suggested, both in the order of `labels`."""
    mistakes: Counter[int | None] = Counter()
    row_totals: Counter[int | None] = Counter()
    for cell in cells:
        row_totals[cell.tag_id] += cell.count
        for tag_id in (cell.tag_id, cell.suggestion_id):
            mistakes[tag_id] += cell.count if cell.tag_id != cell.suggestion_id else 0
    kept = dict(mistakes.most_common(MOST_TAGS))
    shown = [tag_id for tag_id in labels if tag_id in kept]
    columns = [tag_id for tag_id in shown if tag_id is not None]
    squares = {(cell.tag_id, cell.suggestion_id): Square.of(cell, row_totals[cell.tag_id]) for cell in cells}
    return Matrix(
        columns=[labels[tag_id] for tag_id in columns],
        rows=[(labels[row], [squares.get((row, column)) for column in columns]) for row in shown],
        left_out=len(mistakes) - len(shown),
    )
