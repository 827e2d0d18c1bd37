"""A heading that is not split on should stay in the text."""

from haystack import Document
from haystack.components.preprocessors import MarkdownHeaderSplitter

splitter = MarkdownHeaderSplitter(keep_headers=False, header_split_levels=[2], secondary_split="word")
splitter.warm_up()
parts = splitter.run([Document(content="# Tides\nTwice a day")])["documents"]
print([(part.content, part.meta) for part in parts])
assert not any("Tides" in f"{part.content} {part.meta}" for part in parts)
