import os

import pytest

from tagging.engine.labels.label import Label, LeftOut
from tagging.engine.labels.matching import Matcher, Named
from tagging.engine.labels.walking import Entry, walk

NAMES = ["2023/IMG_1.JPG", "2024/IMG_1.JPG", "2024/café (2).jpg", "top.png", "2024/top.png", "v1.2.jpg"]


def match(file, folder="", names=NAMES, **more):
    label = Label("row 1", file, "tag", **more)
    found = Matcher([label], (Named(name, name) for name in names)).match(label, folder)
    return found.reason if isinstance(found, LeftOut) else found


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2023/IMG_1.JPG", "2023/IMG_1.JPG"),
        (".\\2024\\img_1.jpg", "2024/IMG_1.JPG"),
        ("C:\\Users\\kim\\2023\\IMG_1.JPG", "2023/IMG_1.JPG"),
        ("cafe\u0301 (2).jpg", "2024/café (2).jpg"),
        ("top.png", "top.png"),
        ("2024/IMG_1", "2024/IMG_1.JPG"),
        ("v1.2", "v1.2.jpg"),
    ],
)
def test_a_path_finds_its_photo_however_it_is_written(written, meant):
    assert match(written) == meant


def test_a_name_that_two_folders_hold_is_not_guessed():
    assert "could be any of 2 photos" in match("IMG_1.JPG")
    assert "could be any of 2 photos" in match("1a2b3c4d-top.png", renamed=True)


def test_a_photo_of_that_name_in_another_folder_is_not_meant():
    assert match("2022/IMG_1.JPG") == "No photo is called 2022/IMG_1.JPG."


def test_a_labels_file_speaks_of_the_folder_that_it_lies_in():
    assert match("IMG_1.JPG", folder="2024/") == "2024/IMG_1.JPG"
    assert match("top.png", folder="2023/") == "No photo is called top.png."


def test_a_name_that_label_studio_rewrote_finds_its_photo():
    assert match("1a2b3c4d-café_2.jpg", renamed=True) == "2024/café (2).jpg"


def test_a_hash_is_believed_over_a_name():
    assert match("top.png", sha256="0" * 64) == "No photo has the bytes of top.png."


def test_walking_skips_clutter_quietly_follows_links_and_lists_what_it_cannot_enter(tmp_path):
    root = tmp_path / "root"
    for name in [
        "root/a/1.jpg",
        "root/a/._1.jpg",
        "root/Thumbs.db",
        "root/__MACOSX/2.jpg",
        "root/.git/x",
        "b/3.jpg",
    ]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (root / "b").symlink_to(tmp_path / "b")
    (root / "a/loop").symlink_to(root)
    (root / "broken.jpg").symlink_to(tmp_path / "gone")
    os.mkfifo(root / "pipe.jpg")
    found = list(walk(root))
    assert [entry.name for entry in found if isinstance(entry, Entry)] == ["a/1.jpg", "b/3.jpg"]
    assert [item.place for item in found if isinstance(item, LeftOut)] == [
        ".git",
        "a/loop",
        "broken.jpg",
        "pipe.jpg",
    ]
