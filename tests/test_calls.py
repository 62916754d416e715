"""From tools and logged calls to predicted calls, through each interface. The encoder is random."""

import json
import subprocess
import sys

import pytest
from fastapi.testclient import TestClient
from helpers import QUICK, row, values

import hf_slu
from hf_slu.serving.app import create_app

SETTINGS = QUICK | {
    "max_steps": 150,
    "hidden_size": 32,
    "noise": 0,
    "tagger_slot_weight": 0.8,
    "tagger_intent_weight": 0.8,
}
NOW = {"now": "2027-03-01T09:00:00"}  # a Monday
DAYS = {"tomorrow": "2027-03-02", "friday": "2027-03-05", "march 9th": "2027-03-09", "12 april": "2027-04-12"}
CITIES = {"Oslo": "Oslo", "Lima": "Lima", "SF": "San Francisco", "San Francisco": "San Francisco"}


def tool(name, description, required, **properties):
    parameters = {"type": "object", "properties": properties, "required": required}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


DATE, TEXT = {"type": "string", "format": "date"}, {"type": "string"}
TOOLS = [
    tool("book", "book a table", ["people", "day"], people={"type": "integer"}, day=DATE),
    tool("weather", "get the weather", ["city"], city=TEXT, date=DATE),
    tool("find", "find a hotel", [], price={"type": "string", "enum": ["low", "high"]}, pets={"type": "boolean"}),
]


def called(text, name, **arguments):
    return {"text": text, "context": NOW, "calls": [{"name": name, "arguments": arguments}]}


CALLS = [
    *(
        called(f"book a table for {word} on {day}", "book", people=count, day=date)
        for word, count in (("two", 2), ("3", 3), ("five", 5))
        for day, date in DAYS.items()
    ),
    *(called(text, "book") for text in ("book a table", "a table please", "i need a table")),
    *(
        called(f"{start} in {said}", "weather", city=city)
        for start in ("weather", "rain")
        for said, city in CITIES.items()
    ),
    *(called(f"weather in Oslo on {day}", "weather", city="Oslo", date=date) for day, date in DAYS.items()),
    *(
        called(f"{start} a {text}", "find", **arguments)
        for start in ("find", "show me", "i need")
        for text, arguments in (
            ("hotel", {}),
            ("cheap hotel", {"price": "low"}),
            ("fancy hotel", {"price": "high"}),
            ("hotel with pets", {"pets": True}),
            ("hotel without pets", {"pets": False}),
        )
    ),
]


def train(rows, folder, **options):
    return hf_slu.train(rows, folder, **{"settings": SETTINGS, "progress": False} | options)


@pytest.fixture(scope="module")
def model(tmp_path_factory, encoder):
    train(CALLS, folder := tmp_path_factory.mktemp("calls"), schema=TOOLS, encoder=encoder)
    return folder


@pytest.fixture(scope="module", params=["checkpoint", "export", "fast", "tuned"])
def parse(request, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("form")
    if request.param == "export":
        hf_slu.export(model, folder, texts=CALLS)
    elif request.param == "fast":
        settings = QUICK | {"effort": 0.05, "max_steps": 250, "hidden_size": 32, "noise": 0}
        train(CALLS, folder, recipe="fast", teacher=model, settings=settings)
    elif request.param == "tuned":
        new = [called(f"cancel my {thing}", "cancel") for thing in ("order", "meal", "dinner")]
        train(new + CALLS, folder, start_from=model, settings={"noise": 0})
    return hf_slu.load(model if request.param == "checkpoint" else folder)


def calls_of(record):
    return [(call["name"], call["arguments"], call["missing"]) for call in record["calls"]]


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("book a table for 4 on june 3rd", ("book", {"people": 4, "day": "2027-06-03"}, [])),
        ("book a table", ("book", {}, ["people", "day"])),
        ("weather in SF on friday", ("weather", {"city": "San Francisco", "date": "2027-03-05"}, [])),
        ("show me a cheap hotel", ("find", {"price": "low"}, [])),
        ("find a hotel with pets", ("find", {"pets": True}, [])),
        ("find a hotel without pets", ("find", {"pets": False}, [])),
    ],
)
def test_a_model_that_saw_only_calls_makes_them(parse, text, call):
    record = parse({"text": text, "context": NOW})
    assert calls_of(record) == [call] and 0 < record["calls"][0]["confidence"] <= 1


def test_a_date_is_relative_to_the_time_of_the_text(parse):
    record = parse({"text": "weather in Oslo on friday", "context": {"now": "2028-01-01T10:00:00+01:00"}})
    assert record["slots"][-1]["resolved"] == "2028-01-07"


def test_a_text_without_words_has_no_calls(model):
    assert [record["calls"] for record in hf_slu.load(model)(["", "  "])] == [[], []]


def test_a_line_that_cannot_be_answered_has_no_calls(model):
    (record,) = hf_slu.predict(model, ["word " * 100_000])
    assert "error" in record and record["calls"] == []


def test_two_requests_make_two_calls(model):
    record = hf_slu.load(model)({"text": "weather in Lima and find a cheap hotel", "context": NOW})
    assert calls_of(record) == [("weather", {"city": "Lima"}, []), ("find", {"price": "low"}, [])]


def test_the_server_and_evaluate_have_the_calls(model):
    answer = TestClient(create_app(hf_slu.load(model))).post("/parse", json={"text": "rain in Lima", "context": NOW})
    assert calls_of(answer.json()) == [("weather", {"city": "Lima"}, [])]
    wrong = called("rain in Lima", "weather", city="Oslo")
    assert hf_slu.evaluate(model, [CALLS[0], wrong])["call_match"] == 50


def test_a_checkpoint_makes_calls_without_the_package(model, tmp_path):
    program = (
        "import json, sys; sys.modules['hf_slu'] = None; from transformers import AutoConfig, pipeline\n"
        f"AutoConfig.from_pretrained({str(model)!r}, trust_remote_code=True)\n"
        f"parse = pipeline('slu', {str(model)!r}, trust_remote_code=True)\n"
        f"print(json.dumps(parse({CALLS[0]!r})))"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_MODULES_CACHE", str(tmp_path))
        output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=tmp_path)
    assert calls_of(json.loads(output.stdout)) == [("book", {"people": 2, "day": "2027-03-02"}, [])], output.stderr


def test_the_trainer_learns_from_calls_too(encoder, tmp_path):
    arguments = hf_slu.SLUTrainingArguments(tmp_path, max_steps=120, learning_rate=0.02, report_to="none", use_cpu=True)
    trainer = hf_slu.SLUTrainer(encoder, arguments, train_dataset=CALLS)
    trainer.train()
    trainer.save_model(tmp_path / "model")
    assert hf_slu.load(tmp_path / "model")(CALLS[0])["calls"][0]["arguments"] == {"people": 2, "day": "2027-03-02"}


@pytest.mark.parametrize("source", ["teacher", "start_from"])
def test_a_saved_model_and_its_schema_need_no_rows(model, source, tmp_path):
    options = {"recipe": "fast", "settings": QUICK | {"effort": 0.01}} if source == "teacher" else {"settings": {}}
    parse = train(None, tmp_path, schema=TOOLS, **{source: model}, **options)
    assert parse("book a table")["calls"][0]["name"] == "book"


def test_calls_need_no_schema(tmp_path):
    parse = train(CALLS, tmp_path, recipe="adversarial", settings=QUICK)
    assert parse(CALLS[0])["calls"][0]["arguments"] == {"people": 2, "day": "2027-03-02"}


def test_rows_with_spans_get_typed_values_and_keep_their_habit(tmp_path):
    rows = [row(f"dinner at [{hour}](time)", "book") for hour in "56789"]
    for one in rows:
        one["slots"][0]["resolved"] = f"{int(one['text'][-1]) + 12}:00"
    schema = {"slots": {"time": {"type": "time"}}}
    (slot,) = train(rows, tmp_path, schema=schema, recipe="adversarial", settings=QUICK)("dinner at 7")["slots"]
    assert (slot["resolved"], slot["also"]) == ("19:00", ["07:00"])


def test_a_schema_alone_gives_a_model_that_says_how_little_it_knows(run, write, encoder, tmp_path):
    schema = write(
        "schema.yml",
        "intents:\n  book: {examples: ['a table for {people}']}\n  hours: {description: when do you open}\n"
        "slots:\n  people: {type: integer}\n  name: {type: text}\n",
    )
    logs = write(
        "logs.txt", "\n".join(f"{start} a table for {n} zorbulon" for start in ("book", "get") for n in "2345")
    )
    settings = [part for name, value in SETTINGS.items() for part in ("--set", f"{name}={value}")]
    status, _, said = run(
        "train", "--schema", schema, "--unlabeled", logs, "--encoder", encoder, "--output", tmp_path / "m", *settings
    )
    assert status == 0 and "No utterance is labeled" in said and "no example: name" in said
    assert "Held-out estimate" not in said
    parse = hf_slu.load(tmp_path / "m")
    assert parse("when do you open")["intent"] == "hours" and values(parse("a table for 6")) == [("people", "6")]
    assert "zorbulon" not in (tmp_path / "m" / "words.json").read_text()
    assert len(hf_slu.suggest(tmp_path / "m", logs, 8)) == 8


def test_a_language_models_labels_are_learned_but_their_words_stay_private(tmp_path):
    logged = [called(f"weather in Zorbulon {n}", "weather", city="Quuxville") for n in "123456"]
    rows = [one | {"synthetic": True} for one in CALLS + logged]
    parse = train(rows, tmp_path, schema=TOOLS, recipe="adversarial", settings=QUICK)
    assert parse("book a table")["intent"] == "book"
    stored = (tmp_path / "words.json").read_text().lower()
    assert "zorbulon" not in stored and "quuxville" not in stored


@pytest.mark.parametrize(
    ("rows", "schema", "cause"),
    [(None, None, "nothing to learn from"), ([called("hi", "greet")], TOOLS, "a function that the schema lacks")],
)
def test_data_and_schema_that_teach_nothing_are_refused(rows, schema, cause, tmp_path):
    with pytest.raises(hf_slu.SLUError, match=cause):
        train(rows, tmp_path, schema=schema)
