import io
import zipfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from tagging.engine import calibration_file
from tagging.engine.calibration_file import CalibratedQuestion, Calibration
from tagging.engine.errors import CertoError
from tagging.engine.question import Framing
from tests.engine.made_up import World


@pytest.fixture(scope="module")
def calibration():
    world = World()
    spec = replace(world.question(), key="../größe", framing=Framing((0, 0.25, 1, 1)))
    question = CalibratedQuestion(spec, world.fit(world.examples([6, 6, 0])).classifier, 0.5)
    return Calibration("an encoder", {spec.key: question})


def test_a_saved_calibration_answers_as_it_did(calibration):
    [before], [after] = (
        calibration.questions.values(),
        Calibration.from_bytes(calibration.to_bytes()).questions.values(),
    )
    photos = World().examples([5, 5, 5]).embeddings
    assert (after.spec, after.threshold) == (before.spec, 0.5)
    np.testing.assert_equal(vars(after.classifier.score(photos)), vars(before.classifier.score(photos)))


def test_a_changed_byte_is_refused_or_changes_nothing(calibration):
    data = calibration.to_bytes()
    for place in range(0, len(data), 37):
        with suppress(CertoError):
            damaged = data[:place] + bytes([data[place] ^ 0x55]) + data[place + 1 :]
            assert Calibration.from_bytes(damaged).to_bytes() == data


@pytest.mark.parametrize("kept", [0, 3, 1000, -1])
def test_a_file_that_is_cut_short_is_refused(calibration, kept):
    with pytest.raises(CertoError, match="damaged"):
        Calibration.from_bytes(calibration.to_bytes()[:kept])


def test_a_file_of_another_version_is_refused_as_such(calibration, monkeypatch):
    data = calibration.to_bytes()
    monkeypatch.setattr(calibration_file, "VERSION", 2)
    with pytest.raises(CertoError, match="has version 1"):
        Calibration.from_bytes(data)


def test_a_pickle_in_the_place_of_an_array_is_not_loaded(calibration):
    pickled, changed = io.BytesIO(), io.BytesIO()
    np.save(pickled, np.array([{}], object), allow_pickle=True)
    with (
        zipfile.ZipFile(io.BytesIO(calibration.to_bytes())) as source,
        zipfile.ZipFile(changed, "w") as target,
    ):
        for name in source.namelist():
            target.writestr(name, pickled.getvalue() if name == "0/linear/bias.npy" else source.read(name))
    with pytest.raises(CertoError, match="damaged"):
        Calibration.from_bytes(changed.getvalue())
