"""Pass options to a subject by keyword."""

import functools
import inspect
import json
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from conformance.contracts.values import JsonObject
from conformance.contracts.wire import methods, required_methods
from conformance.engine.errors import UsageError, suggest
from conformance.register import get_suite, summaries
from conformance.subjects.subject import Subject


def with_keywords(function: Callable[..., Any], keywords: JsonObject) -> Callable[..., Any]:
    """A function that has neither these parameters nor `**`, since adapters go by a signature."""
    text = json.dumps(keywords)

    # A class's methods must not become the function's.
    @functools.wraps(function, updated=() if inspect.isclass(function) else ("__dict__",))
    def bound(*args: object, **more: object) -> object:
        return function(*args, **json.loads(text), **more)  # a copy, since it may change a list

    signature = inspect.signature(function)
    rest = [
        each for each in signature.parameters.values() if each.name not in keywords and each.kind != each.VAR_KEYWORD
    ]
    bound.__dict__["__signature__"] = signature.replace(parameters=rest)
    return bound


def configured(target: Any, keywords: JsonObject) -> object:
    """A function or a factory is given them itself. Of an object or a module, each contract's first method is."""
    if not keywords:
        return target
    if inspect.isroutine(target) or inspect.isclass(target):
        return _checked(target, keywords)
    firsts = (suite.methods[0] for suite in summaries().values())
    bound = {name: _checked(method, keywords) for name in firsts if callable(method := getattr(target, name, None))}
    if not bound:
        raise UsageError("--vary needs a function, a factory, or an object with a contract's method")
    return _Configured(target, bound)


def with_optional_methods(subject: Subject, keywords: JsonObject) -> Subject:
    """A counter or a cleaning step that has a parameter of an option's name must agree with the method beside it."""
    parts = dict(subject.parts)
    for suite, part in subject.parts.items() if keywords else ():
        contract, bound = get_suite(suite).contract, {}
        for name in methods(contract).keys() - required_methods(contract):
            with suppress(AttributeError, TypeError, ValueError):  # it is absent, or has no signature
                own = list(inspect.signature(method := getattr(part, name)).parameters)[1:]
                if taken := {key: value for key, value in keywords.items() if key in own}:
                    bound[name] = with_keywords(method, taken)
        parts[suite] = _Configured(part, bound) if bound else part
    return replace(subject, parts=parts)


def pinned(subject: Subject, pins: JsonObject) -> Subject:
    """The subject with these options set, and no longer varied."""
    if not (pins and (configure := subject.configured)):
        return subject
    space = {name: values for name, values in subject.space.items() if name not in pins}
    return replace(configure(pins), space=space, configured=lambda more: configure(pins | more), close=subject.close)


def require_options(names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise UsageError(f'it takes no option "{name}"; {suggest(name, known)}')


class _Configured:
    def __init__(self, target: object, bound: dict[str, Any]) -> None:
        self.__dict__.update(bound, _target=target)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._target, name)


def _checked(function: Callable[..., Any], keywords: JsonObject) -> Callable[..., Any]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        raise UsageError("--vary needs a function with a signature; wrap it in one") from None
    if all(each.kind != each.VAR_KEYWORD for each in parameters):
        by_name = (each for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY))
        require_options(keywords, [each.name for each in by_name])
    return with_keywords(function, keywords)
