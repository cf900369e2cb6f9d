from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from review.accounts.first_admin import is_setup_path

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"


@login_not_required
def first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if not is_setup_path(request.path):
        raise Http404
    form: UserCreationForm = UserCreationForm(request.POST or None)
    if form.is_valid():
        form.instance.is_superuser = True
        login(request, form.save(), PASSWORD_BACKEND)
        return redirect("home")
    return render(request, "accounts/first_admin.html", {"form": form})
