"""One bad line, a kill or a full disk costs nothing else, and no file of the user's is replaced."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys

import pytest
from helpers import LOGS, QUICK, ROWS, build_encoder, row
from transformers import pipeline

import hf_slu

BRIEF = {"recipe": "bilstm", "settings": QUICK | {"max_steps": 1}, "progress": False}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX file modes, signals and limits")


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("a.txt", b"to Oslo", b"to " * 3000),
        ("a.txt", b"to Oslo", b"caf\xe9"),
        ("a.txt", b"to Oslo", b"x" * 1_000_005),
        ("a.jsonl", b'{"text": "to Oslo"}', b'{"text": null}'),
        ("a.jsonl", b'{"text": "to Oslo"}', b'{"text": "cut'),
        ("a.csv", b"1,to Oslo", b"1,well, hello"),
    ],
    ids=range(6),
)
@pytest.mark.parametrize("place", [1, 2500])
def test_predict_answers_every_line_but_a_bad_one(run, exported, write, name, good, bad, place):
    header = [b"id,text"] if name == "a.csv" else []
    path = write(name, b"\n".join([*header, *[good] * place, bad, *[good] * 50]))
    status, out, err = run("predict", exported, "--input", path)
    records, where = list(map(json.loads, out.splitlines())), f"{name}:{place + 1 + len(header)}"
    assert status == 1 and where in err and where in records.pop(place)["error"]
    assert [record["intent"] for record in records] == ["fly"] * (place + 50)


def test_a_log_line_that_the_encoder_cannot_hold_is_left_out_and_counted(tmp_path, capsys):
    encoder, logs = build_encoder("sentencepiece", tmp_path / "encoder"), [*LOGS[:8], "😀" * 300]
    hf_slu.train(ROWS, tmp_path / "model", unlabeled=logs, encoder=encoder, settings=BRIEF["settings"])
    assert "Left out 1 line of logs" in capsys.readouterr().err


def regex_file(write, pattern):
    return write("nlu.yml", f"nlu:\n- regex: city\n  examples: |\n    - {pattern}\n")


def test_a_regex_that_is_harmless_as_written_trains_and_runs(tmp_path, write):
    rows = [row(f"[{city}](city)", "fly") for city in ("Oslo", "Lima", "New York")]
    parse = hf_slu.train(rows, tmp_path / "model", lexicons=[regex_file(write, r"^([a-z]|[A-Z]|\s)+$")], **BRIEF)
    assert parse.tokenizer.featurizer.lexicon.patterns and parse("a long way to go " * 10 + "?")["intent"] == "fly"


def test_a_regex_that_mostly_matches_other_words_is_not_used(tmp_path, write, capsys):
    parse = hf_slu.train(ROWS, tmp_path / "model", lexicons=[regex_file(write, "[a-z]+")], **BRIEF | {"progress": True})
    assert not parse.tokenizer.featurizer.lexicon.patterns and "is not used" in capsys.readouterr().err


def test_a_slow_regex_is_named_before_any_training(tmp_path, write, monkeypatch):
    monkeypatch.delattr(hf_slu.SLUTrainer, "compute_loss")
    with pytest.raises(hf_slu.SLUError, match=r"\(a\|aa\).* of 'city' takes too long"):
        hf_slu.train(ROWS, tmp_path / "model", lexicons=[regex_file(write, "^(a|aa)+$")], **BRIEF)
    assert not (tmp_path / "model").exists()


def test_saving_replaces_no_code_and_no_readme_of_the_users(tagger, tmp_path):
    folder = shutil.copytree(tagger, tmp_path / "model")
    mine = [folder / name for name in ("features.py", "pipeline.py", "modeling.py", "README.md")]
    for path in mine:
        path.write_text("mine")
    hf_slu.train(ROWS, folder, overwrite=True, **BRIEF).save_pretrained(folder)
    assert [path.read_text() for path in mine] == ["mine"] * 4 and "| bilstm " in (folder / "MODEL_CARD.md").read_text()
    assert pipeline("slu", model=str(folder))("hello")["text"] == "hello"


@pytest.mark.parametrize("edited", [False, True])
def test_a_card_is_replaced_unless_it_was_edited(tagger, tmp_path, edited):
    card = shutil.copytree(tagger, tmp_path / "model") / "README.md"
    card.write_text(card.read_text().replace("## Limits", "## Our limits" if edited else "## Limits"))
    hf_slu.train(ROWS, card.parent, overwrite=True, **BRIEF)
    assert ("| adversarial " in card.read_text()) == edited


@pytest.mark.parametrize("name", ["config.json", "words.json"])
def test_a_users_json_file_of_the_same_name_is_not_replaced(tagger, write, name):
    with pytest.raises(hf_slu.SLUError, match="not a model's file"):
        hf_slu.load(tagger).save_pretrained(write(name, '{"mine": 1}').parent)


def test_no_model_is_saved_into_an_export_that_would_go_on_answering(tagger, exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "export")
    with pytest.raises(hf_slu.SLUError, match="holds an exported model"):
        hf_slu.train(ROWS, folder, overwrite=True, **BRIEF)
    with pytest.raises(hf_slu.SLUError, match="holds an exported model"):
        hf_slu.load(tagger).tokenizer.save_pretrained(folder)


KILLED_WHILE_WRITING = """
import os, signal, sys, hf_slu
from hf_slu.data import writing
def json_line(record, lines=iter(range(10**6)), write=writing.json_line):
    if next(lines) == 900:
        os.kill(os.getpid(), signal.SIGTERM)
    return write(record)
writing.json_line = json_line
hf_slu.convert([{"text": f"line {number}", "intent": "a"} for number in range(1000)], sys.argv[1])
"""


@posix_only
def test_nothing_that_a_killed_convert_leaves_is_read(data):
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, data.with_name("more.jsonl")])
    assert killed.returncode == -signal.SIGTERM
    assert hf_slu.read_records(data.parent) == ROWS and len(list(hf_slu.read_texts(data.parent))) == len(ROWS)


@posix_only
def test_new_files_get_the_umasks_mode_and_replaced_ones_keep_theirs(tmp_path, write):
    def mode(path):
        return stat.S_IMODE(path.stat().st_mode)

    secret, previous = write("a.jsonl", ""), os.umask(0o027)
    try:
        secret.chmod(0o600)
        hf_slu.convert(ROWS, secret, overwrite=True)
        hf_slu.train(ROWS, tmp_path / "model", **BRIEF)
    finally:
        os.umask(previous)
    assert mode(secret) == 0o600 and set(map(mode, (tmp_path / "model").iterdir())) == {0o640}


def test_a_damaged_workbook_gets_a_message_as_logs_and_as_a_lexicon(run, data, write, tmp_path):
    for option in ("--unlabeled", "--lexicon"):
        status, _, err = run("train", data, option, write("a.xlsx", b"PK\3\4 cut"), "--output", tmp_path / "model")
        assert status == 1 and "a.xlsx: this is damaged" in err


@posix_only
@pytest.mark.parametrize("action", ["train", "export", "save"])
def test_a_write_that_finds_no_room_gets_a_message(tagger, tmp_path, action):
    import resource

    actions = {
        "train": lambda: hf_slu.train(ROWS, tmp_path / "out", **BRIEF),
        "export": lambda: hf_slu.export(tagger, tmp_path / "out", texts=LOGS),
        "save": lambda: hf_slu.load(tagger).save_pretrained(tmp_path / "out"),
    }
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(hf_slu.SLUError, match="disk is full"):
            actions[action]()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
