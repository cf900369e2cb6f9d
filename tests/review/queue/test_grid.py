import uuid

import numpy as np
import pytest

from review.queue import grid
from tagging.models import Embedding, HumanTag, Origin, SentenceEmbedding
from tagging.questions import add_tag
from tests import factories


@pytest.fixture
def red(project):
    return project.questions.get().tags.get(key="red")


def confirm(desk, tag, ticked, offered, **data):
    ids = {"photo": [photo.pk for photo in ticked], "offered": [photo.pk for photo in offered]}
    fields = {"question": tag.question_id, "tag": tag.pk, "request_key": uuid.uuid4()}
    return desk.post("grid/confirm/", **ids | fields | data)


def test_a_sheet_holds_the_clearest_photos_of_its_tag_and_no_audit(desk, other_desk, red, queue_up):
    photos = queue_up(3)
    queue_up(audit=True)

    sheet = desk.sheet(red)

    assert (sheet.suggested, sheet.closest) == (photos[::-1], [])
    assert other_desk.sheet(red) is None


def test_photos_on_which_the_model_abstained_start_unticked(desk, queue_up):
    [clear], [unfamiliar] = queue_up(), queue_up(abstain=True)

    page = desk.page("grid/")

    assert f'name="photo" value="{clear.pk}" checked>' in page
    assert f'name="photo" value="{unfamiliar.pk}">' in page


def test_the_grid_opens_on_the_tag_with_most_photos(desk, queue_up):
    queue_up(1), queue_up(2, suggestion="blue")

    assert "<h2>blue</h2>" in desk.page("grid/")


def test_confirming_shares_the_time_and_leaves_the_unticked_to_the_queue(desk, red, queue_up):
    odd, *rest = offered = queue_up(3)
    key = uuid.uuid4()

    for _ in range(2):
        assert confirm(desk, red, rest, offered, seconds=3, request_key=key).status_code == 204

    given = HumanTag.objects.order_by("photo").values_list("photo", "tag", "seconds", "origin")
    assert list(given) == [(photo.pk, red.pk, 1.5, Origin.REVIEW) for photo in rest]
    assert desk.sheet(red) is None
    assert desk.deal() == [odd]


def test_photos_that_someone_tagged_first_keep_their_tags_and_the_rest_are_saved(desk, cast, red, queue_up):
    photos = queue_up(3)
    for photo in photos[:2]:
        factories.answer(photo, "blue", cast.teammate)

    response = confirm(desk, red, photos, photos)

    assert response.status_code == 409
    assert "teammate already tagged 2 of these photos" in response.text
    assert [photo.answers.get().tag.key for photo in photos] == ["blue", "blue", "red"]


def test_a_refit_keeps_each_sentence_for_the_grid(red, standin, queue_up):
    queue_up()

    kept = SentenceEmbedding.objects.get(tag=red)

    assert kept.encoder == standin.id
    assert np.allclose(np.frombuffer(kept.vector, "<f2"), standin.embed_sentences([red.sentence]), atol=1e-3)


def test_a_new_tag_is_offered_the_photos_closest_to_its_sentence(project, desk, queue_up, monkeypatch):
    teal = add_tag(project.questions.get(), "teal")
    queue_up(2)
    nearest, near = queue_up(2, suggestion="green")
    [other_encoder] = queue_up(suggestion="green")
    queue_up(suggestion="green", audit=True)
    vector = bytes(Embedding.objects.get(photo=nearest).vector)
    SentenceEmbedding.objects.filter(tag=teal).update(vector=vector[: len(vector) // 5])
    Embedding.objects.filter(photo=other_encoder).update(encoder="another")

    sheet = desk.sheet(teal)

    assert (sheet.suggested, sheet.closest[:2], len(sheet.closest)) == ([], [nearest, near], 4)
    assert " checked" not in desk.page(f"grid/?tag={teal.pk}")
    monkeypatch.setattr(grid, "FEW_HUMAN_TAGS", 1)
    factories.answer(near, "teal")
    assert desk.sheet(teal) is None
