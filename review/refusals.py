"""Showing a person why a write was refused."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest

from tagging.engine.errors import CertoError


@contextmanager
def refusal_on(form: BaseForm) -> Iterator[None]:
    """Leave the block with the reason on the form, which keeps what was typed."""
    try:
        yield
    except CertoError as error:
        form.add_error(None, str(error))


@contextmanager
def refusal_as_message(request: HttpRequest) -> Iterator[None]:
    """Leave the block with the reason at the top of the next page."""
    try:
        yield
    except CertoError as error:
        messages.error(request, str(error))
