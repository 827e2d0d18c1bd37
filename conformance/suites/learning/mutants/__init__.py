"""The learning reference with one fault each."""
