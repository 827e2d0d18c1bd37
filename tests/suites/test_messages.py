from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.contracts.messages import Said, ToolCall
from conformance.contracts.values import MalformedReply
from conformance.suites.messages import Speaker, read_message


@settings(max_examples=50, database=None, deadline=None)
@given(st.data())
def test_a_drawn_message_reads_back_equal(data):
    speaker = Speaker(data.draw, "trimming.text")
    calling = speaker.calling()
    for said in (speaker.says("user"), calling, *map(speaker.result, calling.calls)):
        assert read_message(said.plain(), "read") == said


def test_further_keys_null_keys_and_the_spacing_of_arguments_do_not_count():
    call = {"id": "a", "index": 0, "function": {"name": "f", "arguments": '{"n":1}'}}
    reply = {"role": "assistant", "name": None, "tool_calls": [call], "id": 7}
    said = Said("assistant", None, calls=(ToolCall("a", "f", {"n": 1}),))
    assert read_message(reply, "read") == read_message(SimpleNamespace(**reply), "read") == said


@pytest.mark.parametrize("reply", ["hello", None, {}, {"role": "human"}, {"role": "user", "content": 1}])
def test_what_is_no_message_is_a_malformed_reply(reply):
    with pytest.raises(MalformedReply, match="read returned"):
        read_message(reply, "read")
