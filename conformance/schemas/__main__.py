from pathlib import Path

from conformance.engine import codec
from conformance.engine.files import json_text, write_text
from conformance.schemas import schemas

for name, schema in schemas().items():
    write_text(Path(__file__).with_name(name), json_text(codec.encode(schema)))
