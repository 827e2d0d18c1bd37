"""MarkdownHeaderSplitter without headers and with a secondary split drops the text before an inner # line."""

from haystack import Document
from haystack.components.preprocessors import MarkdownHeaderSplitter

text = "# Bread\nWeigh the flour.\n\n```sh\n# start the timer\nsleep 60\n```\n\nKnead it.\n"
splitter = MarkdownHeaderSplitter(keep_headers=False, secondary_split="word", split_length=50)
splitter.warm_up()
print("got:", [d.content for d in splitter.run([Document(content=text)])["documents"]])
print("expected: a chunk that holds 'Weigh the flour.'")
