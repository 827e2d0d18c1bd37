"""Sliding windows."""


def split(text, size, overlap):
    if size < 1 or not 0 <= overlap < size:
        raise ValueError("bad size or overlap")
    starts = range(0, max(1, len(text) - overlap), size - overlap)
    return [text[start : start + size] for start in starts if text]
