"""A chunker's `clean(text)`: who calls it, and whether it keeps the text that is no markup."""

import inspect
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from conformance.contracts.chunking import Chunk, Chunker, ChunkerCaps
from conformance.contracts.values import MalformedReply
from conformance.engine.calling import Raised, call, takes
from conformance.engine.check import Violation
from conformance.engine.display import show
from conformance.engine.suite import Cleaning
from conformance.suites.chunking import checks
from conformance.suites.chunking.case import Call, Outcome, Split
from conformance.suites.chunking.reading import split_chunks
from conformance.suites.chunking.ruler import without_blanks
from conformance.suites.chunking.trace import Chunks

Chunked = tuple[Chunk, ...]

# A `clean` of one of these tidies something else, and calling it could do harm.
_NO_TEXT = re.compile(r"(?:^|_)(?:\w*path|\w*dir|directory|folder|file|filename|root|cache|db|url|df|\w*id)s?$")
_PROSE = "The pilots wait for the tide and then they sail. "
# Each is complete in itself, so what follows it is text again.
_INLINE = ("<b>a</b>", "<!-- a -->", "<script>a</script>", "[1]", "[a](b)", "(a)", "{{a}}", "`a`", "**a**", '"a"')
_BLOCKS = ("```\na\n```", "<style>\na\n</style>", "/* a */")
_LEAST_LETTERS, _SAMPLE = 100, 400


def has_clean(chunker: object, caps: ChunkerCaps) -> bool:
    return caps.cleaning != "none" and _takes_text(getattr(chunker, "clean", None))


def cleaned(chunker: Any, text: str) -> str:
    return _asked(chunker, text) if _takes_text(chunker.clean) else text


def cleaning(chunker: Chunker, request: Call, caps: ChunkerCaps) -> Cleaning | None:
    """None if the chunker has no `clean`, or none that accounts for what `split` does to this text."""
    if not has_clean(chunker, caps):
        return None
    text = _asked(chunker, request.text)
    with suppress(Raised):  # a `split` that leaves cleaning to its caller need not take a dirty text
        if text != request.text and not request.bad_options(caps):
            chunks = split_chunks(chunker, request.text, request.size, request.overlap)
            if _by_split(chunker, request, chunks, text, caps) or _by_split_if_longer(chunker, request, text):
                return Cleaning(text, by_split=True)
            if _loses(chunks, request.text, text):
                return None
    return Cleaning(text)


def _loses(chunks: Chunked, dirty: str, text: str) -> bool:
    """Whether letters that `clean` keeps are in no chunk. To clean first would hide that, and no caller need do so."""
    if any(chunk.text is None for chunk in chunks):
        return False
    held = Counter("".join(chunk.text or "" for chunk in chunks).casefold())
    due = Counter(dirty.casefold()) & Counter(text.casefold())
    return any(character.isalnum() for character in due - held)


def _by_split(chunker: Chunker, request: Call, chunks: Chunked, text: str, caps: ChunkerCaps) -> bool:
    """Whether `split` cleans this text itself. If not, the kit does, as the chunker's callers would."""
    texts = [chunk.text for chunk in chunks if chunk.text]
    if not _all_in(text, texts):
        return False
    if not _all_in(request.text, texts) or chunks == split_chunks(chunker, text, request.size, request.overlap):
        return True
    # If cleaning twice does more than cleaning once, the two may differ for that reason alone.
    if _asked(chunker, text) == text:
        return False
    trace = Chunks(Split(text, request.size, request.overlap), caps, Outcome(chunks), Outcome(chunks))
    with suppress(Violation):
        assert checks.offsets_match.holds
        checks.offsets_match.holds(trace.case, trace, caps)
        return trace.sound
    return False


def _by_split_if_longer(chunker: Chunker, request: Call, text: str) -> bool:
    """A `split` that returns early, without cleaning a short text, must not pass for one that never cleans."""
    if len(request.text) > 8 * request.size or len(request.text) > 20_000:
        return False
    more = "\n\n" + _PROSE * (1 + min(request.size, 2500) // 5)
    longer = request.text + more
    if without_blanks(both := _asked(chunker, longer)) != without_blanks(text + _asked(chunker, more)):
        return False
    texts = [chunk.text for chunk in split_chunks(chunker, longer, request.size, request.overlap) if chunk.text]
    return _all_in(both, texts) and not _all_in(longer, texts)


def losses(chunker: Chunker, plain: str) -> tuple[tuple[str, str], ...] | None:
    """Each kind and message, for what `clean` does to plain prose. None if that is too short to tell."""
    prose = " ".join(plain.split())
    if _letters(prose) < _LEAST_LETTERS:
        return None
    if _letters(kept := _asked(chunker, prose)) * 2 < _letters(prose):
        return (("prose", f"clean kept {len(kept):,} of {len(prose):,} characters of plain prose: {show(kept, 60)}"),)
    return tuple(_greed(lambda text: _asked(chunker, text), prose[:_SAMPLE]))


def _greed(clean: Callable[[str], str], prose: str) -> Iterator[tuple[str, str]]:
    def keeps(text: str) -> bool:
        return _letters(clean(text)) * 2 >= _letters(prose)

    for mark in (*_INLINE, *_BLOCKS):
        gap = " " if mark in _INLINE else "\n\n"
        before, after = f"See{gap}{mark}{gap}", f"{gap}{mark}{gap}here."
        # It may drop any text that holds such a mark, but then it does so for one mark too.
        if not keeps(both := before + prose + after) and keeps(before + prose) and keeps(prose + after):
            eaten = f"clean removes the prose between two of {show(mark)}, as a greedy pattern does"
            yield "between-marks", f"{eaten}: {show(both, 70)} became {show(clean(both), 60)}"
            return


def _asked(chunker: Any, text: str) -> str:
    if not isinstance(reply := call(chunker.clean, text), str):
        way_out = "if it is not the chunker's cleaning step, declare --cap cleaning=none"
        raise MalformedReply(f"clean returned {show(reply, 80)}, and not a string; {way_out}")
    return str.__str__(reply)


def _takes_text(clean: Any) -> bool:
    if not callable(clean):
        return False
    try:
        first = next(iter(inspect.signature(clean).parameters.values()), None)
    except (TypeError, ValueError):  # native code need not have a signature
        return True
    if not (first and takes(clean, 1)) or _NO_TEXT.search(first.name.lower()):
        return False
    return first.annotation in (first.empty, str) or bool(
        re.search(r"(?<!\[)\b(?:str|Any)\b(?!\])", str(first.annotation))
    )


def _all_in(text: str, chunks: list[str]) -> bool:
    at = 0
    # The next is nearly always just ahead, which keeps this linear.
    return all((at := text.find(chunk, at)) >= 0 or (at := text.find(chunk)) >= 0 for chunk in chunks)


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))
