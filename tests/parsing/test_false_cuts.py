import numpy as np
import pytest

from hf_slu.core.schema import Schema
from hf_slu.parsing.decoder import Decoder
from hf_slu.parsing.parser import Parser
from hf_slu.parsing.requests import GOING_ON, OPENING, without_false_cuts
from hf_slu.text.features import Featurizer


@pytest.mark.parametrize(("link", "confidence", "count"), [(" ", 0.6, 1), (" ", 0.99, 2), (" and ", 0.6, 2)])
def test_an_unclear_sentence_beside_a_request_is_background_unless_a_word_links_them(link, confidence, count):
    first, second = "I may visit Oslo.", "Will it rain?"
    text = first + link + second
    parts = [
        {"intent": intent, "confidence": sureness, "scope_score": 0.9, "slots": []}
        for intent, sureness in (("visit", confidence), ("weather", 0.99))
    ]
    assert len(without_false_cuts(text, [(0, len(first)), (len(text) - len(second), len(text))], parts)) == count


def test_a_text_whose_cut_proves_false_is_one_request_and_is_not_scored_again():
    featurizer, lengths = Featurizer(["please", "jazz"]), []
    row = {"text": "jazz", "intent": "play", "slots": [{"slot": "genre", "value": "jazz", "start": 0, "end": 4}]}

    def scorer(inputs):
        """Takes "jazz" for a genre, and "please" for the start of another request."""
        ids = inputs["input_ids"]
        lengths.extend(inputs["attention_mask"].sum(1).tolist())
        tags = 9 * np.eye(3, dtype=np.float32)[(ids == featurizer.ids["jazz"]).astype(int)]
        cuts = 9 * np.eye(3)[np.where(ids == featurizer.ids["please"], OPENING, GOING_ON)]
        return tags, np.zeros((len(ids), 1)), np.ones(len(ids)), cuts

    parse = Parser(scorer, Decoder(Schema.of([row]), featurizer, None), batch_words=100)
    records = parse(["some jazz", "play some jazz please now", "put on a bit of good jazz"])
    assert [[one["intent"] for one in record["intents"]] for record in records] == [["play"]] * 3
    assert [[slot["start"] for slot in record["slots"]] for record in records] == [[5], [10], [21]]
    assert sorted(lengths) == [2, 2, 3, 5, 7]  # the three texts, and the two parts
