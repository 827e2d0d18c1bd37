"""Running a pool case."""

from conformance.contracts.pool import PoolOpener
from conformance.engine.calling import Raised, call
from conformance.engine.refusals import is_refusal
from conformance.suites.pool.case import Load, PoolCase, Read, Release, Reserve
from conformance.suites.pool.handle import Handle
from conformance.suites.pool.listener import Listener
from conformance.suites.pool.load import run_load
from conformance.suites.pool.trace import Attempt, Trace


def run(subject: PoolOpener, case: PoolCase) -> Trace:
    route = case.route
    if not case.loopback:
        return _open_and_run(subject, case, route.base_url, Trace(route.origin, route.secrets()))
    listener = Listener()
    login = route.part("login") and f"{route.part('login')}@"
    trace = Trace(f"http://{listener.authority}", route.secrets() | {"endpoint": listener.authority})
    try:
        return _open_and_run(subject, case, f"http://{login}{listener.authority}{route.part('rest')}", trace)
    finally:
        trace.connections = listener.close()


def _open_and_run(subject: PoolOpener, case: PoolCase, url: str, trace: Trace) -> Trace:
    route = case.route.json() | {"base_url": url}
    try:
        opened = call(subject.open_pool, dict(route))
    except Raised as raised:
        if not is_refusal(raised, malformed=not case.route.valid):
            raise
        # The original, since `Raised` cuts its message short and a secret may come late in it.
        trace.refusal = f"{raised.name}: {raised.__context__ or raised}"
        return trace
    if case.route.valid:
        _run_steps(Handle(opened), case, trace)
        stem = url.removesuffix(case.route.part("rest"))
        changes = {"key": {"api_key": f"{case.route.api_key}2"}, "path": {"base_url": f"{stem}/another/path"}}
        for what, change in changes.items():
            trace.twins[what] = Handle(call(subject.open_pool, route | change)).sample(f"with another {what}")
    return trace


def _run_steps(pool: Handle, case: PoolCase, trace: Trace) -> None:
    trace.reservable = pool.reservable
    held = attempts = 0
    trace.samples.append(pool.sample("on opening"))
    for number, step in enumerate(case.steps):
        match step:
            case Read():
                trace.samples.append(pool.sample(f"at step {number}", held, attempts))
            case Reserve() if pool.reservable:
                trace.attempts.append(Attempt(number, held, granted := pool.reserve()))
                held, attempts = held + granted, attempts + 1
            case Release() if held:
                pool.release()
                held -= 1
            case Load() if pool.reservable:
                trace.loads.append(run_load(pool, step, number, held))
                attempts += step.threads * (step.rounds + 1)
                trace.samples.append(pool.sample(f"after step {number}", held, attempts))
    for _ in range(held):
        pool.release()
    trace.samples += [pool.sample("at the end", 0, attempts) for _ in range(case.limits.sample_limit + 1)]
