"""The libraries' splitters of documents. `make(size)` gives the splitter."""
