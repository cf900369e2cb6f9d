"""What one run did."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum


class Act(StrEnum):
    FILL = "filled"
    REPLACE = "replaced"
    TAKE_BACK = "taken back"


@dataclass
class Summary:
    rows: int = 0
    fetched: int = 0
    learned: int = 0
    acts: Counter[Act] = field(default_factory=Counter)
    """In a dry run, those that it would have done."""
    overtaken: int = 0
    """Writes that were left out because someone else changed the row first."""
    refusal: str = ""
    """The last reason for which the database turned a write down."""
    writes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def count(self, act: Act, write: str) -> None:
        self.acts[act] += 1
        self.writes.append(write)

    def note(self, key: str, text: object) -> None:
        self.notes.append(f"Row {key}: {text}")
