"""A share never travels without its counts and its interval."""

from dataclasses import dataclass
from functools import lru_cache

from tagging.engine.method.threshold import lower_bound, upper_bound

# Below this even a perfect record is compatible with one mistake in four.
ENOUGH = 10


@dataclass(frozen=True)
class Rate:
    count: int
    total: int
    share: float | None
    """None if `total` is 0."""
    low: float
    high: float
    """Each is the one-sided 95% bound that the threshold is judged by, so they span a 90% interval."""
    enough: bool
    """False if there are too few photos for `share` to mean much."""

    def __str__(self) -> str:
        return f"{self.count:,} of {self.total:,}"

    @classmethod
    # A report has hundreds, and those of past weeks seldom change.
    @lru_cache(maxsize=4096)
    def of(cls, count: int, total: int) -> "Rate":
        low, high = float(lower_bound(count, total)), float(upper_bound(count, total))
        return cls(count, total, count / total if total else None, low, high, total >= ENOUGH)
