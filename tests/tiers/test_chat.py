"""The chat client and the tool loop, against a scripted server on loopback."""

import json
import time
from email.utils import formatdate
from importlib.util import find_spec

import pytest

from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.reference.retrieval.tools import ToolResult
from conformance.tiers import scripted
from conformance.tiers.a3s.records import record_line
from conformance.tiers.a3s.turn import Turn, replaying, take_turn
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
        (500, 60, "TransportError", "InternalServerError, HTTP 500"),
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


@pytest.fixture
def sent_as(monkeypatch):
    """Has the server send these choices, whatever its script says."""

    def sent_as(*choices, tokens=0):
        bodies = (json.dumps({"choices": [each], "usage": {"completion_tokens": tokens}}) for each in choices)
        monkeypatch.setattr(scripted, "_pieces", lambda *_: [next(bodies)])
        return ScriptedModel(lambda _: Reply(""))

    return sent_as


@pytest.mark.parametrize(
    ("content", "reason", "tokens", "failure"),
    [
        ("half", "model_length", 1, "TransportError"),
        ("half", "MAX_TOKENS", 1, "TransportError"),
        ("half", "a_word_of_tomorrow", 1, "TransportError"),
        (None, None, 0, "TransportError"),
        ("\n", None, 4, "TransportError"),
        ("", "stop", 0, "TransportError"),
        ("", "stop", 1, None),
        ("whole", None, 0, None),
        ("whole", "eos_token", 1, None),
    ],
)
def test_only_a_reply_that_the_model_finished_is_its_own(sent_as, content, reason, tokens, failure):
    with sent_as({"message": {"content": content}, "finish_reason": reason}, tokens=tokens) as server:
        assert turn_of(http_chat(server.route), Tester()).failure == failure


def test_unknown_fields_of_a_call_go_back_and_are_kept(sent_as):
    signed = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    call = {"id": "1", "type": "function", "function": {"name": "search", "arguments": "{}", "mark": 1}} | signed
    with sent_as({"message": {"tool_calls": [call]} | signed}, {"message": {"content": "done"}}) as server:
        turn = turn_of(http_chat(server.route), Tester())
    assert server.requests[1].body["messages"][2] == {"role": "assistant", "content": "", "tool_calls": [call]} | signed
    assert codec.decode(codec.encode(turn), Turn, "turn").messages[0].message()["tool_calls"] == [call]


def test_a_server_that_takes_no_temperature_gets_none_and_the_turn_says_so():
    replies = [Reply("", (ToolCall("search", {}),)), Reply("done")]
    with ScriptedModel(lambda request: Trouble(400) if "temperature" in request.body else replies.pop(0)) as server:
        turn = turn_of(http_chat(server.route), Tester())
    assert (turn.text, len(server.requests)) == ("done", 3)
    assert [message.default_temperature for message in turn.messages] == [True, True]


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr(time, "sleep", (waits := []).append)
    return waits


def test_a_busy_server_is_given_the_time_that_it_asks_for(waits):
    date = formatdate(time.time() + 50, usegmt=True)
    replies = [Trouble(503, retry_after=date), Trouble(429, retry_after="7"), Reply("", (ToolCall("search", {}),))]
    replies += [Trouble(503), Trouble(429, retry_after="soon"), Reply("done")]
    with ScriptedModel(lambda _: replies.pop(0)) as server:
        turn = turn_of(http_chat(server.route), tester := Tester())
    assert (turn.text, len(tester.calls), waits[1:]) == ("done", 1, [7, 1, 2])
    assert 7 < waits[0] <= 50


@pytest.mark.parametrize(
    ("trouble", "words"),
    [(Trouble(429, retry_after="61"), "retry after 61 s"), (Trouble(429, "insufficient_quota", "1"), "no credit")],
)
def test_a_wait_that_cannot_help_is_not_begun(waits, trouble, words):
    with ScriptedModel(lambda _: trouble) as server, pytest.raises(UsageError, match=f"{words}.*No attempt was spent"):
        turn_of(http_chat(server.route), Tester())
    assert (waits, len(server.requests)) == ([], 1)


def test_waits_add_up_to_the_deadline_at_most():
    with ScriptedModel(lambda _: Trouble(503, retry_after="0.1")) as server, pytest.raises(UsageError, match="503"):
        take_turn(http_chat(server.route), Tester(), "guidelines", "prompt", ("search",), 2, 2)
    assert len(server.requests) <= 21


def test_ctrl_c_during_a_wait_spends_no_attempt(monkeypatch):
    def interrupt(seconds):
        raise KeyboardInterrupt

    monkeypatch.setattr(time, "sleep", interrupt)
    with ScriptedModel(lambda _: Trouble(429)) as server, pytest.raises(UsageError, match="No attempt was spent"):
        turn_of(http_chat(server.route), Tester())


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
