"""Have a model write texts like those that it was trained on, which a checkpoint does not keep."""

import random
from typing import Any

import torch

from hf_slu.text.features import PAD_ID, UNKNOWN_ID
from hf_slu.text.words import is_punctuation, is_unspaced

from .batch import Batch
from .tokenization import SLUTokenizer

_MAX_GROWTH = 12  # words added on each side


def sample_texts(model: Any, tokenizer: SLUTokenizer, count: int, seed: int = 0, temperature: float = 1) -> list[str]:
    """Grow each text outward from one word. Without a language model, jumbles of known words must do."""
    generator, vocabulary = random.Random(seed), list(tokenizer.featurizer.ids)
    words = [word for word in vocabulary[UNKNOWN_ID + 1 :] if not is_punctuation(word)] or vocabulary
    directions = len(getattr(model, "lm_heads", ()))
    rows = [generator.choices(words, k=1 if directions else generator.randint(2, 7)) for _ in range(count)]
    sampler = torch.Generator().manual_seed(seed)
    for direction in range(directions):
        for start in range(0, count, 500):
            _grow(model.eval(), tokenizer, rows[start : start + 500], direction, sampler, temperature)
    return sorted({_join(row) for row in rows})


@torch.inference_mode()
def _grow(
    model: Any,
    tokenizer: SLUTokenizer,
    rows: list[list[str]],
    direction: int,
    sampler: torch.Generator,
    temperature: float,
) -> None:
    vocabulary = list(tokenizer.featurizer.ids)
    barred = [UNKNOWN_ID] + [
        index for index, word in enumerate(vocabulary) if index > UNKNOWN_ID and is_punctuation(word)
    ]
    for _ in range(_MAX_GROWTH):
        batch = Batch.of(tokenizer([_join(row) for row in rows], return_tensors="pt"), model.device)
        logits = model.next_word_logits(batch, direction)[:, : len(vocabulary)].float().cpu()
        logits[:, [index for index in barred if index < logits.shape[1]]] = -torch.inf
        choices = torch.multinomial((logits / temperature).softmax(1), 1, generator=sampler)[:, 0].tolist()
        # A word has no more pieces than bytes, so this keeps a text within any encoder's window.
        room = tokenizer.featurizer.max_pieces - 2
        growing = [
            (row, choice)
            for row, choice in zip(rows, choices, strict=True)
            if choice != PAD_ID and len(" ".join([*row, vocabulary[choice]]).encode()) < room
        ]
        for row, choice in growing:
            row.insert(0 if direction else len(row), vocabulary[choice])
        if not (rows := [row for row, _ in growing]):
            return


def _join(words: list[str]) -> str:
    return "".join(word if is_unspaced(word) else f" {word} " for word in words).replace("  ", " ").strip()
