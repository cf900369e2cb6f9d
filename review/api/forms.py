from urllib.parse import urlsplit

from django import forms


class TokenForm(forms.Form):
    name = forms.CharField(
        max_length=100, help_text="What will use it. Tags given with the token carry this name."
    )
    can_write = forms.BooleanField(label="May upload photos and give tags", required=False, initial=True)


class WebhookForm(forms.Form):
    url = forms.URLField(
        label="Address",
        max_length=1000,
        assume_scheme="https",
        widget=forms.URLInput({"placeholder": "https://example.com/certo"}),
    )

    def clean_url(self) -> str:
        url = self.cleaned_data["url"]
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https"):
            raise forms.ValidationError("The address must begin with https:// or http://.")
        if parts.username is not None:
            raise forms.ValidationError(
                "Leave out the user and password: the signature shows who is sending."
            )
        return url
