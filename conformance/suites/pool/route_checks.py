"""The rules for what a pool does with its route: which it refuses, and that none of it gets out."""

from conformance.contracts.pool import PoolCaps
from conformance.engine.check import Violation, check
from conformance.engine.display import plural, show
from conformance.suites.pool.case import PoolCase
from conformance.suites.pool.health_checks import OPENED
from conformance.suites.pool.leaks import form_in
from conformance.suites.pool.trace import Trace

LISTENED = "a pool's endpoint was a listener"
VALID = "the route was valid"
LOGIN = "the URL held credentials"
BAD_NAME = "a name was bad"
DECLINED = "a route was refused"


@check("pool.no-request", needs=LISTENED)
def no_request(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """Opening a pool, reading its health and reserving make no connection to the endpoint."""
    if trace.connections:
        raise Violation(f"the endpoint received {plural(trace.connections, 'connection')}", "connects")


@check("pool.opens", needs=VALID, after=no_request)
def opens(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """A valid route opens a pool."""
    if case.route.valid and trace.refusal is not None:
        raise Violation(f"the route was refused with {show(trace.refusal)}", "refused")


@check("pool.url-credentials", needs=(LOGIN, OPENED))
def url_credentials(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """A URL with a user name or a password is refused."""
    if case.route.part("login") and trace.refusal is None:
        raise Violation("a pool was opened, though the URL holds credentials", "accepted")


@check("pool.names", needs=(BAD_NAME, OPENED))
def names(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """A name is refused unless, once trimmed, it has 1 to 256 bytes and no control character, U+2028 or U+2029."""
    if (fault := case.route.bad_name) and trace.refusal is None:
        raise Violation(f"a pool was opened, though a name is {fault}", fault.split()[0])


@check("pool.forbidden-keys", needs=OPENED)
def forbidden_keys(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """No key at any depth of a snapshot is one that the fixture forbids."""
    for place, text, is_key in trace.strings:
        if is_key and text in case.limits.forbidden_fields:
            raise Violation(f"the snapshot has the key {show(text)} in {place}", "forbidden-key")


@check("pool.no-leak", needs=OPENED)
def no_leak(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """No key or value of a snapshot holds the credential or the endpoint: whole, in large part, or encoded."""
    everything = "\n".join(text for _, text, _ in trace.strings)
    for what, secret in trace.secrets.items():
        for place, text, is_key in trace.strings if form_in(everything, secret) else ():
            if form := form_in(text, secret):
                raise Violation(f"{'a key in ' * is_key}{place} holds the {what} ({form}): {show(text)}", what)


@check("pool.discreet-refusal", needs=DECLINED)
def discreet_refusal(case: PoolCase, trace: Trace, caps: PoolCaps) -> None:
    """The message of a refusal holds neither the credential, nor the endpoint, nor the URL's password."""
    for what, secret in trace.secrets.items():
        if trace.refusal and (form := form_in(trace.refusal, secret)):
            raise Violation(f"the refusal holds the {what} ({form}): {show(trace.refusal)}", what)
