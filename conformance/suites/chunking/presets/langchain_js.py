"""LangChain.js's recursive splitter, through Node. Its packages are those of the current folder."""

from collections.abc import Mapping
from pathlib import Path

from conformance.subjects.stdio.remote import connect
from conformance.subjects.subject import Subject
from conformance.suites.chunking.presets import chosen_tokenizer
from conformance.suites.tokens import tokenizer_file

PACKAGES = ()
VARIANTS = ("recursive-hf",)
_BRIDGE = Path(__file__).with_name("langchain_js_bridge.mjs")


def build(variant: str, *, overrides: Mapping[str, object] = {}) -> Subject:
    name = chosen_tokenizer(overrides)
    return connect("langchain-js", ["node", str(_BRIDGE), name, str(tokenizer_file(name))], {})
