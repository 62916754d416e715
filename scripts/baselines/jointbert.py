"""JointBERT+CRF (Chen, Zhuo and Wang 2019) on stock transformers, tuned for few labels.

It has a BIO-constrained CRF, mean pooling, frozen embeddings, and higher rates for the heads and
the transitions. Like hf-slu, it trains in bf16 where that is faster. With validation rows it keeps
its best checkpoint.
"""

import copy
import random
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup, set_seed

from hf_slu.core.record import Record
from hf_slu.evaluation.scores import score
from hf_slu.models.crf import CRF
from hf_slu.parsing.lattice import Lattice
from hf_slu.training.hardware import bf16_is_faster

from .tokens import Labels, Predictor

ENCODER = "google-bert/bert-base-uncased"
BATCH_SIZE = 16


class JointBERT(nn.Module):
    def __init__(self, labels: Labels) -> None:
        super().__init__()
        self.labels = labels
        self.tokenizer = AutoTokenizer.from_pretrained(ENCODER)
        self.bert = AutoModel.from_pretrained(ENCODER, add_pooling_layer=False)
        self.bert.embeddings.requires_grad_(False)
        self.dropout = nn.Dropout(0.1)
        self.slot_head = nn.Linear(self.bert.config.hidden_size, labels.tag_count)
        self.intent_head = nn.Linear(self.bert.config.hidden_size, len(labels.intents))
        self.crf = CRF(labels.tag_count)

    def forward(self, texts: Sequence[str]) -> tuple[Tensor, Tensor, Tensor]:
        words = [text.split() for text in texts]
        batch = self.tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        states = self.dropout(self.bert(**batch).last_hidden_state)
        owners = [[-1 if word is None else word for word in batch.word_ids(row)] for row in range(len(texts))]
        lengths = torch.tensor([len(row) for row in words])
        positions = torch.arange(int(lengths.max()))
        pooling = nn.functional.normalize((torch.tensor(owners)[:, None] == positions[:, None]).float(), 1, 2)
        utterances = nn.functional.normalize(batch["attention_mask"][:, None].float(), 1, 2) @ states
        return self.slot_head(pooling @ states), self.intent_head(utterances[:, 0]), positions < lengths[:, None]

    def loss(self, rows: Sequence[Record]) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16_is_faster(torch.device("cpu"))):
            emissions, intent_logits, mask = self([row["text"] for row in rows])
        tags = nn.utils.rnn.pad_sequence([torch.tensor(self.labels.tags(row)) for row in rows], batch_first=True)
        intents = torch.tensor([self.labels.intents.index(row["intent"]) for row in rows])
        return self.crf(emissions, tags, mask).mean() + nn.functional.cross_entropy(intent_logits.float(), intents)

    @torch.no_grad()
    def predict(self, texts: Sequence[str]) -> list[Record]:
        self.eval()
        lattice = Lattice(self.crf.transitions().numpy())
        ordered = sorted(set(texts), key=lambda text: (-len(text.split()), text))
        records = {}
        for start in range(0, len(ordered), 64):
            batch = ordered[start : start + 64]
            emissions, intent_logits, mask = self(batch)
            paths = lattice.best_paths(emissions.numpy(), np.asarray(mask.sum(1).tolist())).tolist()
            for text, intent, path in zip(batch, intent_logits.argmax(1).tolist(), paths, strict=True):
                records[text] = self.labels.record(text, intent, path)
        return [records[text] for text in texts]


def _batches(rows: Sequence[Record], seed: int) -> Iterator[list[Record]]:
    """Yield batches without end. Sorting a few at a time by length saves the baseline some padding."""
    generator = random.Random(seed)
    while True:
        pool = generator.sample(rows, len(rows))
        for start in range(0, len(pool), 4 * BATCH_SIZE):
            group = sorted(pool[start : start + 4 * BATCH_SIZE], key=lambda row: len(row["text"]))
            count = -(-len(group) // BATCH_SIZE)
            for index in generator.sample(range(count), count):
                yield group[index * len(group) // count : (index + 1) * len(group) // count]


def fit(rows: Sequence[Record], validation: Sequence[Record], seed: int) -> Predictor:
    set_seed(seed)
    model = JointBERT(Labels(rows))
    groups = [
        {"params": [weight for weight in model.bert.parameters() if weight.requires_grad], "lr": 5e-5},
        {"params": [*model.slot_head.parameters(), *model.intent_head.parameters()], "lr": 3e-3},
        {"params": model.crf.parameters(), "lr": 2e-2},
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    epoch = len(rows) / BATCH_SIZE
    steps = int(max(400, min(15 * epoch, 750), 3 * epoch))
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
    best_score, best_weights = -1.0, None
    for step, batch in zip(range(1, steps + 1), _batches(rows, seed), strict=False):
        model.train().loss(batch).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if validation and step in (steps // 2, steps * 3 // 4, steps):
            exact = score(model.predict([row["text"] for row in validation]), validation)["exact_match"]
            if exact > best_score:
                best_score, best_weights = exact, copy.deepcopy(model.state_dict())
    if best_weights:
        model.load_state_dict(best_weights)
    return model.predict
