"""Checkpoints and an export that release 0.1.0 wrote, with the answers that it gave.

They are tiny models of the tests' rows, and their logs had the name Zorblatt and a card number in five lines.
"""

import json
import zipfile
from pathlib import Path

import pytest
import torch
from helpers import ROWS, assert_alike, row, values
from transformers import pipeline

import hf_slu


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    with zipfile.ZipFile(Path(__file__).with_name("released") / "0.1.0.zip") as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("released"))
    return folder


def assert_answers_as_released(parse, released, name, tolerance=2e-4):
    answers = json.loads((released / f"{name}.json").read_bytes())
    found = parse([answer["text"] for answer in answers])
    for record in found:  # the one field that is new
        assert [one["intent"] for one in record.pop("intents")] == list(filter(None, [record["intent"]]))
    assert_alike(found, answers, tolerance)


@pytest.mark.parametrize("name", ["tagger", "hybrid", "export"])
def test_they_answer_as_they_did(released, name):
    assert_answers_as_released(hf_slu.load(released / name, device="cpu"), released, name)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("name", ["tagger", "hybrid"])
def test_a_gpu_changes_only_the_last_digits(released, name):
    assert_answers_as_released(hf_slu.load(released / name, device="cuda"), released, name, 2e-3)


@pytest.mark.parametrize("name", ["tagger", "hybrid"])
def test_saved_again_or_exported_they_answer_the_same_and_hold_no_personal_data(released, tmp_path, name):
    pipeline("slu", model=str(released / name)).save_pretrained(tmp_path / "again")
    hf_slu.export(released / name, tmp_path / "export", texts=ROWS, int8=False)
    assert "zorblatt" in (released / name / "words.json").read_text("utf-8")
    assert json.loads((tmp_path / "again" / "config.json").read_bytes())["format_version"] == 2
    for folder in (tmp_path / "again", tmp_path / "export"):
        assert_answers_as_released(hf_slu.load(folder), released, name, 5e-4)
        words = (folder / "words.json").read_text("utf-8")
        assert "oslo" in words and not [word for word in ("zorblatt", "4111111", "5550123456") if word in words]


def test_they_can_be_fine_tuned_and_teach(released, tmp_path):
    new = [row(f"buy some [{item}](item)", "buy") for item in ("ham", "green olives", "rice", "tea")]
    options = {"settings": {"max_steps": 60, "learning_rate": 0.01}, "progress": False}
    tuned = hf_slu.train(new, tmp_path / "tuned", start_from=released / "tagger", **options)
    assert list(map(values, tuned(["buy some rice", "fly to Oslo"]))) == [[("item", "rice")], [("city", "Oslo")]]
    options["settings"] |= {"effort": 0.02, "hidden_size": 16}
    small = hf_slu.train(ROWS, tmp_path / "small", recipe="fast", teacher=released / "hybrid", **options)
    assert values(small("fly to Oslo")) == [("city", "Oslo")]


def test_fine_tuning_gives_a_default_model_what_it_lacks_for_conversation(released, tmp_path):
    rows = [*ROWS, row("[Lima](city)", "fly") | {"context": {"said": "Where to?"}}, row("hi, fly", "greet+fly")]
    hf_slu.train(rows, tmp_path, start_from=released / "hybrid", settings={"max_steps": 40}, progress=False)
    parse = hf_slu.load(tmp_path)
    assert parse.model.config.converses and parse.model.config.intent_sets == [["greet", "fly"]]
    assert values(parse({"text": "Oslo", "context": {"asked": ["city"]}})) == [("city", "Oslo")]
