import pytest
from helpers import QUICK, ROWS, row, values

import hf_slu
from hf_slu.data.lexicon_files import read_lexicon
from hf_slu.parsing.matcher import Matcher
from hf_slu.text.lexicon import Lexicon

RASA = """\
nlu:
- lookup: artist
  examples: |
    - Zqyx Vorb
- synonym: NYC
  examples: |
    - New York
- regex: code
  examples: |
    - [a-z]{2}-\\d{4}
"""


def test_lookup_values_synonyms_and_regexes_reach_the_predictions(write, tmp_path):
    rows = ROWS + [row(f"find [{code}](code){rest}", "find") for code, rest in (("ab-1234", ""), ("cd-5678", " now"))]
    rows += [row("find [Oslo](city)", "find"), row("find [Adele](artist)", "find")]
    lexicons = [
        write("nlu.yml", RASA),
        write("city.txt", "Plorf Wub\n"),
        write("more.csv", "Slot;Value;Canonical\ncity;Lima;LIM\n"),
    ]
    hf_slu.train(
        rows,
        tmp_path / "model",
        recipe="bilstm",
        lexicons=lexicons,
        settings=QUICK | {"max_steps": 150},
        progress=False,
    )
    parse = hf_slu.load(tmp_path / "model")
    found = parse(["find zqyx vorb", "find Plorf Wub", "find XY-9071 now"])
    assert list(map(values, found)) == [[("artist", "zqyx vorb")], [("city", "Plorf Wub")], [("code", "XY-9071")]]
    assert [parse(f"to {city}")["slots"][0].get("canonical") for city in ("new york", "LIMA", "Oslo")] == [
        "NYC",
        "LIM",
        None,
    ]


def test_matches_are_whole_words_and_the_longest():
    text = "new york, ny 123456 12345"
    matcher = Matcher(Lexicon({"city": ["New York", "York", "New York NY"]}, patterns={"zip": [r"\d{5}"]}))
    assert list(matcher.find(text)) == [("city", 0, 12), ("zip", 20, 25)]


def test_a_runaway_regex_is_stopped(monkeypatch):
    monkeypatch.setattr("hf_slu.text.patterns._SECONDS", 0.01)
    with pytest.raises(hf_slu.SLUError, match="takes too long"):
        list(Matcher(Lexicon(patterns={"x": ["(a|aa)+$"]})).find("a" * 200 + "!"))


def test_a_list_named_with_a_loose_accent_belongs_to_its_slot(write):
    assert read_lexicon(write("re\u0301gion.txt", "Alsace\n")).values == {"r\u00e9gion": ["Alsace"]}
