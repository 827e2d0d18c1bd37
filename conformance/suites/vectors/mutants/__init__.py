"""Vector stores with one fault each."""
