"""Bringing Certo up to date with the live table: new photos, and the tags that people gave there."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import compress

from django.db.models import Q
from django.utils import timezone

from tagging import ingest
from tagging.connector.images import Images
from tagging.connector.queries import Found
from tagging.connector.summary import Summary
from tagging.connector.vocabulary import ColumnVocabulary
from tagging.connector.web import CONNECTIONS
from tagging.engine.decoding import UnreadablePhoto
from tagging.engine.errors import CertoError
from tagging.engine.recipe import fold
from tagging.locking import changing
from tagging.models import Connector, HumanTag, LedgerEntry, LiveRow, Origin, Outcome, Photo, Tag, Upload

REMEMBERED = ["image", "photo", "refusal", "value", "tag", "ours", "cleared_at"]


@dataclass
class Sighting:
    """A row as Certo remembers it, beside what the live table holds now."""

    row: LiveRow
    found: Found
    tag: Tag | None = None
    photo: Photo | None = None
    """Just fetched, and not yet registered."""

    @property
    def has_new_image(self) -> bool:
        return self.row.pk is None or self.row.image != self.found.image

    @property
    def has_new_tag(self) -> bool:
        return (self.row.value, self.row.tag_id) != (self.found.value, self.tag and self.tag.pk)


@dataclass
class Reader:
    connector: Connector
    upload: Upload
    vocabulary: ColumnVocabulary
    images: Images
    summary: Summary

    def read(self, chunk: list[Found]) -> list[LiveRow]:
        """Returns the rows that are now up to date. The others are noted, and tried again at the next run."""
        known = {row.key: row for row in self.connector.rows.filter(key__in=[found.key for found in chunk])}
        sightings = [
            Sighting(known.get(found.key) or LiveRow(connector=self.connector, key=found.key), found)
            for found in chunk
        ]
        sightings = [sighting for sighting in sightings if self._understand(sighting)]
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            new = [each for each in sightings if each.has_new_image]
            fetched = list(compress(new, pool.map(self._fetch, new)))
        sightings = [each for each in sightings if not each.has_new_image] + fetched
        if changed := [each for each in sightings if each.has_new_image or each.has_new_tag]:
            self._record(changed)
        for sighting in sightings:
            if sighting.row.refusal:
                self.summary.note(sighting.row.key, sighting.row.refusal)
        return [sighting.row for sighting in sightings]

    def _understand(self, sighting: Sighting) -> bool:
        """A new row whose tag means nothing stays out, or its photo would be queued although it is tagged."""
        try:
            if sighting.found.value:
                sighting.tag = self.vocabulary.tag_for(sighting.found.value)
        except CertoError as error:
            self.summary.note(sighting.row.key, error)
            return sighting.row.pk is not None
        return True

    def _fetch(self, sighting: Sighting) -> bool:
        """Runs on a thread, and touches no table."""
        row, found = sighting.row, sighting.found
        try:
            location = self.images.locate(found.image)
            # A URL's query may be a signature, which is not for everyone who can see the photo's name.
            name = found.image.partition("?")[0] if "://" in found.image else found.image
            with self.images.open(location) as file:
                stays_at = location if self.images.in_place else ""
                sighting.photo = ingest.receive(self.upload, name, file, found.reference, stays_at)
            row.refusal = ""
        except UnreadablePhoto as error:
            row.refusal = str(error)
        except CertoError as error:
            self.summary.note(row.key, error)
            return False
        return True

    def _record(self, sightings: list[Sighting]) -> None:
        """Photos, human tags and rows are saved together, so a kill cannot part a tag from its row."""
        photos = [sighting.photo for sighting in sightings if sighting.photo]
        kept = Photo.objects.in_bulk([each.row.photo_id for each in sightings if not each.has_new_image])
        for sighting in sightings:
            sighting.photo = sighting.photo if sighting.has_new_image else kept.get(sighting.row.photo_id)
        tags = self._lessons(sightings)
        with changing(self.upload.project_id):
            present = [sighting.photo for sighting in sightings if sighting.photo]
            standing = {photo.sha256: photo for photo in ingest.register(self.upload, present, tags)}
            for sighting in sightings:
                _remember(sighting, sighting.photo and standing[sighting.photo.sha256])
            LiveRow.objects.bulk_update([each.row for each in sightings if each.row.pk], REMEMBERED)
            LiveRow.objects.bulk_create([each.row for each in sightings if not each.row.pk])
        self.summary.fetched += len(photos)
        self.summary.learned += sum(tag.pk is not None for tag in tags)

    def _lessons(self, sightings: list[Sighting]) -> list[HumanTag]:
        """The human tags that these rows hold. Whatever Certo may have written itself is not one."""
        written = self._written({each.photo.sha256 for each in sightings if each.photo})
        tags = []
        for sighting in sightings:
            row, photo, tag = sighting.row, sighting.photo, sighting.tag
            if not photo or not tag or (row.ours and row.value == sighting.found.value):
                continue
            # Whoever replaces Certo's value is a person, even if Certo once gave the photo the same tag.
            doubts = [Outcome.UNSURE] if row.ours else [Outcome.UNSURE, Outcome.DONE]
            if any((photo.sha256, fold(sighting.found.value), outcome) in written for outcome in doubts):
                self.summary.note(
                    row.key, "Its tag may be Certo's own, so it is neither learned nor changed."
                )
                continue
            # A row that was first seen without this tag was a hard case or a mistake, and does not measure.
            origin = Origin.REVIEW if row.pk else Origin.IMPORT
            question, author = self.connector.question, self.connector.name[:200]
            tags.append(HumanTag(photo=photo, question=question, tag=tag, origin=origin, author_name=author))
        return tags

    def _written(self, hashes: set[str]) -> set[tuple[str, str, str]]:
        """By photo, so that a value stays Certo's in a copied row, a renamed table or another project."""
        related = Connector.objects.filter(Q(question=self.connector.question) | Q(name=self.connector.name))
        entries = LedgerEntry.objects.filter(sha256__in=hashes, row__connector__in=related)
        return {(entry.sha256, fold(entry.after), entry.outcome) for entry in entries}


def _remember(sighting: Sighting, photo: Photo | None) -> None:
    row, found = sighting.row, sighting.found
    if row.photo_id != (photo and photo.pk):
        # The id may have been given to a new row, so nothing that was known of its cell still holds.
        row.ours, row.cleared_at = False, None
    elif row.value != found.value:
        row.ours, row.cleared_at = False, None if found.value else timezone.now()
    row.image, row.photo, row.value, row.tag = found.image, photo, found.value, sighting.tag
