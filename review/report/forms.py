from django import forms

from review.photos.fields import DayField, DaysForm
from review.report.behind import Selection
from review.report.days import Days

EVIDENCE = {"held-out": "Held-out estimate", "audits": "Audit results"}


class ReportForm(DaysForm):
    start = DayField(label="From", required=False)
    end = DayField(label="To", required=False)
    evidence = forms.ChoiceField(choices=EVIDENCE, required=False)

    @property
    def days(self) -> Days:
        return Days(self.cleaned_data["start"], self.cleaned_data["end"])


class SelectionForm(ReportForm):
    evidence = forms.ChoiceField(choices=EVIDENCE)
    tag = forms.IntegerField(min_value=0, required=False)
    suggestion = forms.IntegerField(min_value=1, required=False)
    automatic = forms.BooleanField(required=False)
    wrong = forms.BooleanField(required=False)

    @property
    def selection(self) -> Selection:
        data = self.cleaned_data
        return Selection(
            data["evidence"], self.days, data["tag"], data["suggestion"], data["automatic"], data["wrong"]
        )
