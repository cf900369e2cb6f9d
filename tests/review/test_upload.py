import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from tagging.deletion import remove_leftovers
from tagging.models import Answer, ImportedFile, Photo, Priority, Status, Upload, Worker
from tests.browser import LAPTOP, PHONE, assert_usable
from tests.factories import add_history, add_photos, picture, process
from tests.importing import contents, human_tags, write, zipped

PAGE = "/p/fleet/upload/"
HISTORY = "/p/fleet/upload/history/"


def send(client, url, files, **fields):
    return [
        client.post(
            f"{url}file/", {"file": SimpleUploadedFile("file", content), "name": name, **fields}
        ).json()
        for name, content in contents(files)
    ]


def upload(client, user, page, files, **fields):
    client.force_login(user)
    url = client.post(page).json()["url"]
    send(client, url, files, **fields)
    return url


def downloaded(client, url):
    return b"".join(client.get(url).streaming_content).decode()


def test_a_reviewers_photos_go_in_at_once_untagged_and_ahead_of_imports(client, cast):
    url = upload(client, cast.reviewer, PAGE, ["red/image.jpg"], reference="B-7")
    again = picture()
    receipts = send(client, url, {"red/image.jpg": again}, reference="B-7") + send(
        client, url, {"x.jpg": again}
    )
    assert [receipt["known"] for receipt in receipts] == [0, 1]
    assert list(Photo.objects.values_list("priority", "reference")) == [(Priority.FRESH, "B-7")] * 2
    assert human_tags() == {}
    assert "2 photos added" in client.get(f"{url}outcome/").text


def test_an_uploads_page_follows_its_own_photos_and_says_what_became_of_them(client, cast, project):
    add_history(project)
    process()
    url = upload(client, cast.reviewer, PAGE, ["a.jpg", "b.jpg", "c.jpg"]) + "outcome/"
    Worker.objects.create(name="one", seen_at=timezone.now(), has_encoder=True)
    assert "Embedded 0 of 3 photos" in client.get(url).text

    process()
    add_photos(project)
    Answer.objects.filter(photo__name="a.jpg").update(audit=True)

    page = client.get(url).text
    assert "2 were tagged automatically" in page
    assert "1 is waiting for a person" in page
    assert "Go to review" in page


def test_tagged_history_leads_to_the_overview_and_not_to_an_empty_queue(client, cast):
    url = upload(client, cast.admin, HISTORY, ["red/a.jpg"])
    client.post(f"{url}confirm/")

    page = client.get(f"{url}outcome/").text

    assert "Go to the overview" in page
    assert "Go to review" not in page


def test_what_was_left_out_can_be_downloaded_safely(client, cast):
    files = {"=empty.jpg": b"", "in.zip": zipped(["a.jpg"]), "labels.csv": "file,label\n", ".DS_Store": "x"}
    url = upload(client, cast.reviewer, PAGE, files)
    client.post(f"{url}file/", {"name": "huge.jpg", "size": 10**10})
    listed = dict(line.split(",", 1) for line in downloaded(client, f"{url}left-out.csv").splitlines()[1:])
    assert listed.keys() == {"'=empty.jpg", "in.zip", "labels.csv", "huge.jpg"}
    assert "Only an admin" in listed["in.zip"]
    assert "200 MB" in listed["huge.jpg"]
    assert not Photo.objects.exists()


def test_history_is_previewed_and_nothing_is_applied_until_it_is_confirmed(client, cast):
    url = upload(client, cast.admin, HISTORY, ["old/red/a.jpg", "old/<b>pink/b.jpg"])
    preview = client.get(f"{url}preview/").text
    assert "“&lt;b&gt;pink” is not a tag of colour" in preview
    assert "pink" in downloaded(client, f"{url}left-out.csv")
    assert not Photo.objects.exists()
    assert "has not been imported yet" in client.get(HISTORY).text
    client.post(f"{url}confirm/", {"new_tags": "on"})
    assert human_tags() == {"old/red/a.jpg": "red", "old/<b>pink/b.jpg": "<b>pink"}
    assert "already been imported" in client.post(f"{url}confirm/", follow=True).text
    assert client.post(f"{url}file/").status_code == 404


def test_an_archive_with_its_labels_can_be_sent_twice_after_a_lost_answer(client, cast):
    archive = {
        "in.zip": zipped(
            {"x/a.jpg": None, "../b.jpg": None, "x/labels.csv": "file,label\na.jpg,blue\nc.jpg,red\n"}
        )
    }
    url = upload(client, cast.admin, HISTORY, archive)
    send(client, url, archive)
    client.post(f"{url}confirm/")
    assert human_tags() == {"x/a.jpg": "blue"}
    assert len(downloaded(client, f"{url}left-out.csv").splitlines()) == 3


def test_a_labels_file_alone_tags_the_photos_that_are_here_under_any_of_their_names(client, cast):
    twice = picture()
    upload(client, cast.reviewer, PAGE, {"a.jpg": None, "b.jpg": twice, "copy.jpg": twice})
    url = upload(client, cast.admin, HISTORY, {"March.csv": "no,good\n"})
    assert "March.csv cannot be read as labels" in client.get(f"{url}preview/").text
    send(client, url, {"March.csv": "file,label\na.jpg,red\ncopy.jpg,blue\n"})
    client.post(f"{url}confirm/")
    assert human_tags() == {"a.jpg": "red", "b.jpg": "blue"}
    assert not ImportedFile.objects.labels_files().exists()


def test_discarding_removes_its_files_but_not_those_of_another_upload(client, cast, tmp_path):
    both = picture()
    first = upload(client, cast.admin, HISTORY, {"red/a.jpg": both, "red/b.jpg": None})
    client.post(f"{first}discard/")
    second = upload(client, cast.admin, HISTORY, {"red/a.jpg": both})
    remove_leftovers()
    assert sum(path.is_file() for path in (tmp_path / "stored").rglob("*")) == Upload.objects.count() == 1
    client.post(f"{second}confirm/")
    process()
    assert Photo.objects.get().status == Status.READY


def test_an_upload_is_open_only_to_its_sender_and_history_only_to_admins(client, cast):
    own = upload(client, cast.reviewer, PAGE, ["a.jpg"])
    history = upload(client, cast.admin, HISTORY, ["red/a.jpg"])
    for user, page_status in [(cast.teammate, 403), (cast.stranger, 404)]:
        client.force_login(user)
        assert {client.post(f"{url}file/").status_code for url in (own, history)} == {404}
        assert {client.get(f"{url}left-out.csv").status_code for url in (own, history)} == {404}
        assert {client.post(url).status_code for url in (HISTORY, f"{history}confirm/")} == {page_status}


def test_managers_download_the_export_and_reviewers_do_not(client, cast):
    upload(client, cast.reviewer, PAGE, ["a.jpg"])
    url = reverse("export", args=["fleet"])
    assert client.get(url).status_code == 403
    client.force_login(cast.manager)
    assert '"file_name": "a.jpg"' in downloaded(client, f"{url}?format=jsonl")
    assert client.get(f"{url}?format=folders").headers["Content-Disposition"].endswith('.zip"')
    assert client.get(f"{url}?format=pdf").status_code == 400


@pytest.mark.django_db(transaction=True)
def test_on_a_phone_an_upload_outlasts_a_lost_connection_and_a_refusal(visit, cast, tmp_path):
    folder = write(tmp_path / "in", {"a.jpg": None, "b.jpg": None, "empty.jpg": b""})
    page = visit(cast.reviewer, PAGE, PHONE)
    page.context.set_offline(True)
    page.get_by_label("Take a photo").set_input_files(folder / "a.jpg")
    page.get_by_text("Waiting for a connection").wait_for()
    page.context.set_offline(False)
    page.get_by_text("1 photo added").wait_for()

    page.route("**/file/", lambda route: route.fulfill(status=413), times=1)
    page.get_by_label("Choose photos").set_input_files([folder / "b.jpg", folder / "empty.jpg"])
    page.get_by_role("button", name="Retry", exact=True).click()
    page.get_by_text("2 photos added").wait_for()
    page.get_by_text("The file is empty.").wait_for()
    assert_usable(page)
    process()
    page.get_by_text("Certo has looked at all of them.").wait_for()
    page.errors[:] = [error for error in page.errors if "Failed to load resource" not in error]


@pytest.mark.django_db(transaction=True)
def test_an_admin_chooses_a_folder_drops_a_file_and_imports_after_the_preview(visit, cast, tmp_path):
    page = visit(cast.admin, HISTORY, LAPTOP)
    page.get_by_label("Choose a folder").set_input_files(
        write(tmp_path / "old", ["red/a.jpg", "pink/b.jpg", "c.jpg"])
    )
    page.get_by_text("“pink” is not a tag").wait_for()
    dropped = page.evaluate_handle(
        """() => {
            const data = new DataTransfer();
            data.items.add(new File(["file,label\\nc.jpg,blue\\n"], "more.csv"));
            return data;
        }"""
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    page.get_by_text("more.csv and folder names").wait_for()
    page.reload()
    page.get_by_label("Add the tags and questions").check()
    page.get_by_text("new", exact=True).wait_for()
    assert_usable(page)
    page.get_by_role("button", name="Import").click()
    page.get_by_text("Imported 3 human tags.").wait_for()
    assert human_tags() == {"old/red/a.jpg": "red", "old/pink/b.jpg": "pink", "old/c.jpg": "blue"}
