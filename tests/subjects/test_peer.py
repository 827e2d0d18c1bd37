"""Properties of both ends of the stdio protocol, without a process between them."""

import io
import json
import os
import queue
import threading

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.contracts.values import MalformedReply
from conformance.schemas.protocol import message_types
from conformance.subjects.stdio.peer import Peer, RemoteError
from conformance.subjects.stdio.server import _Server

QUICK = settings(derandomize=True, database=None, deadline=None, max_examples=80)
TEXTS = st.text(st.sampled_from('a é😀\n\r\0\u2028\ufeff\ud800"\\'), max_size=5)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 3) | st.floats(allow_nan=False) | TEXTS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner, max_size=2),
    max_leaves=4,
)
# The other two would be given a place on the disk.
TYPES = message_types()
METHODS = [name for name in TYPES if name not in ("learning.open", "retrieval.open")]


def heard(data):
    """The requests in a stream, and how it ended."""
    inbox = queue.SimpleQueue()
    (peer := Peer(io.BytesIO(data), io.BytesIO(), inbox.put)).listen()
    return list(iter(lambda: inbox.get(timeout=30), None)), peer.ended


@QUICK
@given(
    st.lists(VALUES, max_size=3), st.sampled_from([b"\n", b"\r\n", b"\n \n"]), st.sampled_from([b"", b"\xef\xbb\xbf"])
)
def test_what_one_end_sends_the_other_reads(values, line_end, mark):
    sent = [{"jsonrpc": "2.0", "id": number, "method": "m", "params": value} for number, value in enumerate(values)]
    sender = Peer(io.BytesIO(), wire := io.BytesIO(), print)
    for message in sent:
        sender.send(message)
    requests, ended = heard(mark * bool(sent) + wire.getvalue().replace(b"\n", line_end))
    assert (requests, type(ended)) == (sent, EOFError)


@QUICK
@given(st.data())
def test_a_damaged_stream_gives_what_came_before_and_ends(data):
    line = b'{"id":1,"method":"m","params":{"a":[1]}}\n'
    at = data.draw(st.integers(0, len(line)))
    requests, ended = heard(line + line[:at] + data.draw(st.binary(max_size=4)) + line[at + 1 :])
    assert requests[0] == json.loads(line)
    assert isinstance(ended, EOFError | MalformedReply)


@QUICK
@given(VALUES, VALUES | st.fixed_dictionaries({}, optional={"code": VALUES, "message": TEXTS, "data": VALUES}))
def test_any_reply_is_a_result_a_refusal_or_malformed(result, error):
    reading, writing = os.pipe()

    class Answering(io.BytesIO):
        def write(self, request):
            os.write(writing, json.dumps({"id": 1, "result": result, "error": error}).encode() + b"\n")

    over = threading.Event()
    with os.fdopen(reading, "rb") as replies:
        (peer := Peer(replies, Answering(), lambda _: over.set())).listen()
        try:
            if error is None:
                assert peer.ask("m", {}, 30) == result
            else:
                worded = isinstance(error, dict) and isinstance(error.get("message"), str)
                with pytest.raises(RemoteError if worded else MalformedReply):
                    peer.ask("m", {}, 30)
        finally:
            os.close(writing)
            over.wait(30)


@st.composite
def requests(draw):
    method = draw(st.sampled_from(METHODS))
    keys = [field.encode_name for field in msgspec.structs.fields(TYPES[method][0])]
    likely = st.integers(0, 2) | TEXTS | VALUES
    return {"method": method, "params": draw(st.fixed_dictionaries(dict.fromkeys(keys, likely)) | VALUES)}


@QUICK
@given(st.lists(requests() | st.fixed_dictionaries({"method": VALUES}), max_size=4))
def test_the_server_answers_any_request_and_goes_on(asked):
    server = _Server("reference", {}, None)
    server.answer({"method": "memory.open", "params": {"handle": 0}})
    for request in asked:
        answer = server.answer(request)
        assert list(answer) == ["result"] or (answer["error"]["code"] < 0 and answer["error"]["message"])
    split = server.answer({"method": "chunking.split", "params": {"text": "ab", "size": 4, "overlap": 0}})
    assert [chunk["text"] for chunk in split["result"]] == ["ab"]
