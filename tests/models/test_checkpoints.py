import json
import shutil
import subprocess
import sys

import pytest
import torch
from helpers import ROWS, new_model, row, values
from transformers import AutoConfig, AutoModel, AutoModelForTokenClassification, AutoTokenizer, pipeline

import hf_slu


def test_auto_classes_and_pipeline_load_a_model(trained):
    model, tokenizer = AutoModel.from_pretrained(trained), AutoTokenizer.from_pretrained(trained)
    output = model(**tokenizer("fly to San José", return_tensors="pt"))
    config = AutoConfig.from_pretrained(trained)
    assert [config.id2label[tag] for tag in output.logits[0].argmax(1).tolist()] == ["O", "O", "B-city", "I-city"]
    assert config.intents[output.intent_logits.argmax()] == "fly"
    record = pipeline("slu", model=str(trained))("fly to San José")
    assert (record["intent"], values(record)) == ("fly", [("city", "San José")])


def test_stock_token_classification(trained):
    model, tokenizer = AutoModelForTokenClassification.from_pretrained(trained), AutoTokenizer.from_pretrained(trained)
    found = pipeline("token-classification", model=model, tokenizer=tokenizer, aggregation_strategy="simple")(
        "to New York"
    )
    assert [(entity["entity_group"], entity["start"], entity["end"]) for entity in found] == [("city", 3, 11)]


def test_saving_and_loading_change_nothing(trained, tmp_path):
    first = hf_slu.load(trained)
    for weight in first.model.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    first.model.save_pretrained(tmp_path)
    first.tokenizer.save_pretrained(tmp_path)
    second, texts = hf_slu.load(tmp_path), [one["text"] for one in ROWS]
    outputs = [one.model(**one.tokenizer(texts, return_tensors="pt").to(one.device)) for one in (first, second)]
    assert torch.equal(outputs[0].logits, outputs[1].logits)
    assert torch.equal(outputs[0].intent_logits, outputs[1].intent_logits)
    assert (first.model.transitions() == second.model.transitions()).all()


def test_a_checkpoint_holds_no_pickle_and_no_local_path(trained):
    assert {path.suffix for path in trained.iterdir()} == {".json", ".safetensors", ".py", ".md"}
    assert not any(
        str(trained.parent) in path.read_text("utf-8") for path in [*trained.glob("*.json"), trained / "README.md"]
    )


def test_new_labels_and_words_leave_the_old_scores_alone():
    model, tokenizer = new_model()
    model.config.decoding = "argmax"  # leaves out the prior, which depends on all intents
    inputs = tokenizer("fly to Oslo", return_tensors="pt")
    before = model.eval()(**inputs)
    tokenizer.featurizer.add_words(["ham"])
    model.adapt_to([row("buy [ham](item)", "buy")], len(tokenizer))
    after = model(**inputs)
    assert model.config.intents == ["fly", "greet", "play", "buy"]
    assert after.logits.shape[2] == before.logits.shape[2] + 2
    assert torch.allclose(after.emissions[..., :5], before.emissions, atol=1e-6)
    assert torch.allclose(after.intent_logits[:, :3], before.intent_logits, atol=1e-6)


@pytest.mark.parametrize("damaged", ["model.safetensors", "config.json", "words.json"])
@pytest.mark.parametrize("missing", [False, True])
def test_a_damaged_checkpoint_gets_a_clear_message(tagger, tmp_path, damaged, missing):
    folder = shutil.copytree(tagger, tmp_path / "copy")
    (folder / damaged).write_bytes((folder / damaged).read_bytes()[:200])
    if missing:
        (folder / damaged).unlink()
    with pytest.raises(hf_slu.SLUError, match=r"damaged|missing|no config"):
        hf_slu.load(folder)


def test_a_newer_format_is_refused(tagger, tmp_path):
    config = shutil.copytree(tagger, tmp_path / "copy") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"format_version": 99}))
    with pytest.raises(hf_slu.SLUError, match="Upgrade hf-slu"):
        hf_slu.load(config.parent)


@pytest.mark.parametrize(
    "imports",
    [
        "import hf_slu, hf_slu.cli.app, sys; hf_slu.read_records; assert 'torch' not in sys.modules",
        "import transformers, hf_slu",
        "import hf_slu.models.heads",
    ],
)
def test_registration_in_any_import_order(tagger, imports):
    parse = f"transformers.pipeline('slu', model={str(tagger)!r})"
    code = f"{imports}; import transformers; print({parse}('hello')['intent'])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "greet\n"
