"""Put the fixed start of dsh's request into a server's prompt cache: warm.py BASE_URL MODEL

A CPU can take longer to read those 6,000 tokens than dsh waits for a reply. The sample's question is not sent.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from openai import DefaultHttpxClient, OpenAI

from conformance.tiers.dsh.harness.build import Dsh
from conformance.tiers.scripted import Reply, ScriptedModel


def warm(base_url: str, model: str) -> None:
    with ScriptedModel(lambda _: Reply("Hello")) as stand_in, tempfile.TemporaryDirectory() as folder:
        route = replace(stand_in.route, model=model)  # dsh names the model in its system prompt
        Dsh.locate().run("Hello", workspace=Path(folder), route=route, recall=lambda _: None, timeout=300)
    body = stand_in.requests[0].body
    http = DefaultHttpxClient(trust_env=False)
    client = OpenAI(base_url=base_url, api_key="placeholder", timeout=None, max_retries=0, http_client=http)
    print(
        client.chat.completions.create(
            model=model, messages=body["messages"][:2], tools=body["tools"], max_tokens=1
        ).usage
    )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    warm(*sys.argv[1:])
