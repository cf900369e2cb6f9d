"""Filling a project with a year of photos, far faster than importing and embedding them would."""

import hashlib
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

import numpy as np
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from benchmarks.scale.embeddings import Stock
from tagging.engine.question import Framing, QuestionSpec
from tagging.models import Answer, Embedding, HumanTag, Origin, Photo, Project, Question, Source, Status
from tagging.questions import define_question, sentence_for

SLUG = "fleet"
DAYS = 365


def make_question(stock: Stock, encoder_id: str) -> Question:
    project = Project.objects.create(slug=SLUG, name="Fleet", encoder=encoder_id)
    sentences = {tag: sentence_for(tag) for tag in stock.tags}
    return define_question(project, QuestionSpec("shows", "choice", "What does the photo show?", sentences))


def fill(question: Question, stock: Stock, count: int, tagged: bool) -> dict[int, int]:
    """Add embedded photos, as history or as open ones. Returns the true tag's id for each photo's id."""
    random = np.random.default_rng(tagged)
    tag_ids = np.array(question.tags.values_list("pk", flat=True))
    truth: dict[int, int] = {}
    for day, part in enumerate(np.array_split(np.arange(count) + Photo.objects.count() + 1, DAYS)):
        labels, embeddings = stock.draw(len(part), random)
        tags = dict(zip(part.tolist(), tag_ids[labels].tolist(), strict=True))
        with transaction.atomic():
            _add_day(question, tags, embeddings, DAYS - 1 - day, tagged)
        truth |= tags
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [Photo, Embedding, HumanTag, Answer]):
            cursor.execute(statement)
    return truth


def _add_day(
    question: Question, tags: dict[int, int], embeddings: np.ndarray, age: int, tagged: bool
) -> None:
    """All of a photo's rows take its id."""
    project, when = question.project, timezone.now() - timedelta(days=age)
    upload = project.uploads.create(name=f"{when:%F}", created_at=when)
    photo = Photo(project=project, upload=upload, created_at=when, status=Status.READY, preview_turns=0)
    photo.media_type, photo.size, photo.width, photo.height = "image/jpeg", 3_800_000, 4032, 3024
    _insert(
        photo,
        "id sha256 name",
        ((pk, hashlib.sha256(b"%d" % pk).hexdigest(), f"IMG_{pk}.JPG") for pk in tags),
    )
    embedding = Embedding(framing=Framing().key, encoder=project.encoder, blocks=embeddings.shape[1])
    vectors = zip(tags, embeddings, strict=True)
    _insert(embedding, "id photo_id vector", ((pk, pk, vector.tobytes()) for pk, vector in vectors))
    answer = Answer(project=project, question=question, arrived_on=when.date(), version=0, scored_revision=0)
    if not tagged:
        _insert(answer, "id photo_id", ((pk, pk) for pk in tags))
        return
    human_tag = HumanTag(question=question, origin=Origin.IMPORT, created_at=when)
    _insert(human_tag, "id photo_id tag_id", ((pk, pk, tag) for pk, tag in tags.items()))
    answer.source, answer.tagged_on = Source.HUMAN, when.date()
    _insert(answer, "id photo_id human_tag_id tag_id", ((pk, pk, pk, tag) for pk, tag in tags.items()))


def _insert(template: Model, varying: str, rows: Iterable[tuple[Any, ...]]) -> None:
    """Rows that are like `template` but for the columns named."""
    fixed = {
        field.column: None
        if (value := getattr(template, field.attname)) is None
        else field.get_db_prep_save(value, connection)
        for field in template._meta.concrete_fields
        if field.column not in varying.split()
    }
    columns = [*varying.split(), *fixed]
    target = f"{template._meta.db_table} ({', '.join(map(connection.ops.quote_name, columns))})"
    whole = [(*row, *fixed.values()) for row in rows]
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", whole)
            return
        # Vectors are most of the bytes, and are slow to send as text.
        binary = isinstance(template, Embedding)
        with cursor.copy(f"COPY {target} FROM STDIN (FORMAT {'binary' if binary else 'text'})") as copy:
            if binary:
                copy.set_types(["int8", "int8", "bytea", "varchar", "varchar", "int2"])
            for row in whole:
                copy.write_row(row)
