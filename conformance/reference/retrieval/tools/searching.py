"""The `search` tool, in its ranked modes."""

import re
from collections.abc import Iterator

from conformance.contracts.retrieval import MAX_LIMIT, RetrievalSession
from conformance.contracts.values import Json, JsonObject
from conformance.reference.retrieval.tools.result import ToolResult, checked

_UNUSED = {"description": "Has no effect in these modes."}
SEARCH_SCHEMA: JsonObject = {
    "description": "Search the workspace, and show the best passages with their paths and line numbers.",
    "type": "object",
    "additionalProperties": False,
    "required": ["mode", "query"],
    "properties": {
        "mode": {
            "type": "string",
            "enum": ["bm25", "semantic", "hybrid"],
            "description": "bm25 ranks by words, semantic by meaning, and hybrid by both and by exact matches.",
        },
        "query": {"type": "string", "minLength": 1, "description": "A question, some words or an identifier."},
        "path": {"type": "string", "description": "A file or folder, relative to the workspace; . is all of it."},
        "include": {"type": "string", "description": "A glob that files must match, such as *.py."},
        "limit": {"type": "integer", "minimum": 1, "maximum": 1000, "description": f"Results; at most {MAX_LIMIT}."},
        "context": {"type": "integer", "minimum": 0} | _UNUSED,
        "case_sensitive": {"type": "boolean"} | _UNUSED,
        "output_mode": {"type": "string", "enum": ["content", "files_with_matches", "count", "summary"]} | _UNUSED,
        "cursor": {"type": "string"} | _UNUSED,
        "sort": {"type": "string", "enum": ["path", "backend"]} | _UNUSED,
    },
}
_SHOWN_LINES, _SHOWN_BYTES = 16, 500
_SCORES = ("score", "fused_score", "rerank_score", "redundancy_score")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def search(session: RetrievalSession, arguments: Json) -> ToolResult:
    try:
        request = _request(checked(arguments, SEARCH_SCHEMA))
        reply = session.search(request)
    except ValueError as error:
        return ToolResult(1, f"search refused: {error}")
    hits = reply["hits"]
    lines = [line for rank, hit in enumerate(hits, 1) for line in _shown(rank, hit)]
    lines.append(f"{len(hits)} result{'s' * (len(hits) != 1)}")
    if reply.get("fallback"):
        lines.append(f"Warning: the results may be incomplete ({reply['fallback']}).")
    return ToolResult(0, "\n".join(lines), _metadata(request["mode"], reply))


def _request(given: JsonObject) -> JsonObject:
    if given.get("limit", 1) > MAX_LIMIT:
        raise ValueError(f"limit is {given['limit']}; a ranked search allows at most {MAX_LIMIT}")
    scope = {key: given[key] for key in ("path", "include") if given.get(key, "").strip()}
    return {key: given[key] for key in ("mode", "query", "limit") if key in given} | scope


def _lines(chunk: JsonObject) -> list[str]:
    return [line.removesuffix("\r") for line in chunk.get("text", "").removesuffix("\n").split("\n")]


def _span(chunk: JsonObject) -> tuple[int, int]:
    first = chunk.get("start_line") or 1
    return first, chunk.get("end_line") or first + len(_lines(chunk)) - 1


def _shown(rank: int, hit: JsonObject) -> Iterator[str]:
    chunk = hit["chunk"]
    (first, last), lines = _span(chunk), _lines(chunk)
    scores = ", ".join(f"{key.removesuffix('_score')} {hit[key]:.4f}" for key in _SCORES if hit.get(key) is not None)
    channels = ", ".join(f"{each['channel']}#{each['rank']}" for each in hit.get("channels") or ())
    notes = "; ".join(filter(None, [scores, channels]))
    yield f"{rank}. {_escaped(chunk['path'])}:{first}-{last}" + (f" ({notes})" if notes else "")
    for number, line in enumerate(lines[:_SHOWN_LINES], first):
        data = _escaped(line).encode()
        yield f"{number:6} | {data[:_SHOWN_BYTES].decode(errors='ignore')}" + "..." * (len(data) > _SHOWN_BYTES)
    if len(lines) > _SHOWN_LINES:
        yield f"{'':6} | ..."
    yield ""


def _escaped(text: str) -> str:
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def _metadata(mode: str, reply: JsonObject) -> JsonObject:
    results = [_result(mode, hit) for hit in reply["hits"]]
    shared = {
        "mode": mode,
        "fallback": reply.get("fallback"),
        "truncated": reply.get("truncated"),
        "source_anchors": list(dict.fromkeys(result["path"] for result in results)),
        "returned_results": len(results),
        "results": results,
    }
    if mode == "hybrid":
        shared |= {key: reply.get(key) for key in ("catalog_revision", "source_revision")}
        shared |= {key: _camel(reply.get(key)) for key in ("semantic_status", "channels", "rerank")}
        return shared | {"algorithm": (reply.get("rerank") or {}).get("algorithm")}
    if mode == "semantic":
        shared |= {"status": _camel(reply.get("status")), "searched_records": reply.get("searched_records")}
    return shared | {"algorithm": "exact_cosine" if mode == "semantic" else "bm25"}


def _result(mode: str, hit: JsonObject) -> JsonObject:
    chunk = hit["chunk"]
    first, last = _span(chunk)
    result = {"chunk_id": chunk.get("id"), "path": chunk["path"], "start_line": first, "end_line": last}
    # Only the engine can say that it verified a hit.
    result |= {key: chunk.get(key) for key in ("source_revision", "digest_verified")}
    if mode == "hybrid":
        return result | {key: hit.get(key) for key in (*_SCORES[1:], "exact_identifier", "channels")}
    shown = min(last, first + _SHOWN_LINES - 1)
    return result | {"score": hit.get("score"), "chunk_start_line": first, "chunk_end_line": last, "end_line": shown}


def _camel(value: Json) -> Json:
    if isinstance(value, dict):
        return {re.sub(r"_(.)", lambda found: found[1].upper(), key): _camel(item) for key, item in value.items()}
    return list(map(_camel, value)) if isinstance(value, list) else value
