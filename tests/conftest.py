import gc
import json
import os
import shutil
import socket

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the models here are too small to gain from more
# Exact results are a promise of the CPU. Name a GPU here to run the same tests on it.
os.environ["CUDA_VISIBLE_DEVICES"] = os.environ.get("HF_SLU_TEST_GPUS", "")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")

import pytest
from helpers import LOGS, QUICK, ROWS, build_encoder
from hypothesis import settings

import hf_slu
from hf_slu.cli.app import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def quick_collection():
    """Each `Trainer.train` collects garbage, which would walk all of torch and transformers."""
    assert hf_slu.train
    gc.freeze()
    yield
    gc.unfreeze()  # or native libraries report leaks at exit


@pytest.fixture(autouse=True)
def loopback_only(request, monkeypatch):
    """Only the slow tests, which download encoders, may reach another host."""
    resolve = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        assert host in ("127.0.0.1", "localhost"), f"a test tried to reach {host}"
        return resolve(host, *arguments, **options)

    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return build_encoder("wordpiece", tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tagger(tmp_path_factory):
    """The folder of a small trained shared-private model."""
    folder = tmp_path_factory.mktemp("tagger")
    hf_slu.train(ROWS, folder, unlabeled=LOGS, recipe="adversarial", settings=QUICK, progress=False)
    return folder


@pytest.fixture(scope="session")
def hybrid(tmp_path_factory, encoder):
    """The folder of a small model from the default recipe."""
    folder = tmp_path_factory.mktemp("hybrid")
    hf_slu.train(ROWS, folder, unlabeled=LOGS, encoder=encoder, settings=QUICK | {"max_steps": 30}, progress=False)
    return folder


@pytest.fixture(params=["tagger", "hybrid"])
def trained(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def write(tmp_path):
    """Write a file below a temporary folder, and return its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def run(capsys):
    """Run a command, and return its status, stdout and stderr."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def data(write):
    return write("data.jsonl", "\n".join(map(json.dumps, ROWS)))


@pytest.fixture(scope="session")
def exported(tmp_path_factory, tagger):
    """The folder of `tagger`'s export."""
    hf_slu.export(tagger, folder := tmp_path_factory.mktemp("exported"), texts=LOGS)
    return folder


@pytest.fixture
def page():
    """A tab of a real browser. An error in a page's script, or a dialog, fails the test."""
    if not (browser_path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium or google-chrome on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab, faults = playwright.chromium.launch(executable_path=browser_path).new_page(), []
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield tab
    assert not faults
