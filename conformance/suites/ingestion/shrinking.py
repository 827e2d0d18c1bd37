"""Shrinking moves. A document stands in each sync that has it, so it must change in all of them at once."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from conformance.suites.ingestion.case import Document, Sync, Syncs
from conformance.suites.ingestion.words import VOCABULARY


def simpler(case: Syncs) -> Iterator[Syncs]:
    documents = [each for step in case.steps if isinstance(step, Sync) for each in step.documents]
    for id in dict.fromkeys(each.id for each in documents):
        yield _mapped(case, partial(_unless, id))
    versions = [replace(each, id="a") for each in documents]
    for version in {repr(each): each for each in versions}.values():
        yield from (_mapped(case, partial(_rewritten, version, text)) for text in (*"abc", *VOCABULARY[:3]))
    for field in Document.__struct_fields__:
        values = list({repr(value := getattr(each, field)): value for each in documents}.values())
        for old in values:
            for new in (*_plainer(field, old), *(each for each in values[:4] if each != old)):
                yield _mapped(case, partial(_changed, field, old, new))


def _plainer(field: str, value: object) -> tuple[object, ...]:
    if isinstance(value, int):
        return 0, value // 8, value // 2, value * 7 // 8, max(0, value - 1)
    if isinstance(value, dict):
        return {}, *({key: each} for key, each in value.items()), {"tag": "a"}
    text = str(value)
    return (*"abc",) if field == "id" else (text[: len(text) // 2], text[len(text) // 2 :])


def _unless(id: str, document: Document) -> Document | None:
    return None if document.id == id else document


def _rewritten(version: Document, text: str, document: Document) -> Document:
    return Document(document.id, text) if replace(document, id=version.id) == version else document


def _changed(field: str, old: object, new: object, document: Document) -> Document:
    return replace(document, **{field: new}) if getattr(document, field) == old else document


def _mapped(case: Syncs, change: Callable[[Document], Document | None]) -> Syncs:
    steps = (
        replace(step, documents=tuple(filter(None, map(change, step.documents)))) if isinstance(step, Sync) else step
        for step in case.steps
    )
    return replace(case, steps=tuple(steps))
