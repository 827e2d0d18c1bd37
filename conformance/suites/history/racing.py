"""Appends that overlap."""

import inspect
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from conformance.contracts.history import HistoryCaps
from conformance.contracts.values import JsonObject
from conformance.engine.calling import Raised, call
from conformance.engine.display import plural
from conformance.engine.excerpts import excerpt
from conformance.engine.suite import RACE_TRIES
from conformance.stateful.overlap import at_once
from conformance.suites.history.batches import batch_of, numbered
from conformance.suites.history.case import Append, Race, Steps
from conformance.suites.history.comparing import Seen, is_within

Batch = list[JsonObject]


class Writer(NamedTuple):
    session: str
    batches: list[Batch]
    # The numbers of the batches whose append did not raise.
    accepted: list[int]
    errors: list[Raised]


def writers_of(step: Race, number: int, sessions: Sequence[str], caps: HistoryCaps) -> list[Writer]:
    def writer(index: int, session: str) -> Writer:
        steps = (numbered(session, f"race {number}.{index}.{turn}", step.size) for turn in range(step.rounds))
        return Writer(session, [batch_of(each, caps) for each in steps], [], [])

    return [writer(index, sessions[index % len(sessions)]) for index in range(step.writers)]


def race(append: Any, writers: Sequence[Writer], caps: HistoryCaps) -> bool:
    """False if the store takes no overlapping calls. Then only the first batch was appended."""
    if caps.threads and not inspect.iscoroutinefunction(append):
        at_once(lambda index: _write(append, writers[index]), len(writers))
        return True

    def begin(writer: Writer) -> list[Any]:
        """In a list, so that `call` does not wait for it."""
        return [append(writer.session, _copy(writer.batches[0]))]

    # Only its reply shows whether a call is asynchronous.
    [first] = call(begin, writers[0])
    if not (inspect.isawaitable(first) and (caps.tasks or caps.threads)):
        call(lambda: first)
        writers[0].accepted.append(0)
        return False
    # An adapter may make a session's object at its first call, which must not be inside the event loop.
    begun = {0: first}
    for index, writer in enumerate(writers[1:], 1):
        with suppress(Raised):
            [begun[index]] = call(begin, writer)
    call(_as_tasks, append, writers, begun)
    return True


def _copy(batch: Batch) -> Batch:
    return list(map(dict, batch))


def _write(append: Any, writer: Writer) -> None:
    for number, batch in enumerate(writer.batches):
        try:
            call(append, writer.session, _copy(batch))
            writer.accepted.append(number)
        except Raised as error:
            writer.errors.append(error)


async def _as_tasks(append: Any, writers: Sequence[Writer], begun: dict[int, Any]) -> None:
    """Unlike threads, tasks take turns at each `await`, and so alike in each run. `begun` has their first calls."""
    import asyncio

    async def write(index: int, writer: Writer) -> None:
        for number, batch in enumerate(writer.batches):
            try:
                await (begun.pop(index) if index in begun else append(writer.session, _copy(batch)))
                writer.accepted.append(number)
            except Exception as error:
                writer.errors.append(Raised(error))

    await asyncio.gather(*(write(*each) for each in enumerate(writers)))


def fault(got: list[Seen], earlier: list[Seen], sent: list[list[Seen]], due: list[Seen]) -> tuple[str, str] | None:
    """The kind and the words. `sent` has each writer's messages, and `due` all those whose append did not raise."""
    added = got[len(earlier) :]
    if got[: len(earlier)] != earlier:
        return "lost", "lacks messages that it had before"
    if missing := Counter(due) - Counter(added):
        return "lost", f"has {len(due) - missing.total()} of the {plural(len(due), 'message')} that were accepted"
    if extra := Counter(added) - Counter(each for own in sent for each in own):
        return "extra", f"has {next(iter(extra)).words()} once too often"
    if not all(is_within(filter(set(own).__contains__, added), own) for own in sent):
        return "order", "has one writer's messages in another order"
    return None


def script(case: Steps, caps: HistoryCaps) -> str | None:
    """For appends that end in a race of tasks, which a recording of the calls cannot show."""
    *before, step = case.steps
    first = [(each.session, [batch_of(each, caps)]) for each in before if isinstance(each, Append)]
    if not isinstance(step, Race) or len(first) < len(before):
        return None
    sessions = [name for name in (step.session, step.beside) if name is not None]
    writers = [writer[:2] for writer in writers_of(step, len(before), sessions, caps)]
    run = f"asyncio.run(repeat_race(open_history(), {step.way}, {first!a}, {writers!a}))"
    tries = f"# Timing decides, so one pass proves nothing.\nfor _ in range({5 * RACE_TRIES}):"
    return f"import asyncio\n{excerpt(repeat_race)}\n\n{tries}\n    {run}\n"


async def repeat_race(store: Any, way: int, first: Any, writers: Any) -> None:
    import asyncio

    async def write(session: str, batches: Any) -> None:
        for batch in batches:
            await store.append(session, batch)

    if calls := store.library_calls("append"):
        store.use_library_call("append", calls[way % len(calls)])
    try:
        for writer in first:
            await write(*writer)
        for error in filter(None, await asyncio.gather(*(write(*each) for each in writers), return_exceptions=True)):
            raise error
        for session in dict(writers):
            sent = sum(len(batch) for name, batches in first + writers if name == session for batch in batches)
            assert (held := len(await store.read(session))) == sent, f"it has {held} messages, not {sent}"
    finally:
        await store.close()
