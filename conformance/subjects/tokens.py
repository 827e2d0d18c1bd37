"""The built-in chunkers that take a real tokenizer: the reference, and what the libraries' presets share."""

from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

from conformance.contracts.chunking import ChunkerCaps
from conformance.contracts.documents import DocumentCaps
from conformance.engine.errors import UsageError
from conformance.engine.excerpts import excerpt, path_in_script
from conformance.reference import chunking, token_chunking
from conformance.subjects.subject import Subject
from conformance.suites.tokens import is_local, load_tokenizer, token_counter, tokenizer_file, tokenizer_source


def reference_chunker(caps: ChunkerCaps) -> object:
    if caps.a3s or caps.size_unit != "token":
        return chunking.for_capabilities(caps)
    if not caps.tokenizer:
        return token_chunking.TokenChunker()
    return token_chunking.TokenChunker(token_counter(None, caps.tokenizer, special_tokens=caps.special_tokens))


def reference_splitter(caps: DocumentCaps) -> object:
    from conformance.reference.documents import StructureSplitter
    from conformance.suites.documents.running import measurer

    if caps.size_unit == "token" and not caps.tokenizer:
        count = token_chunking.toy_count
        return SimpleNamespace(split_document=StructureSplitter(count).split_document, count_tokens=count)
    return StructureSplitter(measurer(None, caps))


def chosen_tokenizer(overrides: Mapping[str, object], default: str = "gpt2") -> str:
    return str(overrides.get("chunking.tokenizer") or overrides.get("tokenizer") or default)


def refuse_tokenizer(overrides: Mapping[str, object], instead: str) -> None:
    """A variant that does not count with it would be held to a size that it was never given."""
    if chosen_tokenizer(overrides, ""):
        raise UsageError(f"this preset takes no --cap tokenizer; use --subject {instead}")


def with_tokenizer(
    overrides: Mapping[str, object],
    capabilities: Mapping[str, object],
    factory: Callable[..., Any],
    *args: str,
    as_file: bool = False,
) -> Subject:
    """`factory(tokenizer, *args)` returns `split`. No library here counts special tokens, so the kit does not."""
    name = chosen_tokenizer(overrides)
    tokenizer, source = load_tokenizer(name), tokenizer_source(name)
    if as_file:
        tokenizer = str(tokenizer_file(name))
        source = f"import huggingface_hub\n\ntokenizer = huggingface_hub.hf_hub_download({name!a}, 'tokenizer.json')\n"
        source = f"tokenizer = {path_in_script(tokenizer)!a}\n" if is_local(name) else source
    program = f"{source}split = {factory.__name__}({', '.join(['tokenizer', *map(ascii, args)])})"
    return Subject(
        {"chunking": SimpleNamespace(split=factory(tokenizer, *args))},
        {"size_unit": "token", "tokenizer": name, "special_tokens": False, **capabilities},
        sources={"chunking": f"{excerpt(factory)}\n\n{program}"},
    )


def with_own_counter(tokenizer: str, factory: Callable[..., Any], *args: str) -> Subject:
    """`factory(*args)` returns `split` and `count_tokens`. `tokenizer` is the name that cases record."""
    split, count_tokens = factory(*args)
    program = f"split, count_tokens = {factory.__name__}({', '.join(map(ascii, args))})"
    return Subject(
        {"chunking": SimpleNamespace(split=split, count_tokens=count_tokens)},
        {"size_unit": "token", "tokenizer": tokenizer},
        sources={"chunking": f"{excerpt(factory)}\n\n{program}"},
    )
