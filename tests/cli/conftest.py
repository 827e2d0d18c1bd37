import pytest

from conformance.cli.app import app
from conformance.engine.errors import UsageError


@pytest.fixture
def refusal(kit, monkeypatch):
    """The error that a command line ends in. It runs in this process, since starting one is most of such a test."""
    monkeypatch.chdir(kit.path)

    def refusal(*words):
        with pytest.raises(UsageError) as raised:
            app([str(word) for word in words], standalone_mode=False)
        return str(raised.value)

    return refusal
