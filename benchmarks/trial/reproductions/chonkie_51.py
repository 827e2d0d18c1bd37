"""The chunks, and the page that shows them, should reach the end of the text."""

from pathlib import Path

from chonkie import TokenChunker, Visualizer
from tokenizers import Tokenizer

text = "".join(
    f"\n    Ferry {n} leaves the north pier at dawn, and returns (weather allowing) by noon." for n in range(9)
)
text += "\n    Lastword.\n    "
chunks = TokenChunker(Tokenizer.from_pretrained("openai-community/gpt2"), chunk_size=30, chunk_overlap=8).chunk(text)
Visualizer().save("chunks.html", chunks)
page = Path("chunks.html").read_text("utf-8")
print(chunks[-1].end_index, "of", len(text), "; the last word is shown:", "Last" in page)
assert chunks[-1].end_index < len(text) or "Last" not in page
