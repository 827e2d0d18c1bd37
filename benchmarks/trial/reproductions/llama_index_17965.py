"""One heading with a slash and two nested headings should have different paths."""

from llama_index.core import Document
from llama_index.core.node_parser import MarkdownNodeParser

documents = ["# Input/Output\n### Pipes\ntext", "# Input\n## Output\n### Pipes\ntext"]
one, two = (MarkdownNodeParser().get_nodes_from_documents([Document(text=text)])[-1].metadata for text in documents)
print(one, two)
assert one == two
