"""Turn a SigLIP model into the files of a `ModelFolder`. Only this step needs torch and transformers."""

import hashlib
import json
import shutil
import warnings
from pathlib import Path

import numpy as np
import openvino as ov
import torch
import transformers
from safetensors import SafetensorError

from tagging.engine.encoder.cache import LAYOUT_VERSION, Manifest, ModelFolder, digest
from tagging.engine.encoder.compress import compress_weights
from tagging.engine.encoder.download import WEIGHTS, fetch
from tagging.engine.encoder.pictures import made_up_pictures
from tagging.engine.encoder.quantise import quantise
from tagging.engine.encoder.runtime import pixels_of
from tagging.engine.encoder.summaries import Summaries
from tagging.engine.errors import CertoError

SAMPLES = 8


class TextTower(torch.nn.Module):
    """From a sentence's rows of the token table to its unit-length embedding."""

    def __init__(self, text: torch.nn.Module) -> None:
        super().__init__()
        self.positions = text.embeddings.position_embedding.weight
        self.encoder, self.norm, self.head = text.encoder, text.final_layer_norm, text.head

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        tokens = rows + self.positions
        for layer in self.encoder.layers:
            tokens = layer(tokens, None)
        return torch.nn.functional.normalize(self.head(self.norm(tokens)[:, -1]), dim=-1)


def run(folder: ModelFolder, name: str) -> None:
    print(f"Fetching the encoder {name}. This and the next steps happen only once.")
    source = fetch(name)
    _quieten_libraries()
    model = _loaded(source)
    preprocessing = json.loads((source / "preprocessor_config.json").read_bytes())

    # The caller holds the lock, so anything found here was left by a run that was killed.
    partial = ModelFolder(folder.path.with_name(f"{folder.path.name}.partial"))
    shutil.rmtree(partial.path, ignore_errors=True)
    partial.path.mkdir()
    partial.write_manifest(_manifest(source, model.config, preprocessing))
    shutil.copyfile(source / "tokenizer.json", partial.tokenizer)
    print("Converting the text model.")
    _save_text(partial, model.text_model)
    print("Converting and compressing the vision model.")
    _save_vision(
        partial, Summaries(model.vision_model, preprocessing["image_mean"], preprocessing["image_std"])
    )
    partial.path.rename(folder.path)


def _loaded(source: Path) -> transformers.SiglipModel:
    try:
        model, report = transformers.SiglipModel.from_pretrained(
            source, dtype=torch.float32, use_safetensors=True, output_loading_info=True
        )
    except SafetensorError as error:
        raise CertoError(f"The encoder's weights in {source} are damaged or cut short.") from error
    # transformers would fill the gaps with random numbers.
    if report["missing_keys"]:
        raise CertoError(f"Some of the encoder's weights are missing from {source}.")
    return model.eval()


def _save_text(folder: ModelFolder, text: torch.nn.Module) -> None:
    np.save(folder.token_table, text.embeddings.token_embedding.weight.detach().half().numpy())
    rows = torch.zeros(1, text.config.max_position_embeddings, text.config.hidden_size)
    ov.save_model(_converted(TextTower(text), rows), folder.text_graph, compress_to_fp16=True)


def _save_vision(folder: ModelFolder, summaries: Summaries) -> None:
    manifest = folder.read_manifest()
    exact = _converted(summaries, torch.zeros(1, manifest.side, manifest.side, 3, dtype=torch.uint8))
    graphs = {"float32": exact, "int8": exact.clone(), "int8-tokens": exact.clone()}
    compress_weights(graphs["int8"])
    # The check uses another seed, so it is not made on pictures that the graph was fitted to.
    samples = (pixels_of(picture, manifest) for picture in made_up_pictures(SAMPLES, seed=5))
    quantise(graphs["int8-tokens"], samples)
    for name, graph in graphs.items():
        ov.save_model(graph, folder.vision_graph(name), compress_to_fp16=False)


def _converted(module: torch.nn.Module, example: torch.Tensor) -> ov.Model:
    with torch.no_grad():
        return ov.convert_model(module.eval(), example_input=example, input=[list(example.shape)])


def _manifest(source: Path, config: transformers.SiglipConfig, preprocessing: dict) -> Manifest:
    vision = config.vision_config
    # Nothing in the id says where the model came from, so a copy in a folder gives comparable embeddings.
    shape = f"{vision.hidden_size}x{vision.num_hidden_layers}-patch{vision.patch_size}-{vision.image_size}"
    weights = digest(*(_file_digest(file) for file in sorted(source.glob(WEIGHTS))))
    return Manifest(
        id=f"siglip-{shape}-{weights[:12]}-v{LAYOUT_VERSION}",
        side=vision.image_size,
        resample=preprocessing["resample"],
        width=vision.hidden_size,
        sentence_tokens=config.text_config.max_position_embeddings,
        pad_token=json.loads((source / "tokenizer_config.json").read_bytes())["pad_token"],
    )


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _quieten_libraries() -> None:
    """Their notes on tracing give a user nothing to act on."""
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
