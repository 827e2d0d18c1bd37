"""What a session can recall, it should also get by id."""

from pathlib import Path
from tempfile import TemporaryDirectory

from mnemosyne.core.memory import Mnemosyne

with TemporaryDirectory() as folder:
    key = Mnemosyne("monday", Path(folder, "memory.db")).remember("The ferry leaves at dawn", scope="global")
    later = Mnemosyne("tuesday", Path(folder, "memory.db"))
    recalled, got = [hit["id"] for hit in later.recall("ferry dawn")], later.get(key)
print(recalled, got)
assert key in recalled and got is None
