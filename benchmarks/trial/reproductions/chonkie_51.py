"""The page that shows the chunks should mark them to the end of the text. The chunks themselves are right."""

from pathlib import Path

from chonkie import TokenChunker, Visualizer
from tokenizers import Tokenizer

text = " ".join(f"Ferry {n} leaves the north pier at dawn." for n in range(9)) + " Farewell"
chunks = TokenChunker(Tokenizer.from_pretrained("openai-community/gpt2"), chunk_size=30, chunk_overlap=8).chunk(text)
Visualizer().save("chunks.html", chunks)
page = Path("chunks.html").read_text("utf-8")
unmarked = page[: page.index("Farewell")].rpartition("</span>")[2]
print(chunks[-1].end_index, "of", len(text), "; not marked:", unmarked)
assert chunks[-1].end_index == len(text) and "<span" not in unmarked
