"""What the model is asked to do, whether it did just that, and the stand-in's script for it."""

import json
from collections.abc import Iterator

from msgspec.structs import replace

from conformance.contracts.values import Json, JsonObject, Value
from conformance.engine import codec
from conformance.engine.display import show
from conformance.engine.files import shipped
from conformance.suites.retrieval.metrics import TOP
from conformance.tiers.a3s.generation.fixture import MARKER, Task
from conformance.tiers.a3s.script import Script
from conformance.tiers.a3s.turn import Call, Turn
from conformance.tiers.scripted import ModelRequest, Reply

TOOLS = ("search", "edit")
ROUNDS = 3
DONE = "GENERATION_OK"
GUIDELINES = (
    "You complete one Rust function. You have two tool calls: first a search, then an edit. "
    "Take the rules from what the search shows, and change no file but the one that you are given."
)
# By the name of each check in the record: the argument that it reads, and the value that it wants.
_Wanted = dict[str, tuple[str, Json]]


def search_arguments(task: Task) -> JsonObject:
    return {"query": task.query, "path": ".", "include": "*.rs", "limit": TOP, "mode": "hybrid"}


def prompt(task: Task) -> str:
    return (
        "1. Call search once, with these arguments and no change to them:\n"
        f"{json.dumps(search_arguments(task), ensure_ascii=False)}\n"
        f"2. When you have read the results, call edit once. Its file_path is {task.target_path} and its old_string is "
        f"exactly {MARKER}\n"
        "Its new_string is the Rust code that takes that place. Each file src/NAME.rs is the module crate::NAME.\n"
        f"3. Then reply with {DONE} and nothing else.\n\n"
        f"{task.target_path} now reads:\n{task.target_source}"
    )


class ProtocolResult(Value):
    search: dict[str, bool]
    edit: dict[str, bool]
    ordered: bool
    done: bool
    # The distinct paths among the first search's top hits.
    returned: tuple[str, ...]
    # Each breach of the protocol, in words.
    breaches: tuple[str, ...]


def judge(task: Task, turn: Turn) -> ProtocolResult:
    searches, edits = ([call for call in turn.calls if call.name == name] for name in TOOLS)
    for_search: _Wanted = {key: (key, value) for key, value in search_arguments(task).items()}
    for_edit: _Wanted = {"target": ("file_path", task.target_path), "marker": ("old_string", MARKER)}
    search, edit = _checks(searches, for_search), _checks(edits, for_edit)
    # An edit that is asked for in the same message as the search cannot rest on its results.
    asked = [[request.name for request in message.tool_calls] for message in turn.messages if message.tool_calls]
    ordered, done = asked == [[name] for name in TOOLS], turn.text.strip() == DONE
    breaches = [turn.cause or turn.failure] if turn.failure else []
    breaches += [*_misuses("search", searches, for_search), *_misuses("edit", edits, for_edit)]
    if len(turn.calls) > len(searches) + len(edits):
        breaches.append("another tool was called")
    elif len(searches) == len(edits) == 1 and not ordered:
        breaches.append("edit was called before the search's results were seen")
    if not (done or turn.failure):
        breaches.append(f"the reply was {show(turn.text, 60)} in place of {DONE}")
    hits = searches[0].metadata.get("results", [])[:TOP] if searches else []
    return ProtocolResult(search, edit, ordered, done, tuple(sorted({hit["path"] for hit in hits})), tuple(breaches))


def _misuses(tool: str, calls: list[Call], wanted: _Wanted) -> Iterator[str]:
    if len(calls) != 1:
        yield f"{tool} was called {len(calls)} times"
        return
    [call] = calls
    if isinstance(call.arguments, dict):
        for key, value in wanted.values():
            if key not in call.arguments:
                yield f"{tool} was given no {key}"
            elif call.arguments[key] != value:
                yield f"{tool} was given {key} {show(call.arguments[key], 60)} in place of {show(value, 60)}"
    if call.exit_code:
        yield f"{tool} failed with {show(call.output)}"


def _checks(calls: list[Call], wanted: _Wanted) -> dict[str, bool]:
    """Unless there is exactly one call, every check is false."""
    once = len(calls) == 1
    given = calls[0].arguments if once and isinstance(calls[0].arguments, dict) else {}
    arguments = {check: given.get(key) == value for check, (key, value) in wanted.items()}
    return {"callCount": once, "exitCode": once and calls[0].exit_code == 0, **arguments}


class _Copying(Script):
    def answer(self, request: ModelRequest) -> Reply:
        """A call that the script gives no arguments takes them from the prompt's line of JSON."""
        reply = super().answer(request)
        lines = (line for message in request.messages if message.role == "user" for line in message.text.split("\n"))
        given = next((line for line in lines if line.startswith("{")), "")
        return replace(reply, tool_calls=tuple(replace(c, arguments=c.arguments or given) for c in reply.tool_calls))


def own_script() -> Script:
    """It also serves fixtures whose queries it does not hold."""
    return codec.read(shipped("fixtures") / "scripts" / "generation.json", _Copying)
