"""Find a model's files, in a folder or on the model hub."""

import json
from pathlib import Path

from huggingface_hub import errors, snapshot_download

from tagging.engine.errors import CertoError

SETTINGS_FILES = ("config.json", "preprocessor_config.json", "tokenizer.json", "tokenizer_config.json")
# Weights are taken only as safetensors, since loading a pickle can run code.
WEIGHTS = "*.safetensors"


def fetch(name: str) -> Path:
    """The folder that holds the model, once it is known to be one that Certo can use."""
    source = Path(name).expanduser()
    local = source.is_dir()
    # The kind of model is checked first, to spare a long download of the wrong one.
    _check_kind(name, source if local else _download(name, ["config.json"]))
    if not local:
        source = _download(name, [*SETTINGS_FILES, WEIGHTS, f"{WEIGHTS}.index.json"])
    for pattern in (*SETTINGS_FILES, WEIGHTS):
        if not any(source.glob(pattern)):
            raise CertoError(f"The encoder {name!r} has no {pattern} file.")
    return source


def _check_kind(name: str, source: Path) -> None:
    config = source / "config.json"
    if not config.exists() or json.loads(config.read_bytes()).get("model_type") != "siglip":
        raise CertoError(f"The encoder {name!r} is not a fixed-resolution SigLIP or SigLIP 2 model.")


def _download(name: str, patterns: list[str]) -> Path:
    try:
        return Path(snapshot_download(name, allow_patterns=patterns))
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise CertoError(
            f"The encoder {name!r} is neither a folder nor a model open to you on the hub."
        ) from error
    except Exception as error:
        # The hub, its HTTP client and its transfer client each have errors of their own.
        raise CertoError(
            f"The encoder {name!r} is not a folder and could not be downloaded: "
            "check its name, the network and the disk."
        ) from error
