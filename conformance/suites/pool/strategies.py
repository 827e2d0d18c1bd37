"""Routes that tell a right identity from a near one, and steps that fill and drain a small pool."""

from hypothesis import strategies as st

from conformance.contracts.pool import PoolCaps
from conformance.drawing import one_in, pick, weighted
from conformance.drawing.hard import hard
from conformance.suites.pool.case import Load, PoolCase, Read, Release, Reserve, Script, Step
from conformance.suites.pool.fixture import Limits
from conformance.suites.pool.route import Route

_NAMES = (
    *("a", "openai", "Model-4.1", "org/model:tag", "two words", 'a"b\\c', "<a&b>", "null"),
    *("modèle", "e\u0301", "模型", "😀", "\ufeffa", "m" * 256, "é" * 128),
)
_PADDING = (" ", "  ", "\t", "\n", "\xa0", "\u3000", "\x85")
_BAD_NAMES = ("", " ", "m" * 257, "é" * 129, "a\nb", "a\0", "a\x7f", "a\x9fb", "a\x1f", "a\u2028b", "a\u2029b")
# The last has characters at both ends that URL-encoding changes.
_KEYS = ("sentinel-key-7Qx2Lm9Vt4", "sk-Zr8Kq3Wn5Yb1Hd6Fj0Tc2Xv", "Gq7+Ld/2Rw9=Pz4&Nk8/Vb3+Ys==")
_HOSTS = ("sentinel-host.invalid", "gw7.quiet-harbour.invalid", "Sentinel-HOST.Invalid")
_PORTS = ("", "", ":443", ":80", ":8443")
_RESTS = ("", "/", "/v1", "/v1/", "/openai/v1?api-version=1", "/users/a@b", "?next=a:1")
_LOGINS = ("user:pw-Jm4Xs8Bq2Ze6@", "user@", ":pw-Jm4Xs8Bq2Ze6@")
_FAULTS = weighted({"": 7, "login": 1, "name": 2})
_SIZES = (None, 1, 1, 2, 2, 3, 4, 64)
_STEPS: tuple[Step, ...] = (Read(), Read(), Reserve(), Reserve(), Reserve(), Release())


def _name(draw: st.DrawFn) -> str:
    name = hard(draw, "pool.name") if draw(one_in(5)) else pick(draw, _NAMES)
    return pick(draw, ("", *_PADDING)) + name + pick(draw, _PADDING) if draw(one_in(5)) else name


def _route(draw: st.DrawFn, caps: PoolCaps) -> Route:
    fault = draw(_FAULTS)
    names = [_name(draw) for _ in range(2 if caps.account == "none" else pick(draw, (2, 3)))]
    if not caps.provider_slash:
        names[0] = names[0].replace("/", "-")
    if fault == "name":
        bad = pick(draw, _BAD_NAMES)
        # The contract does not say whether a blank account is refused or is no account.
        names[pick(draw, range(len(names) if bad.strip(" ") else 2))] = bad
    login = pick(draw, _LOGINS) if fault == "login" else ""
    url = f"{pick(draw, ('https', 'http'))}://{login}{pick(draw, _HOSTS)}{pick(draw, _PORTS)}{pick(draw, _RESTS)}"
    return Route(names[0], names[1], pick(draw, _KEYS), url, names[2] if names[2:] else None, pick(draw, _SIZES))


@st.composite
def cases(draw: st.DrawFn, limits: Limits, caps: PoolCaps) -> PoolCase:
    route = _route(draw, caps)
    steps = [pick(draw, _STEPS) for _ in range(pick(draw, range(11)))] if route.valid else []
    if route.valid and draw(one_in(5)):
        steps.insert(pick(draw, range(len(steps) + 1)), Load(pick(draw, (2, 3, 5)), pick(draw, (0, 2, 4))))
    return Script(route, tuple(steps), draw(one_in(8))).under(limits)
