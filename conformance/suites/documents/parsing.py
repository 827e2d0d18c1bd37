"""The outline of a user's Markdown or HTML, from a real parser. It leaves out the words that readers differ on."""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING

from conformance.contracts.values import Unavailable
from conformance.suites.documents.outline import UNSURE, Outline
from conformance.suites.documents.words import WORD

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token
    from selectolax.lexbor import LexborNode

# Stands where markup was dropped.
_SEAM = "\0"
# Stands for text that may be dropped or kept, and may so become part of a word beside it.
_MAYBE = "\1"
# Browsers stop at this depth too.
_DEEPEST = 512
TOO_DEEP = f"HTML nested over {_DEEPEST} deep"
_ENTITY = re.compile(r"&#?\w+;?")
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n(?:.*\n)*?(?:\1|\.\.\.)[ \t]*$", re.MULTILINE)
_HEADING = re.compile("h[1-6]")
# A splitter may take these for no part of the content.
_OPTIONAL = re.compile(
    "script|style|template|noscript|noframes|noembed|title|svg|math|iframe|object|canvas|video|audio|nav|footer"
    "|select|datalist|textarea|button|xmp|plaintext"
)
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|caption|center|dd|details|dialog|div|dl|dt|fieldset|figcaption|figure|form"
    "|h[1-6]|header|hgroup|hr|legend|li|main|menu|ol|p|pre|section|summary|table|tbody|td|tfoot|th|thead|tr|ul"
)


def read_markdown(text: str, outline: Outline) -> None:
    text = _prepared(text, outline)
    if matter := _FRONT_MATTER.match(text):
        outline.aside.update(WORD.findall(matter[0]))
        text = "\n" * matter[0].count("\n") + text[matter.end() :]
    lines, tokens = text.split("\n"), _markdown_parser().parse(text)
    containers: list[ExitStack] = []
    rows: list[tuple[list[str], str]] = []
    for index, token in enumerate(tokens):
        source = "\n".join(lines[slice(*token.map)]) if token.map and token.tag in ("code", "tr") else ""
        match token.type:
            case "blockquote_open" | "list_item_open":
                containers.append(ExitStack())
                containers[-1].enter_context(outline.container())
            case "blockquote_close" | "list_item_close":
                containers.pop().close()
            case "heading_open":
                title, underlined = _inline(tokens[index + 1]), token.markup in "=-"
                outline.heading(int(token.tag[1]), title, underlined=underlined, sure=not containers)
            case "paragraph_open":
                outline.paragraph(_inline(tokens[index + 1]))
            case "fence" | "code_block":
                closed = token.type == "code_block" or source.count("\n") > len(token.content.splitlines())
                outline.code(token.content, source, closed=closed)
            case "tr_open":
                rows.append(([], source))
            case "th_open" | "td_open":
                rows[-1][0].append(_inline(tokens[index + 1]))
            case "table_close":
                outline.table(rows)
                rows = []
            case "html_block":
                outline.variants.update(WORD.findall(re.sub("<[^<>]*>", "", token.content)))
                if re.search("(?i)<h[1-6]", token.content) and not token.content.lstrip().startswith("<!--"):
                    outline.aside.update(WORD.findall(token.content))
                    outline.doubt()


def read_html(text: str, outline: Outline) -> None:
    from selectolax.lexbor import LexborHTMLParser

    if too_deep(text):
        raise Unavailable(f"the kit does not judge {TOO_DEEP}")
    page = LexborHTMLParser(_prepared(text, outline))
    for title in page.css("title"):
        outline.aside.update(WORD.findall(title.text()))
    if page.body:
        _container(page.body, outline)


def too_deep(text: str) -> bool:
    """Parsing takes time by the square of the depth, so it tries ever longer starts of the text."""
    from selectolax.lexbor import LexborHTMLParser

    for end in (*(2**power for power in range(14, len(text).bit_length())), len(text)):
        body = LexborHTMLParser(text[:end]).body
        level = [body] if body else []
        for _ in range(_DEEPEST + 1):
            level = [child for node in level for child in node.iter() if child.is_element_node]
        if level:
            return True
    return False


def _container(parent: "LexborNode", outline: Outline) -> None:
    run: list[str] = []
    for node in _flow(parent, outline):
        if isinstance(node, str):
            run.append(node)
            continue
        outline.paragraph(_joined(run))
        run, tag = [], node.tag or ""
        if _HEADING.fullmatch(tag):
            outline.heading(int(tag[1]), _text(node, outline))
        elif tag == "pre":
            outline.code(_text(node, outline), node.html or "")
        elif tag == "table" and len(node.css("table,caption,pre,h1,h2,h3,h4,h5,h6")) == 1:
            rows = node.css("tr")
            outline.table([([_text(cell, outline) for cell in row.css("td,th")], row.html or "") for row in rows])
        else:
            with outline.container():
                _container(node, outline)
    outline.paragraph(_joined(run))


def _flow(parent: "LexborNode", outline: Outline) -> Iterator["LexborNode | str"]:
    """Its texts and its outermost blocks."""
    for node in parent.iter(include_text=True):
        tag = node.tag or ""
        if node.is_text_node:
            yield node.text_content or ""
        elif not node.is_element_node:
            yield _SEAM
        elif _OPTIONAL.fullmatch(tag) or "hidden" in node.attributes:
            outline.variants.update(WORD.findall(node.text()))
            for heading in node.css("h1,h2,h3,h4,h5,h6"):
                outline.aside.update(WORD.findall(f"{heading.text()} {heading.text(separator=' ')}"))
                outline.doubt()
            yield _SEAM
        elif _BLOCK.fullmatch(tag):
            yield node
        else:
            yield "\n" if tag == "br" else _SEAM
            yield from _flow(node, outline)
            yield _SEAM


def _text(parent: "LexborNode", outline: Outline) -> str:
    parts: list[str] = []
    for each in _flow(parent, outline):  # a comprehension would double the depth of the stack
        parts += [each] if isinstance(each, str) else ["\n", _text(each, outline), "\n"]
    return _joined(parts)


def _inline(token: "Token") -> str:
    parts, hidden = [], False
    for child in token.children or ():
        if child.type == "text":
            parts.append(_MAYBE if hidden else child.content)
        elif child.type == "image":
            parts.append(_MAYBE)
        elif child.type == "code_inline":
            parts += [_SEAM, child.content, _SEAM]
        else:
            parts.append("\n" if child.type.endswith("break") else _SEAM)
            # An address in angle brackets may be dropped like any other.
            hidden = child.type == "link_open" and child.markup == "autolink"
    return _joined(parts)


def _joined(parts: Sequence[str]) -> str:
    text = "".join(parts)

    def mark(seam: re.Match[str]) -> str:
        touches = [text[max(0, at) : at + 1].isalnum() for at in (seam.start() - 1, seam.end())]
        return UNSURE if all(touches) or (any(touches) and _MAYBE in seam[0]) else ""

    return re.sub(f"[{_SEAM}{_MAYBE}]+", mark, text)


def _prepared(text: str, outline: Outline) -> str:
    """A word with an entity in it may be decoded or not, so it is marked as unsure."""
    outline.variants.update(set(WORD.findall(html.unescape(text))).difference(WORD.findall(text)))

    def mark(entity: re.Match[str]) -> str:
        return UNSURE if (read := html.unescape(entity[0])) != entity[0] and WORD.search(read) else entity[0]

    return _ENTITY.sub(mark, re.sub(r"\r\n?", "\n", text))


@cache
def _markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])
