"""How much is left and, when a reviewer is dealt nothing, where the rest is."""

from dataclasses import dataclass
from functools import cached_property

from review.queue.claims import Reviewer
from review.queue.waiting import MOST_COUNTED, Queue
from tagging.models import Answer


@dataclass(frozen=True)
class Outlook:
    """Each figure is counted only if a page shows it."""

    reviewer: Reviewer
    queue: Queue

    @cached_property
    def waiting(self) -> str:
        count = self.queue.count()
        return f"{count - 1}+" if count == MOST_COUNTED else str(count)

    @cached_property
    def held_by_others(self) -> int:
        return self.queue.count(self.reviewer.held_by_others())

    @cached_property
    def skipped(self) -> int:
        return self.queue.count(self.reviewer.skipped(), ~self.reviewer.held_by_others())

    @cached_property
    def embedding(self) -> int:
        return self.queue.project.photos.pending().count()

    @cached_property
    def suggesting(self) -> bool:
        """Whether embedded photos wait for their first suggestion."""
        unscored = Answer.objects.open().filter(scored_revision=0, margin=None)
        return unscored.filter(question__in=self.queue.questions).exists()
