"""A failing case as plain Python that states the rule, for a maintainer who has the library but not the kit."""

import json
from collections import Counter

from conformance.contracts.documents import DocumentCaps
from conformance.suites.documents.case import Document
from conformance.suites.documents.data import leaves
from conformance.suites.documents.rendering import outline_of

_CALL = """\
chunks = [{"text": chunk} if isinstance(chunk, str) else chunk for chunk in split_document(text, format, size)]
print(ascii(chunks))
texts = [chunk["text"] for chunk in chunks]"""
_HEADINGS = 'headings = [title for chunk in chunks for title in chunk.get("headings") or ()]'
_KEPT = """\
for word in words:
    assert "".join(texts).count(word) >= words.count(word) or word in " ".join(headings), f"{word!a} is lost\""""
_APART = """\
import re

for run in re.findall(r"[^\\W_]+", " ".join(texts + headings)):
    assert sum(word in run for word in words) < 2, f"{run!a} is several words in one\""""
_ORDER = """\
rest = "".join(texts)
for word in (word for word in words if word not in " ".join(headings)):
    assert word in rest, f"{word!a} comes too early"
    rest = rest.partition(word)[2]"""
_TITLES = """\
for heading in headings:
    title = sorted((word for word in words if word in heading), key=heading.index)
    assert not title or title in titles, f"the document has no heading {heading!a}\""""
_PAIRS = """\
import json


def leaves(value, path=()):
    if value and isinstance(value, (dict, list)):
        for key, member in value.items() if isinstance(value, dict) else ((None, each) for each in value):
            yield from leaves(member, (*path, key))
    elif path:
        yield path, json.dumps(value)


wanted = list(leaves(json.loads(text)))
given = [pair for each in texts for pair in leaves(json.loads(each))]
for path, _ in wanted + given:
    before, after = ([leaf for at, leaf in pairs if at == path] for pairs in (wanted, given))
    assert before == after, f"at {path!a} the document has {before}, and the chunks have {after}\""""
_SIZE = """\
for each in texts:
    assert len(each) <= size, f"{each!a} is over the size\""""


def script(case: Document, check: str, caps: DocumentCaps) -> str | None:
    """None where the rule takes more than a few lines to state. The calls are then recorded instead."""
    outline, rule = outline_of(case, caps), check.removeprefix("documents.")
    lines: tuple[str, ...] = ()
    if caps.rewrites:
        return None
    if rule == "json-pairs" and caps.json_lists == "kept":
        # The script does not compare the members of lists, so it serves where no member has members.
        nested = any(None in pair.path[:-1] for pair, _ in leaves(json.loads(outline.text), caps))
        lines = () if nested else (_PAIRS,)
    elif rule == "size-bound" and (caps.document_size, caps.size_unit) == ("hard", "codepoint"):
        lines = (_SIZE,)
    elif outline.dealt is not None and case.format != "python":
        due = [word.text for word in outline.words if word.heading is None or word.heading in outline.filled]
        # Sections of one title may be joined.
        due = [word for word, times in Counter(due).items() for _ in range(times if word in outline.repeated else 1)]
        bare = sorted(outline.content.difference(due))
        every = f"words = {sorted(outline.dealt)!a}"
        lines = {
            "no-loss": (_HEADINGS, f"words = {due!a}", _KEPT),
            "empty-sections": (_HEADINGS, f"words = {bare!a}", _KEPT),
            "order": (_HEADINGS, f"words = {list(dict.fromkeys(due))!a}", _ORDER),
            "no-fused-words": (_HEADINGS, every, _APART),
            "real-headings": (_HEADINGS, every, f"titles = {[list(each.words) for each in outline.titles]!a}", _TITLES),
        }.get(rule, ())
    if not lines:
        return None
    return "\n".join((f"text, format, size = {outline.text!a}, {case.format!a}, {case.size}", _CALL, *lines))
