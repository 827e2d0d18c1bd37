"""LlamaIndex's `Memory` and `ChatMemoryBuffer`, with the tokenizer that comes with the package."""

from collections.abc import Callable

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("llama-index-core",)
OLDEST = {"llama-index-core": "0.14.26"}
VARIANTS = {"trim-memory": "Memory", "trim-buffer": "ChatMemoryBuffer"}
_OPTIONS: dict[str, Space] = {
    "trim-memory": {"chat_history_token_ratio": [0.7, 1.0], "token_flush_size": [3000, 1, 10]},
}


def memories(kind: str) -> Callable[..., object]:
    from llama_index.core import memory

    return lambda budget, **options: getattr(memory, kind).from_defaults(token_limit=budget, **options)


def build(variant: str) -> Subject:
    return from_library("trimming", {}, memories, VARIANTS[variant], options=_OPTIONS.get(variant))
