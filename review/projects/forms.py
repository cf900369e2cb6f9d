from django import forms

from tagging.engine.errors import CertoError
from tagging.engine.recipe import Recipe, parse_recipe
from tagging.projects import handover_recipe

MAX_RECIPE_MB = 5
STARTS = {
    "handover": "The vehicle handover template: views of the vehicle, odometer, damage, paperwork and more",
    "blank": "Nothing: I will add my own question",
    "recipe": "A recipe file",
}


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))
    start = forms.ChoiceField(
        label="Start from", choices=STARTS, initial="handover", widget=forms.RadioSelect
    )
    recipe = forms.FileField(
        required=False,
        help_text="A JSON file of questions and tags.",
        widget=forms.FileInput({"accept": ".json,application/json"}),
    )

    def clean_recipe(self) -> Recipe | None:
        start, file = self.cleaned_data.get("start"), self.cleaned_data["recipe"]
        if start != "recipe":
            return handover_recipe() if start == "handover" else None
        if file is None:
            raise forms.ValidationError("Choose the recipe file.")
        if file.size > MAX_RECIPE_MB * 1_000_000:
            raise forms.ValidationError(f"A recipe can be at most {MAX_RECIPE_MB} MB.")
        try:
            return parse_recipe(file.read())
        except CertoError as error:
            raise forms.ValidationError(str(error)) from error
