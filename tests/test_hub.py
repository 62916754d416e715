"""Cards, and uploads with the real client to a stand-in on loopback."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading

import pytest
from helpers import LOGS, QUICK, ROWS, new_model, new_trainer, row
from hub_stand_in import Hub
from huggingface_hub import HfApi, ModelCard, constants
from transformers import pipeline

import hf_slu
from hf_slu.cli.app import main
from hf_slu.core.schema import Schema
from hf_slu.models.registration import MODELS

TOKEN = "hf_only_for_the_stand_in"


@pytest.fixture
def hub(monkeypatch, tmp_path_factory):
    with Hub() as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        for name, value in {"HF_ENDPOINT": server.url, "HF_HUB_DISABLE_XET": "1", "HF_TOKEN": TOKEN}.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", server.url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path_factory.mktemp("cache")))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        # transformers keeps one client, which has the endpoint of the time when it was made.
        monkeypatch.setattr("transformers.utils.hub._hf_api", HfApi(), raising=False)
        assert HfApi().endpoint == server.url
        yield server
        server.shutdown()


def assert_only_the_model(files, *secrets):
    data = {name for name in files if not name.endswith(".py")} - {"pieces.json"}
    assert data == {"README.md", "config.json", "model.safetensors", "tokenizer_config.json", "words.json"}
    for secret in (TOKEN, ROWS[-2]["text"], LOGS[0], *secrets):
        assert not [name for name, content in files.items() if str(secret).encode() in content]


WITHOUT_THE_PACKAGE = """
import sys
sys.modules["hf_slu"] = None
{snippet}
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer
model, tokenizer = (auto.from_pretrained("team/bot", trust_remote_code=True) for auto in (AutoModel, AutoTokenizer))
assert model(**tokenizer("fly to Oslo", return_tensors="pt")).logits.shape[:2] == (1, 3)
AutoModelForTokenClassification.from_pretrained("team/bot", trust_remote_code=True)
assert pipeline("text-classification", model="team/bot", trust_remote_code=True)("fly to Oslo")[0]["label"] == "fly"
model.save_pretrained("again")
tokenizer.save_pretrained("again")
"""


def test_a_pushed_model_runs_its_cards_snippet_without_the_package(hub, hybrid, tmp_path, capsys):
    folder = shutil.copytree(hybrid, tmp_path / "model")
    (folder / ".env").write_text("password")
    (folder / "secrets.py").write_text("password")
    assert main(["push", str(folder), "team/bot"]) == 0
    assert re.search(r"model.safetensors.*words: .*oslo", capsys.readouterr().err, re.DOTALL)
    assert hub.private == {"team/bot": True}
    assert_only_the_model(hub.files["team/bot"], "password", tmp_path.parent)

    snippet = re.search("```python\n(.*?)```", hub.files["team/bot"]["README.md"].decode(), re.DOTALL)[1]
    command = [sys.executable, "-c", WITHOUT_THE_PACKAGE.format(snippet=snippet)]
    environment = os.environ | {"HF_HOME": str(tmp_path / "cache")}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.stdout.strip() == str(hf_slu.load(hybrid)("your utterance")), result.stderr
    assert result.returncode == 0, result.stderr
    for name in ("config.json", "tokenizer_config.json"):
        maps = [json.loads((one / name).read_bytes())["auto_map"] for one in (tmp_path / "again", hybrid)]
        assert maps[0] == maps[1]
    assert {path.name for path in hybrid.glob("*.py")} == {path.name for path in (tmp_path / "again").glob("*.py")}
    assert hf_slu.load(tmp_path / "again")(ROWS) == hf_slu.load(hybrid)(ROWS)


EVERY_FAMILY = """
import sys
sys.modules["hf_slu"] = None
from transformers import AutoModel, AutoTokenizer, pipeline
for folder in sys.argv[1:]:
    model, tokenizer = (auto.from_pretrained(folder, trust_remote_code=True) for auto in (AutoModel, AutoTokenizer))
    print(model(**tokenizer("fly to Oslo", return_tensors="pt")).intent_logits.tolist())
    if "dvae" != folder:
        print(pipeline("slu", model=folder, trust_remote_code=True)("fly to Oslo"))
"""


def test_every_family_loads_without_the_package(tmp_path):
    expected, tokenizer = [], new_model()[1]
    for config_class, model_class in MODELS.items():
        if config_class is not hf_slu.HybridConfig:  # tested above
            config = config_class(vocab_size=len(tokenizer), embedding_size=8, hidden_size=8)
            config.add_labels(Schema.of(ROWS))
            model, folder = model_class(config).eval(), tmp_path / config.model_type.removeprefix("slu-")
            model.save_pretrained(folder)
            tokenizer.save_pretrained(folder)
            model = model_class.from_pretrained(folder)
            expected.append(model(**tokenizer("fly to Oslo", return_tensors="pt")).intent_logits.tolist())
            expected += [] if folder.name == "dvae" else [hf_slu.load(folder)("fly to Oslo")]
    names = [config.model_type.removeprefix("slu-") for config in MODELS if config is not hf_slu.HybridConfig]
    environment = os.environ | {"HF_HOME": str(tmp_path / "cache")}
    command = [sys.executable, "-c", EVERY_FAMILY, *names]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.stdout.splitlines() == list(map(str, expected)), result.stderr


def test_nothing_goes_to_a_public_repository_unasked(hub, tagger, capsys):
    hub.private["team/open"] = False
    assert main(["push", str(tagger), "team/open"]) == 1
    assert "exists and is public" in capsys.readouterr().err
    assert main(["push", str(tagger), "team/new", "--dry-run"]) == 0
    assert not hub.files and "team/new" not in hub.private
    assert main(["push", str(tagger), "team/open", "--public"]) == 0
    assert "team/open" in hub.files


def test_the_trainer_pushes_the_same_way(hub, tmp_path):
    (tmp_path / "predictions.jsonl").write_text("password")
    arguments = {"push_to_hub": True, "hub_model_id": "team/bot", "hub_token": TOKEN, "save_strategy": "steps"}
    trainer = new_trainer(tmp_path, *new_model(), trainer={"eval_dataset": ROWS[:5]}, **arguments)
    trainer.train()
    assert "model-index" not in hub.files["team/bot"]["README.md"].decode()
    trainer.evaluate()
    trainer.push_to_hub()
    assert "model-index" in hub.files["team/bot"]["README.md"].decode()
    assert hub.private == {"team/bot": True}
    assert_only_the_model(hub.files["team/bot"], "password", tmp_path)


def test_the_card_tells_of_the_real_run_and_keeps_labels_as_text(tmp_path, tagger):
    rows = [*ROWS, row("odd", "```\n<script>{{ 1 + 1 }}")]
    held_out = [row("fly to [Rome](city)", "fly")]
    parse = hf_slu.train(rows, tmp_path, validation=held_out, recipe="bilstm", settings=QUICK | {"max_steps": 5})
    card, scores = ModelCard.load(tmp_path / "README.md"), hf_slu.evaluate(parse, held_out)
    assert {result.metric_name: result.metric_value for result in card.data.eval_results} == {
        name: round(scores[name], 2) for name in ("slot_f1", "intent_accuracy", "exact_match")
    }
    assert f"| Labeled utterances | {len(rows)} |" in card.text and "| bilstm " in card.text
    assert "<script>" not in card.text
    assert json.loads(re.search("```json\n(.*?)```", card.text, re.DOTALL)[1]) == parse.model.config.intents
    assert ModelCard.load(tagger / "README.md").data.eval_results is None


UPLOADS = {
    "pipeline": lambda parse, folder, **options: parse.push_to_hub("team/bot", **options),
    "model": lambda parse, folder, **options: parse.model.push_to_hub("team/bot", **options),
    "config": lambda parse, folder, **options: parse.model.config.push_to_hub("team/bot", **options),
    "tokenizer": lambda parse, folder, **options: parse.tokenizer.push_to_hub("team/bot", **options),
    "saved pipeline": lambda parse, folder, **options: parse.save_pretrained(folder, **SAVE_AND_PUSH, **options),
    "saved model": lambda parse, folder, **options: parse.model.save_pretrained(folder, **SAVE_AND_PUSH, **options),
    "saved tokenizer": lambda parse, folder, **options: parse.tokenizer.save_pretrained(
        folder, **SAVE_AND_PUSH, **options
    ),
}
SAVE_AND_PUSH = {"push_to_hub": True, "repo_id": "team/bot"}


@pytest.mark.parametrize("path", UPLOADS)
def test_every_upload_is_private_unless_public_is_asked_for(hub, tagger, write, path):
    parse, readme = hf_slu.load(tagger), write("README.md", "my notes")
    UPLOADS[path](parse, readme.parent)
    assert hub.private == {"team/bot": True} and hub.files.pop("team/bot")["README.md"] != b"my notes"
    assert readme.read_text() == "my notes"
    hub.private["team/bot"] = False
    with pytest.raises(hf_slu.SLUError, match="exists and is public"):
        UPLOADS[path](parse, readme.parent)
    assert not hub.files
    hub.private.clear()
    UPLOADS[path](parse, readme.parent, private=False)
    assert hub.private == {"team/bot": False}


def test_the_card_gets_the_license_language_and_tags(hub, tagger, tmp_path):
    trainer = new_trainer(tmp_path, *new_model(), hub_model_id="team/trained")
    trainer.push_to_hub(license="mit", language="en", tags="travel")
    trainer.save_model()
    assert main(["push", str(tagger), "team/bot", "--license", "mit", "--language", "en", "--tag", "travel"]) == 0
    pushed = [hub.files[name]["README.md"].decode() for name in ("team/trained", "team/bot")]
    for card in map(ModelCard, [*pushed, (tmp_path / "README.md").read_text()]):
        assert (card.data.license, card.data.pipeline_tag) == ("mit", "token-classification")
        assert card.data.language in ("en", ["en"]) and {"travel", "hf-slu"} < set(card.data.tags)
        assert "## Labels" in card.text


def test_a_pushed_pipeline_loads_from_the_hub(hub, tagger):
    (parse := pipeline("slu", model=str(tagger))).push_to_hub("team/bot")
    assert pipeline("slu", model="team/bot")(ROWS) == parse(ROWS)


def test_a_trainer_that_is_told_private_is_private(hub, tmp_path):
    new_trainer(tmp_path, *new_model(), hub_model_id="team/bot", hub_private_repo=False).push_to_hub(private=True)
    assert hub.private == {"team/bot": True}


def test_validation_rows_that_are_training_rows_are_left_out_and_counted(tmp_path, capsys):
    validation = [
        *ROWS[:3],
        ROWS[3] | {"text": ROWS[3]["text"].upper(), "slots": []},
        row("fly to [Rome](city)", "fly"),
    ]
    hf_slu.train(ROWS, tmp_path / "a", validation=validation, recipe="bilstm", settings=QUICK | {"max_steps": 1})
    assert "Left 4 training rows out of the validation rows" in capsys.readouterr().err
    assert "on 1 held-out" in (tmp_path / "a" / "README.md").read_text()
    hf_slu.train(ROWS[-1:], tmp_path / "b", validation=validation, start_from=tmp_path / "a", settings={"max_steps": 1})
    assert "on 1 held-out" in (tmp_path / "b" / "README.md").read_text()
    with pytest.warns(UserWarning, match="Left 4 training rows out"):
        assert new_trainer(tmp_path, *new_model(), trainer={"eval_dataset": validation}).eval_dataset == validation[4:]
