"""Chunkers as they are installed, and what those that take a real tokenizer share."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from conformance.engine.errors import UsageError
from conformance.engine.excerpts import path_in_script
from conformance.engine.options import Space
from conformance.subjects.presets import Named, from_library
from conformance.subjects.subject import Subject
from conformance.suites.tokens import is_local, load_tokenizer, tokenizer_file, tokenizer_source


def chosen_tokenizer(overrides: Mapping[str, object], default: str = "gpt2") -> str:
    return str(overrides.get("chunking.tokenizer") or overrides.get("tokenizer") or default)


def refuse_tokenizer(overrides: Mapping[str, object], instead: str) -> None:
    """A variant that does not count with it would be held to a size that it was never given."""
    if chosen_tokenizer(overrides, ""):
        raise UsageError(f"this preset takes no --cap tokenizer; use --subject {instead}")


def with_tokenizer(
    overrides: Mapping[str, object],
    factory: Callable[..., Any],
    *args: str,
    as_file: bool = False,
    options: Space | None = None,
) -> Subject:
    """For `factory(tokenizer, *args)`. No library here counts special tokens, so the kit does not."""
    name = chosen_tokenizer(overrides)
    tokenizer, source = load_tokenizer(name), tokenizer_source(name)
    if as_file:
        tokenizer = str(tokenizer_file(name))
        source = f"import huggingface_hub\n\ntokenizer = huggingface_hub.hf_hub_download({name!a}, 'tokenizer.json')\n"
        source = f"tokenizer = {path_in_script(tokenizer)!a}\n" if is_local(name) else source
    capabilities = {"size_unit": "token", "tokenizer": name, "special_tokens": False}
    named = Named("tokenizer", tokenizer, source)
    return _uncounted(from_library("chunking", capabilities, factory, named, *args, options=options))


def _uncounted(subject: Subject) -> Subject:
    """The kit counts with the tokenizer itself, so that `--cap special_tokens=true` has its effect."""
    part: Any = subject.parts["chunking"]
    rest = {key: member for key, member in vars(part).items() if key != "count_tokens"}
    source = subject.sources["chunking"] + "del count_tokens\n" * hasattr(part, "count_tokens")
    subject = replace(subject, parts={"chunking": SimpleNamespace(**rest)}, sources={"chunking": source})
    configure = subject.configured
    return replace(subject, configured=lambda options: _uncounted(configure(options))) if configure else subject
