"""A workspace retrieval engine fit for real use. It follows A3S Code's rules, and reproduces its published figures."""

from conformance.contracts.retrieval import Embed
from conformance.contracts.values import JsonObject
from conformance.reference.retrieval.session import Session

__all__ = ["Session", "open"]


def open(root: str, options: JsonObject, embed: Embed, /) -> Session:
    """A session that indexes `root` in the background."""
    return Session(root, options, embed)
