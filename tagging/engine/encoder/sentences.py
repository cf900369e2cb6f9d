"""Embed sentences into the cache. The tokenizer and the text model are large, so this is a child's step."""

import numpy as np
from tokenizers import Tokenizer

from tagging.engine.encoder import runtime
from tagging.engine.encoder.cache import ModelFolder
from tagging.engine.whole_files import write_whole


def run(folder: ModelFolder, sentences: list[str]) -> None:
    tokens = _tokenized(folder, sentences)
    # The table is most of the text model. Mapped from disk, only the rows in use take memory.
    table = np.load(folder.token_table, mmap_mode="r")
    model = runtime.compile_graph(folder.text_graph, runtime.EXACT, threads=1)
    for sentence, ids in zip(sentences, tokens, strict=True):
        embedding = model(table[ids].astype(np.float32)[None])[0][0]
        write_whole(folder.sentence(sentence), embedding.tobytes())


def _tokenized(folder: ModelFolder, sentences: list[str]) -> list[list[int]]:
    """SigLIP was trained on lower-case text padded to a fixed length, and does badly on anything else."""
    manifest = folder.read_manifest()
    tokenizer = Tokenizer.from_file(str(folder.tokenizer))
    tokenizer.enable_truncation(manifest.sentence_tokens)
    tokenizer.enable_padding(
        length=manifest.sentence_tokens, pad_id=tokenizer.token_to_id(manifest.pad_token)
    )
    return [tokenizer.encode(sentence.lower()).ids for sentence in sentences]
