"""The server as the NLU of a real Rasa, whose own model has only rules.

Rasa needs an older Python than this package. Set RASA_PYTHON to one that has `rasa==3.6.21`.
"""

import json
import os
import subprocess

import pytest
from helpers import QUICK, ROWS, row, serving

import hf_slu

pytestmark = [pytest.mark.slow, pytest.mark.skipif("RASA_PYTHON" not in os.environ, reason="needs RASA_PYTHON")]

DOMAIN = """\
version: "3.1"
intents: [fly, play, greet, {faq: {is_retrieval_intent: true}}, out_of_scope, GetWeather]
actions: [utter_faq]
entities:
- city: {roles: [from, to]}
slots:
  city: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: city}]}
  origin: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: city, role: from}]}
  goal: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: city, role: to}]}
responses:
  utter_fly: [{text: "{origin} to {goal}"}]
  utter_GetWeather: [{text: "sun in {city}"}]
  utter_faq/price: [{text: it is free}]
  utter_faq/hours: [{text: we never close}]
  utter_out_of_scope: [{text: not our topic}]
  utter_nlu_fallback: [{text: say it again}]
"""
RULES = 'version: "3.1"\nrules:\n' + "".join(
    f"- {{rule: {name}, steps: [{{intent: {name}}}, {{action: utter_{name}}}]}}\n"
    for name in ("fly", "GetWeather", "faq", "out_of_scope", "nlu_fallback")
)
CONVERSE = """
import asyncio, json, sys
from rasa.core.agent import Agent
from rasa.core.http_interpreter import RasaNLUHttpInterpreter
from rasa.model_training import train_core
from rasa.utils.endpoints import EndpointConfig

async def converse(model, url, texts):
    agent = Agent.load(model, http_interpreter=RasaNLUHttpInterpreter(EndpointConfig(url)))
    turns = []
    for text in texts:
        replies = await agent.handle_text(text, sender_id="user")
        tracker = await agent.tracker_store.retrieve("user")
        turns.append([[reply["text"] for reply in replies], tracker.get_slot("goal")])
    json.dump(turns, open("turns.json", "w"))

asyncio.run(converse(train_core("domain.yml", "config.yml", "rules.yml", "models"), sys.argv[1], sys.argv[2:]))
"""
TRIP = 'go from [{}]{{"entity": "city", "role": "from"}} to [{}]{{"entity": "city", "role": "to"}}'
BOT_ROWS = [
    *(row(TRIP.format(*pair), "fly") for pair in (("Oslo", "Lima"), ("Lima", "Cairo"), ("Quito", "Oslo"))),
    *(row(text, "faq/price") for text in ("how much is it", "what does it cost", "is it expensive")),
    *(row(text, "faq/hours") for text in ("when are you open", "when do you close", "opening hours")),
    *(row(text, "out_of_scope") for text in ("order a pizza", "order some food", "pizza please")),
]


def test_buttons_roles_retrieval_intents_and_fallback(tmp_path, write):
    hf_slu.train(
        ROWS + BOT_ROWS, tmp_path / "nlu", recipe="bilstm", settings=QUICK | {"max_steps": 250}, progress=False
    )
    write("domain.yml", DOMAIN)
    write("rules.yml", RULES)
    write("config.yml", "assistant_id: test\nlanguage: en\npipeline: []\npolicies: [{name: RulePolicy}]\n")
    expected = {
        "go from Oslo to Lima": [["Oslo to Lima"], "Lima"],
        '/GetWeather{"city":"Bern"}': [["sun in Bern"], "Lima"],
        "/restart": [[], None],
        "how much is it": [["it is free"], None],
        "when do you close": [["we never close"], None],
        "/faq/price": [["it is free"], None],
        "order a pizza": [["not our topic"], None],
        "qzv plorf wub": [["say it again"], None],
    }
    environment = os.environ | {"RASA_TELEMETRY_ENABLED": "false", "HOME": str(tmp_path)}
    with serving(tmp_path / "nlu") as port:
        command = [os.environ["RASA_PYTHON"], "-c", CONVERSE, f"http://127.0.0.1:{port}", *expected]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=500)
    assert dict(zip(expected, json.loads((tmp_path / "turns.json").read_bytes()), strict=True)) == expected
