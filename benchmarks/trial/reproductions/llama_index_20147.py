"""SentenceSplitter exceeds chunk_size when a long sentence follows the overlap."""

from llama_index.core.node_parser import SentenceSplitter

text = "Rain fell all day. We stayed in. Then the old river rose over both of its banks. All left."
chunks = SentenceSplitter(chunk_size=10, chunk_overlap=4, tokenizer=str.split).split_text(text)
print("got:", [len(c.split()) for c in chunks], "words")
print("expected: at most 10 words in each chunk")
