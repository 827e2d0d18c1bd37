"""Counting tokens, for the suites whose sizes may be in tokens. There is no fall back to characters."""

import operator
import os
import re
import textwrap
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from conformance.contracts.values import MalformedReply
from conformance.engine.calling import call
from conformance.engine.display import show
from conformance.engine.errors import UsageError
from conformance.engine.excerpts import path_in_script

Counter = Callable[[str], int]

_SURROGATE = re.compile("[\ud800-\udfff]")
_WAY_OUT = "give a Hugging Face name, such as gpt2, or the path of a tokenizer.json"


def token_counter(subject: object, tokenizer: str | None, *, special_tokens: bool = True) -> Counter:
    """The subject's own `count_tokens`, or else the named tokenizer's count, with those that it adds, such as [CLS].

    Raises `UsageError` if there is neither. Call it once in `Suite.set_up`; later calls load nothing.
    """
    if callable(own := getattr(subject, "count_tokens", None)):
        return lambda text: _count(call(own, _whole(text)))
    if not tokenizer:
        raise UsageError(
            "sizes are in tokens, but nothing counts them; give the subject a count_tokens(text) "
            "(on stdio, list it in optionalMethods), "
            "or pass --cap tokenizer=NAME with a Hugging Face name or a tokenizer.json"
        )
    loaded = load_tokenizer(tokenizer)
    return lambda text: len(loaded.encode(_whole(text), add_special_tokens=special_tokens))


@cache
def load_tokenizer(name: str) -> Any:
    """It neither truncates nor pads, whatever its file says: either would hide a chunk's real size."""
    try:
        from tokenizers import Tokenizer
    except ImportError as error:
        raise UsageError(f'the tokenizer "{name}" cannot be loaded ({error}); run: pip install tokenizers') from None
    file = tokenizer_file(name)
    try:
        tokenizer = Tokenizer.from_file(str(file))
        if hasattr(tokenizer, "compile"):  # from release 1.0
            tokenizer.truncation = tokenizer.padding = None
            return tokenizer.compile()
        tokenizer.no_truncation()
        tokenizer.no_padding()
        return tokenizer
    except Exception as error:  # the library raises the base class
        raise UsageError(f'the tokenizer "{name}" cannot be loaded ({_cause(error)}); {_WAY_OUT}') from None


@cache
def tokenizer_file(name: str) -> Path:
    """A file, a folder's tokenizer.json, or that of a model on the Hugging Face Hub, which is downloaded once."""
    if is_local(name):
        return path if (path := Path(name).expanduser()).is_file() else path / "tokenizer.json"
    if name.endswith(".json") or name.startswith((".", "/", "~")):
        raise UsageError(f'the tokenizer "{name}" cannot be loaded (no such file); {_WAY_OUT}')
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
    except ImportError as error:
        way_out = "run: pip install tokenizers huggingface-hub"
        raise UsageError(f'the tokenizer "{name}" cannot be loaded ({error}); {way_out}') from None
    try:
        kept = try_to_load_from_cache(name, "tokenizer.json")
        return Path(kept if isinstance(kept, str) else hf_hub_download(name, "tokenizer.json"))
    except Exception as error:
        raise UsageError(f'the tokenizer "{name}" cannot be loaded ({_cause(error)}); {_WAY_OUT}') from None


def counter_source(tokenizer: str | None, *, special_tokens: bool = True) -> str:
    """Python for a bug report's script. It defines `count_tokens`, unless the subject's source has done so."""
    if not tokenizer:
        return ""
    counting = f"count_tokens = lambda text: len(tokenizer.encode(text, add_special_tokens={special_tokens}))\n"
    return 'if "count_tokens" not in globals():\n' + textwrap.indent(tokenizer_source(tokenizer) + counting, "    ")


def tokenizer_source(name: str) -> str:
    """Python that binds `tokenizer` to what `load_tokenizer` gives."""
    loading = (
        f"from_file({path_in_script(str(tokenizer_file(name)))!a})" if is_local(name) else f"from_pretrained({name!a})"
    )
    return f"""\
import json
from tokenizers import Tokenizer

settings = json.loads(Tokenizer.{loading}.to_str())
tokenizer = Tokenizer.from_str(json.dumps(settings | {{"truncation": None, "padding": None}}))
tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
"""


def is_local(name: str) -> bool:
    path = os.path.expanduser(name)  # noqa: PTH111 (`Path` raises for an unknown user, and for a name that is too long)
    return os.path.isfile(path) or os.path.isfile(f"{path}/tokenizer.json")  # noqa: PTH113


def _whole(text: str) -> str:
    """No tokenizer takes half a character."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _count(reply: Any) -> int:
    if isinstance(reply, bool) or not hasattr(reply, "__index__") or operator.index(reply) < 0:
        raise MalformedReply(f"count_tokens returned {show(reply, 80)}; it must return a whole number, 0 or more")
    return operator.index(reply)


def _cause(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
