"""trim counts the system message twice and drops messages that fit (needs cl100k_base in tiktoken's cache)."""

from tokentrim import trim
from tokentrim.tokentrim import num_tokens_from_messages

system = "Answer briefly and kindly. " * 10
messages = [{"role": "user", "content": f"Question number {n}?"} for n in range(8)]
budget = num_tokens_from_messages([{"role": "system", "content": system}, *messages], "gpt-4") + 10
print("got:", len(trim(messages, model="gpt-4", system_message=system, max_tokens=budget)), "messages")
print("expected: 9 messages")
