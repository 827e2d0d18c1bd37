"""trim_messages drops the last tool result of a conversation that is under its budget."""

from litellm.utils import trim_messages

call = {"id": "t1", "type": "function", "function": {"name": "tide", "arguments": "{}"}}
messages = [
    {"role": "user", "content": "When is high water?"},
    {"role": "assistant", "content": "", "tool_calls": [call]},
    {"role": "tool", "tool_call_id": "t1", "content": "At noon."},
]
print("got:", [m["role"] for m in trim_messages(messages, model="gpt-4", max_tokens=2000)])
print("expected:", [m["role"] for m in messages])
