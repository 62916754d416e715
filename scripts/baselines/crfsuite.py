"""CRFsuite on word-window and affix features, with TF-IDF logistic regression for the intent."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import pycrfsuite
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from hf_slu.core.record import Record

from .tokens import Labels, Predictor


def _features(text: str) -> list[list[str]]:
    words = ["<s>", "<s>", *text.lower().split(), "</s>", "</s>"]
    return [
        ["bias", f"digit={word.isdigit()}", f"before={words[at - 1]} {word}", f"after={word} {words[at + 1]}"]
        + [f"word{offset}={words[at + offset]}" for offset in range(-2, 3)]
        + [f"prefix={word[:size]}" for size in (2, 3, 4)]
        + [f"suffix={word[-size:]}" for size in (2, 3, 4)]
        for at, word in enumerate(words[2:-2], 2)
    ]


def fit(rows: Sequence[Record], validation: Sequence[Record], seed: int) -> Predictor:
    labels = Labels(rows)
    trainer = pycrfsuite.Trainer(params={"c1": 0.02, "c2": 0.02, "max_iterations": 100}, verbose=False)
    for row in rows:
        trainer.append(_features(row["text"]), [str(tag) for tag in labels.tags(row)])
    tagger = pycrfsuite.Tagger()
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(str(Path(folder, "crf")))
        tagger.open(str(Path(folder, "crf")))
    classifier = make_pipeline(
        make_union(
            TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), sublinear_tf=True),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True),
        ),
        LogisticRegression(alpha=1 / 30, max_iter=1000) if len(labels.intents) > 1 else DummyClassifier(),
    ).fit([row["text"] for row in rows], [labels.intents.index(row["intent"]) for row in rows])

    def predict(texts: Sequence[str]) -> list[Record]:
        return [
            labels.record(text, intent, [int(tag) for tag in tagger.tag(_features(text))])
            for text, intent in zip(texts, classifier.predict(texts), strict=True)
        ]

    return predict
