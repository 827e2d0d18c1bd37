"""A failing case as plain Python, for a maintainer who has the library but not the kit.

It follows a `split` that returns a list of strings, bytes, `(start, end)` pairs or dicts.
"""

from conformance.contracts.chunking import ChunkerCaps
from conformance.suites.chunking.case import Split
from conformance.suites.tokens import counter_source

_LENGTHS = {
    "codepoint": "len({0})",
    "byte": "len({0}.encode())",
    "utf16": 'len({0}.encode("utf-16-le")) // 2',
    "word": "len({0}.split())",
    "spaced": '{0}[:-1].count(" ") + bool({0})',
    "token": "count_tokens({0})",
}
_SLICES = {
    "codepoint": 'text[chunk["start"] : chunk["end"]]',
    "byte": 'text.encode()[chunk["start"] : chunk["end"]]',
    "utf16": 'text.encode("utf-16-le")[2 * chunk["start"] : 2 * chunk["end"]].decode("utf-16-le", "surrogatepass")',
}
_READ = """\

def read(chunk):
    if not isinstance(chunk, dict):
        chunk = {{"text": chunk}} if isinstance(chunk, (str, bytes)) else {{"start": chunk[0], "end": chunk[1]}}
    piece = {piece}
    return {{**chunk, "text": piece if isinstance(piece, str) else piece.decode(errors="surrogateescape")}}

"""
_SHARED = """\

def shared(before, start, end):
    # The fewest tokens that it can be said to have: alone, after a space, or where it stood in the chunk.
    counts = [count_tokens(text[start:end]) - count_tokens("")]
    if overlap and start < end:
        counts.append(count_tokens(" " + text[start:end]) - count_tokens(""))
        counts.append(count_tokens(text[before:end]) - count_tokens(text[before:start].removesuffix(" ")))
    return min(counts)

"""
_CHUNKS = "[read(chunk) for chunk in split(text, size, overlap)]"
_CALL = f"chunks = {_CHUNKS}\nprint(ascii(chunks))"
_TEXTS = 'pieces = [chunk["text"] for chunk in chunks]'
_REFUSAL = """\
try:
    chunks = split(text, size, overlap)
except Exception as error:
    print("refused:", ascii(error))
else:
    print(ascii(chunks))
    raise AssertionError("bad options were accepted")"""
_PLACES = """\
# A chunk may occur more than once, so try every place: (its start, how far the chunks reach).
places = {{(0, 0)}}
for piece in filter(None, pieces):
    starts = [at for at in range(len(text)) if text.startswith(piece, at)]
    places = {{
        (start, max(end, start + len(piece)))
        for before, end in places
        for start in starts
        if {fits}
    }}
assert any(not text[end:]{trim} for _, end in places), "{message}\""""
_OFFSETS_MATCH = """\
for chunk in chunks:
    piece, start, end = chunk["text"], chunk.get("start"), chunk.get("end")
    assert start is not None and 0 <= start <= len(text), f"a chunk starts at {start}"
    assert text.startswith(piece, start), f"{piece!a} is not the text at {start}"
    assert end in (None, start + len(piece)), f"{piece!a} starts at {start}, so it cannot end at {end}\""""
_OFFSETS_COVER = """\
spans = [(chunk["start"], chunk["start"] + len(chunk["text"])) for chunk in chunks if chunk["text"]]
missed = "".join(text[at] for at in range(len(text)) if not any(start <= at < end for start, end in spans))
assert not missed{trim}, f"the offsets miss {{missed!a}}"
for (before, end), (start, _) in zip(spans, spans[1:]):
    assert before <= start and {within}, f"the chunk at {{start}} starts too early\""""


def script(case: Split, check: str, caps: ChunkerCaps) -> str | None:
    """None where the rule takes more than a few lines to state, or the case more than one call."""
    if case.other or case.beside or not (lines := _lines(check.removeprefix("chunking."), case, caps)):
        return None
    counting = [_SHARED] if any("shared(" in line for line in lines) else []
    if caps.tokenizer and (counting or any("count_tokens(" in line for line in lines)):
        counting.insert(0, counter_source(caps.tokenizer, special_tokens=caps.special_tokens))
    if _CALL in lines[0]:
        cut = _SLICES.get(caps.offset_unit)
        piece = f'{cut} if chunk.get("text") is None else chunk["text"]' if cut else 'chunk["text"]'
        lines = ("", *counting, _READ.format(piece=piece), *lines)
    return "\n".join((f"text, size, overlap = {case.text!a}, {case.size}, {case.overlap}", *lines))


def _lines(rule: str, case: Split, caps: ChunkerCaps) -> tuple[str, ...]:
    if case.bad_options(caps):
        return (_REFUSAL,) if rule == "bad-options" else ()
    trim = ".strip()" if caps.whitespace == "trimmed" else ""
    within = f"{_LENGTHS[caps.overlap_unit].format('text[start:end]')} <= overlap"
    if caps.overlap_unit == "token":
        within = "end <= start" if caps.overlap == "none" else "shared(before, start, end) <= overlap"
    follows = f"before <= start and not text[end:start]{trim}"
    match rule:
        case "no-crash":
            return (f"# These options are sound, so this must not raise.\n{_CALL}",)
        case "deterministic":
            return _CALL, f'assert {_CHUNKS} == chunks, "the second call differs"'
        case "verbatim" | "whole-characters":
            return _each('piece in text, f"{piece!a} is not in the text"')
        case "no-empty-chunk":
            return _each('piece, "a chunk is empty"')
        case "size-bound" if caps.size == "hard" or caps.overlap_unit == "codepoint":
            return _each(f'{_fits_size(caps)}, f"{{piece!a}} is over the size"')
        case "order" | "no-loss":
            return _placed(follows, trim, "the chunks, in this order, do not cover the text")
        case "overlap-bound":
            return _placed(f"{follows} and {within}", trim, "neighbours share more than the overlap")
        case "no-repeated-chunk":
            return _placed(f"{follows} and {within} and start + len(piece) > end", trim, "a chunk adds no text")
        case "offsets-match" if caps.offset_unit == "codepoint":
            return _CALL, _OFFSETS_MATCH
        case "offsets-cover" if caps.offset_unit == "codepoint":
            return _CALL, _OFFSETS_COVER.format(trim=trim, within=within)
    return ()


def _each(assertion: str) -> tuple[str, ...]:
    return _CALL, _TEXTS, f"for piece in pieces:\n    assert {assertion}"


def _placed(fits: str, trim: str, message: str) -> tuple[str, ...]:
    return _CALL, _TEXTS, _PLACES.format(fits=fits, trim=trim, message=message)


def _fits_size(caps: ChunkerCaps) -> str:
    fits = f"{_LENGTHS[caps.size_unit].format('piece')} <= size"
    if caps.size_unit == "token":
        fits += " or len(piece) <= 1"
    if caps.size == "hard":
        return fits
    new = "piece[overlap:].strip()"
    if caps.separators:
        return f"{fits} or not any(mark in {new}[1:-1] for mark in {list(caps.separators)!a})"
    return f"{fits} or len({new}.split()) < 2"
