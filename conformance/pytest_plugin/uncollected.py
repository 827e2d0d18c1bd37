"""A result of `checks()` that pytest does not collect tests nothing, so it fails the run."""

import inspect
import traceback
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

# The attribute of a test function that holds the arguments of its `checks()`. Decorators pass it on.
OPTIONS = "conformance_options"
_WAY_OUT = "write `test_conformance = checks(...)` at the top level of a test file, under a name of its own"


@dataclass(frozen=True)
class _Call:
    options: object
    # The globals of the module whose import made the call.
    namespace: dict[str, Any]
    path: Path
    line: int


# A conftest.py is imported before there is a session to keep these.
_calls: list[_Call] = []
_running: list[pytest.Item] = []


def note_call(options: object) -> None:
    __tracebackhide__ = True
    for frame, line in traceback.walk_stack(inspect.currentframe()):
        if frame.f_code.co_name == "<module>":
            _calls.append(_Call(options, frame.f_globals, Path(frame.f_code.co_filename), line))
            return
        if frame.f_globals.get("__name__", "").startswith("_pytest."):
            break
    if _running:
        pytest.fail(f"checks() was called inside a test or fixture, where it runs nothing; {_WAY_OUT}", pytrace=False)


class Uncollected:
    """Hooks that follow what pytest could collect, whatever is selected afterwards."""

    def __init__(self) -> None:
        self.collected: list[object] = []
        # A node id leaves the other classes of its file unopened.
        self.unopened: dict[pytest.Class, list[object]] = {}
        self.modules: dict[pytest.Module, dict[str, Any]] = {}
        self.cut_short: set[pytest.Collector] = set()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        _running.append(item)
        try:
            return (yield)
        finally:
            _running.pop()

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module):
            self.modules[collector] = vars(collector.obj)

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if (options := getattr(metafunc.function, OPTIONS, None)) is not None:
            self.collected.append(options)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if not report.passed:
            self.cut_short.add(collector)
        if isinstance(collector, pytest.Class):
            self.unopened.pop(collector, None)
        for child in report.result if _calls else ():
            if isinstance(child, pytest.Class):
                self.unopened[child] = list(_options_in(child.obj, child))
        return report

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config: pytest.Config) -> None:
        calls, _calls[:] = list(_calls), []
        used = {id(options) for group in (self.collected, *self.unopened.values()) for options in group}
        for call in calls:
            if id(call.options) not in used and self._is_lost(call, config):
                root = config.rootpath
                name = (call.path.relative_to(root) if call.path.is_relative_to(root) else call.path).as_posix()
                words = f"error: {name}:{call.line}: pytest does not collect this checks(), so it runs nothing"
                report = pytest.CollectReport(name, "failed", f"{words}; {_WAY_OUT}", [])
                config.hook.pytest_collectreport(report=report)

    def _is_lost(self, call: _Call, config: pytest.Config) -> bool:
        if any(collector.path == call.path for collector in self.cut_short):
            return False
        if namespaces := [namespace for module, namespace in self.modules.items() if module.path == call.path]:
            # A test file may be imported a second time under another name.
            return any(namespace is call.namespace for namespace in namespaces)
        # Any test file may import it from here, so only a run of all those around it can tell.
        narrowed = self.cut_short or any(config.getoption(name, None) for name in ("lf", "ignore", "ignore_glob"))
        folders = [(config.invocation_params.dir / word).resolve() for word in config.args]
        if config.args_source == pytest.Config.ArgsSource.TESTPATHS:
            folders.append(config.rootpath.resolve())
        around = any(folder in call.path.resolve().parents for folder in folders)
        return around and not narrowed and "site-packages" not in call.path.parts


def _options_in(cls: type, collector: pytest.Class, outer: tuple[type, ...] = ()) -> Iterator[object]:
    for name, member in inspect.getmembers_static(cls):
        if inspect.isclass(member):
            if collector.istestclass(member, name) and member not in outer:
                yield from _options_in(member, collector, (*outer, cls))
        elif collector.funcnamefilter(name):
            yield getattr(getattr(member, "__func__", member), OPTIONS, None)
