"""Presets that another package offers."""

import sys

import pytest

from conformance.engine.errors import UsageError
from conformance.subjects import resolve

PRESET = """
    from conformance.subjects.presets import from_source

    PACKAGES, VARIANTS = ("offering",), ("whole",)

    def build(variant):
        return from_source("chunking", "def split(text, size, overlap): return [text]", {})
"""


@pytest.fixture
def offer(kit, monkeypatch):
    def offer(source):
        kit.write("site/offering-3.dist-info/METADATA", "Name: offering\nVersion: 3\n")
        kit.write("site/offering-3.dist-info/entry_points.txt", "[conformance.presets]\noffered = offered_preset\n")
        kit.write("site/offered_preset.py", source)
        monkeypatch.syspath_prepend(kit.path / "site")

    yield offer
    sys.modules.pop("offered_preset", None)


def test_an_entry_point_is_a_subject(offer):
    offer(PRESET)
    subject = resolve("offered", {})
    assert (subject.parts["chunking"].split("ab", 2, 0), subject.versions) == (["ab"], {"offering": "3"})


def test_one_that_cannot_be_imported_is_no_fault_of_the_kit(offer):
    offer("import absent_library")
    with pytest.raises(UsageError, match=r"offered cannot be loaded.*absent_library"):
        resolve("offered", {})
