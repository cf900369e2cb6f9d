import io
import itertools

import numpy as np
from PIL import Image

from tagging.engine.decoding import UnreadablePhoto
from tagging.engine.pipeline import Embedded, Job, embed_photos
from tagging.engine.question import Framing
from tests.standin import StandInEncoder

WHOLE = Framing()


def job(image, format="PNG", saving=None, **options):
    file = io.BytesIO()
    image.save(file, format, **(saving or {}))
    return Job(lambda: io.BytesIO(file.getvalue()), **options)


def plain(colour, size=(40, 30)):
    return Image.new("RGB", size, colour)


def outcomes(*jobs, encoder=None):
    return list(embed_photos(encoder or StandInEncoder(), jobs))


def test_outcomes_come_in_the_order_of_the_jobs():
    images = [plain((10 * step, 0, 200)) for step in range(25)]
    found = [outcome.embeddings[WHOLE] for outcome in outcomes(*map(job, images))]
    assert np.array_equal(found, StandInEncoder().embed(images))


def test_a_bad_photo_and_failing_storage_are_told_apart_and_hold_nothing_up():
    def unreachable():
        raise RuntimeError("The bucket did not answer.")

    bad, lost, good = outcomes(Job(lambda: io.BytesIO(b"text")), Job(unreachable), job(plain("red")))
    assert (type(bad), type(lost), type(good)) == (UnreadablePhoto, OSError, Embedded)


def test_only_a_few_jobs_are_taken_ahead():
    taken, red = itertools.count(), job(plain("red"))
    next(embed_photos(StandInEncoder(threads=2), (red for _ in taken)))
    assert next(taken) < 12


def test_a_crop_is_of_the_turned_photo():
    image = plain("blue")
    image.paste("red", (0, 0, 20, 30))
    top = Framing(crop=(0, 0, 1, 0.5))
    [outcome] = outcomes(job(image, framings=[top, WHOLE], turns=1))
    assert np.array_equal(outcome.embeddings[top], StandInEncoder().embed([plain("red")])[0])
    assert not np.array_equal(outcome.embeddings[top], outcome.embeddings[WHOLE])


def test_a_small_crop_is_decoded_with_enough_pixels():
    class Measuring(StandInEncoder):
        def embed(self, images, detail=False):
            self.size = images[0].size
            return super().embed(images)

    encoder = Measuring()
    outcomes(job(plain("red", (4000, 3000)), "JPEG", framings=[Framing((0, 0, 0.1, 0.1))]), encoder=encoder)
    assert encoder.size == (400, 300)


def test_previews_are_small_carry_no_metadata_and_leave_the_embedding_alone():
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (1200, 1600, 3), np.uint8))
    exif = Image.Exif()
    exif[0x010F] = "a secret"
    saving = {"exif": exif, "comment": "a secret", "xmp": b"a secret"}
    bare, shown = outcomes(job(image, "JPEG", saving), job(image, "JPEG", saving, previews=True))
    assert np.array_equal(bare.embeddings[WHOLE], shown.embeddings[WHOLE])
    assert (bare.preview, bare.thumbnail) == (None, None)
    assert len(shown.preview) + 3 * len(shown.thumbnail) < 141_000
    assert Image.open(io.BytesIO(shown.thumbnail)).size == (320, 240)
    assert b"a secret" not in shown.preview + shown.thumbnail
