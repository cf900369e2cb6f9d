from django.contrib.auth.models import User

from review.accounts.first_admin import setup_path
from tests.browser import PHONE, assert_usable
from tests.factories import PASSWORD


def account(name):
    return {"username": name, "password1": PASSWORD, "password2": PASSWORD}


def test_the_setup_link_makes_one_admin_and_then_stops_working(db, client):
    link = setup_path()
    assert client.post(link, account("first")).status_code == 302
    assert client.post(link, account("second")).status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]
    assert setup_path() is None


def test_a_guessed_setup_link_makes_no_account(db, client):
    assert client.post("/setup/guess/", account("first")).status_code == 404
    assert not User.objects.exists()


def test_a_script_is_told_that_it_was_logged_out(db, client):
    assert client.get("/password/", headers={"HX-Request": "true"}).status_code == 401


def test_a_wrong_password_is_explained_on_a_phone(cast, visit):
    page = visit(None, "/login/", PHONE)
    page.get_by_label("Username").fill("reviewer")
    page.get_by_label("Password").fill("wrong")
    page.get_by_role("button", name="Log in").tap()
    assert "correct username and password" in page.locator(".errorlist").inner_text()
    assert_usable(page)
