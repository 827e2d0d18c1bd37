import re
import unicodedata

import pytest
from hypothesis import Phase, find, given, settings

from conformance import strategies as s
from conformance.engine.errors import UsageError

SEARCH = settings(max_examples=3000, database=None, derandomize=True, phases=[Phase.generate])
SOME = settings(max_examples=60, database=None, derandomize=True, deadline=None)

KINDS = {
    "text: prose": (s.texts(), lambda text: " the " in text),
    "text: code": (s.texts(), lambda text: "def f(x):" in text),
    "text: CJK": (s.texts(), lambda text: "检索" in text),
    "text: emoji": (s.texts(), lambda text: "😀" in text),
    "text: combining mark": (s.texts(), lambda text: any(map(unicodedata.combining, text))),
    "text: CRLF": (s.texts(), lambda text: "\r\n" in text),
    "text: lone CR": (s.texts(), lambda text: re.search("\r[^\n]", text)),
    "text: run past the size": (s.texts(200, 20), lambda text: re.search(r"(\S)\1{200}", text)),
    "corpus: not in case-blind order": (s.corpora(), lambda files: sorted(files) != sorted(files, key=str.lower)),
    "corpus: not in UTF-16 order": (
        s.corpora(),
        lambda files: sorted(files) != sorted(files, key=lambda path: path.encode("utf-16-be")),
    ),
    "corpus: not UTF-8": (s.corpora(), lambda files: any(b"\xff" in data for data in files.values())),
    "scope: profile": (s.scopes(), lambda scope: scope == {"level": "profile"}),
    "scope: workspace": (s.scopes(), lambda scope: scope.keys() == {"level", "workspaceId"}),
    "scope: session": (s.scopes(), lambda scope: scope.keys() == {"level", "sessionId"}),
    "prompt: default keywords": (s.prompts(), lambda prompt: "deploy" in prompt),
    "prompt: reordered": (s.prompts(["x1", "x2"]), lambda prompt: prompt.index("x2") < prompt.index("x1")),
    "prompt: far apart": (s.prompts(["x1", "x2"]), lambda prompt: abs(prompt.index("x2") - prompt.index("x1")) > 300),
    **{
        f"override: {form!a}": (s.override_variants("npm"), form.__eq__)
        for form in ("NPM", "(npm)", "请用npm", "npm@4", "ｎｐｍ", "n\u200bpm")
    },
    **{
        f"near miss: {other!a}": (s.near_misses("café"), other.__eq__)
        for other in ("caf", "café2", "CAFÉ", "caf%", "café/b", "café ", "cafe\u0301")
    },
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_promised_kind_is_reached(kind):
    strategy, is_of_kind = KINDS[kind]
    assert is_of_kind(find(strategy, is_of_kind, settings=SEARCH))


@SOME
@given(s.prompts("set up"), s.near_misses("a"), s.scopes(), s.texts(1))
def test_what_always_holds(prompt, other, scope, text):
    assert "set up" in prompt
    assert other not in ("", "a")
    assert type(scope) is dict and all(type(value) is str for value in scope.values())
    assert text.encode().decode() == text


@pytest.mark.parametrize("call", [lambda: s.texts(0), lambda: s.texts(8, 8), lambda: s.override_variants(" ")])
def test_bad_arguments_are_refused_at_once(call):
    with pytest.raises(UsageError, match=r"overlap|blank"):
        call()


def test_the_examples_in_the_docs_pass(root):
    [code] = re.findall(r"```python\n(# test_properties.*?)```", (root / "docs/pytest.md").read_text("utf-8"), re.S)
    exec(code, names := {})
    examples = [value for name, value in names.items() if name.startswith("test_")]
    assert examples and set(s.__all__) - {"Author", "HARD_VALUES"} <= names.keys()  # those are for suites
    for example in examples:
        SOME(example)()
