"""Making a project, blank or from a recipe."""

from importlib.resources import files
from itertools import chain, count

from django.db import transaction
from django.utils.text import slugify

from tagging.engine.recipe import Recipe, parse_recipe
from tagging.imports.recipes import adopt_recipe
from tagging.models import Project

# Leaves room in the slug's 50 characters for a number.
SLUG_STEM = 40


def handover_recipe() -> Recipe:
    return parse_recipe(files("tagging").joinpath("recipes/vehicle-handover.json").read_bytes())


@transaction.atomic
def create_project(name: str, recipe: Recipe | None) -> Project:
    project = Project.objects.create(name=name, slug=_free_slug(name))
    if recipe:
        adopt_recipe(project, recipe)
    return project


def _free_slug(name: str) -> str:
    stem = slugify(name)[:SLUG_STEM].strip("-") or "project"
    taken = set(Project.objects.values_list("slug", flat=True))
    return next(slug for slug in chain([stem], (f"{stem}-{n}" for n in count(2))) if slug not in taken)
