"""Every URL, as each role, as a member of another project and as nobody. A new URL must be placed here."""

import re
from contextlib import contextmanager

import pytest
from django.db import transaction
from django.urls import get_resolver

from review.models import Invitation, Token
from tagging.models import Project, Webhook
from tagging.thresholds.apply import set_threshold
from tagging.thresholds.plan import Setting
from tests.factories import UNFAMILIAR, add_history, add_photos, process

ROLES = {"reviewer", "manager", "admin"}
# The first pattern that matches the path after /p/SLUG/ says who may be there.
MAY = {
    r"(settings|threshold)/|photos/.*/delete/|upload/(history|.*/(preview|confirm|discard))/": {"admin"},
    r"report/|photos/export/": {"manager", "admin"},
    r"(review|upload|progress)/|photos/.*/tag/": {"reviewer", "admin"},
    r"photos/|$": ROLES,
}
OPEN_TO_ANYONE = {"/login/", "/health"}
# Each answers only to a secret, in its path or in a header.
NEED_A_SECRET = r"/(setup|join|reset|demo)/|/metrics|/api/v1/(?!docs|openapi)"


def routes(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(entry.pattern).removeprefix("^").removesuffix("/?$")
        yield from routes(entry.url_patterns, route) if hasattr(entry, "url_patterns") else [route]


PROJECT_ROUTES = sorted({route for route in routes() if route.startswith("/p/")})
OTHER_ROUTES = sorted(set(routes()) - set(PROJECT_ROUTES))


@pytest.fixture
def url(project, cast):
    """Fills in a route with the ids of things that exist in the project."""
    add_history(project, per_tag=5)
    [photo] = add_photos(project, UNFAMILIAR)
    process()
    question = project.questions.get()
    Token.objects.issue(project, "script", can_write=True)
    invitation = Invitation(project=project, issued_by=cast.admin)
    invitation.issue()
    upload = project.uploads.create(name="From a phone", created_by=cast.reviewer)
    things = {
        "photos": photo,
        "upload": upload,
        "questions": question,
        "tags": question.tags.first(),
        "runs": question.run,
        "disputed": question.human_tags.first(),
        "members": project.members.get(user=cast.teammate),
        "invitations": invitation,
        "tokens": project.tokens.get(),
        "webhooks": Webhook.objects.create(project=project, url="http://127.0.0.1/", after_version=0),
        "changes": set_threshold(question, Setting(0.9)),
    }

    def fill_in(route, slug=project.slug):
        route = re.sub(r"(\w+)/<(int:pk|photo_id)>", lambda kind: f"{kind[1]}/{things[kind[1]].pk}", route)
        named = {"slug:slug": slug, "int:question": question.pk, "int:turns": 0, "token": "guess"}
        return re.sub(r"<(.*?)>", lambda name: str(named[name[1]]), route)

    return fill_in


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def responses(client, url):
    for method in (client.get, client.post):
        with undone():
            response = method(url)
            # Reading a streamed answer runs the rest of its view.
            response.getvalue()
        yield response


def statuses(client, url):
    return {response.status_code for response in responses(client, url)}


def sent_to_log_in(client, url):
    return all(response.get("Location", "").startswith("/login/") for response in responses(client, url))


@pytest.mark.parametrize("role", sorted(ROLES))
def test_a_role_reaches_its_own_pages_and_no_others(client, cast, url, role):
    client.force_login(getattr(cast, role))
    for route in PROJECT_ROUTES:
        path = route.removeprefix("/p/<slug:slug>/")
        allowed = next(roles for pattern, roles in MAY.items() if re.match(pattern, path))
        found = statuses(client, url(route))
        assert max(found) < 500, route
        assert 403 not in found if role in allowed else found == {403}, route


def test_members_see_a_photo(client, cast, url):
    client.force_login(cast.manager)
    for name in ("", "original", "preview-0.jpg", "thumbnail-0.jpg"):
        assert client.get(url(f"/p/<slug:slug>/photos/<int:pk>/{name}")).status_code == 200


def test_to_a_member_of_another_project_nothing_exists(client, cast, url):
    client.force_login(cast.stranger)
    for route in PROJECT_ROUTES:
        assert statuses(client, url(route)) == {404}, route


def test_an_id_from_another_project_opens_nothing_in_ones_own(client, cast, url):
    client.force_login(cast.stranger)
    for route in PROJECT_ROUTES:
        if "<int:pk>" in route:
            assert statuses(client, url(route, slug="other")) - {405} == {404}, route


def test_a_token_of_another_project_reads_none_of_its_photos(client, url):
    secret = Token.objects.issue(Project.objects.named("other"), "script", can_write=True)
    headers = {"Authorization": f"Bearer {secret}"}
    assert client.get(url("/api/v1/photos/<photo_id>"), headers=headers).status_code == 404
    assert client.get(url("/p/<slug:slug>/photos/<int:pk>/original"), headers=headers).status_code == 302


def test_nobody_gets_no_further_than_the_login(client, url):
    for route in PROJECT_ROUTES + OTHER_ROUTES:
        if route in OPEN_TO_ANYONE:
            assert b"fleet" not in client.get(route).content.lower()
        elif re.match(NEED_A_SECRET + "|/api/v1/openapi", route):
            assert statuses(client, url(route)) <= {401, 403, 404, 405}, route
        else:
            assert route == "/logout/" or sent_to_log_in(client, url(route)), route


def test_a_login_is_no_secret_and_makes_no_project(client, cast, url):
    client.force_login(cast.admin)
    for route in OTHER_ROUTES:
        if re.match(NEED_A_SECRET + "|/new/", route):
            assert statuses(client, url(route)) <= {401, 403, 404, 405}, route
