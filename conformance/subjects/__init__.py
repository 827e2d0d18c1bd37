"""From `--subject` to something that the suites can call. All of this runs in the worker process."""

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial

from conformance.contracts.values import JsonObject, Unavailable
from conformance.engine import dictionary, mismatches
from conformance.engine.errors import EndsRun, UsageError, suggest
from conformance.engine.judge import Tester
from conformance.engine.options import Space, option_words, same
from conformance.engine.worker import Identity
from conformance.register import GIVEN_SUMMARIES, Summary, capabilities, get_suite, overridden
from conformance.subjects.subject import Subject, no_teardown
from conformance.subjects.varying import require_options


def resolve(
    spec: str, overrides: Mapping[str, object], suites: Sequence[str] = (), defaults: JsonObject | None = None
) -> Subject:
    """`suites` are those that the command names. They decide between presets of one name, and what a function is."""
    scheme, _, rest = spec.partition(":")
    mismatches.LOADED.clear()
    if scheme in ("reference", "mutant"):
        from conformance.subjects import builtin

        return builtin.reference(rest, overrides) if scheme == "reference" else builtin.mutant(rest)
    if scheme == "py":
        from conformance.subjects import python

        return python.load(rest, suites, defaults)
    if scheme == "cmd":
        from conformance.subjects.stdio import remote

        return remote.load(rest, list(defaults or ()))
    if scheme == "dsh-core":
        from conformance.subjects import dsh_core

        return dsh_core.load(rest)
    from conformance.subjects import presets

    head, _, options = spec.partition(",")
    name, _, variant = head.partition(":")
    if any(name == each for each, _ in presets.available(suites)):
        return presets.load(name, variant, options, overrides, suites)
    names = dict(presets.available())
    way_out = suggest(name, ["reference", "mutant:NAME", "py:MODULE:NAME", "cmd:COMMAND", "dsh-core:PATH", *names])
    if " " not in scheme and scheme.endswith(".py"):
        way_out = f'did you mean "py:{spec}"?'
    elif " " in scheme.strip():
        way_out = f'did you mean "cmd:{spec}"?'
    raise UsageError(f'there is no subject "{spec}"; {way_out}')


class LoadedSubject:
    """A subject with its final capabilities: its own, overridden by the user's."""

    def __init__(
        self,
        spec: str,
        overrides: Mapping[str, object],
        suites: Sequence[str] = (),
        summaries: Mapping[str, Summary] | None = None,
        vary: Space | None = None,
    ) -> None:
        GIVEN_SUMMARIES.update(summaries or {})
        dictionary.forget()
        self._defaults = {name: values[0] for name, values in (vary or {}).items()}
        self._overrides, self._teardown, self._is_mutant = overrides, ExitStack(), spec.startswith("mutant:")
        self._loaded = subject = resolve(spec, overrides, suites, self._defaults)
        self._teardown.callback(subject.close)
        self.prepare, self.close = subject.prepare, self._teardown.close
        self.subject = self._varied(spec) if vary else subject
        self.identity = Identity(
            tuple(subject.parts),
            overridden(self.subject.capabilities, overrides),
            dict(subject.versions),
            subject.stands_for,
            dict(self.subject.sources),
            users_code=spec.startswith("py:"),
            stdio=spec.startswith(("cmd:", "dsh-core:")),
            has_teardown=subject.close is not no_teardown,
            space={**subject.space, **(vary or {})},
            caveat=subject.caveat,
        )
        self._testers: dict[str, Tester | Unavailable] = {}

    def tester(self, suite: str, assumed: JsonObject | None = None) -> Tester:
        return self._tester(suite, assumed or {}, {})

    def _varied(self, spec: str) -> Subject:
        subject = self._loaded
        try:
            if not spec.startswith(("py:", "cmd:")):
                require_options(self._defaults, subject.space)
            if not any(get_suite(name).takes_options for name in subject.parts):
                raise UsageError(f"the cases of {' and '.join(subject.parts)} have no options, so leave --vary out")
            return subject if spec.startswith("py:") else self._configured({})
        except UsageError as error:
            self.close()
            raise UsageError(f"{spec}: {error}") from None

    def _configured(self, options: JsonObject) -> Subject:
        assert self._loaded.configured
        subject = self._loaded.configured(self._defaults | options)
        self._teardown.callback(subject.close)
        return subject

    def _tester(self, name: str, assumed: JsonObject, options: JsonObject) -> Tester:
        if (key := json.dumps([name, assumed, options], sort_keys=True)) not in self._testers:
            self._check(options)
            try:
                self._testers[key] = self._made(name, assumed, options)
            except Exception as error:
                if not options or (isinstance(error, EndsRun) and not isinstance(error, mismatches.Mismatch)):
                    raise
                words = ", ".join(option_words(*option) for option in options.items())
                self._testers[key] = Unavailable(f"it cannot be set up with {words}: {error}")
        if isinstance(tester := self._testers[key], Unavailable):
            raise tester.with_traceback(None)
        return tester

    def _made(self, name: str, assumed: JsonObject, options: JsonObject) -> Tester:
        suite, subject = get_suite(name), self._configured(options) if options else self.subject
        # A mutant's capabilities are not its target's own.
        own = self.subject.capabilities if self._is_mutant else subject.capabilities
        caps = capabilities(suite, overridden(own, {**self._overrides, **assumed}))
        suite.set_up(subject.parts[name], caps)
        configure = partial(self._tester, name, assumed)
        return Tester(suite, caps, subject.parts[name], {}, self.identity.space, configure, subject.sources.get(name))

    def _check(self, options: JsonObject) -> None:
        for name, value in options.items():
            # The shrinker edits values too, and a fault under a value that nobody offered would be no fault.
            if not any(same(value, each) for each in self.identity.space.get(name, ())):
                raise Unavailable(f"it sets {option_words(name, value)}; give that value with --vary")
