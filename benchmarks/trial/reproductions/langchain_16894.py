"""Sixty one-token words should fill about four chunks of 20 tokens."""

from langchain.text_splitter import RecursiveCharacterTextSplitter
from transformers import AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
splitter = RecursiveCharacterTextSplitter.from_huggingface_tokenizer(tokenizer, chunk_size=20, chunk_overlap=0)
sizes = [len(tokenizer.encode(chunk)) for chunk in splitter.split_text("red fox " * 30)]
print(sizes)
assert max(sizes) < 10
