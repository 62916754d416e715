import pytest
from helpers import LOGS, QUICK, ROWS, row
from transformers import AutoConfig, AutoModel, AutoTokenizer

import hf_slu
from hf_slu.recipes.fast import student_sizes
from hf_slu.recipes.plan import make_plan
from hf_slu.training.calibrator import Calibrator

UNSEEN = [row(f"fly to [Oslo](city) {number}", "fly") for number in range(12)]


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


@pytest.mark.parametrize(
    ("rounds", "validation", "is_lowered"), [(2, None, True), (0, None, False), (2, UNSEEN, False)]
)
def test_confidences_that_were_fitted_before_self_training_are_lowered(
    rounds, validation, is_lowered, encoder, tmp_path, monkeypatch
):
    measure, fitted = Calibrator.measure, []

    def noting(calibrator, *rows):
        measure(calibrator, *rows)
        fitted.append(calibrator.checkpoint.model.trust.calibration)

    monkeypatch.setattr(Calibrator, "measure", noting)
    parse = hf_slu.train(
        ROWS,
        tmp_path,
        unlabeled=LOGS[:40],
        validation=validation,
        encoder=encoder,
        settings=QUICK | {"max_steps": 3, "effort": 200, "rounds": rounds},
        progress=False,
    )
    lowered_by = fitted[-1].slot(0.99) - parse.model.trust.calibration.slot(0.99)
    assert lowered_by > 0.01 if is_lowered else lowered_by == 0


def test_the_student_widens_with_the_labels_within_bounds():
    widths = [student_sizes(labels)["hidden_size"] for labels in range(1, 1000)]
    assert widths == sorted(widths) and (widths[0], widths[-1]) == (64, 112)
