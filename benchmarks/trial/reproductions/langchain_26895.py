"""trim_messages with include_system raises IndexError on an empty conversation."""

from langchain_core.messages import trim_messages

try:
    got = trim_messages([], max_tokens=4, token_counter=len, strategy="last", include_system=True)
except IndexError as error:
    got = repr(error)
print("got:", got)
print("expected: []")
