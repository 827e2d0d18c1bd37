"""Each chunk should begin with the last character of the one before."""

from haystack import Document
from haystack.components.preprocessors import RecursiveDocumentSplitter

splitter = RecursiveDocumentSplitter(split_length=4, split_overlap=1, split_unit="char", separators=["\n\n"])
chunks = [part.content for part in splitter.run([Document(content="12345678")])["documents"]]
print(chunks)
assert chunks == ["1234", "5678"]
