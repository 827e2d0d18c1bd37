"""From `--subject` to something that the suites can call. All of this runs in the worker process."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from conformance.contracts.values import JsonObject
from conformance.engine import dictionary
from conformance.engine.errors import UsageError, suggest
from conformance.engine.judge import Tester
from conformance.engine.worker import Identity
from conformance.register import GIVEN_SUMMARIES, Summary, capabilities, get_suite, overridden
from conformance.subjects.subject import Subject, no_teardown


def resolve(spec: str, overrides: Mapping[str, object], suites: Sequence[str] = ()) -> Subject:
    """`suites` are those that the command names. They decide between presets of one name, and what a function is."""
    scheme, _, rest = spec.partition(":")
    if scheme in ("reference", "mutant"):
        from conformance.subjects import builtin

        return builtin.reference(rest, overrides) if scheme == "reference" else builtin.mutant(rest)
    if scheme == "py":
        from conformance.subjects import python

        return python.load(rest, suites)
    if scheme == "cmd":
        from conformance.subjects.stdio import remote

        return remote.load(rest)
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
    ) -> None:
        GIVEN_SUMMARIES.update(summaries or {})
        dictionary.forget()
        self.subject = subject = resolve(spec, overrides, suites)
        self.prepare, self.close = subject.prepare, subject.close
        declared = overridden(subject.capabilities, overrides)
        self.identity = Identity(
            tuple(subject.parts),
            declared,
            dict(subject.versions),
            subject.stands_for,
            dict(subject.sources),
            users_code=spec.startswith("py:"),
            stdio=spec.startswith(("cmd:", "dsh-core:")),
            has_teardown=subject.close is not no_teardown,
        )
        self._testers: dict[str, Tester] = {}

    def tester(self, suite: str, assumed: JsonObject | None = None) -> Tester:
        if suite not in self._testers:
            caps = capabilities(get_suite(suite), self.identity.capabilities)
            get_suite(suite).set_up(self.subject.parts[suite], caps)
            self._testers[suite] = Tester(get_suite(suite), caps, self.subject.parts[suite])
        if not assumed:
            return self._testers[suite]
        caps = capabilities(get_suite(suite), overridden(self.identity.capabilities, assumed))
        return replace(self._testers[suite], caps=caps)
