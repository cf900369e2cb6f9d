"""What the forms of the photos page and the report share."""

from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator


class DayField(forms.DateField):
    widget = forms.DateInput(attrs={"type": "date"})
    # Days at the very ends of the calendar cannot be converted between time zones.
    default_validators = [
        MinValueValidator(date(1970, 1, 1), "Choose a day from 1970 on."),
        MaxValueValidator(date(2999, 12, 31), "Choose a day before the year 3000."),
    ]


class DaysForm(forms.Form):
    """A form with the days `start` and `end`."""

    def clean(self) -> dict[str, Any]:
        start, end = self.cleaned_data.get("start"), self.cleaned_data.get("end")
        if start and end and start > end:
            self.add_error("end", "Choose a day that is not before the first.")
        return self.cleaned_data
