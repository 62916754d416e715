"""Each ingredient of the default recipe does what it is there for."""

import random
from collections import Counter
from string import ascii_lowercase

import numpy as np
import pytest
import torch
from helpers import ARTISTS, CITIES, LOGS, QUICK, ROWS, new_model, row

import hf_slu
from hf_slu.data.edits.variations import varied_texts
from hf_slu.evaluation.scope_edges import edge_of_rows, off_topic_share
from hf_slu.models.loading import load_predictor
from hf_slu.recipes.plan import Plan, SelfTraining
from hf_slu.teaching.prototypes import start_from_prototypes
from hf_slu.teaching.pseudo_labels import surest, with_rare_slots_repeated
from hf_slu.text.lexicon import Lexicon
from hf_slu.training.inference import score_texts
from hf_slu.training.scope import ScopeFitter

OFF_TOPIC = [
    f"{verb} {thing}"
    for verb in ("knit", "bake", "wash", "sell", "paint")
    for thing in "socks bread cars wool mud eggs".split()
]


def test_self_training_learns_words_that_only_the_logs_have(tmp_path, encoder, monkeypatch):
    """Only the logs show what the names are, in frames that tell. The test has them in a frame that does not."""
    places, people = ["xuxxu", "qoqqa", "zizzy", "wawwo"], ["kekke", "vuvva", "jijjo", "gogga"]
    rows = [
        *ROWS,
        *(row(f"[{city}](city)", "fly") for city in CITIES),
        *(row(f"[{name}](artist)", "play") for name in ARTISTS),
    ]
    frames = {"fly to {}": places, "to {}": places, "book {} now": places, "play {}": people, "put on {} now": people}
    # With many values in each frame, the first model goes by the frame and not by the values that it knows.
    generator = random.Random(0)
    for form, names in [*frames.items(), *[("{}", places), ("{}", people)] * 3] * 10:
        slot, intent = ("city", "fly") if names is places else ("artist", "play")
        rows.append(row(form.format(f"[{''.join(generator.choices(ascii_lowercase, k=5))}]({slot})"), intent))
    logs = [
        f"{opening}{form.format(name)}{ending}"
        for form, names in frames.items()
        for name in names
        for opening in ("", "now ", "hi ", "hello ")
        for ending in ("", " please", " hello")
    ]
    test = [row(f"[{name}](city)", "fly") for name in places] + [row(f"[{name}](artist)", "play") for name in people]

    settings = {name: value for name, value in QUICK.items() if name != "max_steps"}
    settings |= {"noise": 0, "calibrate": False, "value_swap_rate": 0.9}
    # The tiny encoder has random weights, and would only blur what the tagger learns.
    settings |= {"tagger_slot_weight": 1.0, "tagger_intent_weight": 1.0, "likeness_weight": 0.0}

    def names_right(rounds):
        plan = Plan(90, 10, 10, SelfTraining(rounds, len(logs), steps=100, closing_steps=1), 16, 1)
        monkeypatch.setattr("hf_slu.recipes.accurate.make_plan", lambda *sizes: plan)
        options = {"unlabeled": logs, "encoder": encoder, "settings": settings, "progress": False}
        parse = hf_slu.train(rows, tmp_path / str(rounds), **options)
        return hf_slu.evaluate(parse, test)["exact_match"] / 100 * len(test)

    # A guess gets half of the names.
    without, with_logs = names_right(0), names_right(2)
    assert with_logs >= max(without, len(test) / 2) + 2


def test_the_slot_prior_is_the_good_turing_estimate_for_a_slot_that_an_intent_never_had():
    model, tokenizer = new_model()
    model.adapt_to(ROWS, len(tokenizer))
    assert model.config.intents == ["fly", "greet", "play"] and model.config.id2label[1] == "B-artist"
    fly, greet, _ = model.tag_penalties(torch.eye(3))[:, 0].exp().tolist()
    assert fly == pytest.approx([1, 1 / 37, 1 / 37, 1, 1])  # 18 rows with 18 cities
    assert greet == pytest.approx([1, 1 / 5, 1 / 5, 1 / 5, 1 / 5])  # 4 rows


def test_prototypes_alone_tell_the_intents_apart(hybrid):
    checkpoint = load_predictor(hybrid)
    checkpoint.model.config.tagger_intent_weight = checkpoint.model.config.likeness_weight = 0
    texts = ["fly to Oslo", "good morning", "play Nina Simone"]
    for intents in (["fly", "greet", "play"], ["play", "fly", "greet"]):  # the second goes against its training
        start_from_prototypes(checkpoint, list(map(row, texts, intents, strict=False)) * 12)
        found = {one.utterance.text: one.intent_scores.argmax() for one in score_texts(checkpoint, texts)}
        assert [checkpoint.model.config.intents[found[text]] for text in texts] == intents


def test_off_topic_lines_are_noticed_and_not_taught(tagger):
    checkpoint, logs = load_predictor(tagger), LOGS[::2] + OFF_TOPIC
    held_out, scope = [row(text, "fly") for text in LOGS[1::2]], ScopeFitter(load_predictor(tagger), logs)
    scope.measure(held_out, score_texts(checkpoint, [one["text"] for one in held_out]))
    assert scope.off_topic == pytest.approx(len(OFF_TOPIC) / len(logs), abs=0.12)
    chosen = {one.utterance.text for one in scope.on_topic(score_texts(checkpoint, logs), ROWS)}
    assert chosen.isdisjoint(OFF_TOPIC) and len(chosen) > len(LOGS[::2]) / 2


@pytest.mark.parametrize("share", [0, 0.2, 0.5])
@pytest.mark.parametrize("rows", [20, 200])
def test_the_share_of_off_topic_traffic_is_estimated(share, rows):
    estimates = []
    for generator in map(np.random.default_rng, range(40)):
        lines = np.concatenate(
            [generator.normal(0.4, 0.12, int(800 * share)), generator.normal(0.95, 0.13, int(800 * (1 - share)))]
        )
        estimates.append(off_topic_share(lines, np.tile(generator.normal(0.95, 0.13, rows), 2), rows, 0.45, 1.35))
    # Few rows give a cautious estimate, as flagging good traffic costs more than answering some bad.
    assert (share / 2 if rows < 100 else share - 0.04) <= np.median(estimates) <= share + 0.04
    assert share or (np.mean(np.array(estimates) > 0) <= 0.05 and max(estimates) < 0.1)


def test_a_rare_slot_outlives_the_choice_of_the_surest_lines():
    common = [row("play [Adele](artist)", "play") | {"confidence": 0.9}] * 1000
    rare = [row("play [jazz](genre)", "play") | {"confidence": 0.3}] * 5
    counts = Counter(one["slots"][0]["slot"] for one in with_rare_slots_repeated(surest(common + rare)))
    assert counts["artist"] == 800 and counts["genre"] > len(rare)


def test_varied_texts_are_new_and_have_near_words_in_place_of_the_rows_own():
    rows = [row("cancel my last order", "cancel"), row("where is my parcel", "track")]
    texts = varied_texts(rows, [], {"parcel": ["package"]}, Lexicon(), 100, seed=0)
    assert {"where is my package", "cancel my order"} <= set(texts)
    assert len(set(texts)) == len(texts) and not {one["text"] for one in rows} & set(texts)


def test_the_edge_keeps_rows_whose_closeness_has_a_long_tail():
    inside = 1.3 - np.random.default_rng(0).exponential(0.1, 2000)
    assert np.mean(inside >= edge_of_rows(inside, 1000, 0.4)) >= 0.97
