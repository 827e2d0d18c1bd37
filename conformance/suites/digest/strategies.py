"""Corpora whose paths tell byte order from the orders that look like it."""

from hypothesis import strategies as st

from conformance.drawing import one_in, pick
from conformance.drawing.hard import Palette, count
from conformance.suites.digest.case import Corpus, File

# Names that share a stem are ordered by these endings, on which the candidate orders disagree.
_ENDINGS = (
    *("", "a", "B", "b", "Z", "/b", "-b", ".b", " b", "_b", "0", "2", "10", "/B", "/b/c", "\\b", ".rs", ".PNG"),
    *(".lock", ".pyc", "/.DS_Store", "%20", " "),
    *("é", "e\u0301", "f", "ß", "日", "～", "😀", "\ue000", "𠮷", "ﬁ"),
)
_STEMS = st.sampled_from(("a", "src/a", "A", "Cargo", "assets/x", ".git", "docs/é", "node_modules/"))
_ATOMS = ("a", "b", "\n", "\r\n", " ", "\0", "é", "e\u0301", "😀", "\ufeff", "\udcff", "\udcc3", "\x1a")
_CONTENTS = st.lists(st.sampled_from(_ATOMS), max_size=4).map("".join)


@st.composite
def corpora(draw: st.DrawFn) -> dict[str, bytes]:
    """A mapping of path to bytes, in no particular order, that could be written to a folder."""
    stem, palette = draw(_STEMS), Palette(draw, 2)
    files: dict[str, bytes] = {}
    for _ in range(pick(draw, range(7))):
        if draw(one_in(5)):
            stem = draw(_STEMS)
        ending = f"x{odd}x" if (odd := palette.value("digest.path", "")) else pick(draw, _ENDINGS)
        path = (stem + ending).replace("//", "/").rstrip("/")
        content = palette.value("digest.content", draw(_CONTENTS)).encode(errors="surrogateescape")
        if draw(one_in(40)):  # longer than a read buffer
            content = b"x" * pick(draw, (4096, 8192, 65_536, 2**20)) + content
        if not any(f"{other}/".startswith(f"{path}/") or path.startswith(f"{other}/") for other in files):
            files[path] = content
    if draw(one_in(30)):
        files |= {f"many/{number}": b"a" for number in range(count(draw, 1100))}
    return files


def cases() -> st.SearchStrategy[Corpus]:
    def build(files: dict[str, bytes], file: int, byte: int) -> Corpus:
        listed = (File(path, content.decode(errors="surrogateescape")) for path, content in files.items())
        return Corpus(tuple(listed), file, byte)

    return st.builds(build, corpora(), st.integers(0, 5), st.sampled_from((0, -1, 1, 2, -2)))
