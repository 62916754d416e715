"""A misspelled word is read as the known one."""

import pickle

import pytest

import hf_slu
from hf_slu.text.features import UNKNOWN_ID, Featurizer
from hf_slu.text.spelling import Speller
from hf_slu.text.word_files import load_featurizer, save_featurizer

WORDS = ["weather", "playlist", "book", "look", "boot", "to"]


@pytest.mark.parametrize("typed", ["wether", "weathher", "waether", "weatjer", "weathe", "weathers"])
def test_one_slip_of_any_kind_is_mended(typed):
    assert Speller(WORDS).correct(typed) == "weather"


@pytest.mark.parametrize("typed", ["leather", "wthr", "weathxyr", "tp", "bok", "playlistplaylist" * 9])
def test_other_words_stay(typed):
    assert Speller(WORDS).correct(typed) == typed


def test_of_two_words_that_are_as_near_the_commoner_wins():
    assert Speller(["book", "boot"]).correct("boox") == "book" and Speller(["boot", "book"]).correct("boox") == "boot"


def test_correcting_follows_the_vocabulary_through_saving_and_growth(tmp_path):
    featurizer = Featurizer(WORDS)
    assert featurizer.batch([featurizer.read("wether")])["input_ids"].tolist() == [[UNKNOWN_ID]]
    featurizer.corrects_spelling = True
    saved = load_featurizer(save_featurizer(featurizer, tmp_path)[0], None)
    for one in (saved, pickle.loads(pickle.dumps(saved))):
        assert one.words("The wether, tomorow").forms == ["the", "weather", "tomorow"]
        one.add_words(["tomorrow", "wether"])
        assert one.words("wether tomorow").forms == ["wether", "tomorrow"]


def test_a_misspelled_value_is_found_and_stays_as_typed(hybrid, tmp_path):
    hf_slu.export(hybrid, tmp_path, texts=["fly to Oslo"])
    for model in (hybrid, tmp_path):
        clean, rough = hf_slu.load(model)(["play Nina Simone", "paly Nina Simonne"])
        assert [slot["value"] for slot in rough["slots"]] == ["Nina Simonne"]
        assert rough["intent_ranking"] == clean["intent_ranking"]
