"""A pizza bot in conversation, through each interface. Its encoder is random, so the texts stay near its rows."""

import itertools
import json

import pytest
from fastapi.testclient import TestClient
from helpers import QUICK, row, values
from transformers import Trainer, TrainingArguments

import hf_slu
from hf_slu.data.record_checks import as_record
from hf_slu.serving.app import create_app

SETTINGS = QUICK | {
    "max_steps": 150,
    "hidden_size": 32,
    "noise": 0,
    "tagger_slot_weight": 0.8,
    "tagger_intent_weight": 0.8,
}
SIZES, TOPPINGS = ["large", "small"], ["ham", "onions", "olives", "tuna"]
FLAT = [
    *(row(f"order [{count}](count) [{kind}](topping) pizzas", "order") for count in "2357" for kind in TOPPINGS),
    *(
        row(f"add [{one}](topping) and [{two}](topping) to it", "add")
        for one, two in itertools.permutations(TOPPINGS, 2)
    ),
    *(row(f"deliver it at [{hour} {half}](time)", "deliver") for hour in "4689" for half in ("am", "pm")),
    *(row(f"{start} do you {end}", "hours") for start in ("when", "what time") for end in ("open", "close", "shut")),
]
WHEN = {"asked": ["time"]}


def train(rows, folder, encoder, **options):
    hf_slu.train(rows, folder, encoder=encoder, settings=SETTINGS, progress=False, **options)
    return folder


@pytest.fixture(scope="module")
def flat(tmp_path_factory, encoder):
    return train(FLAT, tmp_path_factory.mktemp("flat"), encoder)


def in_each_form(model, rows, form, folder):
    if form == "export":
        hf_slu.export(model, folder, texts=rows)
    elif form == "fast":
        settings = QUICK | {"effort": 0.05, "max_steps": 200, "hidden_size": 32, "noise": 0}
        hf_slu.train(rows, folder, recipe="fast", teacher=model, settings=settings, progress=False)
    elif form == "tuned":
        new = [row(f"cancel my {thing}", "cancel") for thing in ("order", "meal", "dinner")]
        hf_slu.train(new + rows, folder, start_from=model, settings={"noise": 0}, progress=False)
    return hf_slu.load(model if form == "checkpoint" else folder)


FORMS = ["checkpoint", "export", "fast", "tuned"]


@pytest.fixture(scope="module", params=FORMS)
def parse(request, flat, tmp_path_factory):
    return in_each_form(flat, FLAT, request.param, tmp_path_factory.mktemp("form"))


def spans(record):
    return [(one["intent"], record["text"][one["start"] : one["end"]]) for one in record["intents"]]


def test_the_question_decides_what_a_bare_number_is_though_no_row_had_a_context(parse):
    time, count = parse([{"text": "1", "context": WHEN}, {"text": "1", "context": {"asked": "count"}}])
    assert (values(time), time["intent"], time["in_scope"], time["context"]) == ([("time", "1")], "deliver", True, WHEN)
    assert (values(count), count["intent"], count["in_scope"]) == ([("count", "1")], "order", True)


def test_the_question_prevails_over_a_number_that_was_only_ever_a_count(flat):
    assert values(hf_slu.load(flat)({"text": "7", "context": WHEN})) == [("time", "7")]


def test_a_user_who_changes_the_subject_is_understood(parse):
    order, hours = parse([{"text": text, "context": WHEN} for text in ("order 2 ham pizzas", "when do you close")])
    assert (order["intent"], values(order)) == ("order", [("count", "2"), ("topping", "ham")])
    assert (hours["intent"], values(hours)) == ("hours", [])


@pytest.mark.parametrize("link", [" and ", ", and then ", ". ", " "])
def test_two_requests_get_their_own_spans_and_slots(parse, link):
    record = parse(f"order 2 ham pizzas{link}what time do you close")
    assert [(name, text.rstrip(".")) for name, text in spans(record)] == [
        ("order", "order 2 ham pizzas"),
        ("hours", "what time do you close"),
    ]
    assert values(record) == [("count", "2"), ("topping", "ham")] and record["intent"] in ("order", "hours")


def test_an_and_within_a_request_does_not_cut_it(parse):
    assert spans(parse("add ham and olives to it")) == [("add", "add ham and olives to it")]


def test_an_answer_does_not_depend_on_the_contexts_and_cuts_of_its_batch(parse):
    inputs = ["7", {"text": "7", "context": WHEN}, "deliver it at 4 pm and when do you open", "", "order 3 tuna pizzas"]
    together, alone = parse(inputs), list(map(parse, inputs))
    assert [(spans(one), values(one)) for one in together] == [(spans(one), values(one)) for one in alone]


def test_the_command_and_the_server_take_a_context(flat, run, write):
    lines = write("in.jsonl", json.dumps({"text": "7", "context": {"asked": ["count"]}}) + '\n{"text": "7"}\n')
    _, out, _ = run("predict", flat, "--input", lines, "--context", json.dumps(WHEN))
    client = TestClient(create_app(flat))
    body = {"texts": [{"text": "7", "context": {"asked": ["count"]}}, "7"], "context": WHEN}
    for answers in (map(json.loads, out.splitlines()), client.post("/parse", json=body).json()):
        assert list(map(values, answers)) == [[("count", "7")], [("time", "7")]]
    assert values(client.post("/parse", json={"text": "7", "context": WHEN}).json()) == [("time", "7")]
    assert client.post("/parse", json={"text": "7", "context": {"askd": ["time"]}}).status_code == 422
    status, _, error = run("predict", flat, "7", "--context", '{"askd": ["time"]}')
    assert status and "askd" in error


def test_evaluate_and_suggest_use_each_rows_context(flat):
    rows = [row(f"[7]({name})") | {"context": {"asked": [name]}} for name in ("time", "count")]
    assert hf_slu.evaluate(flat, rows)["slot_f1"] == 100
    suggested = hf_slu.suggest(flat, rows, 5)
    assert sorted((*one["context"]["asked"], *values(one)) for one in suggested) == [
        ("count", ("count", "7")),
        ("time", ("time", "7")),
    ]


def test_what_was_said_is_learned_from_rows_that_have_it(tmp_path, encoder):
    questions = {"Where from?": ("origin", "leave"), "And where to?": ("goal", "arrive")}
    rows = [
        row(f"[{city}]({slot})", intent) | {"context": {"said": said}}
        for city in ("Oslo", "Lima", "Rome", "Bern", "Kyiv")
        for said, (slot, intent) in questions.items()
    ]
    hf_slu.export(train(rows, tmp_path / "model", encoder), tmp_path / "export", texts=rows)
    answers = hf_slu.load(tmp_path / "export")([{"text": "Cairo", "context": {"said": said}} for said in questions])
    assert [(one["slots"][0]["slot"], one["intent"]) for one in answers] == list(questions.values())


def test_rows_with_several_requests_teach_each_of_them(tmp_path, encoder):
    rows = []
    for first, second in itertools.permutations(FLAT[::5], 2):
        start, text = len(first["text"]) + 5, f"{first['text']} and {second['text']}"
        slots = first["slots"] + [
            one | {"start": one["start"] + start, "end": one["end"] + start} for one in second["slots"]
        ]
        intents = [
            {"intent": first["intent"], "start": 0, "end": start - 5},
            {"intent": second["intent"], "start": start, "end": len(text)},
        ]
        rows.append({"text": text, "intents": intents, "slots": slots})
    model = train(rows, tmp_path, encoder)
    assert hf_slu.evaluate(model, FLAT[::5])["exact_match"] == 100
    assert hf_slu.evaluate(model, rows)["exact_match"] > 90


def orders(*items):
    """Return a row such as "large pizza no ham plus small pizza", which is three slots deep."""
    text, slots = "get ", []
    for size, topping in items:
        start = len(text)
        text += f"{size} pizza" + (f" no {topping}" if topping else "")
        slots += [("item", start, len(text)), ("size", start, start + len(size))]
        if topping:
            slots += [
                ("without", len(text) - len(topping) - 3, len(text)),
                ("topping", len(text) - len(topping), len(text)),
            ]
        text += " with "
    listed = [{"slot": name, "start": start, "end": end} for name, start, end in slots]
    return as_record({"text": text.removesuffix(" with "), "intent": "order", "slots": listed}, "test")


ITEMS = list(itertools.product(SIZES, [None, *TOPPINGS]))
NESTED = [
    *map(orders, ITEMS),
    *(orders(one, two) for one, two in zip(ITEMS, ITEMS[3:] + ITEMS[:3], strict=True)),
    *hf_slu.read_records(
        [
            {"parse": f"[IN:deliver bring it to [SL:place [IN:home [SL:who {who} ] house ] ] ]"}
            for who in ("my", "his", "her")
        ]
    ),
    *FLAT[-6:],
]


@pytest.fixture(scope="module")
def nested(tmp_path_factory, encoder):
    return train(NESTED, tmp_path_factory.mktemp("nested"), encoder)


@pytest.mark.parametrize("form", FORMS)
def test_nested_slots_and_intents_come_back_outer_first(nested, form, tmp_path):
    parse, new = in_each_form(nested, NESTED, form, tmp_path), orders(("small", "tuna"), ("small", "ham"))
    assert new not in NESTED and values(parse(new)) == values(new)
    home = parse("bring it to my house")
    assert spans(home) == [("deliver", "bring it to my house"), ("home", "my house")]
    assert values(home) == [("place", "my house"), ("who", "my")]


def test_the_report_shows_slots_within_slots(nested, page, tmp_path):
    wrong = orders(("small", "tuna")) | {"intent": "hours", "context": {"said": "<b>What else?"}}
    hf_slu.assess(nested, [wrong]).write_report(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.inner_text("#errors mark mark mark[data-slot=topping]") == "tuna"
    assert "said: <b>What else?" in page.inner_text("#errors")


def test_the_papers_recipes_say_that_they_stay_flat(tmp_path, capsys):
    rows = [*NESTED, {"text": "hi and bye", "intents": ["greet", "bye"], "context": WHEN}]
    parse = hf_slu.train(rows, tmp_path, recipe="bilstm", settings=QUICK)
    assert "This recipe is flat" in capsys.readouterr().err
    assert values(parse(orders(("large", "ham")))) == [("size", "large"), ("topping", "ham")]
    assert "bye+greet" in parse.model.config.intents


TOPICS = ["gym", "spa", "pool", "wifi"]
SETS = [
    *(
        {"text": f"{form} the {topic}", "intent": f"{act}+{topic}"}
        for topic in TOPICS[:3]
        for form, act in (("how much is", "price"), ("where is", "place"))
    ),
    *(
        {"text": form.format(topic), "intent": topic}
        for topic in TOPICS
        for form in ("the {}", "about the {}", "{} please")
    ),
    {"text": "how much is it", "intent": "price"},
    {"text": "where is it", "intent": "place"},
    *({"text": text, "intents": []} for text in ("hmm", "well", "hmm well", "it is")),
]


@pytest.fixture(scope="module")
def sets(tmp_path_factory, encoder):
    return train(SETS * 2, tmp_path_factory.mktemp("sets"), encoder)


@pytest.mark.parametrize("form", FORMS)
def test_a_text_gets_none_one_or_several_intents(sets, form, tmp_path):
    answers = in_each_form(sets, SETS, form, tmp_path)(["hmm", "the spa", "how much is the gym", "where is the wifi"])
    assert [{one["intent"] for one in record["intents"]} for record in answers] == [
        set(),
        {"spa"},
        {"price", "gym"},
        {"place", "wifi"},
    ]
    assert answers[0]["intent"] is None and answers[2]["intent"] == answers[2]["intents"][0]["intent"]
    assert all(one.keys() == {"intent", "confidence"} and one["confidence"] > 0.5 for one in answers[2]["intents"])


def test_rasa_is_given_only_names_that_its_data_has(sets):
    client = TestClient(create_app(sets))
    known, new = (client.post("/model/parse", json={"text": f"where is the {one}"}).json() for one in ("gym", "wifi"))
    assert known["intent"]["name"] == "place+gym" and new["intent"]["name"] != "place+wifi"


@pytest.mark.parametrize("rows", [NESTED, SETS], ids=["nested", "sets"])
def test_the_plain_trainer_learns_from_such_rows(rows, encoder, tmp_path):
    rows = [one | {"context": {"said": "Yes?"}} for one in hf_slu.read_records(rows)]
    model, tokenizer = hf_slu.prepare_model(encoder, rows)
    args = TrainingArguments(tmp_path, max_steps=15, learning_rate=0.01, use_cpu=True, save_strategy="no")
    trainer = Trainer(model, args, hf_slu.SLUCollator(model, tokenizer), rows, rows)
    before = trainer.evaluate()["eval_loss"]
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < 0.8 * before
