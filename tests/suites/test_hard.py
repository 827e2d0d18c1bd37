import unicodedata
from collections import defaultdict
from types import SimpleNamespace

import msgspec
import msgspec.inspect as types
import pytest

from conformance.drawing.hard import CLASSES, FIELDS, LIMITS, SUBJECTS, allowed
from conformance.engine import codec
from conformance.engine.files import json_text, parse_json
from conformance.engine.judge import Judgement
from conformance.engine.search import Search, search
from conformance.register import all_suites, get_suite
from conformance.runner.run import searches
from conformance.runner.settings import Settings

# For each suite: the keys of a case's JSON that hold free text, and the catalogue's field for each.
KEYS = {
    "chunking": {"text": "text"},
    "digest": {"path": "path", "content": "content"},
    "retrieval": {"path": "path", "content": "content"},
    "pool": dict.fromkeys(("provider", "model", "account_id"), "name"),
    "learning": dict.fromkeys(("profileId", "workspaceId", "sessionId"), "identity")
    | {"id": "id", "statement": "statement", "keywordGroups": "keyword"}
    | {"overrideTerms": "override", "exclusions": "exclusion"},
    "memory": {"scope": "scope", "key": "key", "text": "text"},
    "ingestion": {"id": "id", "text": "text"} | dict.fromkeys(("tag", "team", "year"), "metadata"),
    "history": {"session": "session"} | dict.fromkeys(("content", "text", "query"), "text"),
    "trimming": dict.fromkeys(("content", "text", "query"), "text"),
    "vectors": {"id": "id", "text": "text", "key": "key", "value": "value"},
}
# Free text that does not come from the catalogue, and why.
OTHERS = {
    "chunking": {"beside": "they are the case's own text, a part of it, or plain"},
    "retrieval": {
        "query": "it quotes a file",
        "include": "it is a glob over the paths",
        "target": "it is a path",
        "separators": "they are options of the chunker, which has a suite of its own",
    },
    "pool": dict.fromkeys(("api_key", "base_url"), "it is a sentinel that is looked for in the output")
    | dict.fromkeys(("required_identity_fields", "required_snapshot_fields", "forbidden_fields"), "the fixture's")
    | {"seal": "it is a checksum"},
    "learning": {
        "prompt": "it is made of an item's terms",
        "item": "it is near an id",
        "lane": "the contract names the lanes",
        "level": "the contract names the levels",
        "locale": "it must be installed",
        "extra": "it holds the contract's own field names",
    },
    "memory": {
        "claims": "it names a scope",
        "query": "few cases have one",
        "notes": "few cases have any",
        "value": "it is that of a note, or a scope",
    },
    "history": dict.fromkeys(("id", "answers", "name"), "chat APIs take only plain ones")
    | {"url": "it holds an image", "arguments": "their text is under `query`", "beside": "it names a session"},
    "trimming": dict.fromkeys(("id", "answers", "name"), "chat APIs take only plain ones")
    | {"url": "it holds an image", "arguments": "their text is under `query`"},
    "vectors": {
        "collection": "it is a tenant's name, drawn with its near misses",
        "ids": "they are those of the records",
        "metadata": "it holds the keys and values of the filters",
        "nested": "its shape is what is tested",
    },
}


def default_run(suite, declared=None):
    """The very cases of `conformance run --seed 1`."""
    caps, cases = suite.capabilities(declared or {}), []

    def generate(_, seed, examples):
        order = Search(suite.name, seed, examples, 1, frozenset(), frozenset())
        search(suite.strategy(caps), order, lambda case, _: cases.append(codec.encode(case)) or Judgement())

    campaign = SimpleNamespace(tester=SimpleNamespace(suite=suite), over=False, wanted={"any"}, search=generate)
    for task in searches([SimpleNamespace(name=suite.name, campaign=campaign)], Settings(), 1):
        task(None)
    return cases


def values_by_key(value, key, found):
    if isinstance(value, dict):
        for name, each in value.items():
            values_by_key(each, name, found)
    elif isinstance(value, list | tuple):
        for each in value:
            values_by_key(each, key, found)
    else:
        found[key].add(value)
    return found


def leaves(kind, key, seen):
    if isinstance(kind, types.StructType):
        if kind.cls not in seen:
            seen.add(kind.cls)
            for field in kind.fields:
                yield from leaves(field.type, field.encode_name, seen)
    elif isinstance(kind, types.StrType | types.AnyType | types.LiteralType):
        yield key, kind
    else:
        inner = (getattr(kind, name, None) for name in ("type", "item_type", "value_type"))
        for each in filter(None, (*inner, *getattr(kind, "types", ()), *getattr(kind, "item_types", ()))):
            yield from leaves(each, key, seen)


@pytest.mark.parametrize("name", KEYS)
def test_each_class_that_a_field_allows_arrives_in_a_default_run(name):
    suite = get_suite(name)
    found = values_by_key(cases := default_run(suite), "", defaultdict(set))
    for case in cases:  # or its failure could not be replayed
        codec.decode(parse_json(json_text(case), "case"), suite.case_type, "case")
    fields = leaves(types.type_info(suite.case_type), "", set())
    generated = {key for key, kind in fields if not isinstance(kind, types.LiteralType) and found[key] - {None}}
    assert generated - KEYS[name].keys() - OTHERS.get(name, {}).keys() == set()
    missing = []
    for field in set(KEYS[name].values()):
        texts = {each for key in KEYS[name] if KEYS[name][key] == field for each in found[key] if isinstance(each, str)}
        if (name, field) == ("digest", "content"):  # JSON leaves an empty one out
            texts |= {file.get("content", "") for case in cases for file in case["files"]}
        whole = "\x01".join(texts)
        missing += [
            (field, kind)
            for kind in allowed(f"{name}.{field}")
            if not any(value in whole if value else value in texts for value in CLASSES[kind])
        ]
    assert missing == []
    if name in ("memory", "vectors"):
        assert max(found["count"]) > 1000 and sum(limit + 1 in found["count"] for limit in LIMITS) >= 5


def test_a_document_holds_no_free_text_but_real_phrases_and_each_of_its_shapes_arrives_in_a_default_run():
    suite = get_suite("documents")
    cases = default_run(suite, suite.reference_capabilities[""])
    whole = [msgspec.convert(case, suite.case_type) for case in cases]
    found = values_by_key(with_defaults(whole), "", defaultdict(set))
    fields = list(leaves(types.type_info(suite.case_type), "", set()))
    free = {key for key, kind in fields if not isinstance(kind, types.LiteralType) and found[key] - {None, ""}}
    assert free == {"phrase"}
    shapes = [(key, value) for key, kind in fields for value in getattr(kind, "values", ())]
    assert len(shapes) > 50 and [(key, value) for key, value in shapes if value not in found[key]] == []


def with_defaults(value):
    if isinstance(value, msgspec.Struct):
        return dict(zip(value.__struct_encode_fields__, with_defaults(msgspec.structs.astuple(value)), strict=True))
    return [with_defaults(each) for each in value] if isinstance(value, list | tuple) else value


def test_every_suite_and_field_is_looked_at_and_what_is_left_out_has_a_reason():
    assert KEYS.keys() | {"documents"} == {suite.name for suite in all_suites()}
    assert FIELDS.keys() == {f"{name}.{field}" for name, keys in KEYS.items() for field in keys.values()}
    assert all(kind in {*CLASSES, SUBJECTS} and reason for left in FIELDS.values() for kind, reason in left.items())


def test_the_classes_are_what_they_are_called():
    assert not any(letter.isascii() for value in CLASSES["non-latin"] for letter in value)
    assert all(unicodedata.normalize("NFKC", value) != value for value in CLASSES["normal-form"])
    assert all(max(value) > "\uffff" for value in CLASSES["astral"])
    assert all(value.isspace() for value in CLASSES["blank"])
