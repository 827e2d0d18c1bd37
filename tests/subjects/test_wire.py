"""What the protocol makes of a contract's signatures."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Protocol

import pytest

from conformance.contracts.values import MalformedReply
from conformance.engine.calling import Raised, call
from conformance.engine.errors import UsageError
from conformance.engine.refusals import is_refusal
from conformance.subjects.stdio import connection, messages, remote

RELEASED = Path(__file__).with_name("protocol_1")
SHELF = """
import pathlib, time
from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Protocol

import msgspec, numpy

from conformance.contracts.wire import optional
from conformance.subjects.subject import Subject

class Book(msgspec.Struct):
    title: str
    cover: bytes = b""

class Shelf(Protocol):
    def find(self, top_k: int, where: dict[str, str] | None = None, *, tag: str | None = "new") -> list[object]: ...
    @optional
    def reopen(self) -> "Shelf": ...
    @optional
    def burn(self) -> None: ...

class Library(Protocol):
    def open_shelf(self) -> Shelf: ...
    def sort_books(self, books: list[Book], weigh: Callable[[Book, int], int]) -> Iterable[Book]: ...
    def first(self, kind: str) -> Book: ...
    @optional
    def count_tokens(self, text: str) -> int: ...
    @optional
    def lend(self) -> None: ...

def shelf(depth=0):
    return SimpleNamespace(find=lambda k, where, /, *, tag: [depth, k, where, tag], reopen=lambda: shelf(depth + 1))

def first(kind):
    if kind == "refused":
        raise KeyError(kind)
    if kind == "slow":
        pathlib.Path("asleep").touch()
        time.sleep(60)
    return {"malformed": 5}[kind]

def subject():
    library = SimpleNamespace(
        open_shelf=shelf,
        sort_books=lambda books, weigh: iter(sorted(books, key=lambda book: weigh(book, 2))),
        first=first,
        count_tokens=len,
    )
    chunker = SimpleNamespace(split=lambda *_: numpy.array([[0, 1]]))
    return Subject({"library": library, "chunking": chunker}, close=pathlib.Path("closed").touch)

if __name__ == "__main__":
    from conformance.cli import main
    from conformance.subjects.stdio import messages

    known = messages.get_suite
    messages.get_suite = lambda name: SimpleNamespace(contract=Library) if name == "library" else known(name)
    main()
"""
SERVE = [sys.executable, "shelves.py", "serve", "--subject", "py:__main__:subject"]


def register(monkeypatch, name, contract):
    known, suite = messages.get_suite, type("Suite", (), {"contract": contract})
    for module in (messages, connection):
        monkeypatch.setattr(module, "get_suite", lambda asked: suite if asked == name else known(asked))


@pytest.fixture
def shelves(tmp_path, monkeypatch):
    (tmp_path / "shelves.py").write_text(SHELF, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    register(monkeypatch, "library", (module := __import__("shelves")).Library)
    yield module
    del sys.modules["shelves"]
    messages.methods_of.cache_clear()


def test_both_ends_send_the_lines_that_the_release_sent(tmp_path):
    subprocess.run([sys.executable, RELEASED / "converse.py", "converse", tmp_path / "log"], check=True, timeout=60)
    released = (RELEASED / "released.txt").read_text().splitlines()
    assert (tmp_path / "log").read_text().splitlines() == released
    assert len({json.loads(line[2:]).get("method") for line in released} - {None}) == 30


def test_a_plain_protocol_is_served_as_it_is_called(shelves):
    subject, book = remote.connect("shelves", SERVE, {}), shelves.Book
    library = subject.parts["library"]
    try:
        books = [book("long", b"\xff"), book("a")]
        assert library.sort_books(books, lambda each, times: len(each.title) * times) == books[::-1]
        assert library.count_tokens("abc") == 3
        shelf = library.open_shelf()
        assert shelf.reopen().find(top_k=1, where={"a": "b"}, tag=None) == [1, 1, {"a": "b"}, None]
        assert shelf.find(2) == [0, 2, None, "new"]
        assert not (hasattr(library, "lend") or hasattr(library, "find") or hasattr(shelf, "burn"))
        assert subject.parts["chunking"].split("a", 1, 0) == [{"start": 0, "end": 1}]
        with pytest.raises(MalformedReply, match=r"library\.first returned 5"):
            library.first("malformed")
        for kind in ("refused", "looked up"):
            with pytest.raises(Raised, match="KeyError") as raised:
                call(library.first, kind)
            assert is_refusal(raised.value) == (kind == "refused")
        assert not Path("closed").exists()
    finally:
        subject.close()
    assert Path("closed").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_in_a_call_tears_the_subject_down(shelves):
    with subprocess.Popen(SERVE, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(b'{"id":1,"method":"library.first","params":{"kind":"slow"}}\n')
        server.stdin.flush()
        while not Path("asleep").exists():
            with pytest.raises(subprocess.TimeoutExpired):
                server.wait(0.05)
        server.terminate()
        server.wait(30)
    assert Path("closed").exists()


def test_two_methods_of_one_name_are_refused(monkeypatch):
    class Inner(Protocol):
        def close(self) -> None: ...

    class Outer(Protocol):
        def open(self) -> Inner: ...
        def close(self) -> None: ...

    register(monkeypatch, "twice", Outer)
    with pytest.raises(UsageError, match=r"twice\.close.*@Wire"):
        messages.methods_of("twice")


def test_a_contract_that_the_kit_lacks_is_named():
    hello = {"id": 1, "result": {"protocolVersion": 1, "contracts": ["chunkng"]}}
    with pytest.raises(UsageError, match=r'initialize names the contract "chunkng".*"chunking"'):
        remote.connect("adapter", [sys.executable, "-c", f"input(); print({json.dumps(hello)!r})"], {})
