"""RecursiveDocumentSplitter adds the overlap at each level, making chunks that are not in the text."""

from haystack import Document
from haystack.components.preprocessors import RecursiveDocumentSplitter

text = "Tides\nThe harbour empties twice a day and boats rest on mud.\n\nWinds\nGales come from the west in autumn."
splitter = RecursiveDocumentSplitter(
    split_length=30, split_overlap=6, split_unit="char", separators=["\n\n", "\n", " "]
)
splitter.warm_up()
chunks = [d.content for d in splitter.run([Document(content=text)])["documents"]]
print("got:", [c for c in chunks if c not in text], "not in the text")
print("expected: []")
