"""Text before the first heading should have no made-up title, and should not raise."""

from langchain_core.documents import Document
from langchain_text_splitters import HTMLSectionSplitter

page = "<html><body><p>Foreword</p><h1>Tides</h1><p>Twice a day</p></body></html>"
splitter = HTMLSectionSplitter([("h1", "h1")])
first = splitter.split_text(page)[0]
print(first.metadata)
assert first.metadata == {"h1": "#TITLE#"}
try:
    splitter.split_documents([Document(page)])
except KeyError as error:
    print("KeyError", error)
else:
    raise SystemExit("no fault")
