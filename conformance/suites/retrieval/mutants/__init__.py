"""The retrieval reference with one fault each."""
