import io
import re

import pytest
from django.core.management import call_command
from django.test import Client
from playwright.sync_api import expect

from review.models import Token
from tagging.webhooks.delivery import add_webhook
from tests.browser import PHONE, assert_usable
from tests.factories import picture

PAGE = "/p/fleet/settings/api/"


def status_with(secret):
    return Client().get("/api/v1/project", headers={"Authorization": f"Bearer {secret}"}).status_code


def test_a_token_is_shown_once_stored_hashed_and_dead_once_revoked(client, cast):
    client.force_login(cast.admin)

    made = client.post(f"{PAGE}tokens/", {"name": "app"})
    secret = re.search(r"certo_[-\w]+", made.text)[0]
    token = Token.objects.values().get()

    assert "no-store" in made["Cache-Control"]
    assert secret not in client.get(PAGE).text + str(token)
    assert (status_with(secret), token["can_write"]) == (200, False)
    client.post(f"{PAGE}tokens/{token['id']}/revoke/")
    assert status_with(secret) == 401


def test_the_command_prints_a_token_that_works(project):
    printed = io.StringIO()
    call_command("create_token", "app", project="fleet", stdout=printed)

    assert status_with(printed.getvalue().strip()) == 200


def test_only_the_projects_admins_manage_tokens_and_webhooks(client, cast, project, secret):
    token, webhook = project.tokens.get(), add_webhook(project, "https://example.com/")
    paths = ["tokens/", "webhooks/", f"tokens/{token.pk}/revoke/", f"webhooks/{webhook.pk}/remove/"]

    for user, status in [(cast.reviewer, 403), (cast.manager, 403), (cast.stranger, 404)]:
        client.force_login(user)
        assert {client.get(PAGE).status_code, *(client.post(PAGE + p).status_code for p in paths)} == {status}
    assert {client.post(f"/p/other/settings/api/{path}").status_code for path in paths[2:]} == {404}


@pytest.mark.parametrize("url", ["", "no address", "ftp://example.com/", "https://me:secret@example.com/"])
def test_an_address_that_cannot_be_sent_to_is_refused(client, cast, project, url):
    client.force_login(cast.admin)

    assert client.post(f"{PAGE}webhooks/", {"url": url}).status_code == 422
    assert not project.webhooks.exists()


def test_the_schema_needs_a_login_or_a_token(client, api):
    assert client.get("/api/v1/openapi.json").status_code == 401
    assert "/api/v1/ask" in api.get("/api/v1/openapi.json").json()["paths"]


def test_an_admin_sees_why_a_webhook_fails_and_tries_the_api_from_its_docs(visit, cast, project):
    page = visit(cast.admin, PAGE, PHONE)
    page.get_by_label("Address").fill("https://example.com/certo")
    page.get_by_role("button", name="Add a webhook").click()
    expect(page.get_by_text("Nothing delivered yet")).to_be_visible()
    project.webhooks.update(failures=2, last_error="The receiver answered with status 500.")
    page.get_by_label("Name", exact=True).fill("rental app")
    page.get_by_role("button", name="Make a token").click()
    secret = page.locator("#secret").inner_text()

    expect(page.get_by_text("answered with status 500")).to_be_visible()
    assert_usable(page)

    page.get_by_role("link", name="Read the API docs").click()
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".auth-container input").fill(secret)
    page.locator(".auth-container .authorize").click()
    page.get_by_role("button", name="Close", exact=True).last.click()
    page.get_by_text("Upload A Photo").click()
    page.get_by_role("button", name="Try it out").click()
    page.locator("input[type=file]").set_input_files(
        {"name": "car.jpg", "mimeType": "image/jpeg", "buffer": picture()}
    )
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".live-responses-table")).to_contain_text("pending")
    assert list(project.photos.values_list("name", "reference")) == [("car.jpg", "")]
