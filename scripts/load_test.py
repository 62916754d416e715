"""Send a server many requests from clients at once, on loopback, and watch its memory.

python scripts/load_test.py MODEL TEXTS [--requests 10000] [--clients 32]
"""

import argparse
import contextlib
import http.client
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil

import hf_slu

ROUNDS = 5


@contextlib.contextmanager
def serving(model: Path) -> Iterator[tuple[psutil.Process, int]]:
    command = [sys.executable, "-m", "hf_slu", "serve", str(model), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            yield psutil.Process(server.pid), int(server.stderr.readline().rpartition(":")[2])
        finally:
            server.terminate()


class Client:
    """Keeps its connection open. Any answer but 200 raises."""

    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port)

    def parse(self, text: str) -> Any:
        return self._post({"text": text})

    def parse_many(self, texts: Sequence[str]) -> list[Any]:
        return [self._post({"texts": texts[start : start + 1000]}) for start in range(0, len(texts), 1000)]

    def _post(self, body: Any) -> Any:
        self.connection.request("POST", "/parse", json.dumps(body).encode(), {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        if response.status != 200:
            raise RuntimeError(f"{response.status}: {response.read()!r}")
        return json.load(response)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--clients", type=int, default=32)
    options = parser.parse_args()
    texts = cycle(hf_slu.read_texts(options.texts))
    with serving(options.model) as (server, port), ThreadPoolExecutor(options.clients) as pool:

        def send(own: list[str]) -> list[float]:
            client, seconds = Client(port), []
            for text in own:
                started = time.perf_counter()
                assert client.parse(text)["text"] == text
                seconds.append(time.perf_counter() - started)
            return seconds

        for _ in range(ROUNDS):
            batch, started = list(islice(texts, options.requests // ROUNDS)), time.perf_counter()
            shares = pool.map(send, [batch[client :: options.clients] for client in range(options.clients)])
            percentiles = statistics.quantiles([one for share in shares for one in share], n=100)
            print(
                f"{len(batch):,} requests, {len(batch) / (time.perf_counter() - started):,.0f} a second, "
                f"median {1000 * percentiles[49]:.1f} ms, 99th percentile {1000 * percentiles[98]:.1f} ms, "
                f"server {server.memory_info().rss / 1e6:.0f} MB"
            )


if __name__ == "__main__":
    main()
