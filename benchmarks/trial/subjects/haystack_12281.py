"""Haystack's RecursiveDocumentSplitter with its default options (needs NLTK's punkt_tab)."""

from haystack import Document
from haystack.components.preprocessors import RecursiveDocumentSplitter


def split(text, size, overlap):
    splitter = RecursiveDocumentSplitter(split_length=size, split_overlap=overlap)
    splitter.warm_up()
    return [
        {"text": d.content, "start": d.meta["split_idx_start"]}
        for d in splitter.run([Document(content=text)])["documents"]
    ]
