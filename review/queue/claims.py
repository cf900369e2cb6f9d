"""Who holds which photo. A claim is one conditional write, so two reviewers never get the same one."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from review.models import Claim, Skip
from tagging.locking import changing, turn_to_write
from tagging.models import Photo, Project, Tag

CLAIM_LASTS = timedelta(minutes=5)
SKIP_LASTS = timedelta(minutes=30)
# The ORM has no upsert with a condition.
TAKE_IF_FREE = """
    INSERT INTO review_claim (photo_id, project_id, user_id, until) VALUES {}
    ON CONFLICT (photo_id) DO UPDATE SET user_id = excluded.user_id, until = excluded.until
    WHERE review_claim.user_id = excluded.user_id OR review_claim.until <= %s
"""


@dataclass(frozen=True)
class Reviewer:
    """One person at work in one project. `tag` is set while they work in that tag's grid."""

    project: Project
    user: User
    tag: Tag | None = None

    def held_by_others(self) -> Q:
        claims = Claim.objects.filter(project=self.project, until__gt=timezone.now()).exclude(user=self.user)
        return Q(photo__in=claims.values("photo"))

    def skipped(self) -> Q:
        skips = self._skips().filter(Q(tag=None) | Q(tag=self.tag), until__gt=timezone.now())
        return Q(photo__in=skips.values("photo"))

    def may_have(self) -> Q:
        return ~self.held_by_others() & ~self.skipped()

    def claim(self, photo_ids: set[int]) -> set[int]:
        """Take or renew those of these photos that nobody else holds, and return them."""
        if not photo_ids:
            return photo_ids
        now = timezone.now()
        start, end = map(connection.ops.adapt_datetimefield_value, (now, now + CLAIM_LASTS))
        # In order, so that two statements cannot each wait for a row of the other's.
        values = [value for pk in sorted(photo_ids) for value in (pk, self.project.pk, self.user.pk, end)]
        with turn_to_write(), connection.cursor() as cursor:
            cursor.execute(
                TAKE_IF_FREE.format(", ".join(["(%s, %s, %s, %s)"] * len(photo_ids))), [*values, start]
            )
            if cursor.rowcount == len(photo_ids):
                return photo_ids
        return set(Claim.objects.filter(photo__in=photo_ids, user=self.user).values_list("photo", flat=True))

    def release(self, photo_ids: Sequence[int]) -> None:
        """Give these photos up, and clear away the claims that have lapsed."""
        ended = Q(user=self.user, photo__in=photo_ids) | Q(until__lte=timezone.now())
        # One that is being taken over is left, since waiting for it could deadlock.
        idle = Claim.objects.filter(ended, project=self.project).select_for_update(skip_locked=True)
        Claim.objects.filter(pk__in=idle).delete()

    def skip(self, photo_ids: Sequence[int]) -> None:
        now = timezone.now()
        with changing(self.project.pk):
            self._skips().filter(until__lte=now).delete()
            Skip.objects.bulk_create(
                Skip(photo_id=pk, project=self.project, user=self.user, tag=self.tag, until=now + SKIP_LASTS)
                for pk in self.photos(photo_ids).values_list("pk", flat=True)
            )
            self.release(photo_ids)

    def take_back(self, photo_ids: Sequence[int]) -> None:
        """Hold these photos again, unless someone else does by now."""
        with changing(self.project.pk):
            self._skips().filter(photo__in=photo_ids).delete()
            self.claim(set(self.photos(photo_ids).values_list("pk", flat=True)))

    def forget_skips(self) -> None:
        self._skips().delete()

    def photos(self, photo_ids: Sequence[int]) -> QuerySet[Photo]:
        return self.project.photos.filter(pk__in=photo_ids)

    def _skips(self) -> QuerySet[Skip]:
        return Skip.objects.filter(project=self.project, user=self.user)
