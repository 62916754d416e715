"""Logged calls have values and no spans. Alignment finds the words."""

import random

import pytest
from helpers import values

from hf_slu import ReadOptions
from hf_slu.core.record import SlotType, has_slot_labels
from hf_slu.data.calls.rows import CallRows
from hf_slu.data.record_checks import as_record
from hf_slu.data.schema_files import read_schema
from hf_slu.recipes.training_data import read_training_data
from hf_slu.teaching.realignment import Suspect, settle
from hf_slu.text.lexicon import Lexicon

NOW = {"now": "2027-03-01T09:00:00"}  # a Monday
FIND = {
    "city": {"type": "string"},
    "day": {"type": "string", "format": "date"},
    "hour": {"type": "string", "format": "time"},
    "beds": {"type": "integer"},
    "baths": {"type": "integer"},
    "pets_allowed": {"type": "boolean"},
    "price": {"type": "string", "enum": ["low", "high"]},
    "unit": {"type": "string", "enum": ["metres", "feet"]},
    "extras": {"type": "array", "items": {"type": "string"}},
    "user_id": {"type": "string"},
}


def called(text, **arguments):
    row = {"text": text, "context": NOW, "calls": [{"name": "find", "arguments": arguments}], "slots_unlabeled": True}
    return as_record(row, "test")


def align(*rows, lexicon=None):
    declared = read_schema([{"name": "find", "parameters": {"type": "object", "properties": FIND}}])
    return CallRows(rows, declared, lexicon or Lexicon())


@pytest.mark.parametrize(
    ("text", "arguments", "expected"),
    [
        ("a flat in new york, please", {"city": "New York"}, [("city", "new york")]),
        ("a flat in Amsterdm", {"city": "Amsterdam"}, [("city", "Amsterdm")]),
        ("a flat in SF", {"city": "San Francisco"}, [("city", "SF")]),
        ("with three beds", {"beds": 3}, [("beds", "three")]),
        ("see it tomorrow at 7 pm", {"day": "2027-03-02", "hour": "19:00:00"}, [("day", "tomorrow"), ("hour", "7 pm")]),
        ("2 baths and 2 beds", {"beds": 2, "baths": 2}, [("baths", "2"), ("beds", "2")]),
        ("with a lift and a sauna", {"extras": ["sauna", "lift"]}, [("extras", "lift"), ("extras", "sauna")]),
        ("one that takes pets", {"pets_allowed": True}, [("pets_allowed", "pets")]),
    ],
)
def test_an_argument_is_found_by_its_value_a_near_match_or_its_resolved_form(text, arguments, expected):
    (row,) = align(called(text, **arguments)).rows
    assert values(row) == expected and has_slot_labels(row)


def test_a_date_that_reads_otherwise_teaches_its_span_and_not_its_value():
    (row,) = align(called("see it tomorrow", day="2019-06-11")).rows
    assert values(row) == [("day", "tomorrow")] and "resolved" not in row["slots"][0]


def test_a_listed_synonym_is_found():
    lexicon = Lexicon()
    lexicon.add_value("city", "the big apple", "New York")
    (row,) = align(called("a flat in the Big Apple", city="New York"), lexicon=lexicon).rows
    assert (values(row), row["slots"][0]["canonical"]) == ([("city", "the Big Apple")], "New York")


def test_words_that_keep_coming_with_a_value_stand_for_it():
    frames = ["somewhere {}", "a {} flat", "find a place, {} please"]
    rows = [
        called(one.format(word), price=price) for one in frames for word, price in (("cheap", "low"), ("posh", "high"))
    ]
    aligned = align(*rows, *(called(one.format("nice")) for one in frames)).rows
    found = {(slot["value"], slot["choice"]) for row in aligned for slot in row["slots"]}
    assert found == {("cheap", "low"), ("posh", "high")}


def test_a_row_with_an_argument_that_is_not_found_keeps_the_others_and_teaches_no_absence():
    calls = align(called("a flat in Oslo", city="Oslo"), called("the same with 2 beds", city="Lima", beds=2))
    assert values(calls.rows[1]) == [("beds", "2")] and not has_slot_labels(calls.rows[1])
    assert "2 of the calls' 3 arguments. In 1 row " in calls.remarks()[0]


def test_an_argument_that_no_text_gives_is_named_and_costs_no_row():
    calls = align(*(called(f"a flat in {city}", city=city, user_id="u-81") for city in ("Oslo", "Lima", "Rome")))
    assert all(values(row)[0][0] == "city" and len(row["slots"]) == 1 and has_slot_labels(row) for row in calls.rows)
    assert "user_id (3)" in " ".join(calls.remarks()) and not calls.declared.defaults


def test_a_setting_that_calls_have_unless_told_otherwise_is_a_default():
    rows = [called(f"a flat in {city}", city=city, unit="metres") for city in ("Oslo", "Lima", "Rome", "Bern")]
    calls = align(*rows, called("its size in feet", unit="feet"))
    assert calls.declared.defaults == {"find": {"unit": "metres"}}
    assert [len(row["slots"]) for row in calls.rows] == [1] * 5 and all(map(has_slot_labels, calls.rows))


def test_a_wrong_value_does_not_make_another_word_its_hint():
    rows = [called("a low price", price="low"), called("a high price in town", price="low")]
    wrong = align(*rows).rows[1]
    assert not wrong["slots"] and not has_slot_labels(wrong)


def test_slots_never_overlap_whatever_the_arguments():
    generator, words = random.Random(0), "2 two new york beds pets tomorrow 7 pm low , é".split()
    pool = {"city": ["New York", "york", "2", ",", ""], "beds": [2, 7, "x"], "hour": ["19:00", 3], "price": ["low", 1]}
    rows = [
        called(" ".join(generator.choices(words, k=6)), **{name: generator.choice(own) for name, own in pool.items()})
        for _ in range(200)
    ]
    for row in align(*rows).rows:
        edges = [edge for slot in row["slots"] for edge in (slot["start"], slot["end"])]
        assert edges == sorted(edges)


def settled(*rows):
    """Let a model take the last word of each row for the argument that has no span."""
    aligner = align(called("a flat in Oslo", city="Oslo"), called("what is there"), *rows).aligner
    suspects = [
        Suspect(one, one.unplaced[0], SlotType("city").at(text, text.rindex(" ") + 1, len(text)))
        for one in aligner.alignments
        if one.unplaced and (text := one.row["text"])
    ]
    settle(aligner, suspects, {SlotType("city")})
    return [[(slot["value"], slot.get("canonical")) for slot in one.slots] for one in aligner.alignments[2:]]


def test_a_span_that_a_model_finds_becomes_a_synonym():
    assert settled(called("a flat in Philly", city="Philadelphia")) == [[("Philly", "Philadelphia")]]


def test_a_span_that_spells_another_value_is_no_synonym():
    assert settled(called("a room in Oslo", city="Lima")) == [[("Oslo", None)]]


@pytest.mark.parametrize("cities", [["Lima"], ["Lima", "Rome", "Bern"]])
def test_a_word_that_points_to_an_earlier_turn_is_no_value(cities):
    assert settled(*(called("a flat there", city=city) for city in cities)) == [[]] * len(cities)


def test_an_argument_has_choices_only_in_the_functions_that_list_its_values():
    def function(name, kind):
        return {"name": name, "parameters": {"type": "object", "properties": {"level": kind}}}

    tools = [function("fan", {"enum": ["low", "high"]}), function("heat", {"type": "integer"})]
    said = [("gentle fan", "fan", "low"), ("a gentle fan", "fan", "low"), ("high fan", "fan", "high")]
    said += [("fan on high", "fan", "high"), ("heat to 20", "heat", 20)]
    rows = [{"text": text, "calls": [{"name": name, "arguments": {"level": level}}]} for text, name, level in said]
    learned = read_training_data(rows, ReadOptions(), schema_source=tools).rows
    slots = {slot["value"]: (slot.get("choice"), slot.get("resolved")) for one in learned for slot in one["slots"]}
    assert slots["20"] == (None, 20) and slots["high"] == ("high", None)
