"""Chonkie's RecursiveChunker, counting characters so that no tokenizer is downloaded."""

from chonkie import RecursiveChunker


def split(text, size, overlap):
    chunker = RecursiveChunker(tokenizer_or_token_counter=lambda piece: len(piece), chunk_size=size)
    return [{"text": c.text, "start": c.start_index, "end": c.end_index} for c in chunker.chunk(text)]
