"""Label Studio's JSON: an array of tasks, each with what people answered and what models predicted."""

from collections.abc import Iterator
from typing import Any, BinaryIO
from urllib.parse import unquote

import ijson

from tagging.engine.errors import CertoError
from tagging.engine.labels.formats import certo
from tagging.engine.labels.label import Found, Label, LeftOut, is_tag_field, one_of
from tagging.engine.labels.table import PHOTO_NAME, cell_text

LOCAL_FILES = "/data/local-files/?d="
UPLOADS = "/data/upload/"


def read(file: BinaryIO) -> Iterator[Found]:
    for number, task in enumerate(ijson.items(file, "item"), 1):
        if not isinstance(task, dict) or not isinstance(task.get("data"), dict):
            raise CertoError(f"Item {number} is not a Label Studio task: export as “JSON”, not “JSON-MIN”.")
        place = f"task {number}" + (f" (id {task['id']})" if "id" in task else "")
        try:
            yield from [located(found) for found in _labels(place, task)]
        except (AttributeError, TypeError):
            yield LeftOut(place, "It is not laid out as Label Studio writes a task.")


def located(found: Found) -> Found:
    """Turn the address at which Label Studio shows a photo into its path."""
    if isinstance(found, Label):
        address = found.file
        found.renamed = UPLOADS in address
        if LOCAL_FILES in address:
            found.file = unquote(address.partition(LOCAL_FILES)[2])
        elif found.renamed:
            found.file = unquote(address.rpartition("/")[2])
        elif address.startswith(("http://", "https://")):
            found.file = unquote(address.partition("?")[0])
        elif "://" not in address:
            found.file = unquote(address)
    return found


def _labels(place: str, task: dict[str, Any]) -> Iterator[Found]:
    address = _address(task["data"])
    given = [
        _given(place, address, result)
        for annotation in task.get("annotations") or []
        if not annotation.get("was_cancelled")
        for result in annotation.get("result") or []
        # Choices that belong to a box or a polygon say nothing about the whole photo.
        if set(result.get("value") or {}) == {"choices"}
    ]
    if not given:
        given = [Label(place, address, "", automatic=bool(task.get("predictions")))]
    for found in given:
        if isinstance(found, Label):
            certo.add_identity(found, _certo_fields(task))
        yield found


def _address(data: dict[str, Any]) -> str:
    texts = (value for value in data.values() if isinstance(value, str))
    return cell_text(data.get("image") or next(filter(PHOTO_NAME.search, texts), ""))


def _given(place: str, address: str, result: dict[str, Any]) -> Found:
    choices, question = result["value"]["choices"], cell_text(result.get("from_name"))
    tags = [cell_text(choice).strip() for choice in ([choices] if isinstance(choices, str) else choices)]
    exported = _certo_fields(result)
    found = one_of(place, address, tags, "" if is_tag_field(question) and not exported else question)
    # What Certo noted no longer holds if someone has changed the answer in Label Studio since.
    if isinstance(found, Label) and exported.get("tag") == found.tag:
        found.tag = found.tag or None
        certo.add_authorship(found, exported)
    return found


def _certo_fields(holder: dict[str, Any]) -> dict[str, str]:
    fields = (holder.get("meta") or {}).get("certo") or {}
    return {name: cell_text(value) for name, value in fields.items()}
