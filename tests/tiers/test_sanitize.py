import pytest

from conformance.tiers.route import Route
from conformance.tiers.sanitize import sanitize

PATHS = {"/a/app": "$BUNDLE_ROOT", "/a/app/home/": "$DSH_HOME", r"C:\dsh": "$DSH_HOME", "": "$NODE", "/": "$NODE"}


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("/a/app/x and file:///a/app.", "$BUNDLE_ROOT/x and file://$BUNDLE_ROOT."),
        ("/a/app/home/x", "$DSH_HOME/x"),
        ("/a/app/homework", "$BUNDLE_ROOT/homework"),
        ("/a/app2/x /a/app.old /b/a/app", "/a/app2/x /a/app.old /b/a/app"),
        (r'"C:\\dsh\\x\n/a/app"', r'"$DSH_HOME\\x\n$BUNDLE_ROOT"'),
        ("/a/app/home/sessions/--a-app--/session-1/session.v4.zstd", "$DSH_HOME/sessions/session-1/session.v4.zstd"),
        (r"C:\dsh\sessions\--a-app--\session-1\other.txt", r"$DSH_HOME\sessions\session-1\other.txt"),
        ("$DSH_HOME/sessions/session-1/session.jsonl.zstd", "$DSH_HOME/sessions/session-1/session.jsonl.zstd"),
    ],
)
def test_whole_paths_are_replaced_in_values_and_keys(text, clean):
    assert sanitize({text: [text, 1, None, True]}, PATHS) == {clean: [clean, 1, None, True]}
    assert sanitize(clean, PATHS) == clean


def test_keys_that_become_equal_both_stay():
    assert sanitize({"k1": 1, "k2": 2}, {}, ["k1", "k2", ""]) == {"[redacted]": 1, "[redacted] (2)": 2}


def test_a_secret_of_the_environment_is_in_no_evidence(monkeypatch):
    monkeypatch.setenv("OTHER_API_KEY", "env-4Hs8vB")
    assert sanitize(["got env-4Hs8vB", "password=code"], {}) == ["got ***", "password=code"]


def test_a_route_shows_neither_key_nor_endpoint():
    route = Route("https://llm.example:8443/v1/", "m", "sk-a+b")
    said = "Bearer sk-a+b to https://llm.example:8443/v1: llm.example not found"
    assert sanitize(said, {}, route.secrets) == "Bearer [redacted] to [redacted]: [redacted] not found"
    assert repr(route) == "Route(model='m')"
