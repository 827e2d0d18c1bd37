"""Presets that another package offers."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest

from conformance.engine import mismatches
from conformance.engine.calling import Raised
from conformance.engine.errors import UsageError
from conformance.engine.redaction import masked
from conformance.subjects import LoadedSubject, presets, resolve
from conformance.suites.chunking.case import Split

PRESET = """
    from conformance.subjects.presets import from_source

    PACKAGES, VARIANTS = ("offering",), ("whole",)

    def build(variant):
        return from_source("chunking", "def split(text, size, overlap): return [text]", {})
"""

WITH_SERVER = """
    from conformance.subjects.presets import from_factory

    PACKAGES, VARIANTS = (), ("server",)

    def connect(url):
        def split(text, size, overlap):
            print("asking", url)
            raise NameError(url)

        yield split
        raise OSError(url)

    def build(variant, *, url, overrides):
        return from_factory("chunking", {"size": overrides.get("size", "hard")}, connect, url)
"""
URL = "db://me:hunter2@127.0.0.1:9/x"


@pytest.fixture
def offer(kit, monkeypatch):
    def offer(source, place="offered_preset"):
        kit.write("site/offering-3.dist-info/METADATA", "Name: offering\nVersion: 3\n")
        kit.write("site/offering-3.dist-info/entry_points.txt", f"[conformance.presets]\noffered = {place}\n")
        kit.write("site/offered_preset.py", source)
        monkeypatch.syspath_prepend(kit.path / "site")

    yield offer
    sys.modules.pop("offered_preset", None)
    mismatches.LOADED.clear()


def test_an_entry_point_is_a_subject(offer):
    offer(PRESET)
    subject = resolve("offered", {})
    assert (subject.parts["chunking"].split("ab", 2, 0), subject.versions) == (["ab"], {"offering": "3"})


def test_one_that_cannot_be_imported_is_no_fault_of_the_kit(offer):
    offer("import absent_library")
    with pytest.raises(UsageError, match=r"offered cannot be loaded.*absent_library"):
        resolve("offered", {})


def test_an_entry_point_may_name_an_attribute(offer):
    offer(f"{PRESET}    class Own:\n        PACKAGES, VARIANTS, build = (), ['own'], build", "offered_preset:Own")
    assert resolve("offered:own", {}).parts["chunking"].split("ab", 2, 0) == ["ab"]


def test_build_may_be_a_generator(offer):
    offer(PRESET.replace("return from", "yield from") + "        raise OSError('torn down')\n")
    subject = resolve("offered", {})
    with pytest.raises(Raised, match="torn down"):
        subject.close()


@pytest.mark.parametrize(
    ("options", "error"),
    [
        (",ulr=x", 'no option "ulr"; did you mean "url"'),
        (",url", "KEY=VALUE"),
        ("", "missing a required.*url"),
        (",url=$NOT_SET_ANYWHERE", "NOT_SET_ANYWHERE is not set"),
        (f",url={masked(URL)}", "is masked"),
    ],
)
def test_a_bad_option_is_named(offer, options, error):
    offer(WITH_SERVER)
    with pytest.raises(UsageError, match=error):
        resolve(f"offered{options}", {})


def test_a_preset_reads_options_and_overrides(offer):
    offer(WITH_SERVER)
    assert resolve("offered:server,url=x", {"size": "soft"}).capabilities == {"size": "soft"}
    split = resolve("langchain:character,separator=,", {}).parts["chunking"].split
    assert [chunk["text"] for chunk in split("ab,cd", 2, 0)] == ["ab", "cd"]


@pytest.mark.parametrize("value", [URL, "$DATABASE"])
def test_a_password_is_in_no_output(kit, offer, value):
    offer(WITH_SERVER)
    kit.write("case.json", '{"suite": "chunking", "input": {"text": "ab", "size": 4, "overlap": 0}}')
    env = {"DATABASE": URL, "PYTHONPATH": os.pathsep.join(sys.path)}
    ran = kit("replay", "case.json", "--subject", f"offered,url={value}", env=env)
    files = [path.read_text(encoding="utf-8") for path in (kit.path / ".conformance").rglob("*.*")]
    output = "".join([ran.out, ran.err, str(ran.report), *files])
    assert "NameError: db://me:***" in output
    assert "hunter2" not in output
    snippet = ran.check("chunking.no-crash")["findings"][0]["snippet"]
    done = subprocess.run([sys.executable, "-c", snippet], env=kit.env | env, capture_output=True, text=True)
    url = masked(value).replace("$DATABASE", URL)
    assert f"NameError: {url}" in done.stderr
    assert f"OSError: {url}" in done.stderr


def test_the_named_suite_decides_between_presets_of_one_name(kit, monkeypatch):
    from conformance.suites.memory import presets as package

    kit.write("more/langchain.py", PRESET.replace('("offering",)', "()").replace("chunking", "memory"))
    monkeypatch.setattr(package, "__path__", [str(kit.path / "more")])
    asked = [("", ()), ("", ("pool", "memory")), ("whole", ()), ("words", ("memory",))]
    served = [next(iter(presets.load("langchain", variant, suites=suites).parts)) for variant, suites in asked]
    del sys.modules[f"{package.__name__}.langchain"]
    assert served == ["chunking", "memory", "memory", "chunking"]


LIBRARY = """
    class Splitter:
        def split(self, text):
            return [text]

        def broken(self, text):
            return text.missing

        def each(self, text, callback):
            return callback([text])

    class Model:
        def __getattr__(self, name):
            raise AttributeError(name)
"""
DRIVER = """
    import offered_library as library
    from conformance.subjects.presets import from_factory

    PACKAGES, VARIANTS, OLDEST = ("offering",), ("whole",), {"offering": "4.1"}

    def make():
        return lambda text, size, overlap: %s

    def build(variant):
        return from_factory("chunking", {}, make)
"""


def driven(kit, offer, expression):
    kit.write("site/offered_library.py", LIBRARY)
    offer(DRIVER % expression)
    return LoadedSubject("offered", {}).tester("chunking")


@pytest.mark.parametrize(
    "expression",
    [
        "library.Splitter().split_text(text)",
        "library.Splitter().split(text, size=size)",
        "library.NewSplitter()",
        "library.Model().split(text)",
        "library.Splitter().split(text)['chunks']",
    ],
)
def test_a_presets_own_error_ends_the_run_and_names_the_oldest_release(kit, offer, expression):
    with pytest.raises(UsageError, match=r"offered cannot drive offering 3: .* oldest .* offering 4\.1"):
        driven(kit, offer, expression).judge(Split("ab", 4, 0), 10)


@pytest.mark.parametrize(
    "expression",
    [
        "library.Splitter().broken(text)",
        "library.Splitter().each(text, lambda given: given.split())",
        "library.Splitter().split(text).sort().chunks",
        "divmod(text, size)",
    ],
    ids=["in its code", "in a callback", "a reply of None", "in native code"],
)
def test_the_librarys_error_stays_its_crash(kit, offer, expression):
    judgement = driven(kit, offer, expression).judge(Split("ab", 4, 0), 10)
    assert [each.check for each in judgement.failures] == ["chunking.no-crash"]


@pytest.mark.parametrize(("oldest", "noted"), [("10", True), ("3.0", False)])
def test_a_failure_on_an_older_release_says_so(kit, offer, oldest, noted):
    offer(PRESET + f"\n    OLDEST = {{'offering': '{oldest}'}}")
    ran = kit.quick("--subject", "offered", "-k", "size-bound", env={"PYTHONPATH": str(kit.path / "site")})
    assert (ran.status, "offering 3 is older than" in ran.out) == (1, noted)


def test_an_option_that_the_release_lacks_costs_only_its_cases(kit, offer):
    tester = replace(driven(kit, offer, "library.Splitter().split(text, trim=True)"), configure=None)
    assert "argument 'trim'" in tester.judge(Split("ab", 4, 0, options={"trim": 1}), 10).unavailable
