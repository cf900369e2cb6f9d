"""The list of what an import left out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from tagging.engine.labels.label import LeftOut
from tagging.exports.spreadsheet import csv_lines
from tagging.ingest import printable

PLACES_NAMED = 5


def as_csv(left_out: Iterable[LeftOut]) -> Iterator[str]:
    rows = ((printable(item.place), printable(item.reason)) for item in left_out)
    return csv_lines(chain([("place", "reason")], rows))


def by_reason(left_out: Iterable[LeftOut]) -> list[LeftOut]:
    """Shorter to read: each reason once, with the first few of its places."""
    places = defaultdict(list)
    for item in left_out:
        places[item.reason].append(item.place)
    return [LeftOut(printable(_some(found)), printable(reason)) for reason, found in places.items()]


def _some(places: list[str]) -> str:
    more = len(places) - PLACES_NAMED
    return "; ".join(places[:PLACES_NAMED]) + (f" and {more:,} more" if more > 0 else "")
