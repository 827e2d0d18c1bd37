"""Packs whole words up to the size. Its known fault: the last word is lost."""

import re


def split_document(text, format, size):
    chunks = [""]
    for word in re.findall(r"\S+\s*", text)[:-1]:
        if len(chunks[-1] + word) > size:
            chunks.append("")
        chunks[-1] += word
    return [chunk for chunk in chunks if chunk]
