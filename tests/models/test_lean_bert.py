import pytest
import torch
from helpers import LOGS, QUICK, ROWS, assert_alike, build_encoder
from torch import nn
from transformers import AutoModel

import hf_slu
from hf_slu.models import lean_bert
from hf_slu.models.lean_bert import LeanBert, has_lean_form


@pytest.fixture
def encoder(tmp_path):
    return AutoModel.from_pretrained(build_encoder("wordpiece", tmp_path))


@pytest.mark.parametrize("lengths", [[7], [7, 3]])
@torch.no_grad()
def test_it_gives_each_layers_states_as_bert_does(encoder, lengths):
    for parameter in encoder.parameters():
        parameter.normal_(std=0.3)
    mask = torch.arange(7) < torch.tensor(lengths)[:, None]
    inputs = {"input_ids": torch.randint(50, mask.shape), "attention_mask": mask.long(), "output_hidden_states": True}
    torch.testing.assert_close(LeanBert(encoder)(**inputs).hidden_states, encoder(**inputs).hidden_states)


def test_other_encoders_and_adapted_layers_are_left_as_they_are(encoder, tmp_path):
    assert has_lean_form(encoder)
    own = encoder.encoder.layer[1].attention.self
    own.value = nn.Sequential(own.value)
    assert not has_lean_form(encoder)
    assert not has_lean_form(AutoModel.from_pretrained(build_encoder("bpe", tmp_path / "roberta")))


def test_a_pipeline_with_packed_weights_answers_as_its_model_and_leaves_it_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(lean_bert, "_CACHED_WEIGHTS", 0)
    encoder = build_encoder("wordpiece", tmp_path / "encoder")
    parse = hf_slu.train(ROWS, tmp_path / "a", encoder=encoder, settings=QUICK | {"max_steps": 10}, progress=False)
    assert_alike(parse(LOGS), parse.model.parser(parse.tokenizer.featurizer)(LOGS), 2e-3)
    assert_alike(parse(LOGS), [parse(text) for text in LOGS], 1.1e-4)
    parse.save_pretrained(tmp_path / "b")
    assert hf_slu.load(tmp_path / "b")(LOGS) == parse(LOGS)


@pytest.mark.parametrize("labels", [{}, {"intent": "a_new_intent"}])
def test_a_pipeline_follows_its_model_through_further_training(tmp_path, monkeypatch, labels):
    monkeypatch.setattr(lean_bert, "_CACHED_WEIGHTS", 0)
    encoder = build_encoder("wordpiece", tmp_path / "encoder")
    parse = hf_slu.train(ROWS, tmp_path / "a", encoder=encoder, settings=QUICK | {"max_steps": 10}, progress=False)
    before, rows = parse(LOGS), [ROWS[0] | labels, *ROWS[1:]]
    args = hf_slu.SLUTrainingArguments(str(tmp_path / "run"), max_steps=5, encoder_learning_rate=0.02, calibrate=False)
    hf_slu.SLUTrainer(parse.model, args, processing_class=parse.tokenizer, train_dataset=rows).train()
    parse.model.eval().save_pretrained(tmp_path / "b")
    parse.tokenizer.save_pretrained(tmp_path / "b")
    assert parse(LOGS) == hf_slu.load(tmp_path / "b")(LOGS) != before
