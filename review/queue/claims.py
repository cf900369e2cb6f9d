"""Who holds which photo. Claims change under the project's lock, so two reviewers never get the same one."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from review.models import Claim, Skip
from tagging.locking import changing
from tagging.models import Answer, Photo, Project, Tag

CLAIM_LASTS = timedelta(minutes=5)
SKIP_LASTS = timedelta(minutes=30)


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

    def claim(self, photo_ids: Sequence[int]) -> None:
        """Take or renew these photos, found with `may_have` under the lock that the caller holds."""
        until = timezone.now() + CLAIM_LASTS
        Claim.objects.bulk_create(
            [Claim(photo_id=pk, project=self.project, user=self.user, until=until) for pk in photo_ids],
            update_conflicts=True,
            unique_fields=["photo"],
            update_fields=["user", "until"],
        )

    def release(self, photo_ids: Sequence[int]) -> None:
        """Give these photos up, and clear away the claims that have lapsed."""
        ended = Q(user=self.user, photo__in=photo_ids) | Q(until__lte=timezone.now())
        Claim.objects.filter(ended, project=self.project).delete()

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
            answers = Answer.objects.filter(self.may_have(), photo__in=self.photos(photo_ids))
            self.claim(list(set(answers.values_list("photo", flat=True))))

    def forget_skips(self) -> None:
        self._skips().delete()

    def photos(self, photo_ids: Sequence[int]) -> QuerySet[Photo]:
        return self.project.photos.filter(pk__in=photo_ids)

    def _skips(self) -> QuerySet[Skip]:
        return Skip.objects.filter(project=self.project, user=self.user)
