import pytest

from tagging.bulk import read_binary, update_rows
from tagging.models import Answer, Embedding
from tests import factories


def test_each_row_gets_its_own_values_and_no_other_row_changes(project):
    factories.add_photos(project, count=3)
    first, second, untouched = Answer.objects.order_by("pk").values(
        "id", "probabilities", "neighbours", "abstain", "margin"
    )
    first |= {"probabilities": {"7": 1e-06, "8": 0.999999}, "neighbours": [2**40, 1], "abstain": True}
    second |= {"probabilities": {"7": 0.5}, "neighbours": [], "margin": pytest.approx(1 / 3, abs=1e-15)}
    update_rows(Answer, [first, second | {"margin": 1 / 3}])
    assert list(Answer.objects.order_by("pk").values(*first)) == [first, second, untouched]


def test_bytes_are_read_as_the_orm_reads_them(calibrated):
    rows = Embedding.objects.filter(blocks__gt=0).order_by("pk").values_list("photo", "vector")
    assert read_binary(rows) == list(rows) != []
