"""The libraries' splitters of documents. `make(size)` gives the splitter."""

# The size with which a splitter is made to see what it is.
SIZE = 1000
