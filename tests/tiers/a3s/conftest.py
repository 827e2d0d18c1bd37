import subprocess

import pytest


@pytest.fixture(scope="session")
def sandbox(program, need):
    program("cargo")
    words = ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--size", "4096", "--tmpfs", "/tmp", "true"]
    tried = subprocess.run([program("bwrap"), *words])
    need(tried.returncode == 0, "bubblewrap 0.8 or later, and user namespaces")
