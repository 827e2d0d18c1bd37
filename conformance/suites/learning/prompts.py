"""Prompts, and the forms in which people type and paste a term."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from hypothesis import strategies as st

from conformance.drawing import one_in, pick, weighted

KEYWORDS = (
    "install",
    "test",
    "deploy",
    "Build",
    "lint",
    "deps",
    "set up",
    "c++",
    ".env",
    "v1.2",
    "1,000",
    "安装",
    "été",
    "k",
)
ALTERNATIVES = (
    *("npm", "yarn", "pip", "Jest", "prod", "real API", "dry-run", "Bob's", "g++", "--force", "(beta)", "node.js"),
    *("pip源", "git库", "café", "straße", "生产", "Ω", "vite"),
)
EXCLUSIONS = ("docs", "README", "global", "read only", "文档", "[wip]")

_FILLER = st.sampled_from(("", "please", "the", "for us", "now", "with", "请", "then", "🙂"))
_GLUE = weighted({" ": 6, "\n": 1, ", ": 1, "\r\n": 1, "\t": 1})
_LAYOUTS = weighted({"as-is": 20, "reversed": 8, "far-apart": 1})
AROUND = st.sampled_from(
    (
        *("{}", "{}", "{}.", "{},", "{}?", "{}!", "{}:", "({})", "`{}`", '"{}"', "'{}'", "**{}**", "[{}]", "<{}>"),
        *(
            "“{}”",
            "{}。",
            "「{}」",
            "\n```\n{}\n```\n",
            "\xa0{}\xa0",
            "\u3000{}",
            "- {}",
            "\n> {}\n",
            "\n# {}\n",
            "$ {}",
            "{}…",
            "✅{}",
        ),
    )
)
_BESIDE_CJK = st.sampled_from(("用{}装", "请用{}", "{}を使う", "{}로"))
JOINED = ("{}@4", "{}-ci", "x/{}", "{}/x", "--use={}", "{}.lock", "{}'s", "x,{}", "x&&{}", "https://x.org/{}", "x-{}")
_JOINED = st.sampled_from(JOINED)
# On bytes, these change ASCII letters only.
_CASES: tuple[Callable[[bytes], bytes], ...] = (bytes, bytes, bytes.upper, bytes.lower, bytes.title, bytes.swapcase)


@st.composite
def prompts(draw: st.DrawFn, mentions: Sequence[str]) -> str:
    """A prompt that holds each of these strings, in any order, among words that mean nothing to an item."""
    parts = [*mentions, draw(_FILLER)]
    turn = pick(draw, range(len(parts)))
    parts = parts[turn:] + parts[:turn]
    match draw(_LAYOUTS):
        case "reversed":
            parts.reverse()
        case "far-apart":
            parts.insert(1, "some pasted output\n" * pick(draw, (20, 120, 600)))
    return draw(_GLUE).join(filter(None, parts))


@lru_cache(maxsize=512)
@st.composite
def written(draw: st.DrawFn, term: str, *, joined: bool = False) -> str:
    """The term itself, in any ASCII case, beside punctuation or CJK. `joined` allows forms such as `yarn@4`."""
    around = draw(_JOINED if joined and draw(one_in(3)) else _BESIDE_CJK if draw(one_in(6)) else AROUND)
    return around.replace("{}", pick(draw, _CASES)(term.encode()).decode())


@cache
def respelled(term: str) -> st.SearchStrategy[str]:
    """Other spellings that a reader takes for the same term."""
    middle = max(1, len(term) // 2)
    wide = "".join(chr(ord(letter) + 0xFEE0) if "!" <= letter <= "~" else letter for letter in term)
    special = (
        unicodedata.normalize("NFD", term),
        term.upper() if not term.isascii() else term,
        term.lower() if not term.isascii() else term,
        *(term.replace(" ", space) for space in ("\xa0", "\n", "  ")),
        term.replace("-", "‑").replace("'", "’"),
    )
    general = (wide, f"_{term}_", f"__{term}__", *(term[:middle] + mark + term[middle:] for mark in "\u200b\u00ad"))
    families = ([form for form in forms if form != term] for forms in (special, general))
    return st.one_of([st.sampled_from(family) for family in families if family])


@cache
def embedded(term: str) -> st.SearchStrategy[str]:
    """Longer words that hold the term, and near misses that a pattern would match: other things altogether."""
    return st.sampled_from((f"p{term}", f"un{term}", f"{term}ment", f"re{term}er", term[:-1], term.replace(".", "x")))


def override_variants(term: str) -> st.SearchStrategy[str]:
    """Every form of an alternative that should suppress a default: as written, or respelled."""
    return written(term, joined=True) | respelled(term)
