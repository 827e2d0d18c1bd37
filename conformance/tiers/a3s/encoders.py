"""Real embedding models, through Sentence Transformers."""

import functools
import os
import platform
import time
from importlib import metadata
from typing import Any

from conformance.contracts.values import JsonObject, Unavailable, Value
from conformance.tiers.local import ms_since

PROVIDER = "sentence-transformers"


class Model(Value):
    name: str
    revision: str
    local_files_only: bool = False
    # Some models, such as e5, were trained with these before every text.
    query_prefix: str = ""
    passage_prefix: str = ""


class Encoder(Value):
    transformer: Any
    dimension: int
    load_ms: int
    runtime: JsonObject

    def encode(self, texts: list[str]) -> list[list[float]]:
        vectors: list[list[float]] = self.transformer.encode(
            texts, normalize_embeddings=True, show_progress_bar=False
        ).tolist()
        return vectors

    @property
    def max_tokens(self) -> int | None:
        limit: int | None = self.transformer.max_seq_length
        return limit

    def truncates(self, text: str) -> bool:
        """Whether `encode` drops the end of this text, which it does in silence."""
        limit = self.max_tokens
        return limit is not None and len(self.transformer.tokenizer(text, verbose=False)["input_ids"]) > limit


@functools.lru_cache(maxsize=2)
def load_encoder(model: Model) -> Encoder:
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_PROGRESS_BARS="1", DO_NOT_TRACK="1")
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise Unavailable(
            "real embeddings need the extra; in the kit's folder, run: pip install '.[embeddings]'"
        ) from None
    began = time.perf_counter()
    try:
        transformer = SentenceTransformer(
            model.name, revision=model.revision, local_files_only=model.local_files_only, device="cpu"
        )
    except Exception as error:  # the hub's clients raise many kinds
        where = "is not in the local cache" if model.local_files_only else "could not be loaded"
        raise Unavailable(f"{model.name} at {model.revision} {where} ({type(error).__name__})") from None
    packages = {"sentenceTransformers": "sentence-transformers", "transformers": "transformers", "torch": "torch"}
    versions = {f"{key}Version": metadata.version(package) for key, package in packages.items()}
    runtime = {"pythonVersion": platform.python_version(), **versions, "device": "cpu"}
    return Encoder(transformer, len(transformer.encode("a")), ms_since(began), runtime)
