"""The pool reference with one fault each."""
