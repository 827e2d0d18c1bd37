"""A case as a program that needs only `open_memory`."""

from collections.abc import Iterator

from conformance.contracts.memory import SEPARATOR, MemoryCaps
from conformance.suites.memory.case import (
    Clear,
    Delete,
    Fill,
    Get,
    Put,
    Search,
    Steps,
    Update,
    is_word,
    text_for,
    texts_written,
)


def script(case: Steps, caps: MemoryCaps) -> str:
    below = f" or owner.startswith(scope + {SEPARATOR!r})" if caps.scope == "hierarchical" else ""
    return "\n".join(
        [
            "def texts(scope):",
            f"    return sorted(text for (owner, _), text in held.items() if owner == scope{below})",
            "\n",
            "store, held = open_memory(), {}",
            *_statements(case),
            f"for scope in {case.scopes!a}:",
            '    got = sorted(item["text"] for item in store.list(scope))',
            '    assert got == texts(scope), f"{scope!r} lists {got}, not {texts(scope)}"',
        ]
    )


def _statements(case: Steps) -> Iterator[str]:
    texts: dict[int, list[str]] = {}
    for number, step in enumerate(case.steps):
        scope, item = ascii(step.scope), f"item{getattr(step, 'item', '')}".replace("-", "_")
        text = next(iter(texts_written(step, number, texts)), "")
        if isinstance(step, Update | Get | Search | Delete) and step.item not in texts:
            continue
        match step:
            case Put():
                texts[step.item] = [text]
                yield f"{item} = store.put({scope}, {step.key!a}, {text!a}, {step.options('')!a})"
                yield f"held[{scope}, {item}] = {text!a}"
            case Update():
                texts[step.item].append(text)
                yield f"store.update({scope}, {item}, {text!a}, {step.options('')!a})"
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
            case Clear():
                yield f"store.clear({scope})\nheld = {{key: text for key, text in held.items() if key[0] != {scope}}}"
