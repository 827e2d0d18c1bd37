"""The paragraph should carry its heading, as it does without `main`."""

from langchain_text_splitters import HTMLSemanticPreservingSplitter

splitter = HTMLSemanticPreservingSplitter(headers_to_split_on=[("h1", "h1")])
plain, wrapped = (
    splitter.split_text(f"<html><body>{body}</body></html>")[0].metadata
    for body in ("<h1>Tides</h1><p>Twice a day</p>", "<main><h1>Tides</h1><p>Twice a day</p></main>")
)
print(plain, wrapped)
assert (plain, wrapped) == ({"h1": "Tides"}, {})
