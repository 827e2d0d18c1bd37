"""What a store must take. It may refuse the unusual, but it does not pass by refusing what users write every day."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from conformance.contracts.vectors import COLUMNS, Scalar, VectorCaps
from conformance.suites.vectors.case import COLLECTIONS, RANGES, Record, Where
from conformance.suites.vectors.checks import if_meant
from conformance.suites.vectors.filters import PLAIN, is_usual_key

_ID = re.compile(r"[^\W_][\w -]{0,63}(?<! )")
_PUNCTUATION = re.compile(r"(?![\w -])[\0-\x7f]")
# Real stores have limits not far above these.
_MOST_TEXT, _MOST_VALUE, _MOST_KEYS, _MOST_RECORDS, _MOST_OPERANDS = 2000, 255, 16, 100, 16


class Accepting:
    """One store's history, as far as it decides what may be refused."""

    def __init__(self, caps: VectorCaps) -> None:
        self.caps = caps
        # The types that each key was given. A store may hold a key to the first.
        self.types: dict[str, set[type]] = defaultdict(set)
        # The keys in each collection that is known to have a good name. Any other name may be refused.
        self.keys: dict[str, set[str]] = {name: set() for name in COLLECTIONS}
        # A zero vector has no cosine, so a search that meets one may have another reason to raise than its filter.
        self.has_zero = False
        # Each operator that has picked a record, with its operand's type.
        self.answered: set[tuple[str, type]] = set()

    def is_plain(self, collection: str, records: Iterable[Record]) -> bool:
        """Whether no capability lets a store refuse them, so that an error is a crash."""
        return collection in self.keys and all(
            record.metadata
            and any(record.vector)
            and all(COLUMNS.get(key) is str and self.types[key] <= {str} for key in record.metadata)
            and all(
                isinstance(each, str) and PLAIN.fullmatch(each)
                for each in (record.id, record.text, *record.metadata.values())
            )
            for record in records
        )

    def write_advice(self, collection: str, records: Sequence[Record]) -> str | None:
        """For a refused write: None if that is lawful, or else the end of the failure's message."""
        if collection not in self.keys or len(records) > _MOST_RECORDS or not all(map(self._is_ordinary, records)):
            return None
        values = [value for each in records for value in (each.id, each.text, *each.metadata.values())]
        settings = self._settings(values, [key for each in records for key in each.metadata])
        return None if settings is None else if_meant(*settings)

    def filter_advice(self, collection: str, where: Where) -> str | None:
        """The same for a filter. An operator that never answers is left to `vectors.filters`."""
        operands, due = where.operands, self.answered | {("eq", str)}
        if not (
            where.key in self.keys.get(collection, ())
            and not self.has_zero
            and 0 < len(set(operands)) == len(operands) <= _MOST_OPERANDS
            and all(self._fits(where.key, each) and (where.op, type(each)) in due for each in operands)
            and (where.op not in RANGES or type(operands[0]) in (int, float))
        ):
            return None
        if (settings := self._settings(operands, [where.key])) is None:
            return None
        if (where.op, type(operands[0])) not in self.answered:
            settings.append("operators=none")
        return if_meant(*settings) or ", though it has answered such a filter"

    def _is_ordinary(self, record: Record) -> bool:
        return (
            bool(_ID.fullmatch(record.id))
            and any(record.vector)
            and _is_readable(record.text, _MOST_TEXT)
            and 0 < len(record.metadata) <= _MOST_KEYS
            and all(self._fits(key, value) for key, value in record.metadata.items())
        )

    def _fits(self, key: str, value: Scalar) -> bool:
        if not is_usual_key(key) or self.types[key] | {COLUMNS.get(key, type(value))} != {type(value)}:
            return False
        return _is_readable(value, _MOST_VALUE) if isinstance(value, str) else abs(value) < 2**31

    def _settings(self, values: Sequence[Scalar], keys: Sequence[str]) -> list[str] | None:
        """What would let a store refuse these. None if it has declared that."""
        strings = [each for each in values if isinstance(each, str)]
        traits = {
            "non-ascii": not all(map(str.isascii, strings)),
            "punctuation": any(map(_PUNCTUATION.search, strings)),
            "long-text": any(len(each) > 40 for each in strings),
            "non-strings": len(strings) < len(values),
            "other-keys": any(key not in COLUMNS for key in keys),
        }
        found = [name for name, has in traits.items() if has]
        if any(name in self.caps.refuses for name in found):
            return None
        return [f"refuses={','.join([*self.caps.refuses, *found])}"] * bool(found)


def _is_readable(text: str, most: int) -> bool:
    return bool(text.strip()) and len(text) <= most and re.sub(r"[\t\r\n]", "", text).isprintable()
