import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.urls import include, path

from review.accounts import single_sign_on
from tests.identity_provider import IdentityProvider
from tests.programs import free_port

# The site has these URLs only if it starts with a provider set.
urlpatterns = [path("login/oidc/", include(single_sign_on)), path("", include("certo_site.urls"))]
pytestmark = pytest.mark.urls(__name__)


@pytest.fixture(scope="module")
def provider():
    with IdentityProvider() as running:
        yield running


@pytest.fixture(autouse=True)
def configured(settings, provider, db):
    settings.OIDC = {"issuer": provider.issuer, "client_id": "certo", "client_secret": "secret"}
    single_sign_on._provider.cache_clear()


def sign_on(client, provider, subject, next="/", **claims):
    asked = client.get("/login/oidc/", {"next": next}).url
    return client.get(provider.authorize(asked, sub=subject, **claims))


def test_the_login_page_offers_single_sign_on(client):
    assert 'href="/login/oidc/?next=/password/"' in client.get("/login/?next=/password/").text


def test_a_new_person_gets_an_account_and_no_project(client, provider, project):
    assert sign_on(client, provider, "1", "/password/", preferred_username="ada").url == "/password/"
    user = get_user(client)
    assert (user.username, user.is_superuser, user.has_usable_password()) == ("ada", False, False)
    assert client.get("/p/fleet/").status_code == 404


def test_the_same_person_keeps_their_account_under_a_new_name(client, provider):
    sign_on(client, provider, "1", preferred_username="ada")
    client.logout()
    sign_on(client, provider, "1", preferred_username="lovelace")
    assert get_user(client) == User.objects.get()


def test_a_matching_name_and_address_take_over_no_account(client, provider):
    admin = User.objects.create_superuser("Admin", "admin@example.com")
    sign_on(client, provider, "2", preferred_username="admin", email=admin.email, email_verified=True)
    assert get_user(client).username == "admin-2"


def test_a_disabled_account_stays_out(client, provider):
    sign_on(client, provider, "3")
    client.logout()
    User.objects.update(is_active=False)
    assert sign_on(client, provider, "3").url == "/login/"


def test_a_callback_works_only_in_the_browser_that_began_it(client, provider):
    callback = provider.authorize(client.get("/login/oidc/").url, sub="4")
    client.cookies.clear()
    assert client.get(callback).url == "/login/"
    assert not User.objects.exists()


@pytest.mark.parametrize("wrong", [{"aud": "other"}, {"iss": "other"}, {"nonce": "other"}, {"exp": 1}])
def test_a_token_that_was_not_made_for_this_login_is_refused(client, provider, wrong):
    assert sign_on(client, provider, "4", **wrong).url == "/login/"
    assert not User.objects.exists()


def test_a_refusal_by_the_provider_is_explained(client):
    page = client.get("/login/oidc/callback/?error=access_denied", follow=True)
    assert "Single sign-on did not let you in" in page.text


def test_a_provider_that_is_down_is_explained(client, settings):
    settings.OIDC["issuer"] = f"http://127.0.0.1:{free_port()}"
    assert "Single sign-on did not let you in" in client.get("/login/oidc/", follow=True).text


def test_nobody_is_sent_on_to_another_site(client, provider):
    assert sign_on(client, provider, "5", next="//elsewhere.example/").url == "/"
