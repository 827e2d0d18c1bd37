import pytest

# Each Python process of a run loads this. It does not see what native code does by itself.
GUARD = """
    import os, sys

    def guard(event, args):
        if event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
            host = args[1][0]
        elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
            host = args[0]
        else:
            return
        if host not in ("127.0.0.1", "::1", "localhost", None):
            with open(os.path.join(os.path.dirname(__file__), "refused"), "a") as log:
                print(host, file=log)
            raise ConnectionRefusedError(f"the test allows no connection to {host}")

    sys.addaudithook(guard)
"""


@pytest.fixture
def refused(kit):
    """Refuses the project's outbound connections. Gives the file that lists them."""
    folder = kit.write(".git/guard/sitecustomize.py", GUARD).parent
    kit.env = {name: value for name, value in kit.env.items() if not name.lower().endswith("_proxy")}
    kit.env["PYTHONPATH"] = ":".join(filter(None, [str(folder), kit.env.get("PYTHONPATH")]))
    (folder / "refused").touch()
    return folder / "refused"


@pytest.fixture
def offline(kit, refused):
    """A project in which a try to reach another host fails the test, even if the library hides the error."""
    yield kit
    assert refused.read_text() == ""
