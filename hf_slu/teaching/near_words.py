"""Find the words that a pretrained encoder's table of pieces holds to be alike."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor

from hf_slu.models.loading import Checkpoint

_NEIGHBORS = 12


@torch.no_grad()
def nearest_words(checkpoint: Checkpoint, words: Sequence[str], candidates: Sequence[str]) -> dict[str, list[str]]:
    """Return each word's nearest candidates. Among too few of them, none is near."""
    if not words or len(candidates) < 10 * _NEIGHBORS:
        return {}
    table = _word_vectors(checkpoint, candidates).T
    nearest = [(part @ table).topk(_NEIGHBORS).indices for part in _word_vectors(checkpoint, words).split(128)]
    return {word: [candidates[at] for at in own] for word, own in zip(words, torch.cat(nearest).tolist(), strict=True)}


def _word_vectors(checkpoint: Checkpoint, words: Sequence[str]) -> Tensor:
    assert checkpoint.featurizer.aligner
    table = checkpoint.model.piece_table.cpu()
    spaced = [f" {word}" for word in words]
    pieces = [one.ids for one in checkpoint.featurizer.aligner.tokenizer.encode_batch(spaced, add_special_tokens=False)]
    ids, starts = [piece for own in pieces for piece in own], list(accumulate(map(len, pieces[:-1]), initial=0))
    vectors = torch.nn.functional.embedding_bag(torch.tensor(ids), table, torch.tensor(starts))
    return torch.nn.functional.normalize(vectors - table.mean(0), dim=1)
