from chonkie import TokenChunker
from tokenizers import Tokenizer

tokenizer = Tokenizer.from_pretrained("openai-community/gpt2")


def make_splitter(size: int, overlap: int) -> TokenChunker:
    return TokenChunker(tokenizer, chunk_size=size, chunk_overlap=overlap)
