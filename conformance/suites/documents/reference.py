"""The reference splitter that the capabilities describe."""

from types import SimpleNamespace

from conformance.contracts.documents import DocumentCaps
from conformance.reference.documents import StructureSplitter
from conformance.reference.token_chunking import toy_count
from conformance.suites.documents.running import measurer


def for_capabilities(caps: DocumentCaps) -> object:
    if caps.size_unit == "token" and not caps.tokenizer:
        return SimpleNamespace(split_document=StructureSplitter(toy_count).split_document, count_tokens=toy_count)
    return StructureSplitter(measurer(None, caps))
