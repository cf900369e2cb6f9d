"""Where a prepared model lives on disk."""

import hashlib
import json
import os
import re
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs

LAYOUT_VERSION = 1
"""Raise this when an embedding changes meaning: models are prepared again, and photos embedded again."""
FILES_VERSION = 4
"""Raise this when only the prepared files change: models are prepared again, and embeddings stay valid."""


@dataclass(frozen=True)
class Manifest:
    id: str
    side: int
    """The width and height of the picture that the model takes."""
    resample: int
    """The Pillow filter that the model's pictures were resized with."""
    width: int
    sentence_tokens: int
    pad_token: str


@dataclass(frozen=True)
class ModelFolder:
    """The files of one prepared model. The folder appears whole or not at all."""

    path: Path

    @classmethod
    def of(cls, name: str) -> "ModelFolder":
        label = re.sub(r"[^\w.-]+", "-", Path(name).name)[:60]
        key = digest(_source_key(name), LAYOUT_VERSION, FILES_VERSION)
        return cls(cache_root() / "encoders" / f"{label}-{key[:12]}")

    @property
    def lock(self) -> Path:
        return self.path.with_name(f"{self.path.name}.lock")

    @property
    def text_graph(self) -> Path:
        return self.path / "text.xml"

    @property
    def token_table(self) -> Path:
        return self.path / "tokens.npy"

    @property
    def tokenizer(self) -> Path:
        return self.path / "tokenizer.json"

    def vision_graph(self, weights: str) -> Path:
        return self.path / f"vision-{weights}.xml"

    def verdict(self, cpu: str) -> Path:
        """The outcome of the precision check on one kind of CPU."""
        return self.path / f"precision-{digest(cpu)[:12]}.json"

    def compiled(self, cpu: str, precision: str) -> Path:
        return self.path / f"compiled-{precision}-{digest(cpu)[:12]}.blob"

    def sentence(self, sentence: str) -> Path:
        """The embedding of one sentence, as raw float32."""
        return self.path / "sentences" / digest(sentence)

    def read_manifest(self) -> Manifest:
        return Manifest(**json.loads((self.path / "manifest.json").read_bytes()))

    def write_manifest(self, manifest: Manifest) -> None:
        (self.path / "manifest.json").write_text(json.dumps(asdict(manifest), indent=2))


def cache_root() -> Path:
    folder = os.environ.get("CERTO_CACHE_DIR") or platformdirs.user_cache_dir("certo")
    return Path(folder).expanduser().absolute()


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _source_key(name: str) -> object:
    """A hub id stays at the revision first fetched. A folder is prepared again when its files change."""
    source = Path(name).expanduser()
    if not source.is_dir():
        return name
    files = sorted([*source.glob("*.safetensors"), *source.glob("*.json")])
    return [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
