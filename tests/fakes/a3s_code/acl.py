"""A strict reader for the part of ACL that routes need: strings, and labelled blocks."""

import re

_TOKEN = re.compile(r'\s*(?:"((?:[^"\\\n\r]|\\[nrt\\"])*)"|(\w+|[={}]))')
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


def parse(text):
    tokens, at = [], 0
    while text[at:].strip():
        if not (match := _TOKEN.match(text, at)):
            raise ValueError(f"ACL syntax error at offset {at}")
        tokens.append(match[2] or re.sub(r"\\(.)", lambda pair: _ESCAPED.get(pair[1], pair[1]), match[1]))
        at = match.end()
    return _block(iter(tokens))


def _block(tokens):
    found = {}
    for key in tokens:
        if key == "}":
            break
        label, value = next(tokens), next(tokens)
        if key in ("providers", "models"):
            found.setdefault(key, {}).setdefault(label, _block(tokens))
        elif label == "=":
            found[key] = value
        else:
            raise ValueError(f"ACL syntax error after {key}")
    return found
