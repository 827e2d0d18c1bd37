"""`--vary NAME=V1,V2`."""

import json
from collections.abc import Iterable, Iterator

from conformance.contracts.values import Json
from conformance.engine.errors import UsageError
from conformance.engine.files import check_values


def parse_vary(texts: Iterable[str]) -> dict[str, list[Json]]:
    parsed: dict[str, list[Json]] = {}
    for text in texts:
        name, _, values = (part.strip() for part in text.partition("="))
        if not name or not values:
            raise UsageError(f'--vary is "{text}"; write NAME=V1,V2, such as strip=true,false')
        parsed.setdefault(name, []).extend(_values(values))
    check_values(parsed, "--vary")
    return parsed


def vary_words(name: str, values: Iterable[Json]) -> str:
    return f"{name}={','.join(json.dumps(value, separators=(',', ':')) for value in values)}"


def _values(text: str) -> Iterator[Json]:
    """Each is JSON, which may hold commas, or else a bare string."""
    while text := text.lstrip():
        try:
            value, end = json.JSONDecoder().raw_decode(text)
            if text[end:].lstrip()[:1] not in ("", ","):
                raise ValueError
        except ValueError:
            if text[0] in '[{"':
                raise UsageError(f"--vary: {text[:40]} begins as JSON, but is none; mind the shell's quotes") from None
            end = len(bare := text.partition(",")[0])
            value = bare.strip()
        yield value
        text = text[end:].lstrip()[1:]
