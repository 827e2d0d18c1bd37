"""LangChain's InMemoryChatMessageHistory."""

from langchain_core.chat_history import InMemoryChatMessageHistory


def make_history():
    return InMemoryChatMessageHistory()
