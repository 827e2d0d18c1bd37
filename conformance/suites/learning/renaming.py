"""The same case in other words: every ASCII letter of its ids, identities, terms and prompts is rotated."""

import codecs

import msgspec

from conformance.contracts.values import STEP_TAG, Json
from conformance.engine import codec
from conformance.suites.learning.case import Steps

FILE_NAME = "dsh-learning-store.json"
RENAMED_FILE_NAME = "not yet/made/记忆 2.data"
# These hold the contract's own words.
_KEPT = (STEP_TAG, "level", "extra", "locale", "log")


def renamed(case: Steps) -> Steps:
    return msgspec.convert(_rotate(codec.encode(case)), Steps)


def _rotate(node: Json) -> Json:
    if isinstance(node, dict):
        return {key: value if key in _KEPT else _rotate(value) for key, value in node.items()}
    if isinstance(node, list):
        return [_rotate(item) for item in node]
    return codecs.encode(node, "rot13") if isinstance(node, str) else node
