"""Which contracts a Python object serves. A suite that the command names decides; otherwise names do."""

import builtins
import inspect
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial, wraps
from types import SimpleNamespace
from typing import Any

from msgspec.structs import replace

from conformance.contracts.wire import methods, required_methods
from conformance.engine.calling import call, takes
from conformance.engine.errors import EndsRun, UsageError
from conformance.engine.suite import Adapted, AnySuite
from conformance.register import get_suite, suite_names, summaries


def is_factory(target: object, named: Sequence[str]) -> bool:
    if inspect.isclass(target):
        # A suite may know how to make one that needs arguments.
        with suppress(UsageError):
            return takes(target, 0) or bool(by_methods(target, named)) or not _offers(target, named or suite_names())
        return True
    if by_methods(target, named) or not takes(target, 0):
        return False
    # A contract's own method may take nothing, or have a default for everything.
    if suite := _by_name(target):
        return not _fits(target, suite)
    with suppress(UsageError):
        return not _offers(target, suite_names())
    return True


def contracts_of(target: object, factory: object, named: Sequence[str]) -> dict[str, Adapted]:
    """`factory` is the function without arguments that made the target, if one did."""
    if suite := _by_name(target):
        return {suite.name: _serving(suite, _holding(suite, target))}
    if suites := by_methods(target, named):
        return _serving_each(suites, target, named)
    for names in filter(None, (named, suite_names())):
        offers = {name: get_suite(name).adapt_factory(factory, target) for name in names if factory}
        if served := {name: each for name, each in offers.items() if each and (name in named or not each.if_named)}:
            return served
        served = _offers(target, names)
        if not served and names is named:
            served = {suite.name: _serving(suite, _holding(suite, target)) for suite in _could_be(target, named)}
        if len(served) > 1:
            raise UsageError(f"it could serve several contracts; name one suite: {' or '.join(served)}")
        if served:
            return served
    raise UsageError(f"it serves no contract; {_way_out(target)}")


def _serving_each(suites: Sequence[AnySuite], target: object, named: Sequence[str]) -> dict[str, Adapted]:
    """Beside a suite that was named, a method that does not fit another contract is the subject's own business."""
    served, names = {}, [suite.name for suite in suites]
    for suite in suites:
        try:
            served[suite.name] = _serving(suite, target)
        except UsageError as error:
            if suite.name in named or len(suites) == 1:
                raise
            if not set(named) & set(names):
                others = " or ".join(f"`conformance run {name}`" for name in names if name != suite.name)
                raise UsageError(f"{error}. If it is not meant for that, name the suite: {others}") from None
    return served


def by_methods(target: object, named: Sequence[str]) -> list[AnySuite]:
    if isinstance(target, str | bytes):  # they have a `split` of their own
        return []
    having = (
        get_suite(name) for name, suite in summaries().items() if any(_has(target, each) for each in suite.methods)
    )
    return [suite for suite in having if suite.name in named or not _coincides(target, suite)]


def _coincides(target: object, suite: AnySuite) -> bool:
    """Much else has a method named as a built-in, such as `open`. Its parameters must be the contract's too."""
    method, *others = required_methods(suite.contract)
    if others or not hasattr(builtins, method):
        return False
    function, own = getattr(target, method), ""
    with suppress(TypeError, ValueError):
        own = " ".join(inspect.signature(function).parameters)
    return not (_fits(function, suite) and any(name in own for name in _signature(suite).parameters))


def _by_name(target: object) -> AnySuite | None:
    """The suite whose contract has one method, if the target is a function of that name."""
    name = getattr(target, "__name__", None) if callable(target) else None
    return next((get_suite(each) for each, suite in summaries().items() if suite.methods == (name,)), None)


def _offers(target: object, names: Sequence[str]) -> dict[str, Adapted]:
    """The suites that know the target by its class or its parameters' names. Without any, it raises their hints."""
    served, hints = {}, []
    for suite in map(get_suite, names):
        try:
            if adapted := suite.adapt(target):
                if own := _optional(suite, target):
                    adapted = replace(adapted, part=SimpleNamespace(**vars(adapted.part) | own))
                return {suite.name: adapted}
            if _could_be(target, [suite.name]) and suite.is_method(target):
                served[suite.name] = _serving(suite, _holding(suite, target))
        except UsageError as hint:
            hints.append(str(hint))
    if hints and not served:
        raise UsageError("; ".join(hints))
    return served


def _could_be(function: object, names: Sequence[str]) -> list[AnySuite]:
    """The suites whose only method it could be. A function without parameters is a factory."""
    lone = (get_suite(name) for name in names if len(summaries()[name].methods) == 1)
    return [suite for suite in lone if callable(function) and _signature(suite).parameters and _fits(function, suite)]


def with_neighbours(target: Any, module: object) -> object:
    """A function that a module only imports still has the optional methods that lie beside it there."""
    if not inspect.isfunction(target) or target.__module__ == getattr(module, "__name__", None):
        return target
    suites = (get_suite(name) for name, suite in summaries().items() if suite.methods == (target.__name__,))
    own = {name: each for suite in suites for name in methods(suite.contract) if (each := getattr(module, name, None))}
    if not (own := {name: each for name, each in own.items() if name != target.__name__}):
        return target
    bound = wraps(target)(partial(target))
    vars(bound).update(own)
    return bound


def _holding(suite: AnySuite, function: Any) -> object:
    return SimpleNamespace(**{required_methods(suite.contract)[0]: function}, **_optional(suite, function))


def _optional(suite: AnySuite, function: Any) -> dict[str, object]:
    """A lone function's optional methods are its attributes, or lie beside it in its module."""
    if not callable(function):
        return {}
    inner = inspect.unwrap(function.func if isinstance(function, partial) else function)
    module = sys.modules.get(inner.__module__) if inspect.isfunction(inner) or inspect.ismethod(inner) else None
    places = (function, getattr(inner, "__self__", None), module)
    names = methods(suite.contract).keys() - required_methods(suite.contract)
    return {name: each for place in reversed(places) for name in names if callable(each := getattr(place, name, None))}


def _serving(suite: AnySuite, target: object) -> Adapted:
    first, *others = required = required_methods(suite.contract)
    if missing := [method for method in required if not _has(target, method)]:
        raise UsageError(f"it serves only part of the {suite.name} contract; it lacks {', '.join(missing)}")
    if adapted := suite.adapt(target):
        return adapted
    if not others and not _fits(getattr(target, first), suite, by_keyword=False):
        raise UsageError(f"for {suite.name}, it must take the arguments of {_shown(suite)}")
    opens = None if others else _signature(suite).return_annotation
    return Adapted(_Opener(target, first, opens) if getattr(opens, "_is_protocol", False) else target)


class _Opener:
    """Looks at the first object that is opened. Nothing is opened only for that, since a store may be in use."""

    def __init__(self, target: object, method: str, opens: Any) -> None:
        self._target, self._method, self._wanted = target, method, required_methods(opens)

    def __getattr__(self, name: str) -> Any:
        return self._open if name == self._method and self._wanted else getattr(self._target, name)

    def _open(self, *args: object, **keywords: object) -> object:
        opened = call(getattr(self._target, self._method), *args, **keywords)
        if missing := [method for method in self._wanted if not _has(opened, method)]:
            kind = type(opened).__name__
            hint = "; return the store, and clean up in its `close`" * ("generator" in kind.lower())
            raise EndsRun(f"{self._method} returned a {kind}, which lacks the required {', '.join(missing)}{hint}")
        self._wanted = ()
        return opened


def _way_out(target: object) -> str:
    if choices := _could_be(target, suite_names()):
        listed = ", ".join(f"{suite.name} for {_shown(suite)}" for suite in choices)
        return (
            f"its names do not say what it is, so name the suite, as in `conformance run {choices[0].name}`: {listed}"
        )
    if choices := [get_suite(name) for name, suite in summaries().items() if _has(target, suite.methods[0])]:
        return f"if its method is {_shown(choices[0])}, name the suite: `conformance run {choices[0].name}`"
    wanted = ", ".join(_shown(get_suite(name)) for name in suite_names())
    return f"give a function, or an object with a method, like one of {wanted}"


def _fits(function: Any, suite: AnySuite, *, by_keyword: bool = True) -> bool:
    """Whether it takes the arguments of the contract's first method; with `by_keyword`, all but one may go by name."""
    try:
        inspect.signature(function)
    except (TypeError, ValueError):  # native code need not have one
        return True
    wanted = _signature(suite).parameters
    keywords = {name: 0 for name, each in wanted.items() if each.kind is each.KEYWORD_ONLY}
    if takes(function, len(wanted) - len(keywords), **keywords):
        return True
    return by_keyword and len(wanted) > 1 and takes(function, 1, **dict.fromkeys(list(wanted)[1:], 0))


def _signature(suite: AnySuite) -> inspect.Signature:
    return inspect.signature(partial(getattr(suite.contract, required_methods(suite.contract)[0]), None))


def _shown(suite: AnySuite) -> str:
    return f"{required_methods(suite.contract)[0]}({', '.join(_signature(suite).parameters)})"


def _has(target: object, method: str) -> bool:
    return callable(getattr(target, method, None))
