"""The learning release decision."""
