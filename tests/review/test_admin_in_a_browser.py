from itertools import product

import pytest
from django.contrib.auth.models import User

from review.accounts.first_admin import setup_path
from tagging.models import Project, Role
from tests import factories
from tests.browser import LAPTOP, PHONE, assert_usable
from tests.hands import Finger, Keyboard
from tests.measured import RED, measure, sources, suggest, typical


class Person:
    """Someone at a page, with one kind of hand."""

    def __init__(self, page, hand):
        self.page, self.hand = page, hand
        page.on("dialog", lambda dialog: dialog.accept())

    def follow(self, name):
        with self.page.expect_navigation():
            self.hand.press(self.page.get_by_role("link", name=name).first)

    def submit(self, name, within=None):
        with self.page.expect_navigation():
            self.hand.press((within or self.page).get_by_role("button", name=name).first)

    def fill(self, fields):
        for label, text in fields.items():
            self.hand.type(self.page.get_by_role("textbox", name=label).first, text)

    def sees(self, text):
        self.page.get_by_text(text).first.wait_for()

    def checks(self, text):
        self.sees(text)
        assert_usable(self.page)


def start_a_project(admin):
    admin.fill({"Username": "dana", "Password": factories.PASSWORD, "confirmation": factories.PASSWORD})
    admin.submit("Create the admin")
    admin.follow("Create your first project")
    admin.fill({"Name": "Fleet"})
    admin.hand.pick(admin.page.get_by_label("my own question"))
    admin.checks("New project")
    admin.submit("Create the project")
    admin.follow("Add a question")
    admin.fill({"Question": "Which colour?", "Tags": "red: a red thing\ngreen\nblue"})
    admin.checks("More options")
    admin.submit("Add the question")
    return Project.objects.get()


def bring_history(admin, folder):
    for colour, number in product(factories.COLOURS, range(6)):
        (folder / colour).mkdir(parents=True, exist_ok=True)
        (folder / colour / f"{number}.jpg").write_bytes(factories.picture(colour))
    admin.follow("Fleet")
    admin.follow("Add tagged photos")
    admin.page.get_by_label("Choose a folder").set_input_files(folder)
    admin.sees("Nothing has been applied yet")
    admin.submit("Import")
    admin.follow("Fleet")
    admin.checks("Waiting for a worker")
    factories.process()
    admin.sees("of 18 held-out photos")


def set_the_threshold(admin, question):
    photos = suggest(measure(question, typical()), [(RED, 0.99)])
    admin.follow("Set the threshold")
    admin.hand.choose(admin.page.get_by_label("Or a target accuracy"), "90.0%")
    admin.submit("Apply")
    assert sources(photos) == ["auto"]
    admin.hand.slide_up(admin.page.get_by_role("slider"))
    admin.checks("Just below")
    admin.submit("Apply")
    assert sources(photos) == [""]
    admin.submit("Revert")
    assert sources(photos) == ["auto"]


def look_at_runs_and_disputes(admin, question):
    admin.follow("Settings")
    admin.follow("Calibration")
    with admin.page.expect_download() as download:
        admin.hand.press(admin.page.get_by_role("link", name="Download").first)
    assert download.value.suggested_filename.endswith(".certo")
    admin.checks("In use")
    admin.follow("Second look")
    admin.checks("Certo suggests")
    admin.submit("Keep the human tag")
    assert question.second_looks.count() == 1


def edit_tags(admin, question):
    admin.follow("Questions")
    admin.follow("Which colour?")
    admin.follow("Add a tag")
    admin.fill({"Name": "pink"})
    admin.submit("Add the tag")
    admin.checks("Find photos for it")
    admin.hand.choose(admin.page.get_by_label("Merge into"), "red")
    admin.submit("Merge")
    admin.checks("was merged into red")
    admin.follow("green")
    admin.fill({"Name": "lime"})
    admin.hand.pick(admin.page.get_by_label("Always a person"))
    admin.submit("Save the tag")
    admin.follow("blue")
    admin.submit("Retire the tag")
    assert dict(question.tags.live().values_list("key", "policy")) == {"red": "earned", "lime": "person"}


def invite_someone(admin, project, visit, device):
    admin.follow("Members")
    admin.submit("Make a link")
    newcomer = Person(
        visit(None, admin.page.get_by_label("Invitation link").input_value(), device), admin.hand
    )
    newcomer.fill({"Username": "ravi", "Password": factories.PASSWORD, "confirmation": factories.PASSWORD})
    newcomer.submit("Create my account")
    newcomer.page.close()
    admin.follow("Members")
    admin.hand.choose(admin.page.get_by_label("Role of ravi"), "Manager")
    admin.submit("Change role")
    assert project.role_of(User.objects.get(username="ravi")) == Role.MANAGER
    admin.submit("Reset password")
    admin.checks("Password link for ravi")
    admin.submit("Remove")
    assert not project.members.exists()


@pytest.mark.parametrize(
    ("device", "hand"), [(PHONE, Finger()), (LAPTOP, Keyboard())], ids=["touch", "keyboard"]
)
def test_an_admin_does_the_whole_job_from_an_empty_install(standin, visit, tmp_path, device, hand):
    admin = Person(visit(None, setup_path(), device), hand)
    project = start_a_project(admin)
    bring_history(admin, tmp_path / "history")
    question = project.questions.get()
    set_the_threshold(admin, question)
    look_at_runs_and_disputes(admin, question)
    edit_tags(admin, question)
    invite_someone(admin, project, visit, device)


def test_a_crop_region_is_drawn_on_a_photo(project, cast, visit):
    factories.add_photos(project)
    factories.process()
    page = visit(cast.admin, f"/p/fleet/settings/questions/{project.questions.get().pk}/edit/")
    box = page.locator(".crop img").bounding_box()
    page.mouse.move(box["x"] + 0.75 * box["width"], box["y"] + 0.5 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + 0.25 * box["width"], box["y"] - 20)
    page.mouse.up()
    assert_usable(page)
    page.get_by_role("button", name="Save the question").click()
    page.get_by_text("a crop region").wait_for()
    assert project.questions.get().crop == [0.25, 0, 0.75, 0.5]
