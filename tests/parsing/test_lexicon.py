import pytest
from helpers import QUICK, ROWS, row, values

import hf_slu
from hf_slu.data.lexicon_files import read_lexicon
from hf_slu.parsing.matcher import Matcher
from hf_slu.parsing.near_misses import Canonicalizer
from hf_slu.text.features import Featurizer
from hf_slu.text.lexicon import Lexicon
from hf_slu.text.word_files import load_featurizer, save_featurizer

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


@pytest.fixture
def canonical():
    featurizer = Featurizer(["columbia"])
    lists = {
        "pizza": ["margherita", "pepperoni", "four cheese", "pie 12"],
        "place": ["Colombia", "Zambia", "Iran", "Zürich"],
    }
    featurizer.lexicon = Lexicon(lists | {"name": ["Maria", "Kirsten", "Karsten"]})
    featurizer.lexicon.add_synonym("hawaiian", "ham and pineapple")
    return Canonicalizer(featurizer)


@pytest.mark.parametrize(
    ("slot", "value", "meant"),
    [
        *(("pizza", value, "margherita") for value in ("margarhita", "Margarita", "mragherita", "margherit")),
        *(("pizza", value, "pepperoni") for value in ("pepperonis", "peperonni", "peppwroni")),
        *(("pizza", value, "four cheese") for value in ("fourcheese", "four chese", "four-cheese")),
        ("pizza", "hawiian", "ham and pineapple"),
        ("place", "zurich", "Zürich"),
    ],
)
def test_a_near_miss_gets_the_canonical_form(canonical, slot, value, meant):
    assert canonical(slot, value) == meant


@pytest.mark.parametrize(
    ("slot", "value"),
    [
        *(("pizza", value) for value in ("marinara", "pepper", "pie 13", "five cheese", "pepperoni")),
        *(("place", value) for value in ("Columbia", "Gambia", "Iraq", "margarhita")),
        *(("name", value) for value in ("Mario", "Kersten", "Kirsten")),
    ],
)
def test_a_different_or_ambiguous_value_gets_none(canonical, slot, value):
    assert canonical(slot, value) is None


def test_loading_does_not_index_the_lists_again(tmp_path, monkeypatch):
    featurizer = Featurizer()
    featurizer.lexicon = Lexicon({"city": ["San José", "Oslo"]})
    save_featurizer(featurizer, tmp_path)
    monkeypatch.delattr("hf_slu.text.value_index._table")
    lexicon = load_featurizer(tmp_path / "words.json", None).lexicon
    assert list(Matcher(lexicon).find("to san josé")) == [("city", 3, 11)]
