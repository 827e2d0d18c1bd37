"""Conformance tests for what an AI agent gets to see: chunking, workspace retrieval and scoped memory."""

__version__ = "0.1.0"
