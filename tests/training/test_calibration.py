"""Confidences and scope, from the rows that are set aside to the records."""

import numpy as np
import pytest
from helpers import CITIES, LOGS, QUICK, ROWS, new_model, new_trainer, row
from transformers import AutoModel, AutoTokenizer, pipeline

import hf_slu
from hf_slu.data.splitting import folds, for_calibration, set_aside
from hf_slu.evaluation import reliability as calibration
from hf_slu.parsing.calibration import Calibration
from hf_slu.text.words import wording
from hf_slu.training.calibrator import Calibrator
from hf_slu.training.collation import SLUCollator

ITEMS = ("ham", "green olives", "rice", "tea", "milk", "brown bread", "eggs", "salt")
BUYING = [row(form.format(f"[{item}](item)"), "buy") for item in ITEMS for form in ("buy some {}", "we need {}")]


def test_a_temperature_is_recovered_from_many_rows_and_only_nudged_by_few():
    generator = np.random.default_rng(0)
    logits = 4 * generator.normal(size=(5000, 6))
    right = generator.random(5000) < Calibration(intent_temperature=2.5).intents(logits).max(1)
    assert calibration.fit_temperature(logits, right, Calibration()) == pytest.approx(2.5, rel=0.1)
    assert calibration.fit_temperature(logits[:10], right[:10], Calibration()) < 1.7


def test_overconfident_slots_are_calibrated():
    generator = np.random.default_rng(0)
    true = generator.uniform(0.3, 0.99, 5000)
    stated, right = (
        np.array([Calibration(slot_slope=2, slot_shift=1).slot(one) for one in true]),
        generator.random(5000) < true,
    )
    fitted = Calibration(**calibration.fit_slots(stated, right, Calibration()))
    assert calibration.calibration_error(stated, right) > 0.1
    assert calibration.calibration_error(np.array(list(map(fitted.slot, stated))), right) < 0.03


def test_rows_are_set_aside_with_their_copies_and_never_a_rare_label():
    rare = [row("fly [north](way)", "fly"), row("bye", "part"), row("see you", "part")]
    rows = [*ROWS, *rare, *({**one, "text": one["text"].upper() + "!"} for one in ROWS)]
    kept, held_out = set_aside(rows)
    assert held_out and len(kept) + len(held_out) == len(rows) and all(one in kept for one in rare)
    assert {wording(one["text"]) for one in kept}.isdisjoint(wording(one["text"]) for one in held_out)
    assert sorted(map(str, set_aside(rows[::-1]).held_out)) == sorted(map(str, held_out))
    assert not set_aside([*ROWS, *({**one, "synthetic": True} for one in ROWS)]).held_out


def test_validation_rows_calibrate_only_if_they_are_new():
    assert for_calibration(ROWS, ROWS + BUYING) == ((ROWS, []), BUYING)
    assert for_calibration(ROWS, ROWS)[1] == set_aside(ROWS).held_out


def test_folds_hold_each_row_out_once_and_spread_the_intents():
    splits = folds(ROWS, 4)
    assert sorted(one["text"] for split in splits for one in split.held_out) == sorted(one["text"] for one in ROWS)
    assert all({one["intent"] for one in split.held_out} == {"fly", "play", "greet"} for split in splits)


@pytest.mark.parametrize("epochs", [1, 2, 5])
def test_held_out_rows_are_measured_unseen_and_then_trained_on(tmp_path, monkeypatch, epochs):
    rows, events = [row(f"fly to [{city}](city) {number}", "fly") for city in CITIES for number in range(20)], []
    measure, collate = Calibrator.measure, SLUCollator.__call__
    monkeypatch.setattr(Calibrator, "measure", lambda *arguments: events.append("measured") or measure(*arguments))
    monkeypatch.setattr(SLUCollator, "__call__", lambda own, batch: events.extend(batch) or collate(own, batch))
    trainer = new_trainer(
        tmp_path, *new_model(rows, lm_directions=0, discriminator=None), rows, max_steps=-1, num_train_epochs=epochs
    )
    trainer.train()
    at = events.index("measured")
    assert len(events) == epochs * len(rows) + 1 and trainer.estimate.rows == len(trainer.split.held_out) == 18
    assert all(one not in events[:at] and one in events[at:] for one in trainer.split.held_out)


def test_train_prints_its_estimate_and_gibberish_is_out_of_scope(tmp_path, capsys):
    parse = hf_slu.train(ROWS + BUYING, tmp_path, recipe="bilstm", settings=QUICK)
    assert "Held-out estimate, on 6 rows: slot_f1" in capsys.readouterr().err
    assert all(record["in_scope"] for record in parse(ROWS + BUYING))
    assert not parse("qzv plorf wub")["in_scope"]


def test_the_threshold_can_be_moved(tagger):
    score = hf_slu.load(tagger)("fly to Oslo")["scope_score"]
    strict = pipeline("slu", model=str(tagger), scope_threshold=min(1, score + 0.001))
    assert not strict("fly to Oslo")["in_scope"] and strict("fly to Oslo", scope_threshold=score)["in_scope"]


def test_examples_of_what_is_out_of_scope_are_learned(tmp_path):
    off_topic = [f"fly to the {place}" for place in ("moon", "sun", "stars", "planet", "sky")]
    parse = hf_slu.train(ROWS, tmp_path, out_of_scope=off_topic, recipe="bilstm", settings=QUICK, progress=False)
    assert [record["in_scope"] for record in parse(["fly to the moon", "fly to Oslo"])] == [False, True]
    with pytest.raises(hf_slu.SLUError, match="one intent that is in scope"):
        hf_slu.train([one | {"intent": None} for one in ROWS], tmp_path / "slots", out_of_scope=off_topic)


@pytest.mark.parametrize("old_rows", [ROWS, []])
def test_a_new_intent_is_in_scope_after_the_trainer_has_run(trained, tmp_path, old_rows):
    model, tokenizer = AutoModel.from_pretrained(trained), AutoTokenizer.from_pretrained(trained)
    edge = model.trust.calibration.scope_edge
    trainer = new_trainer(tmp_path, model, tokenizer, old_rows + BUYING, LOGS, max_steps=50, learning_rate=0.02)
    trainer.train()
    trainer.save_model()
    assert {one["intent"] for one in trainer.split.held_out} == {"buy"}, "rows that the model knows are no test of it"
    record = hf_slu.load(tmp_path)("buy some rice")
    assert (record["intent"], record["in_scope"]) == ("buy", True) and model.trust.calibration.scope_edge <= edge


def test_scope_works_from_two_rows_an_intent(tmp_path):
    rows = [*ROWS[:2], *ROWS[18:20], *ROWS[-2:]]
    parse = hf_slu.train(rows, tmp_path, recipe="bilstm", settings=QUICK, progress=False)
    found = parse(["asdfgh", "qzv plorf wub", "fly to Lima", "play Nina Simone now"])
    assert [record["in_scope"] for record in found] == [False, False, True, True]


def test_a_labeled_rows_text_is_in_scope_wherever_the_edge_is(tagger, tmp_path):
    parse = hf_slu.load(tagger)
    parse.model.trust.change(scope_edge=5)
    parse.save_pretrained(tmp_path / "model")
    hf_slu.export(tmp_path / "model", tmp_path / "export", texts=LOGS)
    for name in ("model", "export"):
        parse = hf_slu.load(tmp_path / name, scope_threshold=0.9)
        assert all(record["in_scope"] for record in parse([*ROWS, "HELLO!"])) and not parse(LOGS[0])["in_scope"]


def test_fine_tuning_on_a_few_rows_keeps_in_scope_what_was(trained, tmp_path):
    new = [row(f"get me a seat to [{city}](city)", "fly") for city in CITIES[:3]]
    before, after = hf_slu.load(trained), hf_slu.train(new, tmp_path, start_from=trained, progress=False)
    kept = [sum(record["in_scope"] for record in parse(LOGS)) for parse in (before, after)]
    assert kept[1] >= kept[0] and all(record["in_scope"] for record in after(ROWS + new))
    assert hf_slu.evaluate(after, new)["exact_match"] == 100
    known = [one for one in before(ROWS) if one["slots"] and all(slot["confidence"] > 0.75 for slot in one["slots"])]
    assert len(known) > len(ROWS) / 2 and hf_slu.evaluate(after, known)["exact_match"] == 100
