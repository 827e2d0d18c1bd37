"""Routes from `.a3s/config.acl`. No test here opens a connection."""

import json
import os
import sys

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from conformance.engine.errors import UsageError
from conformance.tiers import acl
from conformance.tiers.credentials import Access
from conformance.tiers.route import ROOT_ENV

KEY, URL = "sk-sentinel-77c1e0", "http://127.0.0.1:9/sentinel"
CONFIG = f"""
default_model = "acme/big/2"  # the model's label may hold a slash
unknown "block" {{ list = [1, -2.5, null, {{ a: 'b' }},] }}
providers "acme" {{
  apiKey = env("SENTINEL_VARIABLE")
  base_url = "{URL}/v1//"  // not a comment inside the string
  models "big/2" {{ api_key = env("UNSET") }}
  models "tuned" {{
    api_key = 'the-models-own-key'
    temperature = false
    sessionIdHeader = "X-Sentinel"
    limit = {{ context = 9, output = 7 }}
  }}
}}
providers "acme" {{ api_key = "a-later-providers-key" }}
"""
SPY = """
    import os
    from conformance.suites.learning.mutants.core import Core

    assert not {"COPY", "SENTINEL_VARIABLE"} & os.environ.keys()
"""
QUICK = settings(max_examples=60, deadline=None, database=None)
NAMES = st.text("abXY_", min_size=1, max_size=4)
TEXTS = st.text("a é😀\n\r\t\\\"'#/{}=,", max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.floats(-1e20, 1e20) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)


@pytest.fixture
def configured(tmp_path):
    def configured(text=CONFIG):
        (tmp_path / ".a3s").mkdir(exist_ok=True)
        (tmp_path / ".a3s" / "config.acl").write_text(text, encoding="utf-8")
        return {ROOT_ENV: str(tmp_path), "SENTINEL_VARIABLE": KEY}

    return configured


def test_the_default_route(configured):
    route = Access().retrieval_route(configured())
    assert (route.base_url, route.model, route.api_key, route.temperature) == (f"{URL}/v1", "big/2", KEY, True)
    assert "sentinel" not in repr(route).lower()


def test_a_models_settings_win(configured):
    route = Access(model="acme/tuned").retrieval_route(configured())
    got = route.api_key, route.temperature, route.max_tokens, route.session_header
    assert got == ("the-models-own-key", False, 7, "X-Sentinel")


def test_options_win_over_the_file(configured):
    route = Access("http://127.0.0.1:8", None, "MY_KEY").retrieval_route(
        configured("broken") | {"MY_KEY": "another-key"}
    )
    assert (route.base_url, route.api_key) == ("http://127.0.0.1:8", "another-key")


@pytest.mark.parametrize("text", [CONFIG, CONFIG + "}"])
def test_the_subject_gets_nothing_that_the_file_names(configured, text):
    assert Access().scrubbed(configured(text) | {"COPY": f"Bearer {KEY}", "KEPT": "yes"}) == {"KEPT": "yes"}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('env("SENTINEL_VARIABLE")', f'"{KEY}', "line 5: a string is not closed"),
        ('env("SENTINEL_VARIABLE")', KEY, "line 5: a bare word"),
        ('env("SENTINEL_VARIABLE")', 'sentinel("A")', "line 5: env is the only function"),
        ('env("SENTINEL_VARIABLE")', f'["{KEY}"]', "line 5: api_key must be a string"),
        ("SENTINEL_VARIABLE", "SENTINEL_UNSET", "line 7: the route has no api_key"),
        ("base_url =", "other =", "line 7: the route has no base_url"),
        ("http://", "sentinel://", "line 7: the base URL is not"),
        ("base_url =", "base_url = =", "line 6: column 14"),
        ('key" }\n', 'key"', "line 15: the file ends inside"),
        ("acme/big/2", "acme/sentinel", "line 4: this provider has no models block"),
        ("acme/big/2", "sentinel/big", "no providers block"),
        ("acme/big/2", "sentinel", "PROVIDER/MODEL"),
        ("null", "[" * 3000 + "]" * 3000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_gives_the_line_and_cause_but_no_value(configured, old, new, words):
    with pytest.raises(UsageError, match=words) as raised:
        Access().retrieval_route(configured(CONFIG.replace(old, new)))
    assert "sentinel" not in str(raised.value).lower()


def test_without_lark_only_the_route_file_is_refused(configured, kit):
    env = configured() | {"COPY": "Bearer the-models-own-key"}
    kit.write("shadow/sitecustomize.py", "import sys; sys.modules['lark'] = None")
    kit.write("spy.py", SPY)
    env["PYTHONPATH"] = os.pathsep.join([str(kit.path / "shadow"), *sys.path])
    assert kit("live", "learning", "--subject", "py:spy.py:Core", env=env).status == 0
    ran = kit("live", "search", "--record", env=env)
    assert (ran.status, "needs the live extra" in ran.err) == (2, True)


def test_a_missing_file(tmp_path):
    with pytest.raises(UsageError, match=r"config\.acl: cannot be read"):
        Access().retrieval_route({ROOT_ENV: str(tmp_path)})


@seed(1)
@QUICK
@given(st.lists(st.tuples(NAMES, VALUES), max_size=4), TEXTS, st.sampled_from(["\n", "\r\n", ' # "{\n', " // }\n"]))
def test_what_is_written_is_read_back(pairs, label, gap):
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in pairs]
    text = gap.join([f"kind {json.dumps(label, ensure_ascii=False)} {{", *lines, "}"])
    found = acl.parse(text, {}).child("kind", label).items
    assert found == tuple(acl.Setting(line, *pair) for line, pair in enumerate(pairs, 2))


@seed(1)
@QUICK
@given(st.integers(0, len(CONFIG)), st.integers(0, 6), TEXTS)
def test_damage_is_read_or_refused_without_a_value(at, cut, inserted):
    try:
        assert isinstance(acl.parse(CONFIG[:at] + inserted + CONFIG[at + cut :], {}), acl.Block)
    except UsageError as error:
        assert ": line " in str(error) and "sentinel" not in str(error).lower()
