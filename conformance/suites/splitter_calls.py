"""The libraries' side of `batches`: how a splitter is asked for several documents. Scripts copy this source."""

import asyncio
import inspect
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

from conformance.engine.calling import call
from conformance.engine.excerpts import excerpt
from conformance.engine.suite import Adapted
from conformance.suites.recognising import Recogniser

# Escaped, since scripts copy it.
_SAMPLE = "The harbour  office opens at six.\n\nna\xefve \u65e5\u672c\u8a9e \U0001f600"


class Call(NamedTuple):
    # It is given the list of documents, and may be async.
    send: Callable[[list[Any]], Any]
    # From an item of the reply to `text`, and perhaps `start` and `metadata`.
    read: Callable[[Any], dict[str, Any]] = lambda chunk: {"text": chunk}
    # The library's form of a text with its metadata.
    wrap: Callable[[str, Any], Any] = lambda text, metadata: text


class Splitter(Recogniser):
    # From the splitter and its sizes to its other calls, by the name of the method.
    calls: Callable[..., dict[str, Call]] = lambda made, *sizes: {}

    def with_calls(self, method: str, make: Any, made: object, *sizes: int) -> Adapted:
        adapted = self.adapted(method, make, made)
        # An older release lacks some.
        if not (names := tuple(name for name in call(self.calls, made, *sizes) if hasattr(made, name))):
            return adapted
        part = SimpleNamespace(**vars(adapted.part), calls=names, split_by=partial(split_by, self.calls, make))
        source = f"{adapted.source}{excerpt(self.calls, split_by, beside=adapted.source or '')}\n\n"
        source += f"split_by = functools.partial(split_by, {self.calls.__name__}, subject)\n"
        return Adapted(part, source, adapted.capabilities)


def split_by(calls: Any, make: Any, name: str, texts: list[str], metadata: list[Any], *sizes: int) -> object:
    way = calls(make(*sizes), *sizes)[name]
    given = [way.wrap(text, each) for text, each in zip(texts, metadata, strict=True)]
    before, reply = deepcopy(given), way.send(given)
    chunks = list(map(way.read, asyncio.run(reply) if inspect.iscoroutine(reply) else reply))
    return {"chunks": chunks, "changed": given != before}


def counts_characters(length: Callable[[str], int] | None) -> bool:
    return length is None or length(_SAMPLE) == len(_SAMPLE)


def haystack_calls(splitter: Any, *sizes: int) -> dict[str, Call]:
    from haystack import Document

    def read(part: Any) -> dict[str, Any]:
        # Other splitters count it from the start of a section.
        start = part.meta.get("split_idx_start") if hasattr(splitter, "split_by") else None
        return {"text": part.content, "start": start, "metadata": part.meta}

    def wrap(text: str, metadata: Any) -> object:
        return Document(content=text, meta=metadata)

    return {"run": Call(lambda given: splitter.run(given)["documents"], read, wrap)}


def llama_index_calls(parser: Any, *sizes: int) -> dict[str, Call]:
    def wrap(text: str, metadata: Any) -> object:
        from llama_index.core import Document

        # Metadata that a model is shown would take room from the chunks.
        hidden = {"excluded_embed_metadata_keys": [*metadata], "excluded_llm_metadata_keys": [*metadata]}
        return Document(text=text, metadata=metadata, **hidden)

    def read(node: Any) -> dict[str, Any]:
        metadata = node.metadata if getattr(parser, "include_metadata", True) else None
        return {"text": node.text, "start": node.start_char_idx, "metadata": metadata}

    return {
        "split_texts": Call(lambda texts: parser.split_texts(texts)),
        "get_nodes_from_documents": Call(lambda given: parser.get_nodes_from_documents(given), read, wrap),
        "aget_nodes_from_documents": Call(lambda given: parser.aget_nodes_from_documents(given), read, wrap),
        "acall": Call(lambda given: parser.acall(given), read, wrap),
    }
