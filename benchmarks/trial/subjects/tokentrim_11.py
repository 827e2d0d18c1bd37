"""tokentrim's trim with its default options (needs cl100k_base in tiktoken's cache)."""

import tokentrim
from tokentrim.tokentrim import num_tokens_from_messages


def count_tokens(messages):
    return num_tokens_from_messages(messages, "gpt-4")


def trim(messages, budget):
    return tokentrim.trim(messages, "gpt-4", max_tokens=budget)
