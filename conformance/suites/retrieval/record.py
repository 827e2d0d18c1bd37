"""Reading the embedder's record against the files."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from conformance.contracts.retrieval import MAX_BATCH_INPUTS, MAX_BATCH_TEXT_BYTES
from conformance.suites.retrieval.embedder import Request
from conformance.suites.retrieval.workspace import File

_TOKEN = re.compile(r"\w{4,}")


def texts(requests: Iterable[Request], *, failed: bool | None = None) -> list[str]:
    chosen = (request for request in requests if failed in (None, request.failure is not None))
    return [each.text for request in chosen for each in request.documents]


def leaked(sent: Iterable[str], own: Iterable[File], foreign: Iterable[File]) -> File | None:
    """A foreign file of which something was sent that no file of the session's own explains."""
    explained = [file.text for file in own]
    for text in sent:
        if text.strip() and not any(text in known for known in explained):
            # The text may have been decoded another way, or have a heading, so a telling word is enough.
            words = {word for word in _TOKEN.findall(text) if not any(word in known for known in explained)}
            for file in sorted(foreign, key=lambda file: file.path):
                if text in file.text or words & set(_TOKEN.findall(file.text)):
                    return file
    return None


def unsent(file: File, sent: Iterable[str]) -> str:
    """The first part of the file that is in none of the texts, whitespace aside."""
    whole, spans = file.text, [(len(file.text), 0)]
    for text in filter(None, set(sent)):
        start = whole.find(text)
        while start >= 0:
            spans.append((start, start + len(text)))
            start = whole.find(text, start + 1 + len(text) // 1000)
    reach = 0
    for start, end in sorted(spans):
        if missing := whole[reach:start].replace("\ufeff", "").strip():
            return missing
        reach = max(reach, end)
    return ""


def pack(sizes: Sequence[int]) -> dict[str, int]:
    """Pack inputs of these sizes greedily, in order. Gives how many batches each limit closed."""
    flushes = {"input_limit_flushes": 0, "text_byte_limit_flushes": 0, "generation_complete_flushes": 0}
    inputs = total = 0
    for size in sizes:
        if total + size > MAX_BATCH_TEXT_BYTES:
            flushes["text_byte_limit_flushes"] += 1
            inputs = total = 0
        inputs, total = inputs + 1, total + size
        if inputs == MAX_BATCH_INPUTS or total == MAX_BATCH_TEXT_BYTES:
            flushes["input_limit_flushes" if inputs == MAX_BATCH_INPUTS else "text_byte_limit_flushes"] += 1
            inputs = total = 0
    flushes["generation_complete_flushes"] = int(inputs > 0)
    return flushes


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def reachable(requests: Iterable[Request], files: Iterable[str]) -> int:
    """The fewest requests that these files' inputs fit in. A3S's own lower bound is not always reachable."""
    corpus, seen = "\0".join(files), set()
    counted: Counter[str] = Counter()
    sizes = []
    for each in (each for request in requests for each in request.documents):
        # An id need be distinct only within its request, so an input that comes again may be another equal chunk.
        if each not in seen or _holds_more(corpus, each.text, counted[each.text]):
            seen.add(each)
            counted[each.text] += 1
            sizes.append(size(each.text))
    return sum(pack(sizes).values())


def _holds_more(corpus: str, text: str, count: int) -> bool:
    at = -1
    return all((at := corpus.find(text, at + 1)) >= 0 for _ in range(count + 1))
