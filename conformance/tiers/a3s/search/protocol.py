"""What the model is asked, and what counts as doing it."""

import json
from collections.abc import Iterable

from conformance.contracts.values import JsonObject
from conformance.engine.display import show
from conformance.suites.retrieval.fixture import Task
from conformance.suites.retrieval.tasks import governed_search
from conformance.tiers.a3s.script import NOT_FOUND, Entry, Move
from conformance.tiers.a3s.turn import ROUNDS_EXCEEDED, Turn

TOOLS, ROUNDS = ("search",), 2
GUIDELINES = (
    "You answer questions about a code workspace. Call the search tool exactly once, as the user specifies, "
    "and call nothing else. Never give a name that the search results do not show."
)


def arguments(task: Task) -> JsonObject:
    return governed_search(task.query).request()


def prompt(task: Task) -> str:
    return (
        "Read the search tool's schema. Then call it once, with all five of these arguments exactly as they stand:\n"
        f"{json.dumps(arguments(task), ensure_ascii=False)}\n"
        "Make no other call. Reply with only the name of the Rust function or constant that the results show to "
        f"answer the query, or with {NOT_FOUND} if they show none. A path, a file stem or a module name is no answer. "
        "Write no prose and no Markdown."
    )


def breach(task: Task, turn: Turn) -> str | None:
    """How the turn's calls broke the protocol. Further arguments are tolerated."""
    if len(turn.calls) != 1 or turn.failure == ROUNDS_EXCEEDED:
        return f"it asked for {sum(len(message.tool_calls) for message in turn.messages)} tool calls, not one"
    [call] = turn.calls
    if call.name not in TOOLS:
        return f"it called {show(call.name, 60)}"
    if call.exit_code or isinstance(call.arguments, str):
        return f"its call failed with {show(call.output)}"
    for key, wanted in arguments(task).items():
        if (given := call.arguments.get(key)) != wanted:
            return f"it gave {key} {show(given)}, not {show(wanted)}"
    return None


def mistake(task: Task, turn: Turn) -> str | None:
    if turn.text.strip().strip("`").strip() == task.expected_identifier:
        return None
    return f"it answered {show(turn.text, 80)}, not {task.expected_identifier}"


def entries_from_labels(tasks: Iterable[Task]) -> tuple[Entry, ...]:
    """For tasks that no script knows. The answer is still withheld unless the search shows it."""
    entries = []
    for task in tasks:
        answer = Move(text=task.expected_identifier, evidence=(task.expected_path, task.expected_identifier))
        entries.append(Entry(prompt(task), (Move("search", arguments(task)), answer)))
    return tuple(entries)
