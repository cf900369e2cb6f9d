import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from review.models import Invitation, PasswordReset
from tagging.models import Project, Role

MEMBERS = "/p/fleet/settings/members/"
NEW_PASSWORD = {"new_password1": "another long password", "new_password2": "another long password"}


def as_(user):
    client = Client()
    client.force_login(user)
    return client


def invite(admin, role=Role.REVIEWER):
    return as_(admin).post(MEMBERS, {"role": role}).context["link"]


def sign_up(link, name):
    return Client().post(link, {"username": name, "password1": "a long one!", "password2": "a long one!"})


def act(admin, user, action, **data):
    member = user.memberships.get(project__slug="fleet")
    return as_(admin).post(f"{MEMBERS}{member.pk}/{action}/", data, follow=True)


def test_an_invitation_makes_one_account_and_is_not_stored(project, cast):
    link = invite(cast.admin, Role.MANAGER)
    assert link.split("/")[-2] not in str(list(Invitation.objects.values()))
    assert Client().get(link).status_code == 200
    assert sign_up(link, "ada").url == "/p/fleet/"
    assert project.role_of(User.objects.get(username="ada")) == Role.MANAGER
    assert sign_up(link, "bo").status_code == 404
    assert not User.objects.filter(username="bo").exists()


def test_a_name_that_is_taken_does_not_use_up_the_invitation(cast):
    link = invite(cast.admin)
    assert "already exists" in sign_up(link, "Reviewer").text
    assert sign_up(link, "ada").status_code == 302


def test_someone_who_is_logged_in_joins_with_the_account_they_have(project, cast):
    link = invite(cast.admin)
    assert "Join as stranger" in as_(cast.stranger).get(link).text
    assert project.role_of(cast.stranger) is None
    as_(cast.stranger).post(link)
    assert project.role_of(cast.stranger) == Role.REVIEWER


def test_an_admin_who_tries_their_own_link_keeps_their_role_and_the_link(project, cast):
    link = invite(cast.admin)
    assert "still unused" in as_(cast.admin).post(link, follow=True).text
    assert project.role_of(cast.admin) == Role.ADMIN
    assert sign_up(link, "ada").status_code == 302


def test_an_invitation_ends_when_it_expires_or_is_withdrawn(cast):
    expired = invite(cast.admin)
    Invitation.objects.update(expires_at=timezone.now())
    withdrawn = invite(cast.admin)
    as_(cast.admin).post(f"{MEMBERS}invitations/{Invitation.objects.latest('pk').pk}/withdraw/")
    assert [sign_up(link, "ada").status_code for link in (expired, withdrawn)] == [404, 404]


def test_links_use_the_public_address(cast, settings):
    client = as_(cast.admin)
    client.get(MEMBERS)
    settings.PUBLIC_URL = "http://certo.example.com"
    assert (
        client.post(MEMBERS, {"role": "admin"}).context["link"].startswith("http://certo.example.com/join/")
    )


def test_a_removed_admins_links_stop_working(cast):
    act(cast.admin, cast.manager, "role", role="admin")
    links = [invite(cast.admin, Role.ADMIN), act(cast.admin, cast.reviewer, "reset").context["link"]]
    act(cast.manager, cast.admin, "remove")
    assert [Client().get(link).status_code for link in links] == [404, 404]
    assert as_(cast.admin).get("/p/fleet/").status_code == 404


@pytest.mark.parametrize(("action", "data"), [("remove", {}), ("role", {"role": "reviewer"})])
def test_the_last_admin_stays_until_there_is_another(project, cast, action, data):
    assert "last admin" in act(cast.admin, cast.admin, action, **data).text
    assert project.role_of(cast.admin) == Role.ADMIN
    act(cast.admin, cast.manager, "role", role="admin")
    assert act(cast.admin, cast.admin, action, **data).status_code == 200
    assert project.role_of(cast.admin) != Role.ADMIN


def test_a_reset_link_sets_the_password_once_and_ends_other_logins(cast):
    elsewhere = as_(cast.reviewer)
    earlier, link = (act(cast.admin, cast.reviewer, "reset").context["link"] for _ in range(2))
    assert Client().post(earlier, NEW_PASSWORD).status_code == 404
    assert Client().post(link, NEW_PASSWORD).status_code == 302
    assert Client().post(link, NEW_PASSWORD).status_code == 404
    assert User.objects.get(username="reviewer").check_password(NEW_PASSWORD["new_password1"])
    assert elsewhere.get("/").url.startswith("/login/")


def join_other_project(user):
    Project.objects.get(slug="other").members.create(user=user, role=Role.REVIEWER)


def run_the_install(user):
    User.objects.filter(pk=user.pk).update(is_superuser=True)


@pytest.mark.parametrize("reach_further", [join_other_project, run_the_install])
def test_an_admin_cannot_reset_an_account_that_reaches_beyond_their_projects(cast, reach_further):
    link = act(cast.admin, cast.reviewer, "reset").context["link"]
    reach_further(cast.reviewer)
    assert Client().post(link, NEW_PASSWORD).status_code == 404
    assert "beyond your projects" in act(cast.admin, cast.reviewer, "reset").text


def test_whoever_runs_the_install_can_reset_a_member_of_several_projects(cast):
    join_other_project(cast.reviewer)
    link = act(User.objects.create_superuser("owner"), cast.reviewer, "reset").context["link"]
    assert Client().post(link, NEW_PASSWORD).status_code == 302


def test_a_single_sign_on_account_is_given_no_password(cast):
    cast.reviewer.set_unusable_password()
    cast.reviewer.save()
    assert "single sign-on" in act(cast.admin, cast.reviewer, "reset").text
    assert not PasswordReset.objects.exists()


def test_the_members_of_another_project_are_out_of_reach(cast):
    theirs = cast.stranger.memberships.get()
    assert as_(cast.admin).post(f"{MEMBERS}{theirs.pk}/reset/").status_code == 404
