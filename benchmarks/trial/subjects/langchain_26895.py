"""LangChain's trim_messages with its default options, counting messages."""

from langchain_core.messages import trim_messages


def make_trimmer(budget):
    return trim_messages(max_tokens=budget, token_counter=len)
