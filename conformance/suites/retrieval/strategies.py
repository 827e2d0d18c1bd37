"""Workspaces and step lists. Every file has a word of its own, so that the embedder's record can be traced to it."""

from collections.abc import Mapping
from typing import Literal, get_args

from hypothesis import strategies as st
from msgspec.structs import replace

from conformance.contracts.retrieval import MAX_BATCH_TEXT_BYTES, MAX_FILE_BYTES
from conformance.drawing import one_in, pick, weighted
from conformance.drawing.hard import CLASSES, Palette, count
from conformance.suites.retrieval import admission
from conformance.suites.retrieval.case import (
    AnyStep,
    Close,
    Delete,
    Fault,
    FaultKind,
    Link,
    Open,
    Refresh,
    Search,
    Steps,
    Write,
)
from conformance.suites.retrieval.options import Chunking

_FOLDERS = ("", "", "src/", "src/", "src/lib/", "src2/", "docs/", ".github/", "builds/", "文档/", "my files/")
_NAMES = (
    *("a.rs", "a.rs", "b.rs", "ab.rs", "a.py", "B.md", "a.txt", "Makefile", "notes", "é.rs", "a.rs.txt", "a.RS"),
    *(".env.example", "secrets.sample", "target.rs", "keys.rs"),
)
_BODIES = (
    *(
        "fn {0}() {{}}\n",
        "{0}",
        "{0} shared words\n",
        "// 会话 {0} 结束 😀\nfn shared() {{}}\n",
        "\ufeff{0}\r\nshared\r\n",
    ),
    *("é\n\n{0}. Then more. {0}_b\n\nparseShared\x0c\u2028 end", "shared\n"),
)
_KEY = "-----BEGIN PRIVATE KEY-----\n{0:A<64}\n{0:B<64}\n-----END PRIVATE KEY-----\n"
# An ignore rule, and a file that it may or may not leave out.
_IGNORED = (
    *(("*.log", "a.log"), ("out/", "out/a.rs"), ("/x.rs", "x.rs"), ("/x.rs", "in/x.rs"), ("*.log\n!a.log", "a.log")),
)
_RULE_FILES = (".ignore", ".gitignore")
_GIT_HEAD = ".git/HEAD", "ref: refs/heads/main\n"
# What a case has much of. That takes long, so such a case has little else.
_SCALES = weighted({"nothing": 15, "files": 1, "bytes": 1})
_KINDS = weighted(
    {"plain": 16, "long": 3, "copy": 2, "empty": 1, "secret": 3, "folder": 2, "binary": 3, "disguised": 2}
    | {"ignored": 2, "linked": 2}
)
_ACTIONS = weighted({"search": 7, "edit": 4, "add": 2, "delete": 2, "ignore": 1, "refresh": 1, "fault": 1, "reopen": 1})
_CHUNKINGS = (
    *(None, None, Chunking("lines"), Chunking("fixed", 32, 0), Chunking("fixed", 24, 8)),
    *(Chunking("recursive", 48, 8), Chunking("recursive", 512, 64, ("\n\n", "\n", " "))),
)
_MODES: tuple[Literal["hybrid", "semantic"], ...] = ("hybrid", "hybrid", "semantic")
_BAD_SEARCHES: tuple[Mapping[str, object], ...] = (
    *({"query": " "}, {"limit": 0}, {"limit": 26}, {"path": ".."}, {"path": "../workspace-1"}, {"include": "../*"}),
)


@st.composite
def step_lists(draw: st.DrawFn) -> Steps:
    plan, scale = _Plan(draw), draw(_SCALES)
    if scale != "nothing":
        plan.add(0)
        (plan.many_files if scale == "files" else plan.large_file)()
        if draw(one_in(4)):
            plan.act(0)
        return Steps(tuple(plan.steps))
    workspaces = range(2 if draw(one_in(4)) else 1)
    for workspace in workspaces:
        if draw(one_in(2)):  # an engine may list a repository's files another way
            plan.put(workspace, *_GIT_HEAD)
        for _ in range(pick(draw, range(1, 6))):
            plan.add(workspace)
        if draw(one_in(3)):
            plan.ignore(file := Write(plan.path(), plan.body(), workspace=workspace))
            plan.steps.append(file)
        plan.open(workspace)
    for _ in range(pick(draw, range(1, 6))):
        plan.act(pick(draw, workspaces))
    return Steps(tuple(plan.steps))


class _Plan:
    def __init__(self, draw: st.DrawFn) -> None:
        self.draw, self.palette = draw, Palette(draw, 2)
        self.steps: list[AnyStep] = []

    def open(self, workspace: int) -> None:
        draw = self.draw
        step = Open(pick(draw, _CHUNKINGS), pick(draw, (None, "rrf_only", "deterministic")), workspace=workspace)
        if draw(one_in(5)):  # several batches, with files on both sides of their edges
            step = replace(step, chunking=Chunking("fixed", 32, 0))
            for name in ("m.rs", "n.rs", "z.rs"):
                self.put(workspace, name, self.word(), size=32 * count(draw, 100), line=3)
            if draw(one_in(2)):
                self.fault(workspace)
            if draw(one_in(4)):
                self.steps.append(replace(step, abandon=True))
        self.steps.append(step)

    def many_files(self) -> None:
        """Copies of a file. Those at the ends of the order are asked for alone, since a cut-off would lose them."""
        draw, file = self.draw, Write(self.path(), self.body())
        folder = pick(draw, _FOLDERS)
        copies = [replace(file, path=f"{folder}{number}.txt") for number in range(count(draw, 512))]
        self.steps += [file, *copies, Open()]
        paths = sorted(each.path for each in copies)
        for path in (file.path, paths[0], paths[-1]):
            for mode in dict.fromkeys(_MODES):
                search = Search(_quote(file), mode, pick(draw, (path, path, path.rpartition("/")[0] or path)))
                self.steps.append(replace(search, path=None, include=_glob(path)) if draw(one_in(3)) else search)

    def large_file(self) -> None:
        """Its size is on either side of one of the contract's limits, and its letters have one to four bytes."""
        draw, limit = self.draw, pick(self.draw, (MAX_BATCH_TEXT_BYTES, MAX_FILE_BYTES))
        size = limit + pick(draw, (1, 0, 128 * count(draw, 1024), -128 * count(draw, 1024)))
        letters = pick(draw, pick(draw, (("plain",), CLASSES["non-latin"], CLASSES["astral"])))
        line = f"{self.word()}{{:06}} {letters * 8 * count(draw, 256)}\n"
        content = "".join(map(line.format, range(size // len(line.format(0).encode()))))
        self.steps += [Write(self.path(), content, size), Open()]

    def act(self, workspace: int) -> None:
        draw, file = self.draw, self.some_file(workspace)
        match action := draw(_ACTIONS):
            case "edit" if draw(one_in(4)):  # of the same length, and past what a quick look at a file would read
                head = "".join(f"line{len(self.steps)}n{n:04}\n" for n in range(count(draw, 1024)))
                file = Write(self.path(), head + self.word(), workspace=workspace)
                self.steps += [
                    file,
                    Refresh(workspace=workspace),
                    replace(file, content=file.content.replace("word", "edit")),
                ]
            case "edit":
                twin = self.some_file(workspace).content  # equal files tie in every channel
                same_size = file.content.replace("word", "edit")
                self.steps.append(
                    replace(file, content=pick(draw, (same_size, self.body(), twin, twin, "new\n" + file.content, "")))
                )
            case "add":
                self.add(workspace)
            case "delete":
                self.steps.append(Delete(file.path, workspace=workspace))
                if draw(one_in(3)):
                    self.steps.append(replace(file, path=self.path()))
            case "ignore" if draw(one_in(2)):
                self.ignore(file)
            case "ignore":
                self.put(workspace, ".ignore", pick(draw, ("*.rs\n", "src/\n", "# nothing\n")))
            case "fault":
                self.fault(workspace)
                self.add(workspace)
            case "reopen":
                self.steps += [Close(workspace=workspace), Open(pick(draw, _CHUNKINGS), workspace=workspace)]
        if action not in ("search", "reopen"):
            if draw(one_in(3)):
                self.search(file)
            self.steps.append(Refresh(workspace=workspace))
            if action in ("edit", "add"):
                # Nearly every file holds this, so the order of ties shows.
                self.steps.append(Search("word", limit=25, workspace=workspace))
        self.search(file if draw(one_in(2)) else replace(self.some_file(None), workspace=workspace))

    def search(self, file: Write) -> None:
        draw, folder, quote = self.draw, file.path.rpartition("/")[0], _quote(file)
        query = pick(draw, (quote, quote, quote, "shared", "shared words", quote.split()[-1], "会话"))
        path = pick(draw, (None, None, None, ".", folder or None, folder or None, "src", file.path))
        name = _glob(file.path)
        include = pick(draw, (*[None] * 6, "*.rs", "*.rs", name, "src/*", "**/*.md", "?.rs", "[ab].*", "[!a]*"))
        mode = pick(draw, _MODES)
        step = Search(query, mode, path, include, pick(draw, (None, None, 1, 2, 5, 25)), workspace=file.workspace)
        self.steps.append(replace(step, **pick(draw, _BAD_SEARCHES)) if draw(one_in(15)) else step)

    def add(self, workspace: int) -> None:
        draw, folder, word = self.draw, pick(self.draw, _FOLDERS), self.word()
        match draw(_KINDS):
            case "plain":
                self.put(workspace, self.path(), self.body())
            case "long":
                self.put(workspace, self.path(), self.body(), size=8 * count(draw, 512), line=count(draw, 16) - 1)
            case "copy" if any(step.workspace == workspace for step in self.steps):
                self.put(workspace, self.path(), self.some_file(workspace).content)
            case "empty" | "copy":
                self.put(workspace, self.path(), "")
            case "secret":
                extension = f"site.{pick(draw, admission.SECRET_EXTENSIONS)}"
                name = pick(draw, (pick(draw, admission.SECRET_NAMES), extension, ".env.local", ".envrc", "secrets.py"))
                self.put(workspace, folder + self.any_case(name), f"token={word}\n")
            case "folder":
                self.put(workspace, f"{folder}{self.any_case(pick(draw, admission.BARRED_FOLDERS))}/a.rs", word)
            case "binary":
                named = f"a.{self.any_case(pick(draw, admission.BINARY_EXTENSIONS))}", word
                name, content = pick(
                    draw, (named, named, ("blob", f"\0{word}"), ("a.x", f"\x1b{word}"), ("a.txt", f"{word} \udce9"))
                )
                self.put(workspace, folder + name, content)
            case "disguised":
                name, content = pick(
                    draw, (("prod.env", f"KEY={word}\n"), ("k.txt", _KEY.format(word)), ("a.json", f"\0\0{word}"))
                )
                self.put(workspace, folder + name, content)
            case "ignored":
                rule, name = pick(draw, _IGNORED)
                self.put(workspace, folder + pick(draw, _RULE_FILES), f"{rule}\n")
                self.put(workspace, folder + name, word)
            case "linked" if draw(one_in(3)):
                self.put(workspace, target := pick(draw, (".env", "a.rs")), word)
                self.steps.append(Link(f"{folder}link.txt", target, workspace=workspace))
            case "linked":
                self.steps.append(
                    Write(f"{folder}link.txt", word, link=pick(draw, ("file", "folder", "hard")), workspace=workspace)
                )

    def ignore(self, file: Write) -> None:
        """Name a file, or a folder above it, in an ignore file at any level above that."""
        draw, parts = self.draw, file.path.split("/")
        named = pick(draw, range(len(parts)))
        level = pick(draw, range(named + 1))
        rule = "/" * (level == named and draw(one_in(2))) + parts[named] + "/" * (named < len(parts) - 1)
        self.put(file.workspace, "/".join([*parts[:level], pick(draw, _RULE_FILES)]), f"{rule}\n")

    def fault(self, workspace: int) -> None:
        draw, kind = self.draw, pick(self.draw, get_args(FaultKind))
        self.steps.append(Fault(kind, pick(draw, (0, 0, 1)), pick(draw, (1, 2, 3)), workspace=workspace))

    def put(self, workspace: int, path: str, content: str, size: int = 0, line: int = 0) -> None:
        self.steps.append(Write(path, content, size, line, workspace=workspace))

    def some_file(self, workspace: int | None) -> Write:
        writes = [step for step in self.steps if isinstance(step, Write) and workspace in (None, step.workspace)]
        return pick(self.draw, [write for write in writes if write.path != _GIT_HEAD[0]] or writes)

    def path(self) -> str:
        odd = self.palette.value("retrieval.path", "")
        return pick(self.draw, _FOLDERS) + (f"{odd}.rs" if odd else pick(self.draw, _NAMES))

    def body(self) -> str:
        return pick(self.draw, _BODIES).format(self.word()) + self.palette.value("retrieval.content", "")

    def word(self) -> str:
        return f"word{len(self.steps)}x"

    def any_case(self, name: str) -> str:
        return name.upper() if self.draw(one_in(4)) else name


def _quote(file: Write) -> str:
    quote = file.content.encode(errors="ignore").decode().replace("\0", "").strip() or "shared"
    return quote if len(quote) < 1000 else quote.split()[-1][:1000]


def _glob(path: str) -> str:
    name = path.rpartition("/")[2]
    return "*.rs" if set(name) & set("*?[") else name  # as a glob, it would not name the file
