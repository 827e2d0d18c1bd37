"""The chat client against a real server and a real model."""

import socket
import subprocess

import pytest

from conformance.tiers.chat import ChatFailed, http_chat
from conformance.tiers.route import Route

MODEL, REVISION = "SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"
QUESTION = [{"role": "user", "content": "What is the capital of France? Answer in one word."}]


@pytest.fixture(scope="module")
def url(root, program):
    program("ollama")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    line = [root / "tools/local-model/serve.sh", f"HuggingFaceTB/{MODEL}", REVISION, str(port)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert "ready\n" in server.stdout
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


@pytest.mark.model
def test_a_real_model_answers(url):
    answer = http_chat(Route(url, f"{MODEL}:q4_0", "placeholder"))(QUESTION, [], 120)
    assert "Paris" in answer.text and answer.model == f"{MODEL}:q4_0"
    assert answer.prompt_tokens > 0 and answer.completion_tokens > 0


@pytest.mark.model
def test_a_reply_that_the_server_cut_short_is_no_answer(url):
    with pytest.raises(ChatFailed, match="length"):
        http_chat(Route(url, f"{MODEL}:q4_0", "placeholder", max_tokens=1))(QUESTION, [], 120)
