import pytest
from helpers import LOGS, QUICK, ROWS
from transformers import AutoConfig, AutoModel, AutoTokenizer

import hf_slu
from hf_slu.recipes.plan import make_plan


@pytest.mark.parametrize(("is_named", "layers"), [(False, 8), (True, 12)])
def test_the_default_encoder_loses_its_top_layers_unless_it_is_named(is_named, layers, encoder, tmp_path, monkeypatch):
    name = str(tmp_path / "deep")
    AutoModel.from_config(AutoConfig.from_pretrained(encoder, num_hidden_layers=12)).save_pretrained(name)
    AutoTokenizer.from_pretrained(encoder).save_pretrained(name)
    monkeypatch.setattr("hf_slu.models.encoders.ENGLISH", name)
    monkeypatch.setattr("hf_slu.models.encoders.is_english", lambda texts: True)
    options = {"encoder": name if is_named else None, "settings": QUICK | {"max_steps": 3}, "progress": False}
    parse = hf_slu.train(ROWS, tmp_path / "model", unlabeled=LOGS, **options)
    assert len(AutoModel.from_pretrained(tmp_path / "model").encoder.encoder.layer) == layers
    assert hf_slu.load(tmp_path / "model")(ROWS) == parse(ROWS)


def test_noise_is_left_to_self_training_only_as_far_as_there_is_some():
    shares = [make_plan(200, lines).roughness for lines in (0, 500, 2000, 20_000)]
    assert shares[0] == 1 > shares[1] > shares[2] > shares[3] == 0
    assert make_plan(200, 20_000, most_rounds=0).roughness == 1
