"""The libraries' splitters as chunkers. `make(size, overlap)` gives the splitter."""
