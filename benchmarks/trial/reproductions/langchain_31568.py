"""Each of twelve preserved paragraphs should keep its own word."""

from langchain_text_splitters import HTMLSemanticPreservingSplitter

months = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
splitter = HTMLSemanticPreservingSplitter(headers_to_split_on=[], elements_to_preserve=["p"])
words = splitter.split_text("".join(f"<p>{month}</p>" for month in months))[0].page_content.split()
print(words)
assert words[-2:] == ["feb0", "feb1"]
