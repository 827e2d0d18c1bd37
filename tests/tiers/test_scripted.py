import json
from http.client import HTTPConnection, IncompleteRead
from urllib.parse import urlsplit

import pytest

from conformance.tiers.scripted import Message, Reply, ScriptedModel, ToolCall, Trouble

REPLY = Reply("héllo", (ToolCall("search", {"query": "a b"}),), "thinking")


def post(model, **body):
    url = urlsplit(model.route.base_url)
    connection = HTTPConnection(url.netloc, timeout=10)
    body = {"messages": [{"role": "user", "content": [{"type": "text", "text": "hi"}]}]} | body
    connection.request("POST", f"{url.path}/chat/completions", json.dumps(body), {"X-Mark": "1"})
    return connection.getresponse()


def test_a_whole_reply():
    with ScriptedModel(lambda _: REPLY) as model:
        body = json.load(post(model, temperature=0))
    [request], [choice] = model.requests, body["choices"]
    assert (request.messages, request.body["temperature"]) == ((Message("user", "hi"),), 0)
    assert request.headers["x-mark"] == "1"
    assert (choice["message"]["content"], choice["message"]["reasoning_content"]) == ("héllo", "thinking")
    assert choice["message"]["tool_calls"][0]["function"] == {"name": "search", "arguments": '{"query": "a b"}'}
    assert "scripted" in body["model"] and choice["finish_reason"] == "tool_calls"


def test_a_stream_joins_to_the_reply():
    with ScriptedModel(lambda _: REPLY) as model:
        *events, done = post(model, stream=True).read().decode().strip().split("\n\n")
    chunks = [json.loads(event.removeprefix("data: ")) for event in events]
    deltas = [chunk["choices"][0]["delta"] for chunk in chunks]
    assert "".join(delta.get("content", "") for delta in deltas) == "héllo"
    assert "".join(delta.get("reasoning_content", "") for delta in deltas) == "thinking"
    arguments = "".join(call["function"]["arguments"] for delta in deltas for call in delta.get("tool_calls", ()))
    assert json.loads(arguments) == {"query": "a b"}
    assert done == "data: [DONE]" and chunks[-1]["usage"]["total_tokens"] == 3


@pytest.mark.parametrize("status", [401, 429, 500])
def test_a_status(status):
    with ScriptedModel(lambda _: Trouble(status, "no")) as model:
        response = post(model)
        assert (response.status, json.load(response)["error"]["message"]) == (status, "no")


@pytest.mark.parametrize("stream", [True, False])
def test_a_cut_answer(stream):
    with ScriptedModel(lambda _: Trouble("cut")) as model, pytest.raises(IncompleteRead):
        post(model, stream=stream).read()


def test_keep_alives_go_on():
    with ScriptedModel(lambda _: Trouble("keep-alive")) as model, post(model, stream=True) as response:
        assert response.read(42) == b": keep-alive\n\n" * 3


def test_a_bad_request_is_refused_and_a_broken_script_is_raised():
    with pytest.raises(ZeroDivisionError), ScriptedModel(lambda _: 1 / 0) as model:
        assert (post(model, messages=3).status, post(model).status) == (400, 500)
