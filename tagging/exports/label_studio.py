"""Label Studio's JSON: human tags are annotations, and automatic tags are predictions."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any
from urllib.parse import quote

from tagging.engine.labels.formats.label_studio import LOCAL_FILES
from tagging.exports.rows import Row
from tagging.models import Source


def lines(rows: Iterable[Row]) -> Iterator[str]:
    yield "["
    for number, (_, of_photo) in enumerate(groupby(rows, lambda row: row.sha256)):
        yield ("," if number else "") + "\n" + json.dumps(_task(list(of_photo)), ensure_ascii=False)
    yield "\n]\n"


def _task(rows: list[Row]) -> dict[str, Any]:
    photo = rows[0]
    human = [_human_result(row) for row in rows if row.source == Source.HUMAN]
    automatic = [row for row in rows if row.source == Source.AUTO]
    return {
        "data": {"image": LOCAL_FILES + quote(photo.file_name)},
        "meta": {"certo": {"sha256": photo.sha256, "group": photo.group}},
        "annotations": [{"result": human}] if human else [],
        "predictions": [_prediction(automatic)] if automatic else [],
    }


def _prediction(rows: list[Row]) -> dict[str, Any]:
    score = min(row.probability or 0 for row in rows)
    return {"model_version": "certo", "score": score, "result": [_result(row) for row in rows]}


def _human_result(row: Row) -> dict[str, Any]:
    noted = {"tag": row.tag, "tagged_by": row.tagged_by, "tagged_at": row.tagged_at, "origin": row.origin}
    return _result(row) | {"meta": {"certo": noted}}


def _result(row: Row) -> dict[str, Any]:
    choices = [row.tag] if row.tag else []
    return {"from_name": row.question, "to_name": "image", "type": "choices", "value": {"choices": choices}}
