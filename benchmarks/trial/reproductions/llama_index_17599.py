"""MarkdownNodeParser makes a sibling heading the parent when a heading level is skipped."""

from llama_index.core import Document
from llama_index.core.node_parser import MarkdownNodeParser

text = "# Fruit\nKinds.\n\n### Pear\nGreen.\n\n### Plum\nPurple.\n"
print("got:", [n.metadata["header_path"] for n in MarkdownNodeParser().get_nodes_from_documents([Document(text=text)])])
print("expected:", ["/", "/Fruit/", "/Fruit/"])
