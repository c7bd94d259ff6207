"""Requests that wait together are tagged together. A text stays a document of its own."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from itertools import islice
from typing import NamedTuple

from laminer import formats
from laminer.formats.io.outputs import encode
from laminer.tagging.options import TagOptions
from laminer.tagging.tagger import Tagger

# Enough to fill the network's batches; more would only delay the first request's answer.
_BATCH_CHARACTERS = 100_000


def is_large(texts: list[str]) -> bool:
    """Whether a request is more than a batch. Those wait apart, and do not hold up the others."""
    return _size(texts) > _BATCH_CHARACTERS


def _size(texts: list[str]) -> int:
    return sum(20 + len(text) for text in texts)


class _Waiting(NamedTuple):
    texts: list[str]
    options: TagOptions
    abandoned: Callable[[], Awaitable[bool]]
    answer: asyncio.Future[bytes]


class Batcher:
    """No request waits for company: a batch is whatever arrived during the one before."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._waiting: deque[_Waiting] = deque()
        self._worker: asyncio.Task[None] | None = None

    async def answer(
        self, texts: list[str], options: TagOptions, abandoned: Callable[[], Awaitable[bool]]
    ) -> bytes:
        """The body of the response, which is empty if the client left before its turn."""
        waiting = _Waiting(texts, options, abandoned, asyncio.get_running_loop().create_future())
        self._waiting.append(waiting)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await asyncio.shield(waiting.answer)

    async def _work(self) -> None:
        while batch := await self._next_batch():
            await self._run(batch)

    async def _next_batch(self) -> list[_Waiting]:
        batch: list[_Waiting] = []
        size = 0
        while self._waiting:
            size += _size(self._waiting[0].texts)
            if batch and (size > _BATCH_CHARACTERS or self._waiting[0].options != batch[0].options):
                break
            waiting = self._waiting.popleft()
            if await waiting.abandoned():
                waiting.answer.set_result(b"")
            else:
                batch.append(waiting)
        return batch

    async def _run(self, batch: list[_Waiting]) -> None:
        try:
            bodies = await asyncio.to_thread(self._bodies, batch)
        except Exception as error:
            if len(batch) == 1:
                batch[0].answer.set_exception(error)
                return
            for waiting in batch:  # one request's failure is not the others'
                await self._run([waiting])
        else:
            for waiting, body in zip(batch, bodies, strict=True):
                waiting.answer.set_result(body)

    def _bodies(self, batch: list[_Waiting]) -> list[bytes]:
        texts = (text for waiting in batch for text in waiting.texts)
        tagged = self._tagger.tag_many(texts, batch[0].options)
        records = map(str.rstrip, formats.render(tagged, "jsonl"))
        lists = (", ".join(islice(records, len(waiting.texts))) for waiting in batch)
        return [encode(f'{{"documents": [{documents}]}}') for documents in lists]
