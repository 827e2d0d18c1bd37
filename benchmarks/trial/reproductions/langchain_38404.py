"""HTMLSemanticPreservingSplitter moves the text of inline tags out of its place."""

from langchain_text_splitters import HTMLSemanticPreservingSplitter

html = "<html><body><h1>Garden</h1><p>Water the <em>young</em> plants daily</p></body></html>"
print(
    "got:",
    [d.page_content for d in HTMLSemanticPreservingSplitter(headers_to_split_on=[("h1", "h1")]).split_text(html)],
)
print("expected:", ["Water the young plants daily"])
