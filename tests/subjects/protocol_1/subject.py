"""Serves every contract, and answers with what it was given, so that the replies show how it was called."""

from types import SimpleNamespace

from conformance.contracts.values import Unavailable


def echo(*args, **kwargs):
    return {"args": args, "kwargs": kwargs}


def echoes(*args, **kwargs):
    return [echo(*args, **kwargs)]


capabilities = {"size_unit": "byte"}
recall_learning = echoes
build_learning_message = reconstruct_learning_delivery = echo


def split(text, size, overlap):
    if not size:
        raise ValueError("size must be positive")
    if not text:
        raise Unavailable("no tokenizer")
    yield from (text, text.encode(), (0, size), {"start": overlap, "end": size}, SimpleNamespace(text=text, start=1))


def digest(files):
    return ascii(files)


def open(root, options, embed):
    def search(request):
        return echo(root, options, embed(request))

    return SimpleNamespace(status=echo, search=search, refresh=echo, close=echo)


def open_pool(route):
    return SimpleNamespace(health=lambda: route, release=echo, **({"reserve": lambda: True} if route else {}))


def create_learning_store(file_path):
    return SimpleNamespace(record=echo, adopt=echo, get=lambda _: None, list=lambda: [{"in": file_path}])


def open_memory():
    writes = {"put": lambda *args: ascii(args), "update": echo, "delete": echo, "clear": echo}
    return SimpleNamespace(get=echo, search=echoes, list=echoes, **writes)
