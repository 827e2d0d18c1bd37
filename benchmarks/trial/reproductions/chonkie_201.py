"""RecursiveChunker gives wrong start offsets when the text repeats itself."""

from chonkie import RecursiveChunker

text = "Row the boat ashore. " * 8
chunks = RecursiveChunker(tokenizer_or_token_counter=lambda s: len(s), chunk_size=45, min_characters_per_chunk=1).chunk(
    text
)
print("got:", [c.start_index for c in chunks])
print("expected:", [sum(len(c.text) for c in chunks[:i]) for i in range(len(chunks))])
