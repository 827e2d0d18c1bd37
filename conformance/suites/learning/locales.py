"""The same core under another locale."""

import locale
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from conformance.contracts.learning import LearningCore


@contextmanager
def under_locale(core: LearningCore, name: str) -> Iterator[LearningCore]:
    adapter: Any = core
    if hasattr(adapter, "under_locale"):  # a core in a process of its own
        yield adapter.under_locale(name)
        return
    variable, setting = os.environ.get("LC_ALL"), locale.setlocale(locale.LC_CTYPE)
    os.environ["LC_ALL"] = name
    with suppress(locale.Error):  # it need not be installed: ICU, for one, brings its own data
        locale.setlocale(locale.LC_CTYPE, name)
    try:
        yield core
    finally:
        locale.setlocale(locale.LC_CTYPE, setting)
        del os.environ["LC_ALL"]
        os.environ.update({"LC_ALL": variable} if variable else {})
