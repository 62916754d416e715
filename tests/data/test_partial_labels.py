"""Rows from a source without slot labels say nothing about slots."""

import json

import pytest
from helpers import CITIES, QUICK, ROWS, row, values

import hf_slu

BARE = [
    row(form.format(city), "fly")
    for city in CITIES
    for form in ("fly to {} today", "please fly to {}", "hey fly to {}")
]
FILES = {
    "more.csv": "text,intent\nfly to Rome,fly\nis it warm in Oslo,weather\nthank you,thanks\n",
    "more.yml": "nlu:\n"
    + "".join(
        f"- intent: {intent}\n  examples: |\n    - {text}\n"
        for text, intent in (("fly to Rome", "fly"), ("is it warm in Oslo", "weather"), ("thank you", "thanks"))
    ),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("suffix", [".jsonl", ".yml", ".conll"])
def test_they_are_marked_unless_their_intent_plainly_has_no_slots(data, write, tmp_path_factory, name, suffix):
    write(name, FILES[name])
    hf_slu.convert(data.parent, copy := tmp_path_factory.mktemp("copy") / f"all{suffix}")
    for source in (data.parent, copy):
        marked = {one["text"] for one in hf_slu.read_records(source) if one.get("slots_unlabeled")}
        assert marked == {"fly to Rome", "is it warm in Oslo"}


def test_an_empty_list_of_slots_is_a_label():
    rows = [ROWS[0], {"text": "fly away", "intent": "fly", "slots": []}, {"text": "fly to Rome", "intent": "fly"}]
    assert ["slots_unlabeled" in one for one in hf_slu.read_records(rows)] == [False, False, True]


def test_they_teach_no_absence_and_are_not_scored_for_slots(write, tmp_path):
    write("data/slots.jsonl", "\n".join(map(json.dumps, ROWS)))
    write("data/intents.csv", "text,intent\n" + "".join(f"{one['text']},fly\n" for one in BARE * 3))
    parse = hf_slu.train(tmp_path / "data", tmp_path / "model", recipe="bilstm", settings=QUICK, progress=False)
    assert ("city", "Oslo") in values(parse("please fly to Oslo"))
    assert hf_slu.evaluate(parse, tmp_path / "data")["slot_precision"] == 100
