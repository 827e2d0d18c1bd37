"""The chat client and the tool loop, against a scripted server on loopback."""

import json
from importlib.util import find_spec

import pytest

from conformance.reference.retrieval.tools import ToolResult
from conformance.tiers import scripted
from conformance.tiers.a3s.records import record_line
from conformance.tiers.a3s.turn import replaying, take_turn
from conformance.tiers.chat import ChatFailed, http_chat
from conformance.tiers.route import Route
from conformance.tiers.scripted import MODEL, Reply, ScriptedModel, ToolCall, Trouble

HELLO = [{"role": "user", "content": "hello"}]


@pytest.fixture(autouse=True)
def client(need):
    need(find_spec("openai"), "the live extra")


class Tester:
    def __init__(self, output="a hit"):
        self.output, self.calls = output, []

    def tool(self, name, arguments):
        self.calls.append((name, arguments))
        return ToolResult(0, self.output)


def turn_of(chat, tester):
    return take_turn(chat, tester, "guidelines", "prompt", ("search",), 2, 60)


def test_a_turn_runs_only_allowed_tools_and_replays_only_for_the_same_outputs():
    calls = ToolCall("search", {"query": "é"}), ToolCall("edit", {}), ToolCall("search", "{broken")
    replies, tester = [Reply("", calls, "thinking"), Reply("all done")], Tester()
    with ScriptedModel(lambda _: replies.pop(0)) as server:
        turn = turn_of(http_chat(server.route), tester)
    assert tester.calls == [("search", {"query": "é"})]
    assert [(call.name, call.exit_code) for call in turn.calls] == [("search", 0), ("edit", 1), ("search", 1)]
    assert (turn.text, turn.model, turn.completion_tokens, turn.failure) == ("all done", MODEL, 5, None)
    sent = server.requests[1].body
    assert (sent["messages"][2]["reasoning_content"], sent["temperature"]) == ("thinking", 0)
    assert [message["tool_call_id"] for message in sent["messages"][3:]] == [
        request.id for request in turn.messages[0].tool_calls
    ]
    assert turn_of(replaying(turn), Tester()).messages == turn.messages
    diverged = turn_of(replaying(turn), Tester("a hit\nand another"))
    assert (diverged.failure, diverged.text, "and another" in diverged.cause) == ("ReplayDiverged", "", True)


def test_reasoning_goes_back_under_the_key_that_it_came_in(monkeypatch):
    pieces = scripted._pieces
    monkeypatch.setattr(scripted, "_pieces", lambda *args: [each.replace("_content", "") for each in pieces(*args)])
    replies = [Reply("", (ToolCall("search", {}),), "thinking"), Reply("done")]
    with ScriptedModel(lambda _: replies.pop(0)) as server:
        turn = turn_of(http_chat(server.route), Tester())
    sent = server.requests[1].body["messages"][2]
    assert (turn.messages[0].reasoning, sent["reasoning"], "reasoning_content" in sent) == (
        "thinking",
        "thinking",
        False,
    )


def test_a_model_that_never_stops_is_stopped():
    with ScriptedModel(lambda _: Reply("", (ToolCall("search", {}),))) as server:
        turn = turn_of(http_chat(server.route), Tester())
    assert (turn.failure, len(turn.calls)) == ("ToolRoundsExceeded", 2)


@pytest.mark.parametrize(
    ("kind", "seconds", "failure", "words"),
    [
        (429, 60, "TransportError", "RateLimitError, HTTP 429"),
        ("cut", 60, "TransportError", "APIConnectionError"),
        ("keep-alive", 0.3, "DeadlineExceeded", "the turn's deadline passed"),
    ],
)
def test_trouble_is_named_by_class_and_never_retried(kind, seconds, failure, words):
    def answer(request):
        return Trouble(kind, request.headers["authorization"])

    with ScriptedModel(answer) as server, pytest.raises(ChatFailed) as raised:
        http_chat(server.route)(HELLO, [], seconds)
    assert (raised.value.kind, str(raised.value), len(server.requests) <= 1) == (failure, words, True)


def test_a_configured_routes_settings_are_sent():
    with ScriptedModel(lambda _: Reply("hi")) as server:
        http_chat(Route(server.route.base_url, "m", "a-placeholder", False, 7, "X-Session"))(HELLO, [], 60)
    [request] = server.requests
    assert ("temperature" in request.body, request.body["max_tokens"]) == (False, 7)
    assert (request.headers["authorization"], "x-session" in request.headers) == ("Bearer a-placeholder", True)


def test_a_record_is_one_line():
    value = {"a": "锁\n\u2028\x85"}
    [line] = record_line("NAME", value).splitlines()
    assert line.startswith('NAME={"a":"锁') and json.loads(line[5:]) == value
