import json

import pytest

from tagging.engine.errors import CertoError
from tagging.engine.question import Framing
from tagging.engine.recipe import parse_recipe, read_recipe

CHOICE = {"type": "choice", "instructions": "Which?", "criteria": {"café": "a cup", "Tea": "a pot"}}


def written(**changes):
    return json.dumps({"name": "drinks", "questions": {"q": CHOICE | changes}}, ensure_ascii=False)


def recipe(**changes):
    return parse_recipe(written(**changes).encode())


def test_a_folder_means_its_tag_whatever_its_case_spaces_or_composition():
    assert [recipe().tag_for("q", name) for name in (" CAFE\u0301 ", "tea", "milk")] == ["café", "Tea", None]


def test_a_map_of_labels_takes_every_other_folder_under_a_star():
    yes_no = recipe(type="yes_no", criteria=None, labels={"Good": False, "*": "true"})
    assert (yes_no.questions["q"].type, yes_no.questions["q"].tags) == ("noul", ["true", "false"])
    assert (yes_no.tag_for("q", "good"), yes_no.tag_for("q", "cracked")) == ("false", "true")


def test_the_tags_of_a_score_are_its_levels():
    score = recipe(type="score", criteria=["green", "yellow"], labels={"ripe": 1})
    assert score.questions["q"].sentences == {"0": "green", "1": "yellow"}
    assert (score.tag_for("q", "ripe"), score.tag_for("q", "green")) == ("1", None)


def test_a_question_can_set_its_method_crop_and_detail():
    spec = recipe(method="plain", crop=[0, 0.5, 1, 1], detail=True).questions["q"]
    assert (spec.method, spec.framing) == ("plain", Framing((0, 0.5, 1, 1), detail=True))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_saved_on_windows_is_the_same_recipe(encoding):
    assert parse_recipe(written().encode(encoding)) == recipe()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"type": "rank"}, "questions.q.type"),
        ({"criteria": {"one": "only"}}, "2 to 255 criteria, not 1"),
        ({"criteria": {"a": "x", "b": " "}}, "questions.q.criteria.b"),
        ({"criteria": {"a": "x", "A ": "y"}}, "twice"),
        ({"type": "score"}, "list of sentences"),
        ({"type": "score", "criteria": ["x"] * 11}, "2 to 10 criteria"),
        ({"type": "noul"}, "'true' and 'false'"),
        ({"labels": {"cups": "coffee"}}, "the tag 'coffee'"),
        ({"labels": "folders"}, "questions.q.labels"),
        ({"crop": [10, 10, 200, 200]}, "questions.q.crop: A crop is"),
        ({"corp": [0, 0, 1, 1]}, "questions.q.corp: Certo has no such key"),
    ],
)
def test_a_mistake_is_named_with_its_place(changes, message):
    with pytest.raises(CertoError, match=message):
        recipe(**changes)


@pytest.mark.parametrize(
    ("data", "message"),
    [(b'{\n"name": }', "line 2, column 9"), (b"[]", "top level"), (written().encode("cp1252"), "UTF-8")],
)
def test_a_file_that_is_no_recipe_is_refused(data, message):
    with pytest.raises(CertoError, match=message):
        parse_recipe(data)


def test_the_recipes_of_the_photo_sets_load(shared):
    paths = list(shared.glob("photos/*/recipe.json"))
    assert paths and all(read_recipe(path).name == path.parent.name for path in paths)
