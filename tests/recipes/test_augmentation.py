import json

import pytest
import torch
from helpers import LOGS, ROWS, row, values

import hf_slu
from hf_slu.cli.app import main
from hf_slu.recipes.variational import RECIPES
from hf_slu.text.words import wording

SMALL = {"embedding_size": 24, "hidden_size": 16, "learning_rate": 0.02, "dropout": 0.1, "max_steps": 100}
SPARSE = ROWS[:18:2] + ROWS[18:26:3] + ROWS[26:]


@pytest.mark.parametrize(
    ("method", "settings"), [("dvae", {}), ("dvae", {"beams": 4, "latent": "inverse_cdf"}), ("deeplstm", {})]
)
def test_generated_rows_are_new_distinct_valid_and_of_the_chosen_intent(method, settings):
    settings = SMALL | {"decoder_size": 32} | settings
    rows = hf_slu.augment(SPARSE, 5, method=method, intents=["fly"], settings=settings, progress=False)
    assert len(rows) == 5 and hf_slu.read_records(rows) == rows
    assert all(one["synthetic"] and one["intent"] == "fly" for one in rows)
    assert len({wording(one["text"]) for one in SPARSE + rows}) == len(SPARSE) + 5
    assert any(name == "city" for one in rows for name, _ in values(one))


def test_the_command_says_when_there_are_not_enough_new_rows(write, tmp_path, capsys):
    rows = [row("to [Oslo](city)", "fly"), row("from [Lima](city)", "fly")]
    data = write("data.jsonl", "\n".join(map(json.dumps, rows)))
    assert (
        main(["augment", str(data), "--method", "swap", "--count", "9", "--output", str(tmp_path / "new.jsonl")]) == 0
    )
    assert "only 2 of the 9 new rows" in capsys.readouterr().err
    written = hf_slu.read_records(tmp_path / "new.jsonl")
    assert sorted((one["text"], one["synthetic"]) for one in written) == [("from Oslo", True), ("to Lima", True)]


def test_training_can_add_the_rows_itself(tmp_path, monkeypatch):
    sizes, start = [], hf_slu.SLUTrainer.train
    monkeypatch.setattr(
        hf_slu.SLUTrainer, "train", lambda self, *rest: (sizes.append(len(self.train_dataset)), start(self, *rest))
    )
    hf_slu.train(SPARSE, tmp_path, recipe="bilstm", augment=("swap", 6), settings={"max_steps": 1}, progress=False)
    assert sizes == [len(SPARSE) + 6]


@pytest.mark.parametrize("recipe", RECIPES)
def test_the_second_papers_predictors_learn_and_load(tmp_path, encoder, recipe):
    hf_slu.train(
        ROWS,
        tmp_path,
        unlabeled=LOGS,
        recipe=recipe,
        encoder=encoder,
        settings=SMALL | {"learning_rate": 0.01},
        progress=False,
    )
    parse = hf_slu.load(tmp_path)
    assert hf_slu.evaluate(parse, ROWS)["exact_match"] > 80
    assert parse.model.embeddings.piece_table.std().item() == pytest.approx(1, abs=1e-3)


def test_word_vectors_from_a_file(write, tmp_path):
    path = write("words.vec", "4 3\nOslo 1 0 0 \nparis 1 0 0\nfly 0 1 0\nplay 0 0 1\n")
    settings = {"word_vectors": str(path), "max_steps": 1, "learning_rate": 0}
    parse = hf_slu.train(ROWS, tmp_path / "model", recipe="bilstm", settings=settings, progress=False)
    oslo, paris, fly = parse.model.embeddings.words.weight[parse.tokenizer("oslo paris fly")["input_ids"], :3]
    assert torch.equal(oslo, paris) and not torch.allclose(oslo, fly)
    write("words.vec", "oslo 1 0 0\nfly 0 1\n")
    with pytest.raises(hf_slu.SLUError, match=r"words.vec:2: expected a word and 3 numbers"):
        hf_slu.train(ROWS, tmp_path / "other", recipe="bilstm", settings=settings, progress=False)


def test_rows_made_from_calls_keep_their_values_and_leave_no_argument_unmarked():
    def order(text, **arguments):
        return {"text": text, "calls": [{"name": "order", "arguments": arguments}]}

    rows = [order(f"a spicy pizza to {city}", spicy=True, city=city) for city in ("Oslo", "Lima", "Rome")]
    rows += [order(f"a mild pizza to {city}", spicy=False, city=city) for city in ("Bern", "Kyiv", "Doha")]
    rows += [order("same again to Baku", spicy=True, city="Baku", size="large"), order("one large", size="large")]
    rows += [order("to the big apple, large", city="New York", size="large"), order("one small", size="small")]
    written = hf_slu.augment(rows, 100, method="swap", progress=False)
    flavors = {(slot["value"], slot["resolved"]) for one in written for slot in one["slots"] if slot["slot"] == "spicy"}
    assert {("spicy", True), ("mild", False)} <= flavors and not any("apple" in one["text"] for one in written)


@pytest.mark.filterwarnings("error:.*is flat")
def test_a_generator_takes_rows_with_a_context():
    rows = [one | {"context": {"asked": ["city"]}} for one in SPARSE]
    assert len(hf_slu.augment(rows, 3, settings=SMALL | {"decoder_size": 32}, progress=False)) == 3
