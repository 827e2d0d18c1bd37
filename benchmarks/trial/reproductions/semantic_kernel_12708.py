"""ChatHistoryTruncationReducer keeps a tool result and drops the call that it answers."""

import asyncio

from semantic_kernel.contents import (
    ChatHistoryTruncationReducer,
    ChatMessageContent,
    FunctionCallContent,
    FunctionResultContent,
)

reducer = ChatHistoryTruncationReducer(target_count=3)
reducer.add_user_message("Hello.")
reducer.add_assistant_message("Hello to you.")
reducer.add_user_message("When is high water?")
reducer.add_message(
    ChatMessageContent(role="assistant", items=[FunctionCallContent(id="t1", name="tide", arguments="{}")])
)
reducer.add_message(ChatMessageContent(role="tool", items=[FunctionResultContent(id="t1", name="tide", result="noon")]))
reducer.add_user_message("And low water?")
reducer.add_assistant_message("At six.")
asyncio.run(reducer.reduce())
print("got:", [m.role.value for m in reducer.messages])
print("expected: no tool message without the assistant's call before it")
