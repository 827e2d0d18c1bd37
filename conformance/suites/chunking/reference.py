"""The reference chunker that the capabilities describe."""

from conformance.contracts.chunking import ChunkerCaps
from conformance.reference import chunking, token_chunking
from conformance.suites.tokens import token_counter


def for_capabilities(caps: ChunkerCaps) -> object:
    if caps.a3s or caps.size_unit != "token":
        return chunking.for_capabilities(caps)
    if not caps.tokenizer:
        return token_chunking.TokenChunker()
    return token_chunking.TokenChunker(token_counter(None, caps.tokenizer, special_tokens=caps.special_tokens))
