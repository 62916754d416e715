"""Raw text, from training through to the predicted record."""

import gc
import re

import pandas
import pytest
from datasets import Dataset
from helpers import QUICK, ROWS, row, values
from transformers import pipeline

import hf_slu
from hf_slu.data.logs import sample_logs

HARD = [
    row("fly to [Oslo](city), please", "fly"),
    row("ring [Marta](name)'s office", "None"),
    row("set it to [21](temp)degrees", "no"),
    row("train to [Szczebrzeszyn](city)", "null"),
    row("add [ham](item) [olives](item)", "1"),
    row("ship to [4 Elm Rd., Leeds](address)", "ship"),
    row("明天去[成都](city)的票", "fly"),
    row("ไป[เชียงใหม่](city)พรุ่งนี้", "fly"),
    row("明日[東京](city)へ行きたい", "fly"),
    row('go [Lima]{"entity": "city", "role": "from"} [Quito]{"entity": "city", "role": "to", "group": "1"}', "fly"),
]


@pytest.fixture(scope="module", params=["bilstm", "accurate"])
def parse(request, tmp_path_factory, encoder):
    folder, uses_encoder = tmp_path_factory.mktemp("hard"), request.param == "accurate"
    settings = QUICK | {"max_steps": 70 if uses_encoder else 130, "value_swap_rate": 0, "word_dropout": 0.05}
    hf_slu.train(
        ROWS + HARD,
        folder,
        recipe=request.param,
        encoder=encoder if uses_encoder else None,
        settings=settings,
        progress=False,
    )
    return hf_slu.load(folder)


def test_hard_rows_are_learned_and_predicted_exactly(parse):
    assert hf_slu.read_records(parse(HARD)) == HARD


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("to lima", "lima"),
        ("TO LIMA?", "LIMA"),
        ("   play \t  Nina Simone", "Nina Simone"),
        ("fly to\u00a0San Jose\u0301!", "San Jose\u0301"),
        ("“fly to Ｏｓｌｏ”", "Ｏｓｌｏ"),
    ],
)
def test_values_are_given_as_typed(parse, text, value):
    assert [slot["value"] for slot in parse(text)["slots"]] == [value]


def test_offsets_index_the_text_as_given(parse):
    text = "👩‍👩‍👧 e\u0301 fly to Oslo"
    slot = parse(text)["slots"][-1]
    assert text[slot["start"] : slot["end"]] == slot["value"] and slot["end"] == len(text)


def test_special_tokens_are_ordinary_text(parse):
    encoded = parse.tokenizer("[PAD] <pad> </s> <mask>")
    assert 0 not in encoded["input_ids"]
    assert not {0, 1, 2, 4} & set(encoded.get("piece_ids", [])[1:-1])


def test_empty_texts_keep_their_place(parse):
    records = parse(["", "hello", "  ", "to Oslo"])
    assert [(one["text"], one["intent"]) for one in records] == [
        ("", None),
        ("hello", "greet"),
        ("  ", None),
        ("to Oslo", "fly"),
    ]
    assert records[0]["slots"] == [] and parse([]) == []


def test_a_long_utterance_is_refused_with_its_line_and_the_limit(parse, write):
    answered, refused = hf_slu.predict(parse, write("texts.txt", "hello\n" + "to " * 3000))
    assert answered["intent"] == "greet" and re.search(r"texts.txt:2: .* at most (64|2,048)", refused["error"])


def test_a_prediction_does_not_depend_on_its_batch(parse):
    texts = [one["text"] for one in ROWS + HARD]
    for alone, batched in zip(map(parse, texts), parse(texts), strict=True):
        assert (alone["intent"], values(alone)) == (batched["intent"], values(batched))
        assert alone["confidence"] == pytest.approx(batched["confidence"], abs=2e-4)


@pytest.mark.parametrize("enabled", [False, True])
def test_parsing_leaves_the_garbage_collector_as_it_was(parse, enabled):
    def texts():
        yield "play jazz"
        assert gc.isenabled() == enabled

    (gc.enable if enabled else gc.disable)()
    try:
        list(parse(texts()))
        with pytest.raises(hf_slu.SLUError):
            parse(["play jazz", 5])
        assert gc.isenabled() == enabled
    finally:
        gc.enable()


def test_the_pipeline_takes_data_sets_and_generators(parse):
    expected = parse(["hello", "to Oslo"])
    assert parse(Dataset.from_dict({"text": ["hello", "to Oslo"]})) == expected
    assert list(parse(text for text in ["hello", "to Oslo"])) == expected
    with pytest.raises(hf_slu.SLUError, match="must be a string"):
        parse([None])


def test_labels_that_only_the_test_data_has_are_misses(parse):
    scores = hf_slu.evaluate(parse, [row("to [Oslo](city)", "fly"), row("to [Oslo](planet)", "orbit")])
    assert scores["slot_f1"] == scores["intent_accuracy"] == scores["exact_match"] == 50


@pytest.mark.parametrize("recipe", ["adversarial", "accurate"])
@pytest.mark.parametrize(
    "rows",
    [
        [one for one in ROWS if one["intent"] == "fly"],
        [one | {"slots": []} for one in ROWS],
        [one | {"intent": None} for one in ROWS],
        ROWS[:1],
    ],
    ids=["one intent", "no slots", "no intents", "one row"],
)
def test_data_with_part_of_the_labels_trains(tmp_path, encoder, recipe, rows):
    options = {"encoder": encoder if recipe == "accurate" else None, "settings": QUICK | {"max_steps": 20}}
    hf_slu.train(rows, tmp_path, unlabeled=["now fly to Lima", "hi"], recipe=recipe, progress=False, **options)
    assert hf_slu.read_records(hf_slu.load(tmp_path)(rows[:1])) == rows[:1]


def test_a_data_frame_stands_for_its_rows(parse, tmp_path):
    frame = pandas.DataFrame({"id": [1, 2], "text": ["hello", "to Oslo"], "intent": ["greet", None]})
    assert parse(frame) == parse(frame["text"]) == list(hf_slu.predict(parse, frame)) == parse(["hello", "to Oslo"])
    assert list(hf_slu.read_texts(frame)) == sorted(sample_logs(frame)) == ["hello", "to Oslo"]
    assert hf_slu.read_records(frame) == [row("hello", "greet"), row("to Oslo")]


def test_an_option_that_the_pipeline_lacks_is_refused(parse):
    assert parse("hello", batch_size=8) == parse("hello")
    with pytest.raises(hf_slu.SLUError, match="no option context, top_k"):
        parse("hello", top_k=3, context={})
    with pytest.raises(hf_slu.SLUError, match="no option top_k"):
        pipeline("slu", model=parse.model, tokenizer=parse.tokenizer, top_k=3)
