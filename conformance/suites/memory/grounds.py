"""What a memory may refuse."""

import re
from collections.abc import Sequence

from conformance.contracts.memory import MemoryCaps
from conformance.engine import dictionary
from conformance.stateful.refusals import UNUSUAL, Ground, MayRefuse
from conformance.suites.memory.case import FIRST_NOTE, AnyStep, Put, Where, Write

_PLAIN = re.compile(r"[a-z0-9]{1,32}")
_SURE_LENGTH = 200
# A key of metadata that the store's source names may be an option of its own, which takes no text.
_OWN_OPTION = Ground(("TypeError",))


def is_plain(name: str) -> bool:
    """A store may reserve a word. A single letter in its source is none, and the fixed cases have such keys."""
    reserved = name in dictionary.RESERVED or (len(name) > 1 and name in dictionary.words())
    return bool(_PLAIN.fullmatch(name)) and not reserved


def to_refuse(step: AnyStep, texts: Sequence[str], caps: MemoryCaps) -> MayRefuse:
    if isinstance(step, Write) and step.claims and step.claims[0] in {*dictionary.words()} - {*dictionary.owner_keys()}:
        return _OWN_OPTION
    unusual = (
        (isinstance(step, Put) and not is_plain(step.key))
        or (isinstance(step, Write) and "metadata" in step.options(0))
        or any(len(text) > _SURE_LENGTH or (caps.refuses == "non-ascii" and not text.isascii()) for text in texts)
    )
    return unusual and UNUSUAL


def to_refuse_filter(step: Where) -> MayRefuse:
    return not (step.key == FIRST_NOTE and isinstance(step.value, str) and is_plain(step.value)) and UNUSUAL
