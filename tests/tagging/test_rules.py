"""Whatever people and workers do, in whatever order, the rules hold."""

import io
from contextlib import suppress

from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from tagging import files, ingest, questions, runs
from tagging.engine.errors import CertoError
from tagging.human_tags import AlreadyTagged, withdraw_tag
from tagging.models import HumanTag, Origin, Question
from tagging.thresholds.apply import set_threshold
from tagging.thresholds.plan import Setting
from tagging.work.batch import run_batch
from tests.factories import COLOURS, add_photos, answer, process, restart_pictures

colours = st.sampled_from(list(COLOURS))
picks = st.integers(0, 30)


class Rules(RuleBasedStateMachine):
    """Keeps its own record of what people said, and compares the database with that after every step."""

    def __init__(self, project, user):
        super().__init__()
        self.savepoint = transaction.savepoint()
        restart_pictures(after=1000)
        self.project, self.user = project, user
        self.said = {tag.photo_id: tag.tag.key for tag in HumanTag.objects.select_related("tag")}
        self.history = self.recorded()
        self.merged = {}
        self.followed, self.version = {}, -1

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    @property
    def question(self):
        return Question.objects.get(project=self.project)

    def recorded(self):
        return list(HumanTag.objects.order_by("pk").values_list("pk", "photo", "tag", "author", "origin"))

    def standing(self, key):
        return self.standing(self.merged[key]) if key in self.merged else key

    def photo(self, pick):
        return self.project.photos.order_by("-pk")[pick]

    @rule(colour=colours, tag=st.none() | colours)
    def photos_arrive(self, colour, tag):
        for photo in add_photos(self.project, colour, 4, tag):
            if tag:
                self.said[photo.pk] = tag

    @rule(pick=picks, key=colours)
    def a_photo_is_imported_again(self, pick, key):
        photo, question = self.photo(pick), self.question
        again = ingest.receive(photo.upload, "again.jpg", io.BytesIO(files.open_original(photo).read()))
        tag = HumanTag(photo=again, question=question, tag=question.tags.get(key=key), origin=Origin.IMPORT)
        ingest.register(photo.upload, [again], [tag])
        ingest.finish(photo.upload)
        self.said.setdefault(photo.pk, key)

    @rule(pick=picks, key=st.none() | colours)
    def a_person_answers(self, pick, key):
        photo = self.photo(pick)
        with suppress(AlreadyTagged):
            answer(photo, key, self.user)
        self.said.setdefault(photo.pk, key)

    @rule(pick=picks)
    def an_admin_undoes(self, pick):
        for human_tag in self.photo(pick).human_tags.current():
            withdraw_tag(human_tag, self.user)
            del self.said[human_tag.photo_id]

    @rule(key=colours, into=colours)
    def tags_are_merged(self, key, into):
        with suppress(CertoError):
            questions.merge_tags(self.question.tags.get(key=key), self.question.tags.get(key=into))
            self.merged[key] = into

    @rule(accuracy=st.sampled_from([0.8, 0.96, 0.999]), margin=st.sampled_from([None, 0, 0.9, 1]))
    def the_threshold_moves(self, accuracy, margin):
        before = self.question.threshold
        after = set_threshold(self.question, Setting(accuracy, margin)).threshold
        if before is not None and (after is None or after > before):
            assert not self.project.answers.automatic().filter(margin__lt=after or 2).exists()

    @rule()
    def a_worker_does_one_batch(self):
        run_batch()

    @rule()
    def the_workers_finish(self):
        process()
        run = self.question.run
        taught = zip(runs.photo_ids_of(run).tolist(), runs.held_out_of(run).labels, strict=True)
        keys = dict(self.question.tags.values_list("pk", "key"))
        assert {photo: keys[run.tag_ids[label]] for photo, label in taught} == {
            photo: self.standing(key) for photo, key in self.said.items() if key
        }
        assert not self.project.answers.open().exclude(run=run).exists()

    @invariant()
    def human_tags_are_what_people_said(self):
        human = dict(self.project.answers.human().values_list("photo", "tag__key"))
        assert human == {photo: self.standing(key) for photo, key in self.said.items()}

    @invariant()
    def the_history_only_grows(self):
        earlier, self.history = self.history, self.recorded()
        assert self.history[: len(earlier)] == earlier

    @invariant()
    def automatic_tags_cleared_the_threshold_and_the_gate(self):
        for tagged in self.project.answers.automatic().select_related("run", "tag"):
            assert tagged.margin >= tagged.threshold
            assert tagged.run.calibrated and not tagged.abstain and not tagged.tag.retired
            assert tagged.tag_id == tagged.suggestion_id

    @invariant()
    def following_the_changes_misses_no_tag(self):
        changes = self.project.answers.changed_since(self.version + 1)
        for pk, source, tag, version in changes.values_list("pk", "source", "tag", "version"):
            self.followed[pk], self.version = (source, tag), version
        rows = self.project.answers.values_list("pk", "source", "tag")
        assert self.followed == {pk: (source, tag) for pk, source, tag in rows}


def test_no_order_of_events_breaks_a_rule(calibrated, cast, monkeypatch):
    # Each example rolls the database back to the first run, whose files must then still be there.
    monkeypatch.setattr(runs, "prune", lambda question: None)
    run_state_machine_as_test(
        lambda: Rules(calibrated, cast.admin), settings=settings(max_examples=15, stateful_step_count=25)
    )
