"""The suites' Hypothesis strategies, for your own tests. Each gives plain values: strings, bytes and dicts."""

from collections.abc import Sequence

from hypothesis import strategies as st

from conformance.contracts.messages import Message
from conformance.contracts.trimming import TrimmingCaps
from conformance.contracts.values import JsonObject
from conformance.drawing import identities
from conformance.drawing.hard import CLASSES as HARD_VALUES
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.stateful.author import Author
from conformance.suites.chunking import texts as chunking
from conformance.suites.digest import strategies as digest
from conformance.suites.learning import prompts as wording
from conformance.suites.learning import strategies as learning
from conformance.suites.trimming import strategies as trimming

__all__ = [
    "HARD_VALUES",
    "Author",
    "conversations",
    "corpora",
    "near_misses",
    "override_variants",
    "prompts",
    "scopes",
    "texts",
]


def texts(size: int = 32, overlap: int = 0) -> st.SearchStrategy[str]:
    """Prose, code, CJK, emoji, combining marks, every line ending, repeats and long runs.

    Give a chunker's `size` and `overlap`, so that the hard spots fall at its cuts.
    """
    if not 0 <= overlap < size:
        raise UsageError(f"texts(size={size}, overlap={overlap}): the overlap must be at least 0, and below the size")
    return chunking.texts(size, overlap)


def conversations(*, blocks: bool = True) -> st.SearchStrategy[list[Message]]:
    """Messages in the OpenAI chat format, with tool calls. Without `blocks`, content is text and none has a name."""
    drawn = trimming.conversations(TrimmingCaps(content="any" if blocks else "text"))
    return drawn.map(lambda messages: [message.plain() for message in messages])


def corpora() -> st.SearchStrategy[dict[str, bytes]]:
    """Mappings of relative path to content. Byte order, UTF-16 order and locale order disagree on their paths."""
    return digest.corpora()


def scopes() -> st.SearchStrategy[JsonObject]:
    """Scopes of the learning contract: a `level`, with the `workspaceId` or `sessionId` that it needs."""
    return learning.scopes().map(codec.encode)


def prompts(mentions: str | Sequence[str] | None = None) -> st.SearchStrategy[str]:
    """Prompts that hold each of `mentions` verbatim, in any order, near or far apart. By default, some keywords."""
    if mentions is None:
        return st.lists(st.sampled_from(wording.KEYWORDS), min_size=1, max_size=3).flatmap(wording.prompts)
    return wording.prompts((mentions,) if isinstance(mentions, str) else tuple(mentions))


def override_variants(term: str) -> st.SearchStrategy[str]:
    """Forms that a reader takes for `term`: in any case, amid punctuation or CJK, full-width, or invisibly split."""
    if not term.strip():
        raise UsageError('override_variants() needs a term that is not blank, such as "npm"')
    return wording.override_variants(term)


def near_misses(identity: str) -> st.SearchStrategy[str]:
    """Other identities, never empty, that a careless comparison takes for this one."""
    return identities.near_misses(identity)
