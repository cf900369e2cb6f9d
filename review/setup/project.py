from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from review.access import ADMINS, ProjectRequest, project_page
from tagging import deletion
from tagging.models import Project
from tagging.thresholds.audits import EARLY_SHARE


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=100)
    audit_percent = forms.FloatField(
        label="Audit share, in percent",
        min_value=0,
        max_value=100,
        help_text="Of the photos that arrive, how many people tag without seeing the suggestion. "
        f"It is at least {EARLY_SHARE:.0%} until there are enough to measure with. "
        "At 0, nothing checks the automatic tags.",
    )


@project_page(ADMINS)
def project_settings(request: ProjectRequest) -> HttpResponse:
    project = request.project
    initial = {"name": project.name, "audit_percent": f"{100 * project.audit_share:g}"}
    form = ProjectForm(request.POST or None, initial=initial)
    if not form.is_valid():
        return render(request, "setup/project.html", {"form": form})
    name, share = form.cleaned_data["name"], form.cleaned_data["audit_percent"] / 100
    Project.objects.filter(pk=project.pk).update(name=name, audit_share=share)
    messages.success(request, "The project is saved.")
    return redirect("project_settings", project.slug)


@project_page(ADMINS)
@require_POST
def delete_project(request: ProjectRequest) -> HttpResponse:
    project = request.project
    if request.POST.get("slug", "").strip() != project.slug:
        messages.error(request, f"Nothing was deleted. To delete the project, type “{project.slug}”.")
        return redirect("project_settings", project.slug)
    deletion.delete_project(project)
    messages.success(request, f"{project} is deleted.")
    return redirect("home")
