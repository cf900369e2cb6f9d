"""The demo's history: an imported archive, then some weeks of arrivals that a reviewer mostly keeps up with.

The pictures go through the same ingest, encoder, fit and threshold as anyone's. Only the reviewer's answers
and the dates are made up.
"""

import io
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from django.contrib.auth.models import User
from django.db.models import F, OuterRef, Subquery
from django.db.models.functions import TruncDate
from django.utils import timezone
from tqdm import tqdm

from review.demo.install import SLUG, VISITOR
from review.demo.scenes import QUESTION, Picture, picture_of, unfamiliar_picture
from tagging import ingest
from tagging.deletion import delete_project
from tagging.human_tags import give_tags
from tagging.locking import changing
from tagging.models import Answer, HumanTag, Member, Origin, Photo, Project, Role, Source
from tagging.questions import define_question

AUDIT_SHARE = 0.25
UNFAMILIAR_SHARE = 0.025
# The reviewer is this far behind, which leaves a queue for the visitor.
UNANSWERED = timedelta(days=10)
REVIEWER = "Drawn reviewer"


@dataclass(frozen=True)
class Size:
    archived_per_tag: int = 25
    days: int = 35
    per_day: int = 10


def is_drawn() -> bool:
    """The visitor joins last, so a demo that was interrupted is drawn again."""
    return Member.objects.filter(project__slug=SLUG, user__username=VISITOR).exists()


class Story:
    def __init__(self, size: Size) -> None:
        if unfinished := Project.objects.filter(slug=SLUG).first():
            delete_project(unfinished)
        self.size, self.random, self.now = size, Random(0), timezone.now()
        self.project = Project.objects.create(
            slug=SLUG,
            name="Drawn handovers",
            audit_share=AUDIT_SHARE,
            created_at=self.now - timedelta(days=size.days),
        )
        self.question = define_question(self.project, QUESTION)
        self.tags = {tag.key: tag for tag in self.question.tags.all()}
        self.shown: dict[str, str | None] = {}

    def tell(self, work: Callable[[], None]) -> None:
        """`work` does whatever is pending."""
        self.import_archive()
        for days_ago in tqdm(range(self.size.days)[::-1], desc="Drawing", unit=" days"):
            self.upload_day(self.now - timedelta(days=days_ago))
        work()
        self.review()
        self.backdate()
        work()
        visitor = User.objects.filter(username=VISITOR).first() or User.objects.create_user(VISITOR)
        self.project.members.create(user=visitor, role=Role.ADMIN)

    def import_archive(self) -> None:
        pictures = [picture_of(key, self.random) for key in [*self.tags] * self.size.archived_per_tag]
        self.upload("Drawn archive", self.project.created_at, pictures, tagged=True)

    def upload_day(self, when: datetime) -> None:
        random = self.random
        unfamiliar = UNFAMILIAR_SHARE * (3 if self.now - when < UNANSWERED else 1)
        pictures = [
            unfamiliar_picture(random)
            if random.random() < unfamiliar
            else picture_of(random.choice([*self.tags]), random)
            for _ in range(round(self.size.per_day * random.uniform(0.6, 1.4)))
        ]
        self.upload("Drawn handovers", when, pictures, tagged=False)

    def upload(self, name: str, when: datetime, pictures: list[Picture], tagged: bool) -> None:
        upload = self.project.uploads.create(name=name, created_at=when)
        photos = []
        for picture in pictures:
            photo = ingest.receive(upload, f"drawn-{len(self.shown) + 1:04}.jpg", io.BytesIO(picture.jpeg))
            photo.created_at, self.shown[photo.sha256] = when, picture.tag
            photos.append(photo)
        tags = [self.human_tag(photo, Origin.IMPORT, when) for photo in photos] if tagged else []
        ingest.register(upload, photos, tags)
        ingest.finish(upload)

    def review(self) -> None:
        answers = self.question.answers.select_related("photo").order_by("pk")
        tags = []
        for answer in answers.queued() | answers.awaiting_audit():
            photo, origin = answer.photo, Origin.AUDIT if answer.audit else Origin.REVIEW
            # Audits come first in the queue, so only the last day's are left.
            if self.now - photo.created_at >= (timedelta(days=1) if answer.audit else UNANSWERED):
                delay = timedelta(hours=self.random.uniform(1, 20 if answer.audit else 120))
                tags.append(self.human_tag(photo, origin, photo.created_at + delay))
        give_tags(self.project.pk, tags)

    def human_tag(self, photo: Photo, origin: Origin, when: datetime) -> HumanTag:
        return HumanTag(
            photo=photo,
            question=self.question,
            tag=self.tags.get(self.shown[photo.sha256] or ""),
            origin=origin,
            author_name=REVIEWER,
            created_at=when,
            seconds=None if origin == Origin.IMPORT else self.random.uniform(3, 11),
        )

    def backdate(self) -> None:
        """Have each automatic tag given as its photo arrived, and the backlog follow the drawn dates."""
        arrived = Photo.objects.filter(pk=OuterRef("photo")).values("created_at")
        answered = HumanTag.objects.filter(pk=OuterRef("human_tag")).values(day=TruncDate("created_at"))
        answers = Answer.objects.filter(question=self.question)
        with changing(self.project.pk):
            answers.filter(source=Source.HUMAN).update(tagged_on=Subquery(answered))
            answers.exclude(automatic_at=None).update(
                automatic_at=Subquery(arrived), tagged_on=F("arrived_on")
            )
