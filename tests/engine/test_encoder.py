import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from tagging.engine.encoder import load_encoder
from tagging.engine.encoder.cache import ModelFolder
from tagging.engine.encoder.check import Trial, choose, cosines
from tagging.engine.encoder.pictures import made_up_pictures
from tagging.engine.encoder.runtime import describe_cpu
from tagging.engine.encoder.siglip import SiglipEncoder
from tagging.engine.errors import CertoError

# Loaded by every Python process of a test, including the encoder's children.
NETWORK_ALARM = """
import os, sys

def alarm(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "urllib.Request"):
        with open(os.environ["NETWORK_LOG"], "a") as log:
            print(event, arguments, file=log)
        raise OSError("This test has no network.")

sys.addaudithook(alarm)
"""


@pytest.fixture(scope="module")
def encoder():
    return load_encoder()


@pytest.fixture(scope="module")
def pictures():
    return made_up_pictures(4, seed=1)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A SigLIP model of another size with random weights, and the folder that it is saved in."""
    import tokenizers
    import torch
    import transformers

    torch.manual_seed(0)
    size = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = transformers.SiglipConfig(
        text_config=size | {"num_hidden_layers": 1, "vocab_size": 4, "max_position_embeddings": 6},
        vision_config=size | {"num_hidden_layers": 4, "image_size": 56, "patch_size": 8},
    )
    model, folder = transformers.SiglipModel(config).eval(), tmp_path_factory.mktemp("tiny")
    model.save_pretrained(folder)
    tokenizer = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({"?": 0, "<pad>": 1, "red": 2, "car": 3}, "?")
    )
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text(json.dumps({"pad_token": "<pad>"}))
    preprocessing = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3, "resample": 2}
    (folder / "preprocessor_config.json").write_text(json.dumps(preprocessing))
    return model, folder


@pytest.fixture(scope="module")
def first_use(tiny, tmp_path_factory):
    """Prepares the tiny model as on a user's machine, where no CI variable silences any telemetry."""
    home = tmp_path_factory.mktemp("home")
    (home / "sitecustomize.py").write_text(NETWORK_ALARM)
    (home / "network.log").touch()
    program = (
        "import sys; from PIL import Image; from tagging.engine.encoder import load_encoder;"
        "heavy = lambda: sorted({'openvino', 'torch', 'transformers'} & {*sys.modules});"
        "print(heavy()); encoder = load_encoder(sys.argv[1]);"
        "encoder.embed([Image.new('RGB', (9, 9))]); encoder.embed_sentences(['Red car']); print(heavy())"
    )
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "PYTHONPATH": os.pathsep.join([str(home), *sys.path]),
        "NETWORK_LOG": str(home / "network.log"),
        "CERTO_CACHE_DIR": str(home / "cache"),
    }
    done = subprocess.run(
        [sys.executable, "-c", program, tiny[1]], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return home, done


@pytest.fixture
def prepared(tiny, first_use, monkeypatch):
    monkeypatch.setenv("CERTO_CACHE_DIR", str(first_use[0] / "cache"))
    return str(tiny[1])


def test_preparing_and_using_a_model_sends_nothing(first_use):
    assert (first_use[0] / "network.log").read_text() == ""


def test_the_heavy_libraries_stay_in_child_processes_and_progress_on_standard_error(first_use):
    assert first_use[1].stdout == "[]\n['openvino']\n"
    assert "The encoder is ready" in first_use[1].stderr


def test_the_converted_model_gives_what_transformers_gives(tiny, prepared, pictures):
    import torch

    encoder = load_encoder(prepared, precision="float32")
    pixels = np.array([pictures[0].resize((56, 56), Image.Resampling.BILINEAR)], np.float32) / 127.5 - 1
    with torch.no_grad():
        seen = tiny[0].vision_model(torch.from_numpy(pixels).permute(0, 3, 1, 2), output_hidden_states=True)
        read = tiny[0].text_model(torch.tensor([[2, 3, 1, 1, 1, 1]])).pooler_output.numpy()
    middle, late = (torch.nn.functional.normalize(seen.hidden_states[n][0], dim=-1).numpy() for n in (2, 3))
    grid = late.reshape(7, 7, 32)
    pooled = seen.pooler_output[0].numpy()
    sides = grid[:, :3].mean((0, 1)) - grid[:, -3:].mean((0, 1))
    expected = [pooled / np.linalg.norm(pooled), middle.mean(0), late.mean(0), late.max(0), sides]
    np.testing.assert_allclose(encoder.embed(pictures[:1])[0], expected, atol=1e-3)
    np.testing.assert_allclose(encoder.embed_sentences(["Red car"]), read / np.linalg.norm(read), atol=2e-3)


@pytest.mark.parametrize("precision", ["int8", "int8-tokens"])
def test_each_int8_graph_agrees_with_float32(prepared, pictures, precision):
    exact, fast = (load_encoder(prepared, precision=name).embed(pictures) for name in ("float32", precision))
    assert not np.array_equal(exact, fast)
    assert cosines(exact, fast).min() > 0.995


def test_the_model_that_was_kept_compiled_gives_what_a_fresh_one_gives(prepared, pictures):
    kept = load_encoder(prepared)
    ModelFolder.of(prepared).compiled(describe_cpu(), kept.precision).unlink()
    assert np.array_equal(kept.embed(pictures), load_encoder(prepared).embed(pictures))


def test_a_prepared_model_and_a_known_sentence_start_no_child(prepared, monkeypatch):
    monkeypatch.setattr(SiglipEncoder, "_run_step", None)
    assert load_encoder(prepared).embed_sentences(["Red car", "Red car"]).shape == (2, 32)


def test_a_cache_from_another_cpu_is_checked_again_but_not_converted_again(prepared, capfd):
    [verdict] = ModelFolder.of(prepared).path.glob("precision-*")
    verdict.rename(ModelFolder.of(prepared).verdict("another CPU"))
    load_encoder(prepared)
    progress = capfd.readouterr().err
    assert verdict.exists()
    assert "Checking" in progress
    assert "Converting" not in progress


def test_the_id_names_neither_the_place_nor_the_precision(prepared):
    [id] = {load_encoder(prepared, precision=precision).id for precision in ("int8", "float32")}
    assert id.startswith("siglip-32x4-patch8-56-")
    assert "tiny" not in id


def test_new_weights_in_a_folder_are_prepared_anew(prepared, tmp_path):
    copy = shutil.copytree(prepared, tmp_path / "copy")
    before = ModelFolder.of(str(copy))
    (copy / "model.safetensors").write_bytes(b"other weights")
    assert ModelFolder.of(str(copy)) != before


@pytest.mark.parametrize(
    ("int8", "bfloat16", "chosen"),
    [
        (Trial(0.998, 60), Trial(0.9998, 90), "int8"),
        (Trial(0.81, 60), Trial(0.9998, 90), "bfloat16"),
        (Trial(float("nan"), 60), Trial(0.9, 90), "float32"),
        (Trial(0.998, 88), Trial(0.9998, 90), "bfloat16"),
        (Trial(0.998, 200), Trial(0.9998, 400), "float32"),
    ],
)
def test_a_lower_precision_is_chosen_only_if_it_agrees_and_is_faster(int8, bfloat16, chosen):
    assert choose({"int8": int8, "bfloat16": bfloat16, "float32": Trial(1, 150)}) == chosen


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("/no/such/folder", "neither a folder nor"),
        ("some/model", "could not be downloaded"),
        (".", "not a fixed"),
    ],
)
def test_a_model_that_cannot_be_had_is_one_sentence(name, reason, monkeypatch, tmp_path):
    monkeypatch.setenv("CERTO_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(CertoError, match=reason):
        load_encoder(name)


@pytest.mark.parametrize(("variable", "value"), [("CERTO_THREADS", "two"), ("CERTO_PRECISION", "int4")])
def test_a_bad_setting_is_named(variable, value, monkeypatch):
    monkeypatch.setenv(variable, value)
    with pytest.raises(CertoError, match=variable):
        load_encoder()


def test_an_embedding_is_the_same_whatever_it_is_embedded_with(encoder, pictures):
    together = encoder.embed(pictures)
    with ThreadPoolExecutor(4) as pool:
        apart = np.concatenate(list(pool.map(lambda picture: encoder.embed([picture]), pictures)))
    assert (together.dtype, together.shape) == (np.float16, (4, 5, 768))
    assert np.array_equal(together, apart)


def test_the_real_model_matches_pictures_with_sentences(encoder):
    colours = ["red", "green", "blue"]
    pooled = encoder.embed([Image.new("RGB", (64, 64), colour) for colour in colours])[:, 0]
    sentences = encoder.embed_sentences([f"A plain {colour} image." for colour in colours])
    assert (pooled @ sentences.T).argmax(axis=1).tolist() == [0, 1, 2]


def test_the_default_precision_agrees_with_float32_on_real_photos(encoder, shared):
    photos = [
        Image.open(path).convert("RGB") for path in sorted(shared.glob("photos/handover/*/*.jpg"))[::80]
    ]
    exact = load_encoder(precision="float32").embed(photos)
    assert cosines(encoder.embed(photos), exact)[:, 0].mean() >= 0.997


def test_detail_mode_adds_patches_to_the_same_blocks(encoder, pictures):
    plain, detailed = encoder.embed(pictures[:1]), encoder.embed(pictures[:1], detail=True)
    assert np.array_equal(detailed[:, :5], plain)
    assert detailed.shape == (1, 65, 768) and detailed.nbytes < 100_000
    assert np.linalg.norm(detailed[0, 5:].astype(float), axis=1).min() > 0.5
