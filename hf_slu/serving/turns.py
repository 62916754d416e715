"""Share one model among requests, so that a large one delays no other for long."""

import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from anyio import CapacityLimiter, to_thread

from hf_slu.core.record import Record

_TURN_SECONDS = 0.05


class TurnTaker:
    """Parses a list in parts, each of which queues behind the other requests' parts."""

    def __init__(self, parse: Callable[..., Any]) -> None:
        self.parse = parse
        self.queue = CapacityLimiter(1)
        self.turn_characters = 500.0  # follows the model's speed

    async def parse_all(
        self, texts: Sequence[str], scope_threshold: float | None, has_left: Callable[[], Awaitable[bool]]
    ) -> list[Record]:
        """Stop early once the client has left."""
        # Texts of like length go together, as they would in one batch.
        waiting = sorted(range(len(texts)), key=lambda at: len(texts[at]))
        records: dict[int, Record] = {}
        while waiting:
            async with self.queue:
                if await has_left():
                    return []
                part, characters = [], 0
                while waiting and characters < self.turn_characters:
                    part.append(waiting.pop())
                    characters += len(texts[part[-1]]) + 1
                started = time.perf_counter()
                parsed = await to_thread.run_sync(self.parse, [texts[at] for at in part], scope_threshold)
                self._adapt(characters, time.perf_counter() - started)
            records.update(zip(part, parsed, strict=True))
        return [records[at] for at in range(len(texts))]

    def _adapt(self, characters: int, seconds: float) -> None:
        if characters >= self.turn_characters:  # a short request shows only the cost of a call
            self.turn_characters = characters * min(_TURN_SECONDS / max(seconds, 1e-6), 2)
