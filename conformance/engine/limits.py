"""How much work a file may ask for. A few bytes can ask for a billion of anything, so totals count too."""

MAX_STEPS = 1_000_000
# Of whatever a count expands to: items, reservations, files or lines.
MAX_GENERATED = 1_000_000
MAX_WRITTEN_BYTES = 2**30
MAX_TASKS = 1000


def check_total(total: int, limit: int, what: str) -> None:
    if total > limit:
        raise ValueError(f"it asks for {total:,} {what}; the limit is {limit:,}")
