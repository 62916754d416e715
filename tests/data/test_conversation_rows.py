"""Contexts, several intents and nesting in labeled rows: reading, writing, editing and checking them."""

import json
import random

import evaluate
import pytest
from helpers import ROWS, records, row
from hypothesis import given
from hypothesis import strategies as st

import hf_slu
from hf_slu.core.nesting import part_of, requests, tree, walk
from hf_slu.core.schema import Schema
from hf_slu.data.edits.answers import Answers
from hf_slu.data.edits.joining import ENGLISH_LINKS, Joiner, links_for
from hf_slu.data.edits.swapping import ValueSwapper
from hf_slu.data.edits.typos import with_typos
from hf_slu.data.logs import sample_logs
from hf_slu.data.record_checks import as_record

TREES = [
    "[IN:GO drive to [SL:PLACE [IN:HOME [SL:WHO my ] home ] ] now ]",
    "[IN:GO take me to [SL:PLACE [IN:FIND [SL:KIND the doctor ] ] ] ]",
    "[IN:GO [SL:PLACE [IN:HOME home ] ] ]",
    "[IN:GO go to [SL:PLACE Oslo ] ]",
    "[IN:REMIND remind me of [SL:TODO [IN:FIND [SL:TODO the party ] ] ] ]",
]


def trees():
    return hf_slu.read_records([{"parse": one} for one in TREES])


def bracketed(record):
    def write(nodes, position, end):
        parts = []
        for node in nodes:
            inside = write(node.children, node.start, node.end)
            parts += [record["text"][position : node.start], f"[{'IN' if node.type.is_intent else 'SL'}:{node.type}"]
            parts, position = [*parts, inside, "]"], node.end
        return " ".join(" ".join([*parts, record["text"][position:end]]).split())

    return f"[IN:{record['intent']} {write(tree(record), 0, None)} ]"


def test_a_tree_comes_back_from_its_spans_alone_even_where_they_are_equal():
    assert list(map(bracketed, trees())) == TREES


@given(st.integers())
def test_edits_keep_trees_within_what_the_data_shows(seed):
    rows, generator = trees(), random.Random(seed)
    known, swap, answers = Schema.of(rows), ValueSwapper(rows), Answers(rows)
    for edit in (swap, answers.bare, Joiner(rows, ENGLISH_LINKS).join):
        edited = with_typos(edit(generator.choice(rows), generator), generator, 0.5)
        assert all(edited["text"][slot["start"] : slot["end"]] == slot["value"] for slot in edited["slots"])
        found = Schema.of([edited])
        assert set(found.slot_types) <= set(known.slot_types) and set(found.nesting) <= set(known.nesting)


@given(records())
def test_each_node_lies_within_its_parent_and_apart_from_its_siblings(record):
    roots = tree(record)
    for start, end, nodes in [(0, len(record["text"]), roots), *((n.start, n.end, n.children) for n in walk(roots))]:
        edges = [start, *(edge for node in nodes for edge in (node.start, node.end)), end]
        assert edges == sorted(edges)


@given(st.integers())
def test_the_requests_of_joined_rows_are_the_rows_again(seed):
    generator = random.Random(seed)
    whole = Joiner(ROWS, ENGLISH_LINKS).join(ROWS[0], generator)
    parts = [part_of(whole, request) for request in requests(whole)]
    assert len(parts) in (2, 3) and parts[0] == ROWS[0] and all(part in ROWS for part in parts)


def test_a_row_of_marks_alone_is_no_request():
    rows, generator = [row("???", "confused"), *ROWS], random.Random(0)
    joiner = Joiner(rows, ENGLISH_LINKS)
    assert joiner.join(rows[0], generator) == joiner.link_within(rows[0], generator) == rows[0]


def test_links_are_those_of_the_datas_language():
    assert links_for(["pon música y luego apaga", "hola"], is_english=False) == ["y", "luego"]


def test_a_bare_number_is_never_taught_as_the_wrong_answer_to_a_slot_with_numbers():
    rows = [row("[2](count) pizzas at [7 pm](time) with [ham](topping)", "order")]
    answers, generator = Answers(rows), random.Random(0)
    made = [answers.bare(rows[0], generator) for _ in range(300)]
    seen = {(one["slots"][0]["slot"], one["slots"][0]["value"], *one["context"]["asked"]) for one in made}
    assert {("time", "7", "time"), ("topping", "ham", "time"), ("count", "7", "count")} <= seen
    assert ("count", "2", "time") not in seen


ODD_ROWS = [
    row("7", "inform") | {"context": {"asked": ["time"], "said": "When?", "now": "2027-03-01T12:00:00"}},
    {"text": "hi and bye", "intents": ["greet", "bye"], "slots": []},
    {"text": "hmm", "intents": [], "slots": []},
    {"text": "thanks, bye", "intent": "thank+bye", "slots": []},
    {
        "text": "go and stop",
        "intents": [{"intent": "run", "start": 0, "end": 2}, {"intent": "stop", "start": 7, "end": 11}],
    },
]


@pytest.mark.parametrize("suffix", [".jsonl", ".yml", ".conll", ".json"])
def test_every_format_that_is_written_keeps_it_all(tmp_path, suffix):
    rows = [*(as_record(one, "") for one in ODD_ROWS), *trees()]
    hf_slu.convert(rows, tmp_path / f"out{suffix}")
    key = lambda record: record["text"]  # noqa: E731
    assert sorted(hf_slu.read_records(tmp_path / f"out{suffix}"), key=key) == sorted(rows, key=key)


def test_rasas_plus_makes_a_set_and_other_pluses_do_not():
    both, one = hf_slu.read_records([{"text": "a", "intent": "thank+bye"}, {"text": "b", "intent": "learn_c++"}])
    assert both["intent"] == "thank+bye" and both["intents"] == [{"intent": "thank"}, {"intent": "bye"}]
    assert one["intent"] == "learn_c++" and "intents" not in one
    assert "intents" not in as_record({"text": "c", "intent": "18+ films"}, "")


def test_a_table_may_have_the_context_in_columns(write):
    path = write("a.csv", 'text,intent,asked,said\n7,inform,"time, day",When?\nhi,greet,,\n')
    assert [one.get("context") for one in hf_slu.read_records(path)] == [
        {"asked": ["time", "day"], "said": "When?"},
        None,
    ]


def test_a_column_of_intents_may_separate_them_by_commas(write):
    rows = hf_slu.read_records(write("a.csv", 'text,intents\nhi and bye,"greet, bye"\nhi,greet\n'))
    assert [one.get("intents", one["intent"]) for one in rows] == [[{"intent": "greet"}, {"intent": "bye"}], "greet"]
    assert hf_slu.read_records(write("b.csv", "text,intents\nhi,greet\nhmm,[]\n"))[1]["intents"] == []
    with pytest.raises(hf_slu.SLUError, match=":3: the column 'intents' is empty"):
        hf_slu.read_records(write("c.csv", "text,intents\nhi,greet\nhmm,\n"))


def test_a_context_column_of_another_kind_is_not_taken_for_one():
    assert hf_slu.read_records([{"text": "hi", "intent": "greet", "context": "a passage"}]) == [row("hi", "greet")]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"context": {"asked": 7}}, '"asked" must be a list'),
        ({"context": {"said": ["x"]}}, '"said" must be a text'),
        ({"intents": [{"intent": "a", "start": 0, "end": 99}]}, "intent 'a' runs from 0 to 99"),
        ({"intents": [{"start": 0, "end": 1}]}, 'each of "intents"'),
        ({"slots": [{"slot": f"s{depth}", "start": 0, "end": 2} for depth in range(21)]}, "limit of 20"),
        ({"intent": "a", "intents": ["b", "c"]}, 'not among "intents"'),
    ],
)
def test_a_bad_field_is_named_with_its_line(write, fields, cause):
    with pytest.raises(hf_slu.SLUError, match=f"a.jsonl:1: .*{cause}"):
        hf_slu.read_records(write("a.jsonl", json.dumps({"text": "hi", "intent": None, **fields})))


def test_either_field_of_a_prediction_may_be_the_corrected_one():
    guess = {"intent": "fly", "start": 0, "end": 2, "confidence": 0.6}
    answer = {"text": "hi", "intent": "fly", "intents": [guess], "slots": [], "intent_ranking": [{"intent": "fly"}]}
    corrected = [answer | {"intent": "greet"}, answer | {"intents": [guess | {"intent": "greet"}]}]
    assert hf_slu.read_records(corrected) == [row("hi", "greet")] * 2


def test_one_text_under_two_questions_is_two_rows_but_under_two_times_one():
    asked = [row(f"[7]({name})", "inform") | {"context": {"asked": [name]}} for name in ("time", "count")]
    assert not [problem for problem in hf_slu.check(asked).problems if problem.kind == "conflict"]
    assert len(sample_logs(asked)) == 2
    assert len(sample_logs([{"text": "7", "context": {"now": now}} for now in ("2027-01-01", "2027-01-02")])) == 1


def test_check_counts_every_intent_and_names_a_question_for_no_slot():
    findings = hf_slu.check([*ODD_ROWS, *trees()])
    assert findings.intents.items() >= {"bye": 2, "HOME": 2, "stop": 1}.items()
    assert {problem.kind for problem in findings.problems} == {"too few", "unknown slot"}


def test_scores_look_at_every_intent_and_at_which_slots_it_holds():
    def two(cut):
        spans = [{"intent": "a", "start": 0, "end": cut}, {"intent": "b", "start": cut + 1, "end": 11}]
        return as_record(row("one [two](n) six") | {"intents": spans}, "")

    assert hf_slu.score([two(7)], [two(7)])["exact_match"] == 100
    scores = hf_slu.score([two(3), row("one [two](n) six", "a")], [two(7)] * 2)
    assert (scores["exact_match"], scores["slot_f1"], scores["intent_accuracy"]) == (0, 100, 50)
    assert scores["intent_micro_f1"] == pytest.approx(100 * 6 / 7)
    metric = evaluate.load(hf_slu.METRIC_PATH)
    assert metric.compute(predictions=[two(3), row("one [two](n) six", "a")], references=[two(7)] * 2) == scores
    assert hf_slu.score([two(7)], [row("one [two](n) six", "a")])["exact_match"] == 100


def test_a_value_alone_is_never_put_after_a_question_for_another_slot():
    rows = [row("[7](count)", "order"), row("come at [7](time)", "deliver")]
    answers, generator = Answers(rows), random.Random(0)
    asked = [{answers.after_question(one, generator)["context"]["asked"][0] for _ in range(50)} for one in rows]
    assert asked == [{"count"}, {"count", "time"}]
