"""The real-embedding matrix: which models qualify on a fixture's tasks."""
