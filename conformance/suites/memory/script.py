"""A case as a program that needs only `open_memory`."""

from collections.abc import Iterator

from conformance.contracts.memory import SEPARATOR, MemoryCaps
from conformance.suites.memory.case import Clear, Delete, Fill, Get, Put, Reopen, Search, Steps, Tamper, Update
from conformance.suites.memory.texts import is_word, text_for

_OWN_SCOPES = (
    "# The store may hold real data, so use scopes that nobody else has, and tidy up.",
    "import atexit, uuid",
    'prefix = f"ck{uuid.uuid4().hex[:10]}"',
    "atexit.register(lambda: [store.delete(*key) for key in held])",
)


def script(case: Steps, caps: MemoryCaps) -> str:
    below = f" or owner.startswith(scope + {SEPARATOR!r})" if caps.scope == "hierarchical" else ""
    prefix = "" if caps.scratch else "prefix + "
    return "\n".join(
        [
            "def texts(scope):",
            f"    return sorted(text for (owner, _), text in held.items() if owner == scope{below})",
            "\n",
            "store, held = open_memory(), {}",
            *(() if caps.scratch else _OWN_SCOPES),
            *_statements(case, prefix),
            f"for scope in [{', '.join(prefix + ascii(scope) for scope in case.scopes)}]:",
            '    got = sorted(item["text"] for item in store.list(scope))',
            '    assert got == texts(scope), f"{scope!r} lists {got}, not {texts(scope)}"',
        ]
    )


def _options(step: Put | Update, prefix: str) -> str:
    options = ascii(step.options(""))
    if not step.claims:
        return options
    key, scope = map(ascii, step.claims)
    return options.replace(f"{key}: {scope}", f"{key}: {prefix}{scope}", 1)


def _statements(case: Steps, prefix: str) -> Iterator[str]:
    texts: dict[int, list[str]] = {}
    for number, step in enumerate(case.steps):
        scope, item = prefix + ascii(step.scope), f"item{getattr(step, 'item', '')}".replace("-", "_")
        text = next(iter(step.texts(number, texts)), "")
        if isinstance(step, Update | Get | Search | Delete | Tamper) and step.item not in texts:
            continue
        tampered = any(isinstance(each, Tamper) and each.item == getattr(step, "item", None) for each in case.steps)
        given = f"given_{item} := " * tampered
        match step:
            case Put():
                texts[step.item] = [text]
                yield f"{item} = store.put({scope}, {step.key!a}, {text!a}, {given}{_options(step, prefix)})"
                yield f"held[{scope}, {item}] = {text!a}"
            case Update():
                texts[step.item].append(text)
                yield f"store.update({scope}, {item}, {text!a}, {given}{_options(step, prefix)})"
                yield f"if ({scope}, {item}) in held:\n    held[{scope}, {item}] = {text!a}"
            case Fill():
                yield f'for key in (f"{text_for(number)}{{n}}" for n in range({step.count})):'
                yield f"    text = {text!a}" if step.like in texts else "    text = key"
                yield f"    held[{scope}, store.put({scope}, key, text, {{}})] = text"
            case Get():
                yield f"got = store.get({scope}, {item})"
                yield f'assert (got and got["text"]) == held.get(({scope}, {item})), got'
            case Search():
                yield f"for query in {list(filter(is_word, texts[step.item]))!a}:"
                yield f'    got = [item["text"] for item in store.search({scope}, query)]'
                yield f'    assert set(got) <= {{query}} & set(texts({scope})), f"{{query!r}} finds {{got}}"'
            case Delete():
                yield f"store.delete({scope}, {item})\nheld.pop(({scope}, {item}), None)"
            case Reopen():
                yield 'getattr(store, "reopen", lambda: None)()'
            case Tamper():
                yield f"for value in (given_{item}, store.get({scope}, {item}) or {{}}, *store.list({scope})):"
                yield '    for part in (value, value.get("metadata") or {}):'
                yield '        part.update({k: "tampered" for k in part if k != "id" and isinstance(part[k], str)})'
                yield f'assert "tampered" not in repr([store.get({scope}, {item}), store.list({scope})])'
            case Clear():
                yield f"store.clear({scope})\nheld = {{key: text for key, text in held.items() if key[0] != {scope}}}"
