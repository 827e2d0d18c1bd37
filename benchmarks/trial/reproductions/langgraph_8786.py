"""SqliteStore.search raises on a filter whose value is a nested object."""

from langgraph.store.sqlite import SqliteStore

with SqliteStore.from_conn_string(":memory:") as store:
    store.setup()
    store.put(("garden",), "oak", {"leaf": {"shape": "lobed"}})
    try:
        print("got:", [i.key for i in store.search(("garden",), filter={"leaf": {"shape": "lobed"}})])
    except ValueError as error:
        print("got:", repr(error))
    print("expected: ['oak']")
