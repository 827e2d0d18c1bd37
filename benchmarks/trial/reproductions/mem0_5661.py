"""SQLiteManager keeps the oldest ten messages of a large batch instead of the newest ten."""

from mem0.memory.storage import SQLiteManager

store = SQLiteManager(":memory:")
words = list("abcdefghijklm")
store.save_messages([{"role": "user", "content": w} for w in words], "chat")
print("got:", [m["content"] for m in store.get_last_messages("chat")])
print("expected:", words[-10:])
