import evaluate
import numpy as np
import pytest
from helpers import row
from hypothesis import given
from hypothesis import strategies as st
from seqeval import metrics
from sklearn.metrics import f1_score

import hf_slu
from hf_slu.data.notation.tags import join_tokens
from hf_slu.evaluation.tag_scores import best_labels, score_tags
from hf_slu.parsing.bio import IGNORED
from hf_slu.parsing.lattice import Lattice

tags = st.sampled_from(["O", "B-a", "I-a", "B-b", "I-b"])
GOLD = [row("to [Oslo](city)", "fly"), row("play [Adele](artist) now", "play"), row("hello", "greet")]
GUESSED = [GOLD[0], row("play [Adele now](artist)", "play"), row("[hello](artist)", "play")]


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.lists(st.tuples(tags, tags), min_size=1, max_size=6), min_size=1, max_size=5))
def test_slot_scores_equal_seqeval(rows):
    gold, guessed = ([[pair[side] for pair in pairs] for pairs in rows] for side in (0, 1))
    scores = hf_slu.score(*([join_tokens(["w"] * len(one), one, "") for one in side] for side in (guessed, gold)))
    for name in ("precision", "recall", "f1"):
        assert scores[f"slot_{name}"] == pytest.approx(100 * getattr(metrics, f"{name}_score")(gold, guessed))


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abd")), min_size=1))
def test_intent_f1_equals_scikit_learns_macro_average(pairs):
    guessed, gold = zip(*pairs, strict=True)
    scores = hf_slu.score(*([{"intent": intent} for intent in side] for side in (guessed, gold)))
    assert scores["intent_f1"] == pytest.approx(100 * f1_score(gold, guessed, average="macro"))


def test_exact_match_needs_the_intent_and_every_slot():
    scores = hf_slu.score(GUESSED, GOLD)
    assert (round(scores["exact_match"]), round(scores["intent_accuracy"]), scores["slot_f1"]) == (33, 67, 40)


def test_a_role_is_part_of_a_slot():
    assert hf_slu.score([row('to [Oslo]{"entity": "city", "role": "from"}')], [row("to [Oslo](city)")])["slot_f1"] == 0


def test_the_evaluate_module_works_offline(tmp_path, monkeypatch):
    monkeypatch.setattr(evaluate.config, "HF_EVALUATE_OFFLINE", True)
    monkeypatch.setattr(evaluate.config, "HF_MODULES_CACHE", tmp_path)
    metric = evaluate.load(hf_slu.METRIC_PATH, cache_dir=str(tmp_path))
    assert metric.compute(predictions=GUESSED, references=GOLD) == hf_slu.score(GUESSED, GOLD)
    gold = [row("hello"), row("to [Oslo](city)")]
    for record in gold:
        metric.add(prediction=record | {"confidence": 0.5}, reference=record)
    assert metric.compute() == hf_slu.score(gold, gold)


def test_token_semantic_accuracy_counts_the_intent_as_one_more_word():
    logits, intent_logits = np.eye(3)[[[0, 1, 2], [1, 0, 0]]], np.eye(2)[[0, 0]]
    tags, intents = np.array([[0, 1, 0], [1, IGNORED, IGNORED]]), np.array([0, 1])
    best = best_labels(Lattice(np.zeros((3, 3))), logits, intent_logits, np.array([3, 1]))
    scores = score_tags(best, (tags, intents))
    assert scores["token_semantic_accuracy"] == 100 * (3 / 4 + 1 / 2) / 2 and scores["exact_match"] == 0
