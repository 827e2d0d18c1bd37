import copy
import functools
import html
import json
import re
import textwrap
import unicodedata
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from conformance.contracts.documents import DocumentCaps, Passage
from conformance.contracts.values import Unavailable
from conformance.engine import codec, judge
from conformance.engine.backend import BACKEND
from conformance.engine.calling import Raised
from conformance.engine.check import Violation
from conformance.engine.corpus import LeftOut
from conformance.engine.suite import REFUSED
from conformance.mutants import find_mutant
from conformance.reference.documents import split_document
from conformance.suites.documents import SUITE
from conformance.suites.documents.case import Document, Heading, Items, Paragraph, Span, Statement
from conformance.suites.documents.rendering import outline_of, text_of
from conformance.suites.documents.strategies import documents
from conformance.suites.documents.words import WORD
from conformance.suites.splitter_calls import Call, split_by

MARKUP = ("markdown", "html")
TEXTS = (*MARKUP, "python")
few = settings(
    max_examples=25,
    backend=BACKEND,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


def faults(split, case, **capabilities):
    """Each rule that fails, with its kind and message. As in a run, one that follows from another stays quiet."""
    caps = SUITE.capabilities({"formats": [case.format], "document_size": "none", **capabilities})
    trace, found, quiet = SUITE.run(SimpleNamespace(split_document=split), case, caps), {}, set()
    for check in SUITE.rules:
        if quiet.intersection(earlier.id for earlier in check.after):
            quiet.add(check.id)
        elif check.claimed(caps):
            try:
                check.holds(case, trace, caps)
            except Violation as violation:
                found[check.id.removeprefix("documents."), violation.kind] = str(violation)
                quiet.add(check.id)
    return found


def as_text(case):
    return Document(case.format, case.size, text_of(case))


@pytest.mark.parametrize("syntax", ["atx", "any"])
@few
@given(documents(DocumentCaps(formats=MARKUP)))
def test_real_parsers_read_a_document_as_its_tree_says(syntax, case):
    caps = DocumentCaps(heading_syntax=syntax)
    tree, parsed = outline_of(case, caps), outline_of(as_text(case), caps)
    if tree.phrases:  # they are not among the tree's words
        read = " ".join(word.text for word in parsed.words)
        for phrase in tree.phrases.values():
            assert " ".join(WORD.findall(" ".join(phrase))) in read or phrase.before not in tree.content, tree.text
        assert [word.text for word in tree.words] == [word.text for word in parsed.words if word.text in tree.dealt]
        return

    def reading(outline):
        words = [(word.text, word.place, word.above, word.heading, word.piece) for word in outline.words]
        titles, units = ([each[:2] for each in parts] for parts in (outline.titles, outline.units))
        return words, titles, outline.lines, outline.filled, units

    assert reading(tree) == reading(parsed), tree.text
    assert len(tree.dealt) >= len(tree.content)


def rewriting(change):
    return lambda text, format, size: [change(chunk) for chunk in split_document(text, format, size)]


def windows(overlap, title=""):
    def split(text, format, size):
        step = max(1, size - overlap)
        return [title + text[start : start + size] for start in range(0, len(text), step)]

    return split


def in_metadata(text, format, size):
    chunks = split_document(text, format, 10**6)
    if format == "html":
        return [
            Passage(chunk.text.partition("\n\n")[2] if chunk.headings else chunk.text, chunk.headings)
            for chunk in chunks
        ]
    return [{"text": re.sub(r"\A *#+\s.*", "", chunk.text), "headings": list(chunk.headings)} for chunk in chunks]


def overlapping(text, format, size):
    chunks = split_document(text, format, size)
    tails = ["", *(" ".join(chunk.text.split()[-2:]) + "\n" for chunk in chunks)]
    return [Passage(tail + chunk.text, chunk.headings) for tail, chunk in zip(tails, chunks, strict=False)]


def without_tags(text, format, size):
    text = re.sub(r"(?s)<(script|style|head)>.*?</\1>|<!--.*?-->", " ", text)
    return [html.unescape(re.sub("<[^>]*>", " ", text))]


def paragraphs(text, format, size):
    chunks = [""]
    for part in re.split(r"\n\s*\n", text):
        chunks += [""] * (len(chunks[-1] + part) > size)
        chunks[-1] += part + "\n\n"
    return [chunk.rstrip() for chunk in chunks if chunk.strip()]


def rewritten(change):
    return rewriting(lambda chunk: Passage(change(chunk.text), tuple(map(change, chunk.headings))))


def without_accents(text):
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def without_repeats(text, format, size):
    seen = set()
    return [
        re.sub("(?s)<p>.*?</p>", lambda found: "<hr>" if found[0] in seen else seen.add(found[0]) or found[0], text)
    ]


def indexed(value):
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else None
    return value if members is None else {str(key): indexed(member) for key, member in members}


CUTS, LAYOUT = {"whole-blocks"}, {"code-layout"}
# Each habit with its formats, its capabilities and the `should` rules that it may break.
HABITS = {
    "reference": (split_document, (*TEXTS, "json"), {"document_size": "hard", "heading_syntax": "any"}, set()),
    "soft": (split_document, (*TEXTS, "json"), {"document_size": "soft"}, set()),
    "paragraphs": (paragraphs, ("markdown",), {"document_size": "paragraphs"}, CUTS | LAYOUT),
    "upper case": (rewritten(str.upper), TEXTS, {"rewrites": "case"}, set()),
    "no accents": (rewritten(without_accents), (*TEXTS, "json"), {"rewrites": "unicode"}, set()),
    "no numbers": (rewritten(lambda text: re.sub(r"\d+", "N", text)), ("html",), {"rewrites": "numbers"}, set()),
    "no signs": (
        rewritten(lambda text: re.sub(r"[^\w\s\U0001f300-\U0001faff]", "", text)),
        ("html",),
        {"rewrites": "punctuation"},
        LAYOUT,
    ),
    "no repeats": (without_repeats, ("html",), {"rewrites": "repeats"}, set()),
    "whole and parts": (
        lambda text, *rest: [text, *split_document(text, *rest)],
        ("markdown",),
        {"repetition": "any"},
        set(),
    ),
    "wide overlap": (windows(50), TEXTS, {"document_size": "hard"}, CUTS),
    "title": (
        rewriting(lambda chunk: Passage(f"Notes.txt\n{chunk.text}", ("Notes", *chunk.headings))),
        TEXTS,
        {},
        set(),
    ),
    "path": (rewriting(lambda chunk: f"{' > '.join(chunk.headings)}\n\n{chunk.text}"), TEXTS, {}, set()),
    "in text": (rewriting(lambda chunk: {"text": chunk.text, "headings": []}), TEXTS, {}, set()),
    "in metadata": (in_metadata, MARKUP, {}, set()),
    "two levels": (
        rewriting(lambda chunk: Passage(chunk.text, chunk.headings[:2])),
        MARKUP,
        {"heading_levels": 2},
        set(),
    ),
    "overlap": (overlapping, TEXTS, {}, LAYOUT),
    "squeezed": (rewriting(lambda chunk: Passage(" ".join(chunk.text.split()), chunk.headings)), TEXTS, {}, LAYOUT),
    "decoded": (lambda text, format, size: [html.unescape(text)], MARKUP, {}, set()),
    "no markup": (without_tags, ("html",), {}, set()),
    "no marks": (lambda text, *_: [re.sub(r"\]\(.*?\)|[*_`#\[\\]", "", text)], ("markdown",), {}, LAYOUT),
    "whole": (lambda text, format, size: [text], (*TEXTS, "json"), {}, set()),
    "windows": (windows(0), TEXTS, {"document_size": "hard"}, CUTS),
    "titled windows": (windows(2, "Title: notes\n"), TEXTS, {}, CUTS),
    "sorted": (lambda text, *_: [json.dumps(json.loads(text), sort_keys=True, indent=1)], ("json",), {}, set()),
    "indexed": (lambda text, *_: [json.dumps(indexed(json.loads(text)))], ("json",), {"json_lists": "indexed"}, set()),
}


@pytest.mark.parametrize("habit", HABITS)
@few
@given(st.data())
def test_a_lawful_habit_passes_on_a_tree_and_on_a_text(habit, data):
    split, formats, capabilities, warned = HABITS[habit]
    case = data.draw(documents(DocumentCaps(formats=formats)))
    case = replace(case, copies=min(case.copies, 2))
    for each in (case, as_text(case)):
        found = faults(split, each, **capabilities)
        assert {rule for rule, _ in found} <= warned, (found, each.size, as_text(case).text)


REAL_TEXTS = {
    "markdown": """\
        ---
        title: the notes
        ---
        the caf&eacute; and the café, **un**able [to](http://to.example "the") ![the end](x.png) <http://the.example>

        # the end
        <h2>in the block</h2>

        there in, therein; the the the `word`s

        [ref]: http://the.example
        # the end
        - the list

              the code
                the code
        """,
    "html": """\
        <title>the notes</title><nav><h2>the menu</h2></nav><h1>the <i>e</i>nd<a href="#the-end">¶</a></h1>
        <p title="the p">the caf&eacute; and<br>the <b>un</b>able<p>there in, therein<div><h2>the end</h2></div>the rest
        <table><tr><td>the cell</td>stray words</tr></table><pre>if the:\n<span>    </span>code one two three</pre>
        """,
    "python": '''\
        class the_end:  # the end
            def the(the): return "there in\\ntherein"
            # the comment
            @the
            def end(
                the,
            ):
                """The end."""
        ''',
}


@pytest.mark.parametrize("format", REAL_TEXTS)
@pytest.mark.parametrize("size", [3, 11, 40, 1000])
def test_a_text_whose_words_repeat_raises_no_false_alarm(format, size):
    case = Document(format, size, textwrap.dedent(REAL_TEXTS[format]))
    assert not faults(split_document, case, document_size="hard", heading_syntax="any")
    assert not faults(windows(0), case)


@pytest.mark.parametrize(
    ("format", "text", "chunks", "fault"),
    [
        ("json", '{"a":1,"b":{}}', ['{"a":1}'], ("json-pairs", "lost-empty")),
        ("json", '{"a":{"b":1}}', ['{"b":1}'], ("json-pairs", "wrong-path")),
        ("json", '{"a":[1]}', ['{"a":{"0":1}}'], ("json-pairs", "wrong-path")),
        ("json", '[{"a":1},{"b":2}]', ['[{"a":1,"b":2}]'], ("json-pairs", "merged")),
        ("json", '{"a":1}', ['{"a"', ":1}"], ("json-pairs", "not-json")),
        ("markdown", "```\na", [], ("no-loss", "unclosed-fence")),
        ("markdown", "a b a", ["a b"], ("no-loss", "text")),
        ("markdown", "c\td", ["cd"], ("no-fused-words", "tab")),
        ("markdown", "```\nx y z\n  b c d\n```", ["```\nx y z\nb c d\n```"], ("code-layout", "indentation")),
        ("html", "<p>do <b>not</b> delete</p>", ["do delete not"], ("order", "moved")),
        ("markdown", "```\n# a\n```", ["```", Passage("", ("a",))], ("real-headings", "code")),
        ("markdown", "# a\n## a\n## b\nc d e", [Passage("a a b c d e", ("a", "a"))], ("heading-path", "not-above")),
        ("markdown", "# a\n## b\nc d e", [Passage("a b c d e", ("b", "a"))], ("heading-path", "disorder")),
        ("markdown", "# a\n# b\nc d e", [Passage("a b c d e", ("a",))], ("heading-path", "not-above")),
    ],
)
def test_a_fault_in_a_users_text_is_named(format, text, chunks, fault):
    found = faults(lambda *_: chunks, Document(format, 100, text))
    assert list(found) == [fault]
    assert not faults(split_document, Document(format, 100, text))


@pytest.mark.parametrize(
    ("chunks", "kind"),
    [
        (["baz bez baz boz"], "replaced"),
        (["baz bez boz"], "text"),
        # An overlap, before the gap and after it.
        (["baz bez", "baz bez boz"], "text"),
        (["baz bez boz", "boz"], "text"),
    ],
)
def test_a_word_that_another_replaces_is_told_from_one_that_is_lost(chunks, kind):
    case = Document("markdown", 100, blocks=(Paragraph((Span(4),)),))
    assert list(faults(lambda *_: chunks, case)) == [("no-loss", kind)]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ((), ("b",), []),
        (("",), ("b",), []),
        (("Notes",), ("Notes", "b"), []),
        (("{title}",), ("b",), [("no-placeholder", "made-up")]),
        (("Notes", "None"), ("Notes", "b"), [("no-placeholder", "made-up")]),
    ],
)
def test_a_title_is_a_placeholder_only_if_it_stands_in_for_a_heading(first, second, expected):
    chunks = [Passage("u v w", first), Passage("x y z", second)]
    assert list(faults(lambda *_: chunks, Document("markdown", 100, "u v w\n\n# b\n\nx y z"))) == expected


def phrased(phrase):
    return Document("markdown", 100, blocks=(Paragraph((Span(phrase=phrase),)),))


PROSE = Document("markdown", 10, blocks=(Paragraph(), Paragraph((Span(3),)), Paragraph(), Paragraph(repeats=2)))
LIST = Document("markdown", 5, blocks=(Items(((Paragraph(),), (Paragraph(),))),))


@pytest.mark.parametrize(
    ("case", "chunks", "fault", "capability"),
    [
        (phrased("the US"), ["baz the us bez"], ("wording", "case"), "rewrites=case"),
        (phrased("x²"), ["baz x2 bez"], ("wording", "unicode"), "rewrites=unicode"),
        (phrased("is -5"), ["baz is 5 bez"], ("wording", "punctuation"), "rewrites=punctuation"),
        (phrased("is 3.14"), ["baz is", ". bez"], ("wording", "numbers"), "rewrites=numbers"),
        (phrased("is not"), ["baz is bez"], ("wording", "words"), "rewrites=words"),
        (Document("markdown", 100, "In Paris"), ["in paris"], ("no-loss", "text"), "rewrites=case"),
        (Document("markdown", 100, "in 1999"), ["in"], ("no-loss", "text"), "rewrites=numbers"),
        (Document("json", 100, '{"a":"B"}'), ['{"a":"b"}'], ("json-pairs", "changed"), "rewrites=case"),
        (PROSE, ["baz", "bez biz boz", "buz"], ("no-loss", "text"), "rewrites=repeats"),
        (
            replace(PROSE, blocks=PROSE.blocks[:2]),
            ["baz", *["bez biz boz"] * 2],
            ("repetition", "twice"),
            "repetition=any",
        ),
        (
            replace(PROSE, blocks=PROSE.blocks[:2]),
            ["baz", "bez biz boz", "bez"],
            ("repetition", "goes-back"),
            "repetition=any",
        ),
        (LIST, ["- baz\n- bez"], ("size-bound", "over"), "document_size=paragraphs"),
        (replace(LIST, blocks=(Paragraph(),) * 2), ["baz\n\nbez"], ("size-bound", "over"), "document_size=none"),
        (
            Document("markdown", 200, blocks=(Paragraph((Span(3),)),)),
            ["baz", "bez", "biz"],
            ("size-used", "small"),
            "document_size=none",
        ),
    ],
)
def test_a_failure_names_the_one_capability_that_makes_it_lawful(case, chunks, fault, capability):
    found = faults(lambda *_: chunks, case, document_size="soft")
    assert list(found) == [fault]
    assert f"declare --cap {capability}" in found[fault]
    assert not faults(lambda *_: chunks, case, **{"document_size": "soft"} | dict([capability.split("=")]))


@pytest.mark.parametrize("text", ["**a<http://b.example/?q=**>", "[a<http://b.example/?q=](c)>", "<http://b.example>a"])
def test_a_word_beside_an_autolink_is_not_lost_in_rendered_text(text):
    case = Document("markdown", 100, f"{text} last")
    assert not faults(lambda text, *_: [re.sub("[<>]", "", text)], case)
    assert list(faults(lambda *_: [re.sub("[<>]", "", text)], case)) == [("no-loss", "text")]


def test_a_document_of_headings_alone_is_named():
    case = SUITE.fixed(DocumentCaps(), None)["markdown-only-headings"]
    assert "only headings, and there are no chunks" in faults(lambda *_: [], case)["empty-sections", "lost"]


@pytest.mark.parametrize("start", ["<div>", "<b>", "<pre><div>"])
def test_html_is_judged_up_to_a_stated_depth(start):
    caps = DocumentCaps(formats=("html",))
    [case] = SUITE.from_file("a.html", start + start[start.rindex("<") :] * 510 + "a b", caps, ())
    assert [rule for rule, _ in faults(lambda *_: ["a"], case)] == ["no-loss"]
    with pytest.raises(LeftOut, match="nested over 512 deep"):
        SUITE.from_file("a.html", start * 20_000, caps, ())
    with pytest.raises(Unavailable, match="nested over 512 deep"):
        faults(split_document, Document("html", 100, start * 20_000))


def test_a_huge_file_is_left_out():
    with pytest.raises(LeftOut, match="over 3,000,000 characters"):
        SUITE.from_file("a.md", "a\n" * 1_500_001, DocumentCaps(), ())


def batched(change):
    def calls(*_):
        def send(given):
            chunks = [{"text": text, "metadata": copy.deepcopy(own), "start": 0} for text, own in given if text]
            return change(chunks, given)

        return {"split_all": Call(send, dict, lambda *pair: list(pair))}

    by_name = functools.partial(split_by, calls, lambda size: size)
    return SimpleNamespace(split_document=lambda text, *_: [text] * bool(text), calls=["split_all"], split_by=by_name)


def failing(error):
    def change(*_):
        raise error

    return change


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda chunks, given: chunks, None),
        (lambda chunks, given: chunks[:1], ("calls-agree", "text")),
        (lambda chunks, given: [chunk | {"start": 1} for chunk in chunks], ("calls-agree", "offset")),
        (lambda chunks, given: [each | {"metadata": {**given[0][1]}} for each in chunks], ("own-metadata", "wrong")),
        (lambda chunks, given: [chunks[0] | {"metadata": given[0][1]}, chunks[1]], ("own-metadata", "shared")),
        (lambda chunks, given: given[0][1].clear() or chunks, ("own-metadata", "arguments")),
        (lambda chunks, given: given[0].clear() or chunks, ("own-metadata", "arguments")),
        (lambda chunks, given: [chunks[0] | {"metadata": {**given[0][1]}}, chunks[1]], ("nested-metadata", "shared")),
        (failing(ValueError("not today")), ("calls-agree", "raises-ValueError")),
    ],
)
def test_a_librarys_other_calls_are_held_to_the_first(change, fault):
    case = Document("markdown", 100, "a b", other_calls=True)
    failures = judge.Tester(SUITE, DocumentCaps(), batched(change)).judge(case, 30).failures
    assert [(each.check.removeprefix("documents."), each.kind) for each in failures] == [fault] * bool(fault)


def test_a_call_that_says_it_is_not_implemented_is_never_judged():
    tester = judge.Tester(SUITE, DocumentCaps(), batched(failing(NotImplementedError())))
    judgement = tester.judge(Document("markdown", 100, "a b", other_calls=True), 30)
    assert not judgement.failures
    assert {"offered: split_all", "way: split_all"} & judgement.situations == {"offered: split_all"}


LONG_COMMENT = Statement("comment", Span(12))


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ((Statement("def", body=(Statement(), Statement())),), [("whole-blocks", "function")]),
        ((LONG_COMMENT, Statement("def", body=(Statement(), Statement()))), []),
        ((Statement("def", body=(Statement(), Statement(), LONG_COMMENT)),), []),
    ],
)
def test_a_function_may_be_cut_if_it_does_not_fit_with_the_comments_beside_it(statements, expected):
    def after_the_first_assignment(text, format, size):
        cut = text.index('"\n') + 2
        return [text[:cut], text[cut:]]

    assert list(faults(after_the_first_assignment, Document("python", 100, statements=statements))) == expected


def raising(error, when=lambda text: True):
    def split(text, format, size):
        if when(text):
            raise error
        return [text]

    return SimpleNamespace(split_document=split)


def test_a_size_may_be_refused_but_not_a_document():
    case, caps = Document("markdown", 5, "> a"), DocumentCaps()
    trace = SUITE.run(raising(ValueError("too small")), case, caps)
    assert list(SUITE.situations(case, trace, caps)) == [REFUSED]
    assert "too small" in SUITE.refusal(case, trace, caps)
    for subject in (raising(ValueError("no quotes"), lambda text: ">" in text), raising(IndexError())):
        with pytest.raises(Raised):
            SUITE.run(subject, case, caps)


def test_a_size_in_tokens_is_counted_by_the_subject():
    subject = SimpleNamespace(split_document=lambda text, *_: [text], count_tokens=lambda text: 2 * len(text.split()))
    case, caps = Document("markdown", 5, "a b c"), DocumentCaps(document_size="hard", size_unit="token")
    bound = next(check for check in SUITE.rules if check.id == "documents.size-bound")
    with pytest.raises(Violation, match="6 tokens; the limit is 5"):
        bound.holds(case, SUITE.run(subject, case, caps), caps)
    subject.count_tokens = lambda text: 3 + len(text.split())
    with pytest.raises(Violation, match="would fit without the 3 special tokens"):
        bound.holds(case, SUITE.run(subject, case, caps), caps)


@pytest.mark.parametrize("value", ["markdown, html", ["markdown", "html"]])
def test_formats_are_a_list_or_parted_by_commas(value):
    assert SUITE.capabilities({"formats": value}).formats == MARKUP


def test_a_files_suffix_gives_its_format():
    caps = DocumentCaps(formats=("markdown", "json", "python"), json_root="object")
    [case] = SUITE.from_file("docs/A.MD", "\ufeff# a\nb", caps, ((50, 5), (50, 0)))
    assert case == Document("markdown", 50, "# a\nb")
    assert [piece.text for piece in SUITE.pieces(SimpleNamespace(split_document=split_document), case, caps)] == [
        "a\x1f# a\nb"
    ]
    for name, text in (("a.txt", "a"), ("a.html", "a"), ("a.py", "def"), ("a.json", "[]"), ("a.json", '{"a":1,"a":2}')):
        with pytest.raises(LeftOut):
            SUITE.from_file(name, text, caps, ())


def test_a_function_of_any_name_gets_a_finding_with_its_document(kit):
    kit.write("mine.py", "def cut(text, fmt, size):\n    return [text.replace('\\n', '')]\n")
    ran = kit.quick("--subject", "py:mine.py:cut", "-k", "no-fused-words")
    assert ran.having("FAIL") == {"documents.no-fused-words"}
    assert re.search(r"\| baz\n[ |\n]+bez\n", ran.out)
    assert '"baz" and "bez" became "bazbez"' in ran.out


TITLED = Document("markdown", 100, blocks=(Paragraph((Span(), Span(gap="tab"))), Heading(), Paragraph(), Heading()))
LINKED = Document("html", 100, blocks=(Heading(text=(Span(2),)), Paragraph((Span(mark="link"), Span()))))


@pytest.mark.parametrize(
    ("name", "case"),
    [
        ("drops-the-preamble", TITLED),
        ("drops-unprintables", TITLED),
        ("drops-empty-sections", TITLED),
        ("title-after-measuring", replace(TITLED, size=8)),
        ("children-last", LINKED),
        ("first-word-of-a-title", LINKED),
        ("drops-falsy-values", Document("json", 100, '{"a":1,"b":{}}')),
    ],
)
def test_a_bug_reports_script_fails_until_the_fault_is_mended(name, case):
    mutant = find_mutant(f"documents-{name}")
    script = SUITE.script(case, mutant.check, SUITE.capabilities(dict(mutant.capabilities)))
    with pytest.raises(AssertionError):
        exec(script, {"split_document": lambda *args: codec.encode(mutant.target(*args))})
    exec(script, {"split_document": lambda *args: codec.encode(split_document(*args))})


def test_the_examples_in_the_docs_run(root):
    blocks = re.findall(r"(?s)```python\n(.*?)```", (root / "docs/documents.md").read_text("utf-8"))
    for block in blocks:
        exec(block, names := {})
        assert not faults(names["split_document"], TITLED)
    assert blocks
