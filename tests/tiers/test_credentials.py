import pytest

from conformance.engine.errors import UsageError
from conformance.tiers.credentials import Access
from conformance.tiers.route import Route

KEY, URL = "sk-sentinel-4f1d", "http://127.0.0.1:9/sentinel"


def test_the_route_comes_from_options_over_the_environment():
    env = {"DEEPSEEK_API_KEY": f"{KEY}\n", "DEEPSEEK_BASE_URL": f"{URL}/", "MINE": "another-key"}
    assert Access().route(env) == Route(URL, "deepseek-flash", KEY)
    assert Access("http://127.0.0.1:7", "m", "MINE").route(env) == Route("http://127.0.0.1:7", "m", "another-key")


@pytest.mark.parametrize(
    ("access", "key", "words"),
    [
        (Access(URL), "", "set DEEPSEEK_API_KEY"),
        (Access(URL, key_env=KEY), KEY, "not the key"),
        (Access(URL), "sentinel key", "no space"),
        (Access(URL), "npm", "8 or more"),
        (Access(""), KEY, "not an http"),
        (Access("127.0.0.1:9/sentinel"), KEY, "not an http"),
        (Access("http://127.0.0.1:sentinel"), KEY, "not an http"),
        (Access("http://me:sentinel@127.0.0.1:9"), KEY, "holds a user"),
        (Access(f"{URL}?key=sentinel"), KEY, "a query"),
    ],
)
def test_an_error_names_the_cause_and_repeats_no_value(access, key, words):
    with pytest.raises(UsageError, match=words) as error:
        access.route({"DEEPSEEK_API_KEY": key})
    assert "sentinel" not in str(error.value) + repr(access)


def test_the_subjects_environment_keeps_all_but_keys_headers_and_endpoints():
    kept = {"PATH": "/usr/bin", "STORE_TOKEN": "the subject's own"}
    dropped = {
        "MINE": KEY,
        "COPY": f"Bearer {KEY}",
        "WHERE": URL,
        "OPENAI_ORG": "o",
        "X_API_KEY": "k",
        "X_HEADERS": "h",
    }
    assert Access(URL, key_env="MINE").scrubbed(kept | dropped) == kept
