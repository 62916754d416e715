import json
import shutil
import subprocess
import sys

import pytest
import torch
from helpers import LOGS, QUICK, ROWS, assert_alike, build_encoder, texts
from hypothesis import given
from hypothesis import strategies as st

import hf_slu
from hf_slu.serving import export
from hf_slu.serving.quantization import quantize

SAMPLE = ["hi", "", *LOGS[::7], "TO LIMA?", "明天去成都", "play " + "Adele and " * 5]


def test_a_float_export_gives_the_pipelines_records(trained, tmp_path):
    assert hf_slu.export(trained, tmp_path, int8=False).agreements == {"float32": 1}
    assert_alike(hf_slu.SLURuntime(tmp_path)(SAMPLE), hf_slu.load(trained)(SAMPLE), 2e-4)


@pytest.mark.parametrize(
    ("recipe", "settings"),
    [("bilstm", {"decoding": "argmax", "use_crf": False}), ("shared-hidden", {"lm_directions": 1})],
)
@pytest.mark.parametrize("without", [{"slots": []}, {"intent": None}])
def test_other_taggers_and_partial_labels(tmp_path, recipe, settings, without):
    rows = [one | without for one in ROWS]
    parse = hf_slu.train(
        rows, tmp_path / "a", recipe=recipe, settings=QUICK | settings | {"max_steps": 9}, progress=False
    )
    hf_slu.export(tmp_path / "a", tmp_path / "b", texts=LOGS, int8=False)
    assert_alike(hf_slu.load(tmp_path / "b")(SAMPLE), parse(SAMPLE), 2e-4)


@pytest.mark.parametrize("kind", ["wordpiece", "bpe"])
@pytest.mark.parametrize("fine", [False, True])
def test_an_int8_encoder_is_smaller_and_its_answers_do_not_depend_on_the_batch(tmp_path, kind, fine, monkeypatch):
    monkeypatch.setattr(export, "quantize", lambda traced, **_: quantize(traced, fine))
    monkeypatch.setattr(export, "MIN_AGREEMENT", 0.8)  # so brief a training leaves many ties
    encoder = build_encoder(kind, tmp_path / "encoder", width=64)
    parse = hf_slu.train(ROWS, tmp_path / "a", encoder=encoder, settings=QUICK | {"max_steps": 10}, progress=False)
    small, large = (
        hf_slu.export(tmp_path / "a", tmp_path / str(int8), texts=LOGS, int8=int8) for int8 in (True, False)
    )
    assert small.weights == "int8" and small.size < 0.6 * large.size
    runtime = hf_slu.load(tmp_path / "True")
    assert_alike(runtime(SAMPLE + LOGS), [runtime(text) for text in SAMPLE + LOGS], 1.1e-4)
    assert_alike([one["confidence"] for one in runtime(LOGS)], [one["confidence"] for one in parse(LOGS)], 0.03)


@given(st.lists(texts, max_size=5))
def test_any_text_gets_the_same_answer_alone(runtime, lines):
    assert_alike(runtime(lines), [runtime(line) for line in lines], 1.1e-4)


@pytest.fixture(scope="module")
def runtime(exported):
    return hf_slu.SLURuntime(exported)


def test_float_weights_are_kept_where_int8_changes_answers(tagger, tmp_path):
    parse = hf_slu.load(tagger)
    with torch.no_grad():  # one huge coordinate that nothing reads leaves no steps for the others
        parse.model.embeddings.spellings.weight[:, 0] = 1e4
        parse.model.embeddings.words.weight.zero_()  # so that all answers rest on that table
        for space in (parse.model.tagger_space, parse.model.shared_space):
            space.rightward.weight_ih_l0[:, 0] = space.leftward.weight_ih_l0[:, 0] = 0
    parse.save_pretrained(tmp_path / "model")
    result = hf_slu.export(tmp_path / "model", tmp_path / "out")
    assert list(result.agreements) == ["int8", "fine int8", "float32"]
    assert result.weights == "float32" and result.agreements["int8"] < 0.99 <= result.agreements["float32"]


def test_the_lexicon_is_exported(tagger, tmp_path):
    parse = hf_slu.load(tagger)
    parse.tokenizer.featurizer.lexicon.add_value("city", "New York", "NYC")
    parse.save_pretrained(tmp_path / "model")
    hf_slu.export(tmp_path / "model", tmp_path / "out", texts=LOGS)
    assert hf_slu.load(tmp_path / "out")("to new york")["slots"][0]["canonical"] == "NYC"


def test_commands_on_an_export_import_no_torch(exported, data):
    commands = [["predict", str(exported), "fly to Oslo"], ["evaluate", str(exported), str(data), "--json"]]
    code = f"""
import sys
from hf_slu.cli.app import main
assert [main(command) for command in {commands}] == [0, 0]
assert not {{"torch", "transformers", "onnx", "pyarrow"}} & sys.modules.keys()
"""
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    record, scores = map(json.loads, out.splitlines())
    assert (record["slots"][0]["value"], scores["exact_match"]) == ("Oslo", 100)


def test_a_stream_is_not_read_ahead_far(runtime):
    lines = iter(["fly to Oslo"] * 50_000)
    assert next(hf_slu.predict(runtime, lines))["intent"] == "fly" and len(list(lines)) > 45_000


def test_nothing_is_overwritten_unasked(run, tagger, exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "copy")
    assert "--overwrite" in run("export", tagger, "--output", folder)[2]
    assert "other files" in run("export", tagger, "--output", tagger, "--overwrite")[2]
    assert "can only predict" in run("export", folder, "--output", tmp_path / "again")[2]
    status, _, err = run("export", tagger, "--output", folder, "--overwrite")
    assert status == 0 and "answers are equal" in err and list(tmp_path.iterdir()) == [folder]
    (folder / "runtime.json").unlink()  # as in another tool's folder with a model.onnx
    assert "other files" in run("export", tagger, "--output", folder, "--overwrite")[2]


@pytest.mark.parametrize("damaged", ["model.onnx", "runtime.json", "words.json", "transitions.npy"])
def test_a_damaged_export_gets_a_clear_message(exported, tmp_path, damaged):
    path = shutil.copytree(exported, tmp_path / "copy") / damaged
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(hf_slu.SLUError, match="cut short or damaged"):
        hf_slu.load(path.parent)
