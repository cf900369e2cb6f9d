from django.db import models

from tagging.models.answer import HumanTag
from tagging.models.question import Question


class SecondLook(models.Model):
    """An admin has stood by this human tag, so it is not listed as disputed again."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="second_looks")
    human_tag = models.OneToOneField(HumanTag, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Human tag {self.human_tag_id}"
