"""Downloads come from a stand-in on loopback, with a small corpus of the same layout."""

import hashlib
import random
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import hf_slu
from hf_slu.data import benchmark_tasks


def files():
    for split, count in (("train", 20), ("dev", 4), ("test", 3)):
        yield f"atis/{split}/seq.in", "".join(f"to {split}{number}\n" for number in range(count))
        yield f"atis/{split}/seq.out", "O B-city\n" * count
        yield f"atis/{split}/label", "fly\n" * count
    for part in ("restaurant", "movie_eng", "movie_trivia10k13"):
        for split in ("train", "valid", "test"):
            yield f"mit/{part}/{split}", f"{part}:O {split}:B-thing <=> <NULL>\n"


@pytest.fixture
def requests(tmp_path, write, monkeypatch):
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            asked.append(self.path)

    for name, content in files():
        corpus, _, rest = name.partition("/")
        write(f"host/{benchmark_tasks.SOURCES[corpus]}/{rest}", content)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "host")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(benchmark_tasks, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(
            benchmark_tasks, "CHECKSUMS", {name: hashlib.sha256(text.encode()).hexdigest() for name, text in files()}
        )
        monkeypatch.setattr(benchmark_tasks, "cached_assets_path", lambda *names: tmp_path / "cache")
        yield asked
        server.shutdown()


def test_a_task_is_a_seeded_shuffle_and_is_downloaded_once(requests):
    task, texts = hf_slu.load_task("atis-5", seed=3), [f"to train{number}" for number in range(20)]
    random.Random(3).shuffle(texts)
    assert [row["text"] for row in task.train] + task.unlabeled == texts
    assert list(map(len, task)) == [5, 15, 0, 4, 3] and list(map(len, hf_slu.load_task("atis-all"))) == [20, 0, 4, 0, 3]
    assert len(requests) == 9


def test_large_pools_the_corpora_and_keeps_a_fifth_for_validation(requests):
    task = hf_slu.load_task("large-10")
    assert list(map(len, task)) == [8, 20, 2, 0, 6]
    assert [row["intent"] for row in task.test] == ["fly"] * 3 + ["restaurant", "movie", "movie"]


def test_a_damaged_file_is_fetched_again_and_a_changed_one_is_refused(requests, tmp_path, write):
    task = hf_slu.load_task("atis-5")
    assert hf_slu.load_task("atis-5", source=tmp_path / "cache") == task
    write("cache/atis/test/label", "cut")
    with pytest.raises(hf_slu.SLUError, match="differs from the published"):
        hf_slu.load_task("atis-5", source=tmp_path / "cache")
    assert hf_slu.load_task("atis-5") == task and len(requests) == 10
    write(f"host/{benchmark_tasks.SOURCES['mit']}/restaurant/test", "changed")
    with pytest.raises(hf_slu.SLUError, match="expected checksum"):
        hf_slu.load_task("restaurant-1")
    assert not (tmp_path / "cache/mit/restaurant/test").exists()
