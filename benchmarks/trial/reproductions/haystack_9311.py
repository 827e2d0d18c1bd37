"""The last two lines fit one chunk, whatever came before them."""

from haystack import Document
from haystack.components.preprocessors import RecursiveDocumentSplitter

splitter = RecursiveDocumentSplitter(split_length=10, split_unit="char", separators=["\n", " "])
splitter.warm_up()
chunks = [part.content for part in splitter.run([Document(content="one two three four\nab\ncd")])["documents"]]
print(chunks)
assert chunks[-2:] == ["ab\n", "cd"]
