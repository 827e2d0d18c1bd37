"""Retrieval with real models, by A3S Code's fixtures and records."""
