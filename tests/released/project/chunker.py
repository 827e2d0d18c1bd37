"""Fixed windows. Its known fault: a short last window is lost."""


def split(text, size, overlap):
    if size < 1 or not 0 <= overlap < size:
        raise ValueError("bad size or overlap")
    chunks = [text[start : start + size] for start in range(0, len(text), size)]
    return chunks[:-1] if len(chunks) > 1 and len(chunks[-1]) < size else chunks
