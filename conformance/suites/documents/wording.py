"""The rule for real words, numbers and signs. They repeat, so each phrase is found by the generated words around it."""

import html
from collections.abc import Iterator
from functools import partial

from conformance.contracts.documents import DocumentCaps
from conformance.engine.check import Violation, check
from conformance.engine.display import show
from conformance.suites.documents.case import Document
from conformance.suites.documents.checks import first_stray, order
from conformance.suites.documents.rewriting import Rewrites, advice, excuse, folded, required
from conformance.suites.documents.situations import PHRASED, for_each_format
from conformance.suites.documents.trace import Passages
from conformance.suites.documents.words import Phrase

_CUT = "\0"
# A splitter that removes Markdown's marks need not tell these from them.
_MARKS = "<>()"


@for_each_format(PHRASED)
@check("documents.wording", after=order, claimed=lambda caps: "words" not in caps.rewrites)
def wording(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """Real words, numbers and signs come back as they were written, unless the rewriting is declared."""
    if not trace.has_words:
        return
    texts = _CUT.join(chunk.text for chunk in trace.chunks)
    titles = _CUT.join(dict.fromkeys(title for chunk in trace.chunks for title in chunk.headings))
    texts, titles = folded(texts, caps.rewrites), folded(titles, caps.rewrites)
    for phrase in trace.outline.phrases.values():
        copies = [each for text in (texts, titles) for each in _copies(phrase, text, caps.rewrites)]
        for copy in [each for each in copies if _CUT not in each] or copies[:1]:
            if not _keeps(phrase, copy, caps.rewrites):
                kind = excuse(caps.rewrites, partial(_keeps, phrase, copy)) or "words"
                was, now = (f"{phrase.before}{each}{phrase.after}" for each in (f" {phrase.text} ", copy))
                change = f"{show(was, 120)} became {show(now.replace(_CUT, ' '), 120)}"
                raise Violation(change + advice(caps.rewrites, kind), kind)


def _copies(phrase: Phrase, text: str, rewrites: Rewrites) -> Iterator[str]:
    """What stands between its two neighbours, each time that they come."""
    for rest in text.split(folded(phrase.before, rewrites))[1:]:
        if (end := rest.find(folded(phrase.after, rewrites))) >= 0:
            yield rest[:end]


def _keeps(phrase: Phrase, copy: str, rewrites: Rewrites) -> bool:
    """More may stand there, such as an escape or an overlap. A sign may go where a chunk ends."""
    signs = "punctuation" not in rewrites and _CUT not in copy
    text = required(phrase.text, set(rewrites) - {"punctuation"})
    wanted = [each for each in text if each.isalnum() or (signs and each not in f" {_MARKS}")]
    return first_stray(wanted, folded(html.unescape(copy), rewrites)) is None
