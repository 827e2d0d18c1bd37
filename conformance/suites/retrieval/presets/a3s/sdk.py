"""The SDK on an event loop of its own, and the config text that gives an agent its route."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


@dataclass(frozen=True)
class Route:
    provider: str
    model: str
    api_key: str
    base_url: str

    def acl(self) -> str:
        return (
            f"default_model = {_quoted(f'{self.provider}/{self.model}')}\n"
            f"providers {_quoted(self.provider)} {{\n"
            f"  api_key = {_quoted(self.api_key)}\n"
            f"  base_url = {_quoted(self.base_url)}\n"
            f'  models {_quoted(self.model)} {{ name = "Conformance route" }}\n'
            "}\n"
        )


@dataclass(frozen=True)
class Opened:
    agent: Any
    session: Any

    async def close(self) -> None:
        try:
            await self.session.close_async()
        finally:
            await self.agent.close_async()


class Sdk:
    """An embed callback runs on the loop that made its session, so that loop must go on between the kit's calls."""

    def __init__(self, module: Any) -> None:
        self.module = module
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="a3s-loop", daemon=True).start()

    def wait(self, start: Callable[[], Awaitable[T]]) -> T:
        """`start` is called on the loop too: a native awaitable binds to the loop that is running when it is made."""

        async def work() -> T:
            return await start()

        future = asyncio.run_coroutine_threadsafe(work(), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # if the case's time ran out

    def open(self, route: Route, root: str, retrieval: Callable[[], object] | None = None) -> Opened:
        async def start() -> Opened:
            options = self.module.SessionOptions()
            options.model = f"{route.provider}/{route.model}"
            if retrieval:
                options.workspace_retrieval = retrieval()
            agent = await self.module.Agent.create_async(route.acl())
            try:
                return Opened(agent, await agent.session_async(root, options))
            except BaseException:
                await agent.close_async()
                raise

        return self.wait(start)


def _quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'
