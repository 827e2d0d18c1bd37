"""Subjects in any language: JSON-RPC 2.0, one message a line, on a child's stdin and stdout."""
