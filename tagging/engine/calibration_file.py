"""The calibration file: a NumPy `.npz` archive of plain arrays, with a JSON manifest among them.

Zip keeps a checksum of every member, and nothing in the file is ever unpickled.
"""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, Self, get_type_hints

import numpy as np

from tagging.engine.errors import CertoError
from tagging.engine.method import Classifier
from tagging.engine.question import Framing, QuestionSpec

VERSION = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class CalibratedQuestion:
    spec: QuestionSpec
    classifier: Classifier
    threshold: float | None
    """The margin from which a suggestion is an automatic tag, or None if none was earned."""


@dataclass(frozen=True)
class Calibration:
    encoder: str
    questions: dict[str, CalibratedQuestion]

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {}
        for position, question in enumerate(self.questions.values()):
            arrays |= _flatten(question.classifier, str(position))
        described = [{**asdict(each.spec), "threshold": each.threshold} for each in self.questions.values()]
        manifest = {"version": VERSION, "encoder": self.encoder, "questions": described}
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **arrays)
        with zipfile.ZipFile(buffer, "a") as archive:
            # A ZipInfo carries no date, so equal calibrations are equal files.
            archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest, indent=2))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
                manifest = _read_manifest(archive.zip)
                questions = [
                    _read_question(described, archive, str(position))
                    for position, described in enumerate(manifest["questions"])
                ]
            return cls(manifest["encoder"], {question.spec.key: question for question in questions})
        # zipfile reports a damaged header as any of these, according to the field that was hit.
        except (
            zipfile.BadZipFile,
            EOFError,
            KeyError,
            OSError,
            RuntimeError,
            TypeError,
            ValueError,
        ) as error:
            raise CertoError("This is not a Certo calibration file, or it is damaged.") from error


def read_calibration(path: Path | str) -> Calibration:
    try:
        return Calibration.from_bytes(Path(path).read_bytes())
    except OSError as error:
        raise CertoError(f"The calibration file {path} cannot be read: {error.strerror}.") from error


def _read_manifest(archive: Any) -> dict[str, Any]:
    if damaged := archive.testzip():
        raise zipfile.BadZipFile(damaged)
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["version"] != VERSION:
        raise CertoError(
            f"This calibration file has version {manifest['version']}, but this Certo reads version "
            f"{VERSION}: calibrate again."
        )
    return manifest


def _read_question(described: dict[str, Any], arrays: Mapping[str, Any], prefix: str) -> CalibratedQuestion:
    threshold, framing = described.pop("threshold"), described.pop("framing")
    crop = tuple(framing["crop"]) if framing["crop"] else None
    spec = QuestionSpec(**described, framing=Framing(crop, framing["detail"]))
    return CalibratedQuestion(spec, _unflatten(Classifier, arrays, prefix), threshold)


def _flatten(value: Any, name: str) -> dict[str, np.ndarray]:
    """Name each array in a tree of dataclasses by its path, such as `0/gate/floor`."""
    if not is_dataclass(value):
        return {name: np.asarray(value)}
    branches = [_flatten(getattr(value, field.name), f"{name}/{field.name}") for field in fields(value)]
    return {path: array for branch in branches for path, array in branch.items()}


def _unflatten(kind: Any, arrays: Mapping[str, Any], name: str) -> Any:
    if kind is np.ndarray:
        return arrays[name]
    if kind in (bool, float, int):
        return kind(arrays[name])
    parts = get_type_hints(kind).items()
    return kind(**{field: _unflatten(part, arrays, f"{name}/{field}") for field, part in parts})
