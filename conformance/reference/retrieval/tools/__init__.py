"""The `search` and `edit` tools that a model is shown. They work over any session that keeps the contract."""

from conformance.reference.retrieval.tools.editing import EDIT_SCHEMA, edit
from conformance.reference.retrieval.tools.result import ToolResult
from conformance.reference.retrieval.tools.searching import SEARCH_SCHEMA, search

__all__ = ["EDIT_SCHEMA", "SEARCH_SCHEMA", "ToolResult", "edit", "search"]
