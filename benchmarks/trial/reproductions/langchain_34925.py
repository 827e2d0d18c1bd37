"""InMemoryChatMessageHistory leaves the tool calls of its messages out when it is dumped."""

from langchain_core.chat_history import InMemoryChatMessageHistory
from langchain_core.messages import AIMessage

history = InMemoryChatMessageHistory()
history.add_message(AIMessage("", tool_calls=[{"name": "tide", "args": {"port": "Hull"}, "id": "t1"}]))
print("got:", history.model_dump()["messages"][0].get("tool_calls"))
print("expected:", history.messages[0].tool_calls)
