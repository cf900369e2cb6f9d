"""The margin that a suggestion has to reach, as the database and as arrays ask it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from django.db.models import Q

# Stands for infinity in SQL, since no margin is above 1.
BEYOND = 2


@dataclass(frozen=True)
class Bar:
    """Infinity is a bar that nothing reaches."""

    general: float
    own: dict[int, float] = field(default_factory=dict)
    """By tag id. Where it is the higher, it counts instead."""

    def by_tag(self, tag_ids: Sequence[int]) -> np.ndarray:
        return np.maximum(self.general, [self.own.get(tag_id, 0) for tag_id in tag_ids])

    def missed(self) -> Q:
        """Selects the answers whose suggestion is below it."""
        tags_at = defaultdict(list)
        for tag_id, margin in self.own.items():
            tags_at[min(margin, BEYOND)].append(tag_id)
        by_tag = (Q(suggestion__in=tag_ids, margin__lt=margin) for margin, tag_ids in tags_at.items())
        return Q(Q(margin__lt=min(self.general, BEYOND)), *by_tag, _connector=Q.OR)
