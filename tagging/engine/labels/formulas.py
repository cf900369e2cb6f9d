"""Keeping text that looks like a formula as text in a spreadsheet, in a way that can be undone."""

import re

# Text that already has apostrophes before a sign gets one more, so that taking one off is always right.
_FORMULA = re.compile(r"['\s]*[=+\-@\t\r\uff1d\uff0b\uff0d\uff20]")


def as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def as_written(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
