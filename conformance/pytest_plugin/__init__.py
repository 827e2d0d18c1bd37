"""The pytest plugin: one test for each check. Every pytest run loads this file, so it imports the kit only on use."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from conformance.pytest_plugin.optin import configs_to_collect
from conformance.pytest_plugin.uncollected import OPTIONS, Uncollected, note_call

__all__ = ["ConformanceWarning", "checks"]

PARAMETER = "conformance_check"
# Each config file that stands for a test file, with the settings of its `checks()`.
_CONFIG_FILES = pytest.StashKey[dict[Path, dict[str, object]]]()
_COLLECTED = pytest.StashKey[set[Path]]()


class ConformanceWarning(UserWarning):
    """A `should` check failed, and `strict` is off."""


def checks(
    subject: object = None,
    suites: str | Sequence[str] = (),
    *,
    cap: Mapping[str, object] | Sequence[str] | None = None,
    strict: bool | None = None,
    **settings: object,
) -> Callable[..., None]:
    """A test for each check: `test_conformance = checks(split)`.

    `subject` is a spec as for `--subject`, or a module-level function or class. Any other setting may follow, and wins
    over the config file's. Nothing happens until pytest collects it, since the worker imports the same file.
    """
    options = {"subject": subject, "suites": suites, "cap": cap, "strict": strict, **settings}
    note_call(options)
    return _test(options)


def _test(options: Mapping[str, object]) -> Callable[..., None]:
    def test(
        self: object = None,  # in a test class
        /,
        *,
        conformance_check: Any,
        request: pytest.FixtureRequest,
        tmp_path_factory: pytest.TempPathFactory,
    ) -> None:
        from conformance.pytest_plugin.outcomes import conclude

        __tracebackhide__ = True
        conclude(conformance_check, request, tmp_path_factory)

    setattr(test, OPTIONS, options)
    return test


class ConfigFile(pytest.Module):
    """Stands for a test file that holds only `test_conformance = checks()`."""

    def funcnamefilter(self, name: str) -> bool:
        return name == "test_conformance"  # whatever `python_functions` says


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("conformance").addoption(
        "--conformance",
        action="store_true",
        help="Add a test for each conformance check, as set in conformance.toml or [tool.conformance].",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Uncollected())
    named = [config.invocation_params.dir / each.partition("::")[0] for each in config.args]
    config.stash[_CONFIG_FILES] = configs_to_collect(config.rootpath, named, asked=config.getoption("conformance"))
    config.stash[_COLLECTED] = set()


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if (options := getattr(metafunc.function, OPTIONS, None)) is None:
        return
    from conformance.engine.errors import UsageError
    from conformance.pytest_plugin.plan import plan_checks

    try:
        planned = plan_checks(options, metafunc.config.rootpath)
    except UsageError as error:
        raise pytest.Collector.CollectError(f"error: {error}") from None
    metafunc.parametrize(PARAMETER, planned, ids=repr)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> ConfigFile | None:
    return _config_file(file_path, parent) if file_path in parent.config.stash[_CONFIG_FILES] else None


@pytest.hookimpl(tryfirst=True)  # before `-k` is applied
def pytest_collection_modifyitems(session: pytest.Session, config: pytest.Config, items: list[pytest.Item]) -> None:
    """The config file is seldom under `testpaths`. Paths on the command line leave it out, unless the flag is given."""
    if config.getoption("conformance") or config.args_source != pytest.Config.ArgsSource.ARGS:
        for path in config.stash[_CONFIG_FILES]:
            if path not in config.stash[_COLLECTED] and all(item.path != path for item in items):
                items.extend(session.genitems(_config_file(path, session)))


def pytest_collectstart(collector: pytest.Collector) -> None:
    if isinstance(collector, ConfigFile):
        collector.config.stash[_COLLECTED].add(collector.path)


def _config_file(path: Path, parent: pytest.Collector) -> ConfigFile:
    options = parent.config.stash[_CONFIG_FILES][path]
    node = ConfigFile.from_parent(parent, path=path, nodeid=options.get("config", path.name))
    node.obj = ModuleType("conformance_config")
    node.obj.__file__, node.obj.test_conformance = str(path), _test(options)
    return node
