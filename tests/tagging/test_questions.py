from dataclasses import replace

import pytest

from tagging import questions
from tagging.engine.errors import CertoError
from tagging.engine.question import Framing, QuestionSpec
from tagging.models import Answer, Embedding, HumanTag, TagPolicy
from tagging.thresholds.apply import set_policy, set_threshold
from tagging.thresholds.plan import Setting
from tests import factories
from tests.measured import GREEN, RED, sources, suggest

DARK = QuestionSpec("dark", "noul", "Is it dark?", {"true": "a dark thing", "false": "a light thing"})


@pytest.fixture
def question(project):
    factories.add_history(project, per_tag=6)
    factories.process()
    return project.questions.get()


@pytest.fixture
def tags(question):
    return {tag.key: tag for tag in question.tags.all()}


@pytest.fixture
def automatic(question, tags):
    """A red and a green photo, tagged automatically."""
    question.tags.update(policy=TagPolicy.TRUSTED)
    photos = suggest(question, [(RED, 0.9), (GREEN, 0.9)])
    set_threshold(question, Setting(0.96, 0.5))
    return photos


def spec_of(question, **changes):
    return replace(question.spec(list(question.tags.live())), **changes)


def test_a_new_question_is_asked_of_earlier_photos_without_embedding_them_again(project, question):
    dark = questions.add_question(project, DARK)
    assert not project.photos.pending().exists()
    factories.process()
    assert dark.answers.queued().filter(calibrated=False).count() == 18


def test_adding_a_question_never_overwrites_one(project):
    with pytest.raises(CertoError, match="already a question"):
        questions.add_question(project, replace(DARK, key="Colour"))


def test_a_questions_type_cannot_change(project):
    with pytest.raises(CertoError, match="cannot change"):
        questions.define_question(project, replace(DARK, key="colour"))


def test_saving_with_no_change_keeps_the_run(project, question, tags):
    run = question.run
    questions.define_question(project, spec_of(question))
    questions.edit_tag(tags["red"], " red ", "a red thing")
    assert project.questions.get().run == run


def test_rewording_stops_automatic_tagging_until_the_refit(project, question, automatic):
    question = questions.define_question(project, spec_of(question, instructions="What colour?"))
    assert (question.run, question.threshold) == (None, None)
    factories.process()
    assert project.questions.get().threshold == 0.5


def test_a_crop_region_has_every_photo_embedded_for_it(project, question):
    framing = Framing(crop=(0, 0, 0.5, 0.5))
    questions.define_question(project, spec_of(question, framing=framing))
    factories.process()
    assert Embedding.objects.filter(framing=framing.key).count() == 18
    assert project.questions.get().run.examples == 18


def test_a_new_tag_is_suggested_after_its_first_examples(project, question):
    questions.add_tag(question, "white")
    *examples, other = factories.add_photos(project, factories.UNFAMILIAR, 5)
    for photo in examples:
        factories.answer(photo, "white")
    factories.process()
    assert other.answers.get().suggestion.key == "white"


@pytest.mark.parametrize("key", ["RED ", " ", "x" * 101, "two\nlines"])
def test_a_tag_needs_a_name_of_its_own(project, key):
    with pytest.raises(CertoError):
        questions.add_tag(project.questions.get(), key)


def test_renaming_keeps_the_photos_and_tells_those_who_follow_changes(project, tags):
    project.refresh_from_db()
    questions.edit_tag(tags["red"], "rose\u0301", "a pink thing")
    changed = project.answers.changed_since(project.version + 1)
    assert list(changed.values_list("tag__key", flat=True)) == ["rosé"] * 6


def test_a_tag_cannot_take_the_name_of_another(tags):
    with pytest.raises(CertoError, match="merge the two"):
        questions.edit_tag(tags["red"], "Green", "")


def test_the_tags_of_a_yes_no_question_can_only_be_reworded(project):
    dark = questions.add_question(project, DARK)
    yes = dark.tags.get(key="true")
    questions.edit_tag(yes, "true", "a black thing")
    assert dark.tags.get(key="true").sentence == "a black thing"
    with pytest.raises(CertoError, match="fixed tags"):
        questions.edit_tag(yes, "sure", "")
    with pytest.raises(CertoError, match="fixed tags"):
        questions.add_tag(dark, "maybe")


def test_a_retired_tag_keeps_its_human_tags_and_teaches_again_when_restored(project, tags, automatic):
    questions.retire_tag(tags["red"])
    assert sources(automatic) == ["", "auto"]
    factories.process()
    assert tags["red"].answers.human().count() == 6
    assert project.questions.get().run.examples == 12
    questions.restore_tag(tags["red"])
    factories.process()
    assert project.questions.get().run.examples == 18


def test_a_question_keeps_at_least_two_tags(question, tags):
    questions.retire_tag(tags["red"])
    with pytest.raises(CertoError, match="at least two"):
        questions.retire_tag(tags["green"])
    with pytest.raises(CertoError, match="at least two"):
        questions.merge_tags(tags["green"], tags["blue"])
    assert question.tags.live().count() == 2


def test_restoring_cannot_pass_the_most_tags(question, tags, monkeypatch):
    questions.retire_tag(tags["red"])
    monkeypatch.setattr(questions, "MOST_TAGS", 2)
    with pytest.raises(CertoError, match="at most 2"):
        questions.restore_tag(tags["red"])


def test_merges_follow_on_and_leave_the_history_as_it_was(project, question, tags, automatic):
    history = list(HumanTag.objects.values())
    warm = questions.add_tag(question, "warm")
    questions.merge_tags(tags["red"], tags["green"])
    questions.merge_tags(tags["green"], warm)
    assert (warm.answers.human().count(), warm.answers.automatic().count()) == (12, 2)
    assert question.tags.get(key="red").standing_id == warm.pk
    assert list(HumanTag.objects.values()) == history
    with pytest.raises(CertoError, match="cannot come back"):
        questions.restore_tag(tags["red"])


def test_merging_gives_no_automatic_tag_that_only_a_person_may_give(tags, automatic):
    set_policy(tags["blue"], TagPolicy.PERSON)
    questions.merge_tags(tags["red"], tags["blue"])
    assert sources(automatic) == ["", "auto"]


def test_a_tag_merges_only_into_another_of_its_question(project, tags):
    for into in (tags["red"], questions.add_question(project, DARK).tags.first()):
        with pytest.raises(CertoError, match="another tag in use"):
            questions.merge_tags(tags["red"], into)


def test_only_a_question_that_nobody_answered_can_be_deleted(project, question):
    dark = questions.add_question(project, DARK)
    factories.process()
    questions.delete_question(dark)
    with pytest.raises(CertoError, match="cannot be deleted"):
        questions.delete_question(question)
    assert set(Answer.objects.values_list("question", flat=True)) == {question.pk}
