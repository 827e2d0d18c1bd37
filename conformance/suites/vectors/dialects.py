"""The kit's filters in the spellings that libraries share."""

from conformance.contracts.values import JsonObject
from conformance.contracts.vectors import Dialect
from conformance.suites.vectors.case import Where

_MONGO = {"le": "$lte", "ge": "$gte"}
_HAYSTACK = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "in": "in", "nin": "not in"}


class Unspellable(Exception):
    """The dialect has no way to ask this."""


def spelled(where: Where, dialect: Dialect) -> JsonObject:
    if dialect == "kit":
        return where.sent()
    parts = [spelled(part, dialect) for part in where.args]
    value = where.sent().get("value")
    if dialect == "haystack":
        if "." in where.key:
            raise Unspellable("in a Haystack filter, a dot in a key is a path")
        if parts:
            return {"operator": where.op.upper(), "conditions": parts}
        return {"field": f"meta.{where.key}", "operator": _HAYSTACK[where.op], "value": value}
    if where.key.startswith("$"):
        raise Unspellable("a key that starts with $ is an operator")
    if dialect == "equals":
        if where.op != "eq":
            raise Unspellable("the dialect `equals` has only eq")
        return {where.key: value}
    operator = "$neq" if (dialect, where.op) == ("faiss", "ne") else _MONGO.get(where.op, f"${where.op}")
    return {operator: parts[0] if where.op == "not" else parts} if parts else {where.key: {operator: value}}
