import json

import pytest
from helpers import records, row
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_slu import SLUError, convert, read_corpus, read_records


@pytest.mark.parametrize("suffix", [".jsonl", ".yml", ".conll"])
@settings(max_examples=150)
@given(rows=st.lists(records(), min_size=1, max_size=3))
def test_writing_and_reading_keeps_every_record(tmp_path_factory, suffix, rows):
    path = tmp_path_factory.getbasetemp() / f"trip{suffix}"
    convert(rows, path, overwrite=True)
    assert sorted(read_records(path), key=repr) == sorted(rows, key=repr)


def test_plain_rows_are_written_plainly(tmp_path):
    rows = [row("to [San José](city)!", "no")]
    convert(rows, tmp_path / "a.yml")
    convert(rows, tmp_path / "a.conll")
    assert (
        (tmp_path / "a.yml").read_text("utf-8").endswith('- intent: "no"\n  examples: |\n    - to [San José](city)!\n')
    )
    assert (
        (tmp_path / "a.conll").read_text("utf-8").endswith("# intent = no\nto\tO\nSan\tB-city\nJosé\tI-city\n!\tO\n\n")
    )


def test_an_edit_wins_over_the_exact_record(tmp_path):
    convert([row('to [Oslo]{"entity": "city", "role": "to"}', "fly")], path := tmp_path / "a.conll")
    path.write_text(path.read_text().replace("B-city", "B-town"))
    assert read_records(path) == [row("to [Oslo](town)", "fly")]


@pytest.mark.parametrize("name", ["all.jsonl", "all.conll"])
def test_splits_survive(tmp_path, name):
    convert({"train": [row("a", "x")], "test": [row("b", "x")]}, tmp_path / name)
    assert {split: len(rows) for split, rows in read_corpus(tmp_path / name).splits.items()} == {"train": 1, "test": 1}


def test_rasa_yaml_keeps_the_lexicon(write, tmp_path):
    data = {
        "common_examples": [{"text": "a", "intent": "b"}],
        "entity_synonyms": [{"value": "NY", "synonyms": ["big apple"]}],
        "regex_features": [{"name": "zip", "pattern": r"\d{5}"}],
        "lookup_tables": [{"name": "city", "elements": ["Lima"]}],
    }
    written = convert(write("a.json", json.dumps({"rasa_nlu_data": data})), tmp_path / "a.yml")
    assert read_corpus(tmp_path / "a.yml").lexicon == written.lexicon


def test_an_existing_file_is_never_lost(write):
    path = write("a.yml", "mine")
    with pytest.raises(SLUError, match="--overwrite"):
        convert([row("a", "x")], path)
    with pytest.raises(SLUError, match="one split"):
        convert({"train": [row("a", "x")], "test": [row("b", "x")]}, path, overwrite=True)
    assert path.read_text() == "mine" and list(path.parent.iterdir()) == [path]
