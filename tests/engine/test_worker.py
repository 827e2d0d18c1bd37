import errno
import os
from functools import partial

import pytest

from conformance.engine.errors import UsageError
from conformance.engine.supervisor import Supervisor


def test_a_full_disk_in_the_worker_is_not_a_fault_of_the_kit():
    load = partial(exec, f"raise OSError({errno.ENOSPC}, {os.strerror(errno.ENOSPC)!r})")
    with Supervisor(load) as supervisor, pytest.raises(UsageError, match="the disk is full"):
        supervisor.start()
