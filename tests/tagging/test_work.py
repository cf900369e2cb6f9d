import io
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.utils import timezone

from tagging import files, ingest, runs
from tagging.models import Embedding, HumanTag, Origin, Photo, Priority, Source, Status
from tagging.photos import retry_failed, rotate_photo
from tagging.work import batch, claims
from tests.factories import UNFAMILIAR, add_history, add_photos, answer, picture, process
from tests.standin import StandInEncoder


def lapse_claims():
    Photo.objects.update(claimed_until=timezone.now() - timedelta(seconds=1))


def test_clear_photos_are_tagged_with_their_run_and_threshold(calibrated):
    photos = add_photos(calibrated, "green", 20)
    process()
    question = calibrated.questions.get()
    automatic = question.answers.automatic().filter(photo__in=photos)
    assert automatic.count() >= 14
    assert set(automatic.values_list("tag__key", "run", "threshold")) == {
        ("green", question.run_id, question.threshold)
    }
    assert sum(automatic.first().probabilities.values()) == pytest.approx(1, abs=1e-4)


def test_a_suggestion_names_the_nearest_labelled_photos(calibrated):
    [photo] = add_photos(calibrated, "blue")
    process()
    nearest = calibrated.answers.human().filter(photo__in=photo.answers.get().neighbours)
    assert [labelled.tag.key for labelled in nearest] == ["blue"] * 3


def test_an_unfamiliar_photo_abstains_and_is_queued(calibrated):
    [photo] = add_photos(calibrated, UNFAMILIAR)
    process()
    assert calibrated.answers.queued().get(photo=photo).abstain


def test_with_no_history_sentences_suggest_and_nothing_is_automatic(project):
    add_photos(project, "red", 3)
    process()
    assert list(project.answers.queued().values_list("calibrated", flat=True)) == [False] * 3


def test_with_too_little_history_everything_goes_to_people(project, capsys):
    add_history(project, per_tag=10)
    add_photos(project, "red", 5)
    call_command("process")
    assert project.answers.queued().filter(suggestion__key="red").count() == 5
    assert "and there are 30." in capsys.readouterr().out


def test_corrections_clear_similar_photos_from_the_queue(calibrated):
    photos = add_photos(calibrated, (240, 220, 30), 40)
    process()
    assert calibrated.answers.queued().count() == 40
    for photo in photos[:20]:
        answer(photo, "red")
    process()
    assert calibrated.answers.automatic().filter(tag__key="red").count() >= 5


def test_no_first_fit_is_made_to_part_of_a_history(project):
    add_history(project, per_tag=30)
    batch.run_batch()
    assert project.photos.pending().exists()
    assert project.questions.get().run is None


def test_a_first_fit_waits_for_an_upload_of_history_to_finish(project):
    question, upload = project.questions.get(), project.uploads.create(name="history")
    photo = ingest.receive(upload, "a.jpg", io.BytesIO(picture()))
    tag = HumanTag(photo=photo, question=question, tag=question.tags.first(), origin=Origin.IMPORT)
    ingest.register(upload, [photo], [tag])
    process()
    assert not question.runs.exists()
    ingest.finish(upload)
    process()
    assert question.runs.get().examples == 1


def test_fresh_uploads_go_ahead_of_a_bulk_import(project, standin):
    add_photos(project, count=3)
    project.photos.update(priority=Priority.BULK)
    assert add_photos(project) == claims.claim_photos(standin.id)


def test_a_file_that_cannot_be_read_is_listed_and_holds_up_no_other(project, capsys):
    broken, missing, _ = add_photos(project, count=3)
    files.save_stored(files.original_name(broken), picture()[:700])
    default_storage.delete(files.original_name(missing))
    call_command("process")
    assert list(project.photos.order_by("pk").values_list("status", flat=True)) == [
        "failed",
        "failed",
        "ready",
    ]
    listed = capsys.readouterr().out
    assert "could not read 0.jpg" in listed
    assert "could not read 1.jpg. Its file is missing" in listed


def test_a_failed_photo_can_be_retried(project):
    [photo] = add_photos(project)
    default_storage.delete(files.original_name(photo))
    process()
    files.save_stored(files.original_name(photo), picture())
    assert retry_failed(project) == 1
    process()
    assert project.photos.get().status == Status.READY


def test_a_claim_excludes_other_workers_until_it_lapses(project, standin):
    add_photos(project, count=2)
    assert len(claims.claim_photos(standin.id)) == 2
    assert claims.claim_photos(standin.id) == []
    lapse_claims()
    process()
    assert project.answers.queued().count() == 2


def test_a_photo_that_keeps_killing_its_worker_fails_alone(project, standin):
    killer, other = add_photos(project, count=2)
    for _ in range(claims.MAX_ATTEMPTS):
        assert killer in claims.claim_photos(standin.id)
        lapse_claims()
    process()
    assert list(project.photos.failed()) == [killer]
    assert project.answers.queued().get().photo == other


def test_a_storage_fault_costs_a_photo_no_attempt(project, monkeypatch):
    def full(name, content):
        raise OSError(28, "No space left on device")

    add_photos(project)
    monkeypatch.setattr(files, "save_stored", full)
    with pytest.raises(OSError, match="No space"):
        batch.run_batch()
    assert project.photos.pending().get().attempts == 0


def test_rotating_embeds_again_and_leaves_the_original(project):
    [photo] = add_photos(project)
    process()
    before, original = bytes(photo.embeddings.get().vector), files.open_original(photo).read()
    rotate_photo(photo, 1)
    process()
    assert bytes(photo.embeddings.get().vector) != before
    assert default_storage.exists(files.rendition_name(photo, "preview", 1))
    assert files.open_original(photo).read() == original


def test_a_change_of_encoder_embeds_again_and_never_mixes_the_two(calibrated, monkeypatch):
    [waiting] = add_photos(calibrated, UNFAMILIAR)
    process()
    monkeypatch.setattr(batch, "load_encoder", lambda: StandInEncoder("another"))
    batch.current_encoder.cache_clear()
    batch.run_batch()
    assert calibrated.questions.get().run is None
    process()
    run = calibrated.questions.get().run
    assert (run.encoder, run.examples) == ("another", 105)
    assert set(Embedding.objects.values_list("encoder", flat=True)) == {"another"}
    assert waiting.answers.get().run == run
    assert calibrated.answers.filter(source=Source.HUMAN).count() == 105


def test_old_runs_keep_their_measurements_and_lose_their_files(calibrated, settings):
    for photo in add_photos(calibrated, count=runs.KEEP_LATEST + 2):
        answer(photo, "red")
        process()
    assert all(run.summary for run in calibrated.questions.get().runs.all())
    assert len(list(settings.MEDIA_ROOT.rglob(runs.CALIBRATION))) == runs.KEEP_LATEST


def test_the_next_batch_finds_nothing_to_do_again(calibrated):
    add_photos(calibrated, count=3)
    process()
    assert not batch.work_remains()
    assert batch.run_batch() == 0
