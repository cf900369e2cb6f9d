from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict

from tagging.engine.errors import CertoError
from tagging.human_tags import change_tag, give_tag, withdraw_tag
from tagging.models import Answer, HumanTag, Origin

NONE_OF_THESE = "none"


class TagForm(forms.Form):
    """Gives, changes or withdraws the human tag of one answer."""

    tag = forms.ChoiceField(required=False)
    # The human tag that the page showed, so that one given since is never replaced unseen.
    replaces = forms.ModelChoiceField(HumanTag.objects.none(), required=False)
    withdraw = forms.BooleanField(required=False)

    def __init__(self, data: QueryDict, answer: Answer) -> None:
        super().__init__(data)
        self.answer = answer
        self.tags = {str(tag.pk): tag for tag in answer.question.tags.live()}
        fields: dict[str, Any] = self.fields
        fields["tag"].choices = [(choice, choice) for choice in [*self.tags, NONE_OF_THESE]]
        fields["replaces"].queryset = answer.photo.human_tags.filter(question=answer.question)

    def save(self, user: User) -> str:
        """Returns what was done, for the user to read."""
        if not self.is_valid():
            raise CertoError("That tag is no longer offered. Choose another.")
        choice, replaced = self.cleaned_data["tag"], self.cleaned_data["replaces"]
        if replaced and self.cleaned_data["withdraw"]:
            withdraw_tag(replaced, user)
            return "The tag is withdrawn, and stays in the history."
        if not choice:
            raise CertoError("Choose a tag first.")
        answer, tag = self.answer, self.tags.get(choice)
        if replaced:
            return f"Changed to “{change_tag(replaced, tag, user)}”."
        # This page hides the suggestion as the queue does, so the audit still counts.
        origin = Origin.AUDIT if answer.awaits_audit else Origin.REVIEW
        given = HumanTag(photo=answer.photo, question=answer.question, tag=tag, origin=origin, author=user)
        return f"Tagged “{give_tag(given)}”."
