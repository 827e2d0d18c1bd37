"""Python, Rust and JavaScript disagree on what whitespace is, and so on where a word ends. A chunker may follow any."""

import re
from dataclasses import replace

from conformance.engine.check import Violation
from conformance.suites.chunking.checks import RULES
from conformance.suites.chunking.ruler import JAVASCRIPT_WORD, RUST_WORD
from conformance.suites.chunking.trace import Chunks

_DISPUTED = re.compile(r"[\x1c-\x1f\x85\ufeff]")


def reading(trace: Chunks) -> Chunks:
    """The trace with the words of the first language in which it keeps the contract, or else with Python's."""
    caps = trace.caps
    counts_words = "word" in (caps.size_unit, caps.overlap_unit, caps.offset_unit)
    splits_at_words = caps.size == "soft" and not caps.separators
    if not ((counts_words or splits_at_words) and _DISPUTED.search(trace.case.text)):
        return trace
    readings = (trace, replace(trace, word=RUST_WORD), replace(trace, word=JAVASCRIPT_WORD))
    return next(filter(_keeps_contract, readings), trace)


def _keeps_contract(trace: Chunks) -> bool:
    try:
        for rule in RULES:
            if rule.holds and rule.level == "must" and rule.claimed(trace.caps):
                rule.holds(trace.case, trace, trace.caps)
    except Violation:
        return False
    return True
